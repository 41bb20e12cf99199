"""What the folds keep apart, as a report states it: the scheme, its meaning, and any doubt about it."""

from typing import Annotated, Literal, TypedDict

Kind = Literal["shuffled", "time", "groups"]


class Scheme(TypedDict):
    """How the rows were dealt to the folds."""

    kind: Annotated[
        Kind, "`time`: each fold is predicted from earlier rows. `groups`: a group shares a fold."
    ]
    column: Annotated[str | None, "The clock or the entity. Null if shuffled, or if the groups are copies."]
    inferred: Annotated[bool, "Whether the time or the groups were found in the table, and not given."]


class FoldChoice(TypedDict, total=False):
    """The options of `cv` that choose a scheme."""

    time: str
    groups: str
    shuffle: bool


class Doubt(TypedDict):
    """Other folds that may suit the table, and on which a quick model does clearly worse."""

    kind: Annotated[Literal["time", "groups", "consecutive"], "The other folds."]
    column: str | None
    cv: Annotated[FoldChoice, "The option that asks for them."]
    metric: Literal["log_loss", "rmse"]
    score: Annotated[float, "The quick model's, on folds like those that were used."]
    score_with_cv: Annotated[float, "The quick model's, on the other folds."]


def meaning_of(scheme: Scheme) -> str:
    """Say what the scores by time or by groups mean and, if that was inferred, how to overrule it."""
    column = f"{scheme['column']!r:.80}"
    if scheme["kind"] == "time":
        meaning = f"Validated on later rows, by {column}"
        found = "which was found to be the table's clock"
    elif scheme["column"] is None:
        meaning = "Validated on rows of which training saw no copy"
        found = "as many rows were found to be copies"
    else:
        meaning = f"Validated on values of {column} that training never saw"
        found = "as its rows were found to belong together"
    if not scheme["inferred"]:
        return f"{meaning}."
    return f'{meaning}, {found}; if the rows are independent, set cv to {{"shuffle": true}}.'
