"""Who changed what: the events of one model, or of all that the key sees."""

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from service.api.routing import needs
from service.console.calls import call
from service.console.forms import Form, page_query
from service.console.pages.models import model_page
from service.operations.events import EventsQuery, list_events

pages = Blueprint("history", __name__, url_prefix="/console")


@pages.get("/history")
@needs("train")
def index() -> str:
    return render_template("history.html", page=call(list_events, page_query(EventsQuery)))


@pages.get("/models/<name>/history")
@needs("train")
def of_model(name: str) -> ResponseReturnValue:
    query = page_query(EventsQuery)
    query["model"] = name
    return model_page("history", name, Form(), page=call(list_events, query))
