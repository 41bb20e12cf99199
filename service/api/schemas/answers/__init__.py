"""What the routes answer. These describe; the contract tests hold the service to them."""
