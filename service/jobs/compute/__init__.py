"""The killable processes in which a worker runs its jobs."""
