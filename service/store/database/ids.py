"""The IDs of jobs and events, which sort by time and so serve as their lists' cursors."""

import secrets

TIME_ORDERED_ID = "[0-9a-f]{24}"


def time_ordered_id(nanoseconds: int) -> str:
    """Return a new ID for a moment. Its random end tells apart those that machines make at once."""
    return f"{nanoseconds:016x}{secrets.token_hex(4)}"
