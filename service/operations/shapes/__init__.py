"""Each request and answer is declared once, as a TypedDict. Its marshmallow schema is derived from that."""
