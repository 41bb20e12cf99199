"""One blueprint for each resource, in the order that the API's description lists them."""

from service.api.routes import (
    aliases,
    classifiers,
    datasets,
    events,
    health,
    jobs,
    kserve,
    mlflow,
    models,
    monitoring,
    packages,
    plots,
)

RESOURCES = [
    module.resource
    for module in (
        classifiers,
        models,
        plots,
        aliases,
        packages,
        monitoring,
        datasets,
        jobs,
        events,
        kserve,
        mlflow,
        health,
    )
]
