"""The console's way to the fields, until it calls the commands."""

from service.operations.shapes.fields import Schema

__all__ = ["Schema"]
