"""The marshmallow schemas: they validate requests, and `openapi.yaml` is generated from them."""
