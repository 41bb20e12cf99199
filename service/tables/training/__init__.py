"""From a table to a problem to learn: each column's role and type, and the labels."""
