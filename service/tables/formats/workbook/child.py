"""The process in which a large workbook is read for scoring."""

import pickle
import sys

from service.children import die_with_parent
from service.errors import ApiError
from service.tables.formats.workbook.sheets import SheetTable


def main() -> None:
    """Read a SheetTable's arguments from stdin, then write its batches, and last None or an error."""
    die_with_parent()
    ending = None
    try:
        for table in SheetTable(*pickle.load(sys.stdin.buffer)).batches(whole=False):
            pickle.dump(table, sys.stdout.buffer)
    except ApiError as error:
        ending = error.document()
    pickle.dump(ending, sys.stdout.buffer)


if __name__ == "__main__":
    main()
