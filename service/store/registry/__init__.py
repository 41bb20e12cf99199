"""What users store: versions of models, aliases, keys and datasets."""
