"""Stored tables: upload once, use by `dataset`."""

from service.api.routing import Resource
from service.operations.registry import datasets

resource = Resource("datasets", __name__)

resource.expose("POST /v1/datasets", datasets.add_dataset, status=201)
resource.expose("GET /v1/datasets", datasets.list_datasets)
resource.expose("GET /v1/datasets/{dataset_id}", datasets.get_dataset)
resource.expose("DELETE /v1/datasets/{dataset_id}", datasets.delete_dataset)
