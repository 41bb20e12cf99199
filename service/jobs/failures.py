"""The ways a job can end badly that are not its handler's own refusals."""

from service.errors import ApiError


def cancelled() -> ApiError:
    return ApiError(409, "The job was cancelled.", code="cancelled")


def out_of_time(seconds: int) -> ApiError:
    return ApiError(
        422,
        f"The job ran past its time limit of {seconds} seconds. "
        "Use fewer rows, folds or grid candidates, or raise CLASSIFYD_MAX_JOB_SECONDS.",
    )


def out_of_memory(megabytes: int) -> ApiError:
    return ApiError(
        422,
        f"The job ran out of memory; its limit is {megabytes} MB. "
        "Use fewer rows or columns, or raise CLASSIFYD_JOB_MEMORY_MB.",
    )


def killed() -> ApiError:
    return ApiError(
        422,
        "The job's process was killed twice, most likely because the machine ran out of memory. "
        "Use fewer rows or columns, or a machine with more memory.",
    )


def crashed(how: str) -> ApiError:
    return ApiError(500, f"The job's process crashed twice; the last one {how}.")


def interrupted(times: int) -> ApiError:
    return ApiError(500, f"The job was given up after {times} workers died while running it.")


def unexpected(job_id: str) -> ApiError:
    return ApiError(500, f"The job met an internal error. The worker's log has it under job_id {job_id}.")
