"""One method for each thing that the service does. Options and answers are the HTTP API's own."""

import os
import sys
import uuid
from collections.abc import Container, Iterator, Mapping
from pathlib import Path
from types import EllipsisType
from typing import Any, Self, Unpack

from classifyd_client import options as typed
from classifyd_client.errors import ClassifydError, Refused
from classifyd_client.frames import BY_ROW, frame_of, is_frame
from classifyd_client.jobs import follow
from classifyd_client.tables import NULL, Table, batches, request_of
from classifyd_client.transport import Transport, path_of

Answer = dict[str, Any]
FilePath = str | os.PathLike[str]


class Client:
    """A table is a file's path, a list of dicts or of lists, a numpy array or a pandas frame.

    NaN and None are missing cells. In place of a table, pass `dataset=` with a stored one's ID.
    `timeout` is the seconds to wait for one answer; a job may take longer. `progress` shows a line on
    stderr while a job runs, by default if that is a terminal.
    """

    def __init__(
        self,
        url: str = "http://localhost:8000",
        key: str | None = None,
        *,
        timeout: float = 300,
        retries: int = 5,
        progress: bool | None = None,
    ) -> None:
        self._http = Transport(url, key, timeout, retries)
        self._shows_progress = bool(sys.stderr and sys.stderr.isatty()) if progress is None else progress

    def close(self) -> None:
        self._http.session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Learning. Each is a job: `wait=False` returns the job at once, and `idempotency_key=` names it.

    def train_best(self, table: Table | None = None, **options: Unpack[typed.TrainBest]) -> Answer:
        """Find the best model for a table, store it as a version, and return its record."""
        return self._run(path_of("train"), table, **options)

    def train(self, classifier: str, table: Table | None = None, **options: Unpack[typed.Train]) -> Answer:
        """Fit one classifier, store it as a version, and return its record."""
        return self._run(path_of("classifiers", classifier, "train"), table, **options)

    def cross_validate(
        self, classifier: str, table: Table | None = None, **options: Unpack[typed.CrossValidate]
    ) -> Answer:
        return self._run(path_of("classifiers", classifier, "cross-validate"), table, **options)

    def compare(self, table: Table | None = None, **options: Unpack[typed.Compare]) -> Answer:
        return self._run(path_of("compare"), table, **options)

    def add_dataset(self, table: Table | None = None, **options: Unpack[typed.AddDataset]) -> Answer:
        """Store a table, or with `log=` the rows of that model's log that have outcomes."""
        return self._run(path_of("datasets"), table, **options)

    # Using a model. A `ref` is a version's ID (churn:3), an alias (churn@production) or a name.

    def predict(
        self,
        ref: str,
        table: Table | None = None,
        *,
        batch_rows: int | None = None,
        **options: Unpack[typed.Predict],
    ) -> Any:
        """Return the answer as a dict, or as a pandas frame if `table` is one.

        Many rows go in batches, all to the version that answered the first.
        """
        return self._by_batches(ref, "predict", table, batch_rows, options)

    def transform(
        self,
        ref: str,
        table: Table | None = None,
        *,
        batch_rows: int | None = None,
        **options: Unpack[typed.AnyTable],
    ) -> Any:
        """Return the rows' coordinates on the model's LDA axes or principal components, as `predict` does."""
        return self._by_batches(ref, "transform", table, batch_rows, options)

    def predict_to_csv(
        self, ref: str, table: Table | None = None, *, destination: FilePath, **options: Unpack[typed.Predict]
    ) -> Answer:
        """Write the answer as CSV, and return the `model` that answered and its `warning_codes`."""
        return self._predict_to_file(ref, request_of(table, options, Accept="text/csv"), destination)

    def predict_to_parquet(
        self, ref: str, table: Table | None = None, *, destination: FilePath, **options: Unpack[typed.Predict]
    ) -> Answer:
        """Write the answer as Parquet, and return what `predict_to_csv` does."""
        request = request_of(table, options, Accept="application/vnd.apache.parquet")
        return self._predict_to_file(ref, request, destination)

    def _predict_to_file(self, ref: str, request: Mapping[str, Any], destination: FilePath) -> Answer:
        response = self._http.send("POST", path_of("models", ref, "predict"), **request)
        Path(destination).write_bytes(response.content)
        codes = response.headers.get("X-Warnings", "").replace(",", " ").split()
        return {"model": response.headers["X-Model"], "warning_codes": codes}

    def evaluate(self, ref: str, table: Table | None = None, **options: Unpack[typed.Evaluate]) -> Answer:
        return self._http.json("POST", path_of("models", ref, "evaluate"), **request_of(table, options))

    def export_onnx(self, ref: str, destination: FilePath) -> None:
        Path(destination).write_bytes(self._http.send("GET", path_of("models", ref, "export.onnx")).content)

    # After a release

    def set_log(self, name: str, **options: Unpack[typed.SetLog]) -> Answer:
        """Log every prediction by any version of this name. Only the given options change."""
        return self._http.json("PUT", path_of("models", name, "log"), json=options)

    def log(self, name: str) -> Answer:
        return self._http.json("GET", path_of("models", name, "log"))

    def stop_log(self, name: str) -> None:
        self._http.send("DELETE", path_of("models", name, "log"))

    def predictions(self, name: str, **filters: Unpack[typed.FindPredictions]) -> Iterator[Answer]:
        """Find logged predictions, the newest first."""
        return self._items(path_of("models", name, "predictions"), **filters)

    def erase_predictions(
        self, name: str, id: typed.Label, **options: Unpack[typed.ErasePredictions]
    ) -> Answer | None:
        """Erase one ID's predictions and outcomes. Return None if it is gone, or else where it still is."""
        response = self._http.send(
            "DELETE", path_of("models", name, "predictions"), params={"id": id, **options}
        )
        return response.json() if response.content else None

    def add_outcomes(
        self, name: str, table: Table | None = None, **options: Unpack[typed.AddOutcomes]
    ) -> Answer:
        """Record what happened, from a table of IDs, the target and optionally `time`.

        Pass `time=None` if a column of that name does not say when the outcomes were known.
        """
        return self._run(path_of("models", name, "outcomes"), table, **_with_nulls(options, {"time"}))

    def health(self, name: str, **options: Unpack[typed.Health]) -> Answer:
        return self._http.json("GET", path_of("models", name, "health"), params=options)

    def drift(self, ref: str, table: Table | None = None, **options: Unpack[typed.Drift]) -> Answer:
        return self._http.json("POST", path_of("models", ref, "drift"), **request_of(table, options))

    def retrain(self, ref: str, table: Table | None = None, **options: Unpack[typed.Retrain]) -> Answer:
        """Train the name's next version on a new table, by the recipe of `ref`. None drops its option."""
        about_the_call = typed.Labelled.__optional_keys__ | typed.Job.__optional_keys__
        sent = _with_nulls(options, options.keys() - about_the_call)
        return self._run(path_of("models", ref, "retrain"), table, **sent)

    def challenge(
        self, ref: str, table: Table | None = None, *, champion: str, **options: Unpack[typed.Challenge]
    ) -> Answer:
        """Compare `ref` with the champion on labelled rows that neither was trained on."""
        return self._run(path_of("models", ref, "challenge"), table, champion=champion, **options)

    def refresh(self, name: str, **options: Unpack[typed.Refresh]) -> Answer:
        """Retrain the version in use on its history and the logged outcomes, and challenge it.

        Pass `dataset=None` to learn from the log alone.
        """
        return self._run(path_of("models", name, "refresh"), None, **_with_nulls(options, {"dataset"}))

    def set_refresh_schedule(self, name: str, cron: str, **options: Unpack[typed.RefreshOptions]) -> Answer:
        """Refresh a model regularly, as this client's key. `cron` is in UTC."""
        path = path_of("models", name, "refresh", "schedule")
        return self._http.json("PUT", path, json={"cron": cron, **options})

    def refresh_schedule(self, name: str) -> Answer:
        return self._http.json("GET", path_of("models", name, "refresh", "schedule"))

    def delete_refresh_schedule(self, name: str) -> None:
        self._http.send("DELETE", path_of("models", name, "refresh", "schedule"))

    # What is stored. Lists fetch their pages as they are read.

    def classifiers(self) -> Iterator[Answer]:
        return self._items(path_of("classifiers"))

    def models(self, *, classifier: str | None = None, prefix: str | None = None) -> Iterator[Answer]:
        return self._items(path_of("models"), classifier=classifier, prefix=prefix)

    def versions(self, name: str) -> Iterator[Answer]:
        return self._items(path_of("models", name, "versions"))

    def model(self, ref: str) -> Answer:
        return self._http.json("GET", path_of("models", ref))

    def update_model(self, ref: str, **notes: Unpack[typed.Notes]) -> Answer:
        """Replace a version's description, its tags or both."""
        return self._http.json("PATCH", path_of("models", ref), json=notes)

    def inspect(self, ref: str) -> Answer:
        return self._http.json("GET", path_of("models", ref, "inspect"))

    def delete_model(self, version_id: str, *, force: bool = False) -> None:
        """Delete a version. Pass `force` if a rollback would go to it, or logged predictions name it."""
        self._http.send("DELETE", path_of("models", version_id), params={"force": force or None})

    def datasets(self) -> Iterator[Answer]:
        return self._items(path_of("datasets"))

    def dataset(self, dataset_id: str) -> Answer:
        return self._http.json("GET", path_of("datasets", dataset_id))

    def delete_dataset(self, dataset_id: str) -> None:
        self._http.send("DELETE", path_of("datasets", dataset_id))

    # Releases

    def aliases(self, name: str) -> Iterator[Answer]:
        return self._items(path_of("models", name, "aliases"))

    def alias(self, name: str, alias: str) -> Answer:
        return self._http.json("GET", path_of("models", name, "aliases", alias))

    def alias_history(self, name: str, alias: str) -> Iterator[Answer]:
        return self._items(path_of("models", name, "aliases", alias, "history"))

    def set_alias(
        self,
        name: str,
        alias: str,
        version: int,
        *,
        expect: int | EllipsisType | None = ...,
        force: bool = False,
        comment: str | None = None,
    ) -> Answer:
        """Point an alias at a version.

        With `expect`, the alias must point at that version now, or be new if it is None. Pass `force` for a
        version that needs a new column, has another target or other classes, or lacks the current one's
        threshold, goal or costs.
        """
        move = _given(version=version, force=force, comment=comment) | (
            {} if expect is ... else {"expect": expect}
        )
        return self._http.json("PUT", path_of("models", name, "aliases", alias), json=move)

    def roll_back(self, name: str, alias: str, *, expect: int, comment: str | None = None) -> Answer:
        """Move the alias one step back from the version `expect`."""
        path = path_of("models", name, "aliases", alias, "rollback")
        return self._http.json("POST", path, json=_given(expect=expect, comment=comment))

    def delete_alias(
        self, name: str, alias: str, *, expect: int | None = None, comment: str | None = None
    ) -> None:
        path = path_of("models", name, "aliases", alias)
        self._http.send("DELETE", path, params=_given(expect=expect, comment=comment))

    def export_package(self, ref: str, destination: FilePath) -> None:
        """Write a version as a signed package, which another installation can import."""
        Path(destination).write_bytes(self._http.send("GET", path_of("models", ref, "package")).content)

    def import_package(self, name: str, package: FilePath) -> Answer:
        """Store a package as the name's next version, and return its record."""
        return self._http.json("POST", path_of("models", name, "versions"), data=Path(package).read_bytes())

    def events(self, **filters: Unpack[typed.FindEvents]) -> Iterator[Answer]:
        """List changes and who made them, the newest first."""
        return self._items(path_of("events"), **filters)

    # Jobs

    def jobs(self, *, status: str | None = None) -> Iterator[Answer]:
        return self._items(path_of("jobs"), status=status)

    def job(self, job_id: str) -> Answer:
        return self._http.json("GET", path_of("jobs", job_id))

    def cancel(self, job_id: str) -> Answer:
        return self._http.json("POST", path_of("jobs", job_id, "cancel"))

    def wait(self, job_id: str) -> Answer:
        """Wait for a job, and return its result. Ctrl-C cancels the job."""
        try:
            return follow(self._http, job_id, self._shows_progress)
        except KeyboardInterrupt as interrupt:
            try:
                interrupt.add_note(f"The job {job_id} is now {self.cancel(job_id)['status']}.")
            except ClassifydError as error:
                interrupt.add_note(f"The job {job_id} could not be cancelled. {error}")
            raise
        except ClassifydError as error:
            error.add_note(f"The job's ID is {job_id}.")  # after an outage, the way back to it
            raise

    def _run(
        self,
        path: str,
        table: Table | None,
        wait: bool = True,
        idempotency_key: str | None = None,
        **options: Any,
    ) -> Answer:
        # The job's ID comes first, so that there is something to cancel. Under one key, retries make one job.
        headers = {"Prefer": "respond-async", "Idempotency-Key": idempotency_key or uuid.uuid4().hex}
        job = self._http.json("POST", path, **request_of(table, options, **headers))
        return self.wait(job["id"]) if wait else job

    def _by_batches(
        self, ref: str, verb: str, table: Table | None, batch_rows: int | None, options: Mapping[str, Any]
    ) -> Any:
        whole: Answer = {}
        for first_row, batch in batches(table, batch_rows):
            request = request_of(batch, options)
            part = self._through_alias(ref, verb, request, whole["model"]) if whole and "@" in ref else None
            if part is None:
                ref = whole.get("model", ref)
                try:
                    part = self._http.json("POST", path_of("models", ref, verb), **request)
                except Refused as error:
                    raise error.shifted(first_row) from None
            if not whole:
                whole = part
                continue
            for key in whole.keys() & BY_ROW:
                whole[key] += part[key]
            codes = {warning["code"] for warning in whole["warnings"]}
            whole["warnings"] += [warning for warning in part["warnings"] if warning["code"] not in codes]
        return frame_of(whole, table.index) if is_frame(table) else whole  # type: ignore[union-attr]

    def _through_alias(self, ref: str, verb: str, request: Mapping[str, Any], version: str) -> Answer | None:
        """Ask the alias, so that the log names it. Return None unless it is still `version` that answers."""
        try:
            part = self._http.json("POST", path_of("models", ref, verb), **request)
        except Refused:  # perhaps by another version, or for an alias that has gone
            return None
        return part if part["model"] == version else None

    def _items(self, path: str, **filters: Any) -> Iterator[Answer]:
        after = None
        while True:
            page = self._http.json("GET", path, params={**filters, "after": after})
            yield from page["items"]
            if (after := page["next"]) is None:
                return


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _with_nulls(options: Mapping[str, Any], nullable: Container[str]) -> dict[str, Any]:
    """Have None sent as null for these options. For any other it means the default."""
    return {name: NULL if value is None and name in nullable else value for name, value in options.items()}
