"""The classifiers: each one's train, predict and cross-validate routes, and those that span them."""

from flask import Response

from models.algorithms import ALGORITHMS
from service.api.routes.models import PREDICTION, prediction_response
from service.api.routing import Resource
from service.operations import catalogue
from service.operations.envelope import Envelope
from service.operations.learning import commands as learning
from service.operations.learning.gram import check_gram_matrix
from service.operations.learning.options import CrossValidateRequest, TrainRequest, classifier_schema
from service.operations.serving import commands as serving
from service.operations.shapes import schema_of

resource = Resource("classifiers", __name__)

resource.expose("GET /v1/classifiers", catalogue.list_classifiers)
resource.expose("GET /v1/classifiers/{classifier}", catalogue.get_classifier)


def _add_routes(classifier: str) -> None:
    route = f"POST /v1/classifiers/{classifier}"
    suffix = classifier.replace("-", "_")
    resource.expose(
        f"{route}/train",
        learning.train,
        id=f"train_{suffix}",
        status=201,
        request=classifier_schema(TrainRequest, classifier),
        classifier=classifier,
    )

    @resource.operation(
        f"{route}/predict",
        serving.predict,
        id=f"predict_{suffix}",
        request=schema_of(serving.ClassifierPredictRequest),
        answers={200: PREDICTION},
    )
    def predict(request: serving.ClassifierPredictRequest, envelope: Envelope) -> Response:
        """Predict with one of this classifier's models."""
        return prediction_response(request["model"], request, envelope, classifier)

    resource.expose(
        f"{route}/cross-validate",
        learning.cross_validate,
        id=f"cross_validate_{suffix}",
        request=classifier_schema(CrossValidateRequest, classifier),
        classifier=classifier,
    )


for _classifier in ALGORITHMS:
    _add_routes(_classifier)

resource.expose("POST /v1/train", learning.train_best, status=201)
resource.expose("POST /v1/compare", learning.compare)
resource.expose("POST /v1/kernels/gram", check_gram_matrix)
