"""Descriptions, tags and comments, and the code of a refusal."""

import pickle

import pytest

from classifyd_client import Refused
from tests.protocols.conftest import CHURN


def test_notes_and_comments_reach_the_service(client):
    name = "client-notes"
    first = client.train("lda", CHURN, target="Churn", name=name, description="First", tags={"ticket": "7"})
    assert (first["description"], first["tags"]) == ("First", {"ticket": "7"})
    assert client.update_model(name, description=None) == first | {"description": None}
    client.train("lda", CHURN, target="Churn", name=name, cv=False)
    client.set_alias(name, "live", 1)
    client.set_alias(name, "live", 2, comment="Better")
    client.roll_back(name, "live", expect=2, comment="Slower")
    with pytest.raises(Refused) as caught:
        client.delete_alias(name, "live", expect=2)
    refusal = pickle.loads(pickle.dumps(caught.value))
    assert (refusal.code, refusal.facts) == ("alias_moved", {"current": 1})
    client.delete_alias(name, "live", expect=1, comment="Retired")
    comments = [move.get("comment") for move in client.alias_history(name, "live")]
    assert comments == ["Retired", "Slower", "Better", None]
