"""What each refresh learned from, so that the next one can go on from there."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Connection, delete, exists, insert, select, update

from service.store.database.connection import Database
from service.store.database.pages import starts_with
from service.store.database.schema import datasets, refresh_schedules, refreshes, versions
from service.store.prediction_log.retirement import MARK, retired_name

_later = refreshes.alias("later")
# A later step has gone on from this one, so no refresh will read this one's dataset again.
IS_SUPERSEDED = exists().where(
    _later.c.name == refreshes.c.name,
    _later.c.origin == refreshes.c.origin,
    _later.c.base.is_not_distinct_from(refreshes.c.base),
    _later.c.version > refreshes.c.version,
)


class Step(NamedTuple):
    """A version that a refresh stored. Steps of one `origin` and `base` each add to the last one's rows."""

    version: int
    origin: int  # the version, not itself a refresh's, whose recipe it follows
    base: str | None  # the dataset that the first step began with
    dataset: str  # all the rows that it learned from
    outcomes_until: int  # when the last of their outcomes arrived, in microseconds


class Refreshes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def steps(self, name: str) -> list[Step]:
        with self._database.reading() as connection:
            return steps_of(connection, name)

    def all_datasets(self, name: str) -> list[str]:
        """Return the datasets that the refreshes of every model of this name made, stored or not."""
        is_of_name = (refreshes.c.name == name) | starts_with(refreshes.c.name, name + MARK)
        query = select(refreshes.c.dataset).where(is_of_name).order_by(refreshes.c.version.desc())
        with self._database.reading() as connection:
            return list(connection.scalars(query))

    def spent_datasets(self, name: str) -> list[str]:
        """Return the stored datasets of a name's superseded steps whose versions have been deleted."""
        has_version = exists().where(versions.c.name == name, versions.c.version == refreshes.c.version)
        stored = select(datasets.c.id).join(refreshes, refreshes.c.dataset == datasets.c.id)
        query = stored.where(refreshes.c.name == name, IS_SUPERSEDED, ~has_version)
        with self._database.reading() as connection:
            return list(connection.scalars(query))

    def answer_of(self, job_id: str) -> Mapping[str, object] | None:
        """Return the answer of a job that has stored its version, for one that was killed just after."""
        with self._database.reading() as connection:
            return connection.scalar(select(refreshes.c.answer).where(refreshes.c.job_id == job_id))


def steps_of(connection: Connection, name: str) -> list[Step]:
    """Return a name's steps, the newest first."""
    query = select(*refreshes.c[Step._fields]).where(refreshes.c.name == name)
    return [Step(*row) for row in connection.execute(query.order_by(refreshes.c.version.desc()))]


def retire_refreshes(connection: Connection, name: str, version: int) -> None:
    """Keep a later model from inheriting the steps and the schedule of a name whose last version has gone.

    The steps are only renamed, since an erasure must still find their datasets.
    """
    connection.execute(delete(refresh_schedules).where(refresh_schedules.c.name == name))
    own_steps = update(refreshes).where(refreshes.c.name == name)
    connection.execute(own_steps.values(name=retired_name(name, version)))


def add_step(
    connection: Connection, name: str, step: Step, job_id: str, answer: Mapping[str, object]
) -> None:
    """Note a step in the transaction that stores its version."""
    connection.execute(
        insert(refreshes), {**step._asdict(), "name": name, "job_id": job_id, "answer": answer}
    )
