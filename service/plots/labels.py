"""Short labels for users' names, which stay different where the names differ."""

from collections import Counter
from collections.abc import Iterable
from os.path import commonprefix


def shortened(name: str, length: int) -> str:
    """Cut the middle out of a long name, as names often differ at the end."""
    tail = (length - 1) // 2
    return name if len(name) <= length else f"{name[: length - 1 - tail]}…{name[-tail:]}"


def distinct_labels(names: Iterable[str], length: int) -> dict[str, str]:
    """Shorten each name. Names that would then look alike show the part where they differ instead."""
    alike: dict[str, list[str]] = {}
    for name in dict.fromkeys(names):
        alike.setdefault(shortened(name, length), []).append(name)
    labels = {}
    for label, group in alike.items():
        start = max(len(commonprefix(group)) - length // 4, 0)  # noqa: RUF071 (not paths)
        for name in group:
            labels[name] = (
                label if len(group) == 1 else "…" * bool(start) + shortened(name[start:], length - 1)
            )
    uses = Counter(labels.values())
    return {name: label if uses[label] == 1 else name for name, label in labels.items()}
