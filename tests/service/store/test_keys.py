from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from service.actor import SCOPES, Actor
from tests.service.store.helpers import refused


def test_a_key_works_until_another_process_revokes_it(store, settings, open_store):
    other = open_store(settings)
    record, secret = other.keys.create("app", "predict")
    assert store.keys.check(secret) == store.keys.peek(secret) == Actor(record["id"], "app", "predict")
    assert store.keys.check(secret[:-1]) is None
    revoked = other.keys.revoke(record["id"])
    assert store.keys.peek(secret) is None
    assert store.keys.check(secret) is None
    assert store.keys.list() == [revoked] == [other.keys.revoke(record["id"])]
    assert revoked["revoked_at"] > revoked["created_at"]


def test_no_file_holds_a_secret(local_store):
    _, secret = local_store.keys.create("findable-name", "admin")
    stored = b"".join(path.read_bytes() for path in local_store.settings.data_dir.iterdir())
    assert b"findable-name" in stored
    assert secret.encode() not in stored


def test_each_scope_includes_those_below_it():
    allowed = {
        scope: [need for need in SCOPES if Actor("id", "name", scope).allows(need)] for scope in SCOPES
    }
    assert allowed == {"predict": ["predict"], "train": ["predict", "train"], "admin": list(SCOPES)}


def test_bad_requests_about_keys_are_refused(local_store):
    for name, scope in [("app", "root"), ("", "admin"), ("a\nb", "admin")]:
        with refused(422):
            local_store.keys.create(name, scope)
    with refused(404):
        local_store.keys.revoke("nothing")
    assert local_store.keys.check("") is None


def test_the_first_start_alone_writes_an_admin_key(store):
    with ThreadPoolExecutor(4) as pool:
        (path,) = filter(None, pool.map(lambda _: store.keys.ensure_admin_key(), range(4)))
    assert path == store.settings.data_dir / "admin.key"
    assert path.stat().st_mode & 0o777 == 0o600
    key = store.keys.check(path.read_text().strip())
    assert key.scope == "admin"

    store.keys.revoke(key.id)
    path.unlink()
    assert store.keys.ensure_admin_key() is None
    assert not path.exists()


def test_a_configured_key_is_an_admin_key_and_is_not_stored(settings, open_store):
    store = open_store(replace(settings, api_key="configured"))
    assert store.keys.ensure_admin_key() is None
    assert store.keys.peek("configured").scope == "admin"
    assert open_store(settings).keys.check("configured") is None
