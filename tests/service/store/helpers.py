import secrets
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from service.errors import ApiError
from service.store import ModelCache
from tests.server import clean_environment

PRELUDE = """
import os, signal, sys
from service.settings import Settings
from service.store import Store, migrate
settings = Settings.from_environment()
store = Store(settings)
"""


def publish(store, name="churn", weights=(1.0, 2.0), job_id=None, **record):
    state = {"weights": np.asarray(weights)}
    return store.models.publish(name, {"classifier": "svm"} | record, state, job_id or secrets.token_hex(8))


def cache_of(store):
    """A cache whose models are their records and states, merged."""
    return ModelCache(store, lambda record, state: record | state)


def blob_path(store, ref):
    return store.blobs.folder / store.models.locate(ref).blob


@contextmanager
def refused(status, saying=""):
    with pytest.raises(ApiError, match=saying or None) as caught:
        yield
    assert caught.value.status == status


def start_python(settings, code):
    """Runs `code` in another process, which has `settings` and `store`."""
    return subprocess.Popen(
        [sys.executable, "-c", PRELUDE + code],
        env=clean_environment(**settings.as_environment()),
        cwd=Path(__file__).parents[3],
        stdout=subprocess.PIPE,
        text=True,
    )


def run_python(settings, code):
    process = start_python(settings, code)
    output, _ = process.communicate()
    return process.returncode, output
