"""Jobs: following and cancelling them."""

from service.api.context import caller, current_service
from service.api.routing import Resource
from service.api.waiting import preferred_wait
from service.jobs.client import Job
from service.operations import jobs

resource = Resource("jobs", __name__)

resource.expose("GET /v1/jobs", jobs.list_jobs)


@resource.operation("GET /v1/jobs/{job_id}", jobs.get_job, answers={200: Job})
def get_job(job_id: str) -> Job:
    """A job's status, progress, and result or error.

    With the header `Prefer: wait=N`, the answer waits up to N seconds for the job to end.
    """
    return jobs.get_job(current_service(), caller(), job_id, preferred_wait(0))


resource.expose("POST /v1/jobs/{job_id}/cancel", jobs.cancel_job)
