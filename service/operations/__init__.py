"""The use cases: what the API, the console and the jobs do. No Flask here."""
