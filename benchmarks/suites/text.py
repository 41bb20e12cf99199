"""Training linear-svm on text in one HTTP call, with `cv` false, beside a script of TfidfVectorizer and
LinearSVC with the same terms. Both read a CSV and store the model. The quality is the held-out accuracy."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import requests

from benchmarks.contender import peer_task
from benchmarks.processes import Peak
from benchmarks.public import public_file
from benchmarks.results import Result, Target, at_most, times, verdict
from benchmarks.run import Absent, Run
from benchmarks.servers import Service
from benchmarks.tables import Table
from benchmarks.task import Task

TARGET = "category"
WORDNET_NOUNS = Path("/usr/share/wordnet/data.noun")
WORDNET_TRAINING_ROWS = 72_000
MOST_MEMORY_MB = 4096
SCRIPT_PATIENCE = 300

Split = tuple[Table, Table]  # the training rows and the held-out ones, with the columns `text` and TARGET


def _glosses() -> pd.DataFrame:
    """Return WordNet's definitions of nouns, shuffled, each with the number of its lexicographer file."""
    if not WORDNET_NOUNS.exists():
        raise Absent("it needs Debian's wordnet-base")
    entries = [line for line in WORDNET_NOUNS.read_text().splitlines() if not line.startswith(" ")]
    rows = [(entry.partition("|")[2].strip(), f"file {entry.split()[1]}") for entry in entries]
    return pd.DataFrame(rows, columns=["text", TARGET]).sample(frac=1, random_state=0)


def _short_texts(rows: int, seed: int = 0, classes: int = 20, words: int = 50_000) -> pd.DataFrame:
    """Make texts of 6 to 14 words by Zipf's law. A fifth of the words follow an order of the class's own."""
    random = np.random.default_rng(seed)
    y, lengths = random.integers(classes, size=rows), random.integers(6, 15, rows)
    drawn = np.exp(random.uniform(0, np.log(words), lengths.sum())).astype(np.int64)
    drawn += (random.random(len(drawn)) < 0.2) * 101 * (1 + np.repeat(y, lengths))
    vocabulary = pa.array([f"w{word}" for word in range(drawn.max() + 1)])
    texts = pa.ListArray.from_arrays(np.append(0, lengths.cumsum()), vocabulary.take(drawn))
    return pd.DataFrame({"text": pc.binary_join(texts, " ").to_pandas(), TARGET: y})


def _split(
    run: Run, name: str, training: Callable[[], pd.DataFrame], held_out: Callable[[], pd.DataFrame]
) -> Split:
    return Table(run, name, training, TARGET), Table(run, f"{name}, held out", held_out, TARGET)


def _accuracy(least: float) -> Target:
    return lambda ours, _: verdict(f"accuracy {least:.1%}", float(ours.quality.rstrip("%")) >= 100 * least)


def _train(service: Service, table: Table, **options: Any) -> requests.Response:
    return service.upload(
        "/v1/classifiers/linear-svm/train", table.file(), cv=False, **table.roles, **options
    )


def _compare(
    run: Run, service: Service, split: Split, targets: list[Target], least_rows: int, characters: bool = False
) -> None:
    training, held_out = split

    def accuracy(answer: requests.Response) -> str:
        evaluation = service.upload(f"/v1/models/{answer.json()['id']}/evaluate", held_out.file())
        return f"{evaluation.json()['metrics']['accuracy']:.2%}"

    def ours() -> Iterator[Result]:
        training.file()
        _train(service, held_out)  # so that a compute process is warm, as the script is
        train = partial(_train, service, training, text={"characters": characters})
        return service.timings(Task(train, accuracy))

    def script_options() -> dict[str, Any]:
        files = {"training": training.file(), "held_out": held_out.file(), "out": run.folder / "text-model"}
        return files | {"characters": characters, "least_rows": least_rows}

    script = peer_task(run, "script", "text:train", script_options, SCRIPT_PATIENCE)
    name = f"{training.name}, with characters" if characters else training.name
    run.compare(name, ours, {"script": script}, targets)


def _peak_memory(run: Run, table: Table) -> list[Result]:
    """Return the sum of the peaks of all the processes of a fresh service that trains once."""
    service = Service(run)
    table.file()
    peak = Peak(service.pid)
    _train(service, table)
    return [Result(peak.total_mb(), "MB")]


def measure(run: Run) -> None:
    service, rows = Service(run), run.size(WORDNET_TRAINING_ROWS)
    wordnet = _split(
        run, "wordnet glosses 72k", lambda: _glosses()[:rows], lambda: _glosses()[WORDNET_TRAINING_ROWS:]
    )
    files = (f"tables/banking77-{part}.csv.gz" for part in ("train", "test"))
    banking = _split(run, "banking77", *(lambda file=file: pd.read_csv(public_file(file)) for file in files))
    _compare(run, service, banking, [times(2), _accuracy(0.895)], least_rows=1)
    _compare(run, service, banking, [times(2), _accuracy(0.91)], least_rows=1, characters=True)
    _compare(run, service, wordnet, [times(2), _accuracy(0.83)], least_rows=2)
    for size, rows in {"250k": 250_000, "1 million": 1_000_000}.items():
        texts = partial(_short_texts, run.size(rows)), partial(_short_texts, run.size(10_000), seed=1)
        split = _split(run, f"short texts {size}", *texts)
        _compare(run, service, split, [times(2)], least_rows=2)
        run.compare(
            f"peak memory: {size} short texts",
            partial(_peak_memory, run, split[0]),
            {},
            [at_most(MOST_MEMORY_MB)],
        )
