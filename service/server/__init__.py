"""The processes that listen: the supervisor, gunicorn, and each web worker's connections."""
