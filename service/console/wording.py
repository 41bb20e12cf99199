"""What the forms call the API's options, and the API's messages restated in those words."""

import re

LABELS = {
    "header": "First row is a header",
    "delimiter": "Separator",
    "quote": "Quotation mark",
    "decimal": "Decimal mark",
    "date_order": "Order of dates",
    "encoding": "Encoding",
    "sheet": "Sheet",
    "file": "File",
    "dataset": "Stored table",
    "target": "Column to predict",
    "task": "It holds",
    "exclude": "Leave out",
    "name": "Model name",
    "metric": "Judge by",
    "time_budget": "Seconds to spend",
    "grid": "Tune the parameters left at their defaults",
    "more": "Further options of the API, as JSON",
    "threshold": "Cut-off",
    "keep": "Columns to copy into the answers",
    "alias": "Alias",
    "version": "Version",
    "id": "ID column",
    "keep_days": "Days to keep",
    "on_failure": "If the log cannot be written",
    "since": "From",
    "until": "Before",
    "every": "Period",
    "champion": "Champion",
    "by": "Also compare by",
}

# How the API ends a refusal that `force` overrides. A form offers a box to tick instead.
FORCE_ADVICE = re.compile(r" To (move the alias|delete it) all the same, [^.]*\.$")
_ROUTE_ADVICE = re.compile(r" (See|An admin can PUT .* to) /v1/\S*\.$")
_OPTION = re.compile(r"`([a-z_.A-Z]+)`( to (?:true|false)\b)?")
_ANSWERS = {" to true": " to Yes", " to false": " to No"}


def in_form_words(message: str) -> str:
    """Name each option by its field's label, and drop advice that only a caller of the API can follow."""

    def label(found: re.Match[str]) -> str:
        option, value = found[1].removeprefix("params."), found[2] or ""
        return f"“{LABELS.get(option, option)}”{_ANSWERS[value] if value and option in LABELS else value}"

    return _OPTION.sub(label, _ROUTE_ADVICE.sub("", FORCE_ADVICE.sub("", message)))


def options_named(message: str) -> set[str]:
    """Return the options that a message tells its reader about."""
    return {found[1] for found in _OPTION.finditer(message)}
