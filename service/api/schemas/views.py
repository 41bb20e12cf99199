"""The console's way to the commands, until it calls them itself."""

from functools import partial
from typing import Any

from service.api.context import caller, current_service
from service.api.payload import Payload, envelope_of
from service.api.waiting import job_reply
from service.operations.learning import commands as learning


def call(command: Any, *arguments: Any) -> Any:
    return command(current_service(), caller(), *arguments)


def read(command: Any, *arguments: Any) -> Any:
    return call(command, *arguments, envelope_of())


def start(command: Any, *arguments: Any, payload: Payload) -> Any:
    return job_reply(call(command, *arguments, payload.options, envelope_of(payload.file)), 200)


def run_job(kind: str, payload: Payload, **fixed: Any) -> Any:
    commands = {"train": learning.train, "train-best": learning.train_best, "compare": learning.compare}
    return partial(start, commands[kind])(*fixed.values(), payload=payload)
