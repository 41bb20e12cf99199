"""From a later table to the typed columns that a trained model expects."""
