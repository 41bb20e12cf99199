"""One blueprint for each resource, in the order that the API's description lists them."""

from service.api.routes import aliases, classifiers, datasets, health, jobs, mlflow, models, plots, v2

RESOURCES = [
    module.resource for module in (classifiers, models, plots, aliases, datasets, jobs, v2, mlflow, health)
]
