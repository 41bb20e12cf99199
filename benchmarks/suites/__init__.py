"""One module a suite, each with a `measure(run)` that prints its table."""
