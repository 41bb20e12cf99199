"""What the routes answer. These schemas only describe; the tests check the answers against them."""
