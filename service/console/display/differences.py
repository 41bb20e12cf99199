"""What tells one version of a model from the others."""

from collections.abc import Sequence

from service.console.display.formats import brief, joined, setting
from service.store.registry.records import Version

Settings = dict[str, str]  # each one's name, and its value as a page writes it


def differences(versions: Sequence[Version]) -> list[Settings]:
    """Return, for each version, its settings that are not the same in all.

    Parameters are compared only among the versions of one classifier.
    """
    found = _unshared([_settings(version) for version in versions])
    for classifier in {version["classifier"] for version in versions}:
        places = [place for place, version in enumerate(versions) if version["classifier"] == classifier]
        params = _unshared([_params(versions[place]) for place in places])
        for place, own in zip(places, params, strict=True):
            found[place] |= own
    columns = [[feature["name"] for feature in version["features"]] for version in versions]
    return [own | settings for own, settings in zip(_columns(columns), found, strict=True)]


def _unshared(settings: Sequence[Settings]) -> list[Settings]:
    names = dict.fromkeys(name for each in settings for name in each)
    differing = [name for name in names if len({each.get(name) for each in settings}) > 1]
    return [{name: each[name] for name in differing if name in each} for each in settings]


def _columns(columns: Sequence[list[str]]) -> list[Settings]:
    """Say which of the columns that not all versions use each one has, and which it lacks."""
    shared = set.intersection(*map(set, columns)) if columns else set()
    disputed = dict.fromkeys(name for names in columns for name in names if name not in shared)
    found = []
    for names in map(set, columns):
        groups = {
            "with": [name for name in disputed if name in names],
            "without": [name for name in disputed if name not in names],
        }
        found.append({word: joined(group) for word, group in groups.items() if group})
    return found


def _params(version: Version) -> Settings:
    return {name: "not set" if value is None else setting(value) for name, value in version["params"].items()}


def _settings(version: Version) -> Settings:
    labels = {"predicts": version["target"], "positive class": version["positive"]}
    options = {
        "task": version["task"],
        "cut-off": version["threshold"],
        "rows": version["rows"],
        "table": version["data_sha256"][:6],
        **{name: value for name, value in version["options"].items() if name not in ("grid", "metric")},
    }
    settings = {name: brief(label) for name, label in labels.items() if label is not None}
    return settings | {name: setting(value) for name, value in options.items() if value is not None}
