"""Long work, queued in the database and run by workers in processes that they can kill.

A job's row (`records`) is the truth about it, and whoever waits for a job polls that row. DBOS (`queue`)
decides which worker runs it, and hands it to another when that one dies.
"""

from service.jobs.client import Jobs
from service.jobs.context import JobContext, Spread

__all__ = ["JobContext", "Jobs", "Spread"]
