"""Writes churn.csv, the table that the console offers too. Run: .venv/bin/python examples/make_churn.py"""

from pathlib import Path

from service.console import example

if __name__ == "__main__":
    Path(__file__).with_name(example.NAME).write_bytes(example.churn_csv())
