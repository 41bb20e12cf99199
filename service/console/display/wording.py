"""What the forms call the API's options, and the API's messages restated in those words."""

import re
from collections.abc import Mapping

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
    "types": "Type",
    "monotone": "Monotone",
    "missing": "Marks for missing",
    "weight": "Row weights",
    "positive": "Positive class",
    "class_weight": "Class weights",
    "calibrate": "Calibrate",
    "text.embedding": "Read texts by their meaning",
    "cv.folds": "Folds",
    "cv.time": "Time column",
    "cv.groups": "Group column",
    "cv.shuffle": "Shuffle the rows",
    "name": "Model name",
    "description": "Description",
    "tags": "Tags",
    "comment": "Comment",
    "metric": "Judge by",
    "time_budget": "Seconds to spend",
    "grid": "Tune the parameters left at their defaults",
    "more": "Further options of the API, as JSON",
    "threshold": "Cut-off",
    "keep": "Columns to copy into the answers",
    "alias": "Alias",
    "version": "Version",
    "id": "ID column",
    "time": "Column of times",
    "timezone": "Time zone",
    "id_column": "Earlier ID column",
    "groups": "Group column",
    "keep_days": "Days to keep",
    "on_failure": "If the log cannot be written",
    "since": "From",
    "until": "Before",
    "every": "Period",
    "min_outcomes": "Fewest new outcomes",
    "promote": "Move the alias",
    "cron": "When",
    "champion": "Champion",
    "by": "Also compare by",
}
_REFRESH_LABELS = {"dataset": "Older rows", "alias": "The version in use"}
# Where a form, or the kind of job that it starts, means something else by an option.
_OWN_LABELS = {
    "outcomes": {"target": "Column of outcomes"},
    "refresh": _REFRESH_LABELS,
    "schedule": _REFRESH_LABELS,
    "challenge": {"target": "Column of true answers"},
    # Its table's columns are not known yet, so it takes the options about them as JSON.
    "retrain": {
        name: name
        for name in (
            "target",
            "exclude",
            "types",
            "monotone",
            "weight",
            "cv.time",
            "cv.groups",
            "text.embedding",
        )
    },
}

# An option stands in backticks. One with a dot or an underscore may be bare, unless it is quoted as a name.
_OPTION = re.compile(
    r"""(?:`([\w.]+)`|(?<![\w'"./=])([a-z]+[._][a-z_]+)(?![\w'"]))( to (?:true|false|null)\b)?"""
)
_FOLD_CHOICE = re.compile(
    r"""`?\bcv`? to \{"(\w+)": (true|false|"(?:[^"\\]|\\.)*")\}"""
)  # a field of its own here
_ANSWERS = {" to true": " to Yes", " to false": " to No", " to null": " to None"}


def labels_in(form_name: str) -> Mapping[str, str]:
    return LABELS | _OWN_LABELS.get(form_name, {})


def in_form_words(message: str, form_name: str = "") -> str:
    """Name each option that a message mentions by its field's label."""
    labels = labels_in(form_name)

    def label(found: re.Match[str]) -> str:
        quoted, bare, value = found.groups("")
        if (option := quoted or bare) in labels:
            return f"“{labels[option]}”{_ANSWERS.get(value, '')}"
        return f"“{quoted.removeprefix('params.')}”{value}" if quoted else found[0]

    return _OPTION.sub(label, _FOLD_CHOICE.sub(r"`cv.\1` to \2", message))


def options_named(message: str) -> set[str]:
    """Return the options with a field that a message tells its reader about."""
    return {found[1] or found[2] for found in _OPTION.finditer(message)} & LABELS.keys()
