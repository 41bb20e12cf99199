"""Rewrites the parameter tables of docs/algorithms.md: python -m tests.docs.algorithm_reference"""

import json
import re
from pathlib import Path

from models.algorithms import ALGORITHMS

DOCS = Path(__file__).parents[2] / "docs"
PAGE = DOCS / "algorithms.md"
TABLE = re.compile(r"(<!-- parameters: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)


def listed(values, separator=", "):
    return separator.join(f"`{value if isinstance(value, str) else json.dumps(value)}`" for value in values)


def row(param):
    """A parameter's words are listed, and the range of its numbers is left to openapi.yaml."""
    words = [f"{'Values' if param.type == 'choice' else 'Also'}: {listed(param.choices)}."]
    is_explained = all(re.search(rf"\b{word}\b", param.help) for word in param.choices)
    needs = [f"Needs `{other}` {listed(values, ' or ')}." for other, values in param.requires.items()]
    cells = (
        f"`{param.name}`",
        "" if param.default is None else listed([param.default]),
        " ".join([param.help, *([] if is_explained else words), *needs]),
        listed(param.search),
    )
    return (
        "| " + " | ".join(re.sub(r"'([\w-]+)'", r"`\1`", cell).replace("|", r"\|") for cell in cells) + " |\n"
    )


def table(name):
    header = '| Parameter | Default | Meaning | `grid: "auto"` |\n|---|---|---|---|\n'
    return header + "".join(map(row, ALGORITHMS[name].params))


def refreshed(page):
    return TABLE.sub(lambda marked: marked[1] + table(marked[2]) + marked[3], page)


if __name__ == "__main__":
    PAGE.write_text(refreshed(PAGE.read_text("utf-8")), "utf-8")
