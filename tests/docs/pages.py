"""The manual's pages, and their fenced examples."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in (ROOT / "docs").glob("*.md"))]
_FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)


def text_of(page):
    return (ROOT / page).read_text("utf-8")


def prose_of(page):
    return _FENCED.sub("", text_of(page))


def examples_of(page, language):
    return [code for marked, code in _FENCED.findall(text_of(page)) if marked == language]
