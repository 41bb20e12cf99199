"""What a column's name says of it. A name can settle a case, but every rule also works without one."""

import re
import unicodedata


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_DATES = _words("date datetime timestamp ts dt ds epoch datum zeitstempel fecha horodatage дата 日期 日付")
_PERIODS = _words("year week period")  # which are counted on and on, whereas months and hours come round
_TIME = _DATES | _PERIODS | _words("time stamp t at on when day month quarter step zeit hora время 时间 日時")
_FILLER = _words("of the as de del di du d utc gmt local unix ms iso index")
# What a row can be the record of.
_EVENTS = _words(
    "created creation create event log logged record recorded observation observed measurement measured "
    "reading sample sampled snapshot report reported order ordered purchase purchased sale sales sold "
    "transaction trans txn tx trade invoice payment booking booked arrival departure flight trip pickup "
    "visit admission encounter session click call request submitted submission application received sent "
    "posted published occurred incident claim match game race opened started issue issued inspection review "
    "crash accident journey appointment loan service "
    "bestell buchung rechnung verkauf kauf auftrag mess erstellt venta venda vente pedido compra commande"
)
# Dates that only describe the row, or the one whom it is about.
_DETAILS = _words(
    "first last next previous prev prior due expected expiry expiration renewal end since until signup "
    "registration registered joined"
)
_LIFE_EVENTS = _words(
    "born birth birthday birthdate bday dob hire hired hiring joining doj employment employed founded built "
    "geburt geboren eintritt einstellung nacimiento nascimento nascita naissance contratacion embauche "
    "geboorte рождения 出生日期 生年月日"
)
_IDS = _words("id uid uuid guid identifier")
_LABELS = _words("no nr num number name code key ref")
_ENTITIES = _words(
    "subject patient person participant individual respondent customer client user member account employee "
    "student household family speaker author player driver animal device machine unit sensor vehicle "
    "kunde kunden patienten paciente cliente usuario"
)
# Later rows bring the same places and kinds again, so these are features however the file is sorted.
_KINDS = _words(
    "country state province region county district city town neighborhood neighbourhood borough suburb zip "
    "zipcode postcode postal category subcategory type kind class genre species department dept division "
    "sector industry occupation title position role grade brand make manufacturer language currency "
    "stadt ort plz kategorie ciudad ville pais pays categoria categorie"
)
_KNOWN = _TIME | _EVENTS | _DETAILS | _LIFE_EVENTS | _IDS | _LABELS | _ENTITIES | _KINDS
_JOINTS = ("", "of", "s")
_LONGEST_COMPOUND = 30  # letters


def words_in(name: str) -> set[str]:
    """Return the name's words in lower case, without accents and fillers."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name).lower()
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", spaced))
    return {part for word in re.findall(r"[^\W\d_]+", plain) for part in _parts_of(word)} - _FILLER


def _parts_of(word: str) -> list[str]:
    """Split two known words that were run together, as in `orderdate`, `dateofbirth` and `Geburtsdatum`."""
    if word not in _KNOWN and len(word) <= _LONGEST_COMPOUND:
        for cut in range(3, len(word) - 1):
            for joint in _JOINTS:
                parts = [word[:cut], word[cut:].removeprefix(joint)]
                if _KNOWN.issuperset(parts):
                    return parts
    return [word]


def says_when(name: str) -> bool:
    """Return whether a date's name says when the row happened, as `date` and `taxi_pickup_time` do."""
    words = words_in(name)
    if words & _EVENTS:
        return not describes(name) and not says_life_event(name)
    return bool(words) and words <= _TIME | {"data"}  # which is Italian and Portuguese for a date


def describes(name: str) -> bool:
    """Return whether a date is named as a mere detail, as `last_visit` and `account_created` are."""
    return bool(words_in(name) & (_DETAILS | _ENTITIES))


def says_life_event(name: str) -> bool:
    """Return whether the name is that of a date such as a birth, which is no clock in any order."""
    return bool(words_in(name) & _LIFE_EVENTS)


def says_time(name: str) -> bool:
    """Return whether the name says when the row happened even of a plain number, as `week` does."""
    words = words_in(name)
    return bool(words & _TIME) and words <= _TIME | _EVENTS and not words >= {"day", "week"}


def says_date(name: str) -> bool:
    """Return whether the name is that of a moment, and so cannot be that of a duration, as `time` can."""
    return bool(words_in(name) & _DATES)


def says_period(name: str) -> bool:
    """Return whether the name is just `year`, `week` or `period`."""
    words = words_in(name)
    return bool(words) and words <= _PERIODS


def says_entity(name: str) -> bool:
    """Return whether the name is that of an ID, as `store_id`, `patient` and `account_no` are."""
    return says_who(name) or (bool(words_in(name) & _IDS) and not says_kind(name))


def says_who(name: str) -> bool:
    """Return whether the name is that of someone or something that rows are usually about, as a patient."""
    nouns = words_in(name) - _LABELS - _IDS
    return len(nouns) == 1 and nouns <= _ENTITIES


def says_kind(name: str) -> bool:
    """Return whether the name is that of a place or a kind, as `city` and `category_id` are."""
    return bool(words_in(name) & _KINDS)
