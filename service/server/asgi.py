"""What gunicorn loads: the Flask application, behind the ASGI front.

gunicorn imports this module before it forks, so the workers share whatever it loads. It must start no thread.
"""

import dbos  # noqa: F401  Each worker would otherwise load it for itself.
from numba.core.registry import cpu_target

from service.api.app import create_app
from service.api.asgi.front import Front
from service.api.auth import Gate
from service.console.app import add_console
from service.operations.service import Service
from service.settings import Settings

# numba would otherwise do this in each worker, at its first kernel: 15 MB, and a pause in its other calls.
cpu_target.target_context.refresh()


def create() -> Front:
    service = Service(Settings.from_environment())
    gate = Gate(service.store)
    app = create_app(service, gate)
    add_console(app)
    return Front(service, gate, app)
