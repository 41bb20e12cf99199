"""The console's way to the commands, until it calls them itself."""

from service.operations.registry.datasets import DatasetRequest
from service.operations.serving import commands
from service.operations.shapes import schema_of

NewDataset = type(schema_of(DatasetRequest))
PredictRequest = type(schema_of(commands.PredictRequest))
