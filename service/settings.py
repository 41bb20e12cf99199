"""Every setting, in one table. Each is read from the variable CLASSIFYD_<NAME>."""

import os
from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from pathlib import Path
from typing import Any

import click

MB = 1024 * 1024


def setting(default: Any, help: str, *, minimum: int = 1, secret: bool = False) -> Any:
    return field(default=default, repr=not secret, metadata={"help": help, "minimum": minimum})


@dataclass(frozen=True)
class Settings:
    host: str = setting("127.0.0.1", "The address to listen on.")
    port: int = setting(8000, "The port to listen on.")
    data_dir: Path = setting(Path(".classifyd"), "The folder for the database, models, caches and uploads.")
    workers: int = setting(
        0, "Web worker processes; 0 means as the cores and memory allow, up to four.", minimum=0
    )
    no_worker: bool = setting(False, "Serve HTTP only, and leave jobs to `classifyd worker`.")
    no_warm_up: bool = setting(False, "Compile numerical code only when a call needs it, not in advance.")
    no_auth: bool = setting(False, "Ask for no key. For development: loopback only.")
    api_key: str = setting("", "An admin key. Unset, the first start writes one to `admin.key`.", secret=True)
    database_url: str = setting("", "A `postgresql://` URL. Unset: SQLite in the data folder.", secret=True)
    storage_url: str = setting("", "An `s3://bucket/prefix` or `file://` URL. Unset: the data folder.")
    webhook_url: str = setting("", "An address to which job workers post every event.", secret=True)
    webhook_secret: str = setting("", "The key that signs those posts: `whsec_` and base64.", secret=True)
    transfer_secret: str = setting("", "Signs packages, for installations that share it.", secret=True)
    embedding_model: str = setting(
        "", "A sentence encoder in ONNX form: a Hugging Face repository or a folder."
    )
    model_cache_mb: int = setting(
        0, "Loaded models in each web worker, in MB; 0 follows the memory.", minimum=0
    )
    threads: int = setting(0, "Threads that each process computes on; 0 means one per core.", minimum=0)
    job_slots: int = setting(2, "Jobs that each worker runs at once; the last worker to start sets it.")
    job_niceness: int = setting(2, "How far jobs give way to other processes, from 0 to 19.", minimum=0)
    job_memory_mb: int = setting(0, "Memory for one job, in MB; 0 means all that is spare.", minimum=0)
    worker_lease_seconds: int = setting(15, "Silence after which a worker's jobs go to another.", minimum=2)
    job_retention_days: int = setting(30, "Days to keep the record of a finished job.")
    max_body_mb: int = setting(256, "The largest request body, after decompression, in MB.")
    max_rows: int = setting(5_000_000, "The most rows in a table.")
    max_columns: int = setting(20_000, "The most columns in a table.")
    max_encoded_cells: int = setting(200_000_000, "The most cells after encoding: rows times columns.")
    max_answer_values: int = setting(100_000_000, "The most values in one answer, over all of its rows.")
    max_classes: int = setting(1000, "The most classes in a target.")
    max_grid: int = setting(1000, "The most candidates in a grid.")
    max_waiting_jobs: int = setting(100, "The most jobs that may wait in the queue.")
    max_job_seconds: int = setting(3600, "The longest that a job may run, in seconds.")

    @property
    def max_body_bytes(self) -> int:
        return self.max_body_mb * MB

    @property
    def uploads_dir(self) -> Path:
        return self.data_dir / "uploads"

    @property
    def journals_dir(self) -> Path:
        return self.data_dir / "journals"

    def journals(self, name: str = "*") -> list[Path]:
        """Return the files in which a model's logged answers wait to be stored."""
        return list(self.journals_dir.glob(f"{name}.*.journal"))

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ, **values: Any) -> "Settings":
        """Read each setting that is not among `values` from its variable."""
        for entry in fields(cls):
            text = environment.get(variable_name(entry), "")
            # Kubernetes sets CLASSIFYD_PORT=tcp://ADDRESS:PORT in every pod, if a Service is named classifyd.
            is_service_link = entry.name == "port" and text.startswith("tcp://")
            if text and entry.name not in values and not is_service_link:
                try:
                    values[entry.name] = value_type(entry).convert(text, None, None)
                except click.BadParameter as error:
                    raise click.UsageError(f"{variable_name(entry)}: {error.message}") from None
        return cls(**values)

    def as_environment(self) -> dict[str, str]:
        """Return the variables that give a child process these settings."""
        return {variable_name(entry): str(getattr(self, entry.name)) for entry in fields(self)}


def variable_name(entry: Field[Any]) -> str:
    return f"CLASSIFYD_{entry.name.upper()}"


def value_type(entry: Field[Any]) -> click.ParamType:
    if entry.type is int:
        return click.IntRange(min=entry.metadata["minimum"])
    if entry.type is Path:
        return click.Path(file_okay=False, path_type=Path)
    return click.BOOL if entry.type is bool else click.STRING
