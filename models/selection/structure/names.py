"""What a column's name says of it. A name can settle a case, but every rule also works without one."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_TIME = _words(
    "date time timestamp datetime stamp ts dt ds t at on when day week month quarter year period step epoch "
    "datum zeit zeitstempel fecha hora data horodatage"
)
_FILLER = _words("of the utc gmt local unix ms iso index")
# What a row can be the record of. Dates of anything else, such as a signup or an expiry, only describe it.
_EVENTS = _words(
    "created creation create event log logged record recorded observation observed measurement measured "
    "reading sample sampled snapshot report reported order ordered purchase purchased sale sales sold "
    "transaction trans txn tx trade invoice payment booking booked arrival departure flight trip pickup "
    "visit admission encounter session click call request submitted submission application received sent "
    "posted published occurred incident claim match game race"
)
_LIFE_EVENTS = _words("born birth birthday birthdate dob hire hired hiring founded built")
_IDS = _words("id uid uuid guid identifier")
_LABELS = _words("no nr num number name code key ref")
_ENTITIES = _words(
    "subject patient person participant individual respondent customer client user member account employee "
    "student household family speaker author player driver animal device machine unit sensor vehicle"
)
# Later rows bring the same places and kinds again, so these are features however the file is sorted.
_KINDS = _words(
    "country state province region county district city town zip postcode postal category subcategory type "
    "kind class genre department dept division sector industry occupation job title position role grade "
    "brand make language currency"
)
_RUN_TOGETHER = re.compile(r"(?<=[a-z]{3})(?=(?:datetime|date|id)$)(?<!date)")  # orderdate, patientid


def words_in(name: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    words = set()
    for word in re.findall(r"[^\W\d_]+", spaced):
        parts = _RUN_TOGETHER.split(word, maxsplit=1)
        is_compound = parts[0] in _EVENTS | _ENTITIES | _LIFE_EVENTS | _KINDS
        words.update(parts if is_compound else [word])
    return words


def says_when(name: str) -> bool:
    """Return whether the name plainly says when the row happened, as `date` and `created_at` do."""
    words = words_in(name) - _FILLER
    return bool(words) and words <= _TIME | _EVENTS


def says_time(name: str) -> bool:
    """Return whether the name says when the row happened even of a plain number, as `week` does."""
    return says_when(name) and bool(words_in(name) & _TIME)


def says_life_event(name: str) -> bool:
    """Return whether the name is that of a date such as a birth, which is no clock in any order."""
    return bool(words_in(name) & _LIFE_EVENTS)


def says_entity(name: str) -> bool:
    """Return whether the name is that of an ID, as `store_id`, `patient` and `account_no` are."""
    words = words_in(name)
    nouns = words - _LABELS
    return not says_kind(name) and (bool(words & _IDS) or (len(nouns) == 1 and nouns <= _ENTITIES))


def says_kind(name: str) -> bool:
    """Return whether the name is that of a place or a kind, as `city` and `category_id` are."""
    return bool(words_in(name) & _KINDS)
