"""The mathematics: arrays in, arrays out; no HTTP, database or files."""
