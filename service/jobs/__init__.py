"""Long work, queued in the database and run by workers in processes that they can kill.

A job's row (`records`) is the truth about it. DBOS (`queue`) decides which worker runs it and hands
it to another when that one dies. `bell` only spares both sides the wait for their next poll.
"""

from service.jobs.client import Jobs
from service.jobs.context import JobContext, Spread

__all__ = ["JobContext", "Jobs", "Spread"]
