"""Reading the console's pages, and filling in their forms, without a browser."""

import html
import re
from html.parser import HTMLParser


def text_of(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", re.sub("</?time>", "", page.text))).split())


def commands_of(page):
    return [html.unescape(text) for text in re.findall(r"<code>(curl .*?)</code>", page.text, re.DOTALL)]


def finished(server, visitor, page):
    """Where a job's page leads once the job has ended."""
    if job := re.search(r'data-job="([^"]+)"', page.text):
        server.get(job[1], headers={"Prefer": "wait=110"})
        return visitor.get(page.url)
    return page


def upload(server, visitor, content, name="table.csv", **fields):
    return finished(
        server, visitor, visitor.post("/console/datasets", files={"file": (name, content)}, data=fields)
    )


def faults_of(page):
    """The messages that stand beside a field, by the field's ID."""
    found = re.findall(r'id="([^"]+)-notes">\s*<p class="fault"[^>]*>(.*?)</p>', page.text, re.DOTALL)
    return {field: html.unescape(message) for field, message in found}


def hidden_fields(page):
    found = re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', page.text)
    return {name: html.unescape(value) for name, value in found}


class _Controls(HTMLParser):
    def __init__(self):
        super().__init__()
        self.forms, self.select, self.textarea = [], None, None

    def handle_starttag(self, tag, pairs):
        given = dict(pairs)
        name = given.get("name")
        if tag == "form":
            self.forms.append((given, {}))
        elif tag == "select":
            self.select = name
        elif tag == "textarea":
            self.textarea = name
        elif tag == "option" and "selected" in given:
            self.add(self.select, given["value"])
        elif tag == "input" and ("checked" in given or given.get("type") not in ("checkbox", "radio")):
            self.add(name, given.get("value"))

    def handle_endtag(self, tag):
        self.textarea = None

    def handle_data(self, text):
        if self.textarea:
            self.add(self.textarea, text)

    def add(self, name, value):
        if value:
            self.forms[-1][1].setdefault(name, []).append(value)


def fields_of(page, action=""):
    """What a browser would send of the first form in the content whose action holds `action`."""
    parser = _Controls()
    parser.feed(page.text.partition("<main")[2])
    return next(
        fields for form, fields in parser.forms if action in form.get("action", "") and "token" in fields
    )
