"""The manual's pages, and their fenced examples."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(path.relative_to(ROOT).as_posix() for path in (ROOT / "docs").rglob("*.md"))]
GUIDES = [page for page in PAGES if page.startswith("docs/guides/")]
_FENCED = re.compile(r"^```(\w*)\n(.*?)^```(?:\s*^```(json|csv)\n(.*?)^```)?", re.S | re.M)


class Example(NamedTuple):
    """A fenced block. A JSON or CSV block that follows it directly shows the last answer that it prints."""

    language: str
    code: str
    answer_format: str
    answer: str


def text_of(page):
    return (ROOT / page).read_text("utf-8")


def prose_of(page):
    return _FENCED.sub("", text_of(page))


def blocks_of(page):
    return [Example(*groups) for groups in _FENCED.findall(text_of(page))]


def examples_of(page, language):
    return [example.code for example in blocks_of(page) if example.language == language]
