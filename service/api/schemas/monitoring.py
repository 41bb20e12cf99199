"""The console's way to the commands, until it calls them itself."""

from service.operations.learning.options import retraining_schema
from service.operations.monitoring import challenge, log_commands
from service.operations.monitoring.health import report
from service.operations.shapes import common, schema_of

TimeSpan = type(schema_of(common.TimeSpan))
LogRequest = type(schema_of(log_commands.LogRequest))
PredictionsQuery = type(schema_of(log_commands.PredictionsQuery))
OutcomesRequest = type(schema_of(log_commands.OutcomesRequest))
HealthQuery = type(schema_of(report.HealthQuery))
ChallengeRequest = type(schema_of(challenge.ChallengeRequest))
RetrainRequest = retraining_schema
