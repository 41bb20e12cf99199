"""From a file's or a request's bytes to columns of cells, one module for each format."""
