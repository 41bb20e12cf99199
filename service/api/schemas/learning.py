"""The console's way to the commands, until it calls them itself."""

from service.operations.learning import options
from service.operations.shapes import schema_of

CompareRequest = type(schema_of(options.CompareRequest))
TrainBestRequest = type(schema_of(options.TrainBestRequest))


def classifier_requests(classifier: str) -> tuple[type]:
    return (type(options.classifier_schema(options.TrainRequest, classifier)),)
