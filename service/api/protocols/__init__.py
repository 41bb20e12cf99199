"""Other products' serving protocols, from bytes to bytes, so that Flask and the express lane share them."""
