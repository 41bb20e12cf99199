"""Files that are sent in place of a table, recognised so that the error can say what they are."""

import re

from service.errors import ApiError

FORMATS = "Send delimited text, JSON, JSON Lines, Parquet, Arrow or xlsx, plain or gzipped."

_BINARY_STARTS = {
    "an old or password-protected Excel workbook": rb"\xd0\xcf\x11\xe0",
    "a PDF": rb"%PDF-",
    "an image": rb"\x89PNG|\xff\xd8\xff",
    "a pickle": rb"\x80[\x04\x05]\x95",
    "a NumPy array": rb"\x93NUMPY",
    "a database": rb"SQLite format",
    "in the format of Stata, SPSS, R or MATLAB": rb"<stata_dta>|\$FL[23]@|(RDX.\n)?X\n\0|MATLAB 5.0 MAT",
    "in the HDF5 or Avro format": rb"\x89HDF|Obj\x01",
    "compressed by xz": rb"\xfd7zXZ",
    "compressed by bzip2": rb"BZh[1-9]1AY",
    "compressed by zstd": rb"\x28\xb5\x2f\xfd",
}
_TEXT_STARTS = {
    "a web page (HTML)": r"(<!--.*?-->\s*)?<(!doctype html|html|head|body|meta|table|div)[\s>]",
    "XML": r"<\?xml|<!doctype",
    "a rich text document (RTF)": r"\{\\rtf",
    "in Weka's ARFF format": r"(%[^\n]*+\s*+)*+@relation\s",
    "in the LIBSVM format": (
        r"(#[^\n]*+\s*+)*+[-+0-9.,e]++([ \t]qid:\d+)?"
        r"(?![ \t]+\d\d?:[0-5]\d\s)"  # a time of day
        r"([ \t]+\d+:[-+0-9.e]+)+[ \t]*[\r\n#]"
    ),
    "an SQL script": r"(--[^\n]*+\s*+)*+(create table|drop table|insert into) ",
}
_FENCE = re.compile(r"(```|~~~)[\w \t]*[\r\n]")
_CELL_BORDER = re.compile(r'[\t|]|[,;][^\s0-9]|[0-9][,;][0-9]+[,;]|^"|\w {3}', re.MULTILINE)
_SENTENCE = re.compile(r"(?:\b[^\W\d_]++,? ){4}[^\W\d_]++[.!?]")
_GREETING = re.compile(r"(dear|hello|hi|to whom)\b", re.IGNORECASE)
_CHARACTERS_JUDGED = 1 << 14


def refuse_other_binary(data: bytes) -> None:
    """Refuse a binary format that the service does not read, by its signature."""
    for description, start in _BINARY_STARTS.items():
        if re.match(start, data):
            raise _other_file(description)


def refuse_other_text(text: bytes, may_be_sentences: bool) -> None:
    """Refuse text that is no table. `may_be_sentences` says that a lone column of sentences is expected."""
    head = text[:_CHARACTERS_JUDGED].decode(errors="ignore").lstrip()
    if _FENCE.match(head):
        message = "The file starts with a Markdown code fence. Remove that line, and the fence at the end."
        raise ApiError.at(422, message, line=1)
    for description, start in _TEXT_STARTS.items():
        if re.match(start, head, re.IGNORECASE | re.DOTALL):
            raise _other_file(description)
    if not may_be_sentences and _is_prose(head):
        raise _other_file("prose, such as a letter, and not a table (if it is one, set `delimiter`)")


def _is_prose(head: str) -> bool:
    """Tell whether text is sentences with no cells, under a first line that is not a column's name."""
    lines = [line.strip() for line in head.splitlines()]
    filled = list(filter(None, lines))
    if (
        len(filled) < 2
        or _CELL_BORDER.search(head)
        or 8 * len(_SENTENCE.findall(" ".join(filled))) < len(filled)
    ):
        return False
    if any(all(mark in line[:-1] for line in filled[-3:] + filled[:1]) for mark in ",;"):
        return False  # a table with a space after each delimiter
    has_paragraphs = " " in filled[0] and 5 * lines.count("") >= len(filled)
    return has_paragraphs or bool(_GREETING.match(head)) or filled[0][-1] in ",.!" or filled[0].count(" ") > 8


def _other_file(description: str) -> ApiError:
    return ApiError.at(415, f"The file is {description}. {FORMATS}")
