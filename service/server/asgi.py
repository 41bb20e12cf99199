"""What gunicorn loads: the Flask application, behind the ASGI front."""

from service.api.app import create_app
from service.api.asgi.front import Front
from service.api.auth import Gate
from service.console.app import add_console
from service.operations.service import Service
from service.settings import Settings


def create() -> Front:
    service = Service(Settings.from_environment())
    gate = Gate(service.store)
    app = create_app(service, gate)
    add_console(app)
    return Front(service, gate, app)
