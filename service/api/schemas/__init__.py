"""The console's way to the commands, until it calls them itself."""
