"""The Python client of classifyd."""

from classifyd_client.client import Client
from classifyd_client.errors import ClassifydError, JobCancelled, Refused, Unreachable

__all__ = ["ClassifydError", "Client", "JobCancelled", "Refused", "Unreachable"]
