"""The `classifyd` command. Each subcommand imports what it needs, so that the parent process stays small."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import fields
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from service.actor import COMMAND_LINE, SCOPES
from service.errors import ApiError
from service.settings import Settings, value_type, variable_name

if TYPE_CHECKING:
    from service.operations.service import Service
    from service.store import Store

Command = Callable[..., None]


class _Commands(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except ApiError as error:
            raise click.ClickException(error.detail) from None


def _flags(*names: str) -> Callable[[Command], Command]:
    """Offer these settings as flags too. Secrets have none: a command line is public on its machine."""

    def add(command: Command) -> Command:
        for entry in reversed([entry for entry in fields(Settings) if entry.name in names]):
            default = "" if entry.type is bool else f", default {entry.default}"
            command = click.option(
                f"--{entry.name.replace('_', '-')}",
                type=value_type(entry),
                is_flag=entry.type is bool or None,
                default=None,
                help=f"{entry.metadata['help']}  [{variable_name(entry)}{default}]",
            )(command)
        return command

    return add


def _settings(flags: dict[str, Any]) -> Settings:
    return Settings.from_environment(**{name: flag for name, flag in flags.items() if flag is not None})


@contextmanager
def _store(flags: dict[str, Any], may_create: bool = False) -> Iterator["Store"]:
    from service.store import Store, migrate
    from service.store.database.connection import SQLITE_FILE

    settings = _settings(flags)
    # Most likely the command was run from another folder than the service.
    if not settings.database_url and not (settings.data_dir / SQLITE_FILE).exists():
        absent = f"There is no store in {settings.data_dir.resolve()}"
        advice = "--data-dir names a service's own folder"
        if not may_create:
            raise click.ClickException(f"{absent}; {advice}.")
        click.echo(f"{absent}, so this starts one; {advice}.", err=True)
    migrate(settings)
    with closing(Store(settings)) as store:
        yield store


@contextmanager
def _service(flags: dict[str, Any]) -> Iterator["Service"]:
    """Open an existing store for a use case, as a web worker does."""
    from service.operations.service import Service

    with _store(flags) as store:
        service = Service(store.settings)
    with closing(service.store):
        yield service


@click.group(cls=_Commands)
@click.version_option(package_name="classifyd")
def main() -> None:
    """Turns a table into a validated, versioned classifier behind HTTP."""


@main.command()
@_flags("host", "port", "data_dir", "workers", "no_worker", "no_auth")
def serve(**flags: Any) -> None:
    """Serve HTTP and run jobs."""
    from service.server import supervisor

    supervisor.serve(_settings(flags))


@main.command()
@_flags("data_dir")
def worker(**flags: Any) -> None:
    """Run jobs only."""
    from service.server import supervisor

    supervisor.work(_settings(flags))


@main.command()
@click.option("--worker", is_flag=True, help="Check a `classifyd worker`, which serves no HTTP.")
@_flags("host", "port", "data_dir")
def check(worker: bool, **flags: Any) -> None:
    """Exit with status 0 if the service on this machine is ready. For a container's health check."""
    if not (_worker_is_ready if worker else _server_is_ready)(_settings(flags)):
        raise click.ClickException("It is not ready.")


def _server_is_ready(settings: Settings) -> bool:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    with suppress(OSError, HTTPException), closing(HTTPConnection(host, settings.port, timeout=5)) as server:
        server.request("GET", "/readyz")
        return server.getresponse().status == 200
    return False


def _worker_is_ready(settings: Settings) -> bool:
    from service.jobs.leases import Leases
    from service.store.database.connection import Database

    return Leases(Database(settings)).any_alive_here()


@main.group()
def keys() -> None:
    """Create, list and revoke API keys. A running service sees each change."""


@keys.command("create")
@click.option(
    "--name", help="Who or what uses it; recorded as the author of its changes.  [default: the scope]"
)
@click.option("--scope", type=click.Choice(SCOPES), default="predict", show_default=True)
@click.option("--prefix", help="Limit it to the models whose names start so, as in risk-.")
@_flags("data_dir")
def create_key(name: str | None, scope: str, prefix: str | None, **flags: Any) -> None:
    """Print a new key. Only its hash is stored, so it cannot be shown again."""
    with _store(flags, may_create=True) as store:
        record, secret = store.keys.create(name, scope, prefix)
    click.echo(f"Created the {scope} key {record['name']!r} with id {record['id']}:", err=True)
    click.echo(secret)


@keys.command("list")
@_flags("data_dir")
def list_keys(**flags: Any) -> None:
    """Print each key's record as a line of JSON."""
    with _store(flags) as store:
        for record in store.keys.list():
            click.echo(json.dumps(record))


@keys.command("revoke")
@click.argument("id")
@_flags("data_dir")
def revoke_key(id: str, **flags: Any) -> None:
    """Revoke the key with this ID."""
    with _store(flags) as store:
        store.keys.revoke(id)
    click.echo(f"Revoked {id}.", err=True)


@main.command()
@click.argument("destination", type=click.Path(path_type=Path))
@_flags("data_dir")
def backup(destination: Path, **flags: Any) -> None:
    """Copy models, aliases, datasets, keys and prediction logs to DESTINATION. The service may be running."""
    from service import store

    store.backup(_settings(flags), destination)
    click.echo(f"Backed up to {destination}.", err=True)


@main.command()
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@_flags("data_dir")
def restore(source: Path, **flags: Any) -> None:
    """Fill an empty store from the backup at SOURCE."""
    from service import store

    store.restore(_settings(flags), source)
    click.echo(f"Restored from {source}.", err=True)


@main.command()
@click.option("--model", help="Only the events of the model with this name.")
@click.option("--actor", help="Only the changes made by the key with this name.")
@click.option("--action", help="Only this action, such as alias.set.")
@click.option("--since", help="Only from this time on, such as 2026-03-01.")
@_flags("data_dir")
def events(data_dir: Path | None, **filters: str | None) -> None:
    """Print each change and its author as a line of JSON, newest first."""
    from service.operations.events import EventsQuery, list_events
    from service.operations.shapes import check

    query = check(EventsQuery, {name: text for name, text in filters.items() if text is not None})
    with _service({"data_dir": data_dir}) as service:
        while True:
            page = list_events(service, COMMAND_LINE, query)
            for event in page["items"]:
                click.echo(json.dumps(event))
            if page["next"] is None:
                return
            query["after"] = page["next"]


@main.group()
def package() -> None:
    """Move a version between installations that share CLASSIFYD_TRANSFER_SECRET."""


@package.command("export")
@click.argument("ref")
@click.argument("path", metavar="FILE", type=click.Path(dir_okay=False, readable=False, allow_dash=True))
@_flags("data_dir")
def export_package(ref: str, path: str, **flags: Any) -> None:
    """Write the version REF to FILE as a signed package."""
    from service.operations.registry import packages

    with _service(flags) as service:
        model_id, written = packages.export_package(service, COMMAND_LINE, ref)
    with written, click.open_file(path, "wb", lazy=True, atomic=True) as file:
        written.seek(0)
        shutil.copyfileobj(written, file)
    click.echo(f"Exported {model_id}.", err=True)


@package.command("import")
@click.argument("name")
@click.argument("path", metavar="FILE", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@_flags("data_dir")
def import_package(name: str, path: Path, **flags: Any) -> None:
    """Store the package FILE as the next version of NAME, and print its ID."""
    from service.operations.registry import packages

    with _service(flags) as service, path.open("rb") as file:
        click.echo(packages.import_package(service, COMMAND_LINE, name, file)["id"])


@main.command()
def openapi() -> None:
    """Print the OpenAPI description."""
    from service.api.openapi import openapi_yaml

    click.echo(openapi_yaml(), nl=False)


@main.command("warm-up")
@_flags("data_dir")
def warm_up(**flags: Any) -> None:
    """Compile all the numerical code now, so that no call has to wait for it."""
    from service import compile_cache, logs, resources

    logs.configure()
    compile_cache.make_writable(_settings(flags).data_dir.resolve())
    if not compile_cache.fill(max(1, resources.compilers())):
        raise click.ClickException("The numerical code could not be compiled. The log above says why.")
