"""One blueprint for each resource, in the order that the API's description lists them."""

from service.api.routes import (
    aliases,
    classifiers,
    datasets,
    health,
    jobs,
    kserve,
    mlflow,
    models,
    monitoring,
    plots,
)

RESOURCES = [
    module.resource
    for module in (classifiers, models, plots, aliases, monitoring, datasets, jobs, kserve, mlflow, health)
]
