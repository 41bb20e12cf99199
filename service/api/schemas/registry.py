"""The console's way to the commands, until it calls them itself."""

from typing import get_args

from service.jobs.client import JobStatus
from service.operations import jobs
from service.operations.registry import aliases, versions
from service.operations.shapes import common, schema_of

JOB_STATUSES = get_args(JobStatus)
PageQuery = type(schema_of(common.PageQuery))
ModelsQuery = type(schema_of(versions.ModelsQuery))
ForceQuery = type(schema_of(versions.ForceQuery))
JobsQuery = type(schema_of(jobs.JobsQuery))
AliasRequest = type(schema_of(aliases.AliasRequest))
RollbackRequest = type(schema_of(aliases.RollbackRequest))
