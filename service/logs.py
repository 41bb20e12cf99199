"""Logs on standard error: JSON lines, with the keys of a call's `extra` as fields, or text on a terminal."""

import json
import logging
import os
import sys
import threading
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import NotRequired, TypedDict

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

_BUILT_IN = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}


class LoggedException(TypedDict):
    type: str
    traceback: list[str]
    reason: NotRequired[str]


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": record.getMessage(),
        }
        if current := request_id.get():
            entry["request_id"] = current
        entry.update((name, value) for name, value in vars(record).items() if name not in _BUILT_IN)
        if record.exc_info and record.exc_info[1] is not None:
            entry["exception"] = describe_exception(record.exc_info[1])
        return json.dumps(entry, default=str)


class TerminalFormatter(JsonFormatter):
    """The time and the message, for a person. Warnings and errors are shown whole."""

    def format(self, record: logging.LogRecord) -> str:
        if record.levelno > logging.INFO:
            return super().format(record)
        return f"{self.formatTime(record, '%H:%M:%S')} {record.getMessage()}"


def describe_exception(error: BaseException) -> list[LoggedException]:
    """List the type and frames of `error` and its causes. Messages are left out: they often quote a cell."""
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and link not in chain:
        chain.append(link)
        link = link.__cause__ or link.__context__
    return [_describe_one(link) for link in chain]


def _describe_one(error: BaseException) -> LoggedException:
    frames = traceback.extract_tb(error.__traceback__)
    entry: LoggedException = {
        "type": type(error).__qualname__,
        "traceback": [f"{frame.filename}:{frame.lineno} in {frame.name}: {frame.line}" for frame in frames],
    }
    if isinstance(error, OSError) and error.errno:
        return {**entry, "reason": os.strerror(error.errno)}
    if isinstance(error, ImportError):
        return {**entry, "reason": error.msg}
    return entry


def configure() -> None:
    """Send this process's logs, warnings and uncaught exceptions through our formatter."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(TerminalFormatter() if sys.stderr.isatty() else JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("service").setLevel(logging.INFO)
    for name in ("dbos", "gunicorn.error"):  # these would install plain-text handlers of their own
        logger = logging.getLogger(name)
        logger.handlers = [handler]
        logger.propagate = False
    logging.captureWarnings(True)
    sys.excepthook = lambda _type, error, _traceback: _log_uncaught(error)
    threading.excepthook = lambda arguments: _log_uncaught(arguments.exc_value)


def _log_uncaught(error: BaseException | None) -> None:
    if not isinstance(error, SystemExit):
        logging.getLogger(__name__).critical("Uncaught exception", exc_info=error)
