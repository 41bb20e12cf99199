"""The kinds of block that an encoder is made of, one in each module."""
