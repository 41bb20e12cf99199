"""JSON: request bodies, files and JSON Lines."""
