"""After a release: the prediction log, outcomes, drift, health, retraining, challenges and refresh."""

from io import BytesIO
from urllib.parse import urlencode

import flask

from service.api.context import caller, current_service, wants_csv
from service.api.replies import Reply, json_reply
from service.api.routing import TEXT, Resource
from service.operations.envelope import Envelope
from service.operations.learning import commands as learning
from service.operations.learning.options import retraining_schema
from service.operations.monitoring import challenge, drift, erasure, log_commands, predictions
from service.operations.monitoring.health import report
from service.operations.refresh import commands as refresh

resource = Resource("monitoring", __name__)

_NAME = "/v1/models/{name}"
_REF = "/v1/models/{ref}"
_PREDICTIONS = {"application/json": predictions.PredictionsPage, "text/csv": TEXT}

resource.expose(f"PUT {_NAME}/log", log_commands.set_log)
resource.expose(f"GET {_NAME}/log", log_commands.get_log)
resource.expose(f"DELETE {_NAME}/log", log_commands.delete_log)


@resource.operation(
    f"GET {_NAME}/predictions",
    log_commands.list_predictions,
    answers={200: _PREDICTIONS},
    id="list_predictions",
)
def predictions_reply(name: str, request: predictions.PredictionsQuery, envelope: Envelope) -> Reply:
    """Find logged predictions, the newest call first.

    With `Accept: text/csv` the answer is CSV, and a `Link` header leads to the next page.
    """
    if wants_csv():
        request.setdefault("limit", predictions.LARGEST_PAGE)
    page = log_commands.list_predictions(current_service(), caller(), name, request, envelope)
    if not wants_csv():
        return json_reply(page)
    file = BytesIO()
    predictions.write_csv(page["items"], file)
    headers = [("Content-Type", "text/csv; charset=utf-8")]
    if page["next"]:
        following = urlencode(flask.request.args.to_dict() | {"after": page["next"]})
        headers.append(("Link", f'<{flask.request.path}?{following}>; rel="next"'))
    return Reply(file.getvalue(), 200, headers)


@resource.operation(
    f"DELETE {_NAME}/predictions",
    log_commands.erase_predictions,
    answers={200: erasure.ErasureReport, 204: None},
    id="erase_predictions",
)
def erasure_reply(name: str, request: erasure.ErasureQuery, envelope: Envelope) -> Reply | tuple[str, int]:
    """Erase one ID's predictions and outcomes from the log's files, on every machine.

    The answer is 204 if the ID is gone from everywhere, or else 200 with the places that still hold it.
    """
    report = log_commands.erase_predictions(current_service(), caller(), name, request, envelope)
    return ("", 204) if report["complete"] else json_reply(report)


resource.expose(f"POST {_NAME}/outcomes", log_commands.add_outcomes)

resource.expose(f"GET {_NAME}/health", report.get_model_health)
resource.expose(f"POST {_REF}/drift", drift.check_drift)
resource.expose(f"POST {_REF}/retrain", learning.retrain, status=201, request=retraining_schema())
resource.expose(f"POST {_REF}/challenge", challenge.challenge_champion)

resource.expose(f"POST {_NAME}/refresh", refresh.refresh_model)
resource.expose(f"PUT {_NAME}/refresh/schedule", refresh.set_refresh_schedule)
resource.expose(f"GET {_NAME}/refresh/schedule", refresh.get_refresh_schedule)
resource.expose(f"DELETE {_NAME}/refresh/schedule", refresh.delete_refresh_schedule)
