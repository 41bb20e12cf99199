"""The use cases that follow a release: the log, outcomes, drift, health, retraining and challenges."""
