"""The helper process: reads orders from its parent, and answers each with an image, or None."""

import logging
import os
import pickle
import signal
import sys
import warnings

from service import logs
from service.children import die_with_parent

MOST_SECONDS = 60


def main() -> None:
    die_with_parent()
    os.nice(int(sys.argv[1]))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the parent decides
    logs.configure()
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    warnings.simplefilter("ignore")  # a warning about a missing glyph quotes a user's text
    from service.plots.drawing.render import render  # slow, so only once niced

    while True:
        try:
            order = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        signal.alarm(MOST_SECONDS)  # ends the process, so that one plot cannot hold up the rest for ever
        try:
            image = render(*order)
        except Exception:
            logging.getLogger("service.plots").exception("A plot could not be drawn.")
            image = None
        signal.alarm(0)
        pickle.dump(image, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
