"""The job worker, which takes jobs from the queue and sees each one to its end."""
