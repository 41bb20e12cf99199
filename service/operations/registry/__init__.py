"""The use cases of what is stored: versions, aliases and datasets."""
