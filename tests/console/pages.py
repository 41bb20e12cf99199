"""Reading the console's pages, and filling in their forms, without a browser."""

import html
import re


def text_of(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page.text)).split())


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
