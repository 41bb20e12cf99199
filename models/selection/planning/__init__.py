"""What a validation will do, worked out before any fit: its folds and its candidates."""
