"""HTTP: routes, schemas, keys, errors and the express lane."""
