"""The tables that models learn from: typed columns, labelled rows, and what each encoded column means."""
