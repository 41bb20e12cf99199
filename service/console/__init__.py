"""The web console: server-rendered pages over the same schemas and operations as the API."""
