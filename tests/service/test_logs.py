import json
import subprocess
import sys


def logged_by(program):
    prelude = "import logging, threading, warnings; from service import logs; logs.configure()\n"
    prelude += "log = logging.getLogger('service.example'); cell = 'ali' + 'ce'\n"
    text = subprocess.run([sys.executable, "-c", prelude + program], capture_output=True, text=True).stderr
    assert "alice" not in text
    return [json.loads(line) for line in text.splitlines()]


def test_each_entry_is_one_json_line_with_its_request_id_and_fields():
    outside, inside = logged_by(
        "log.info('two\\nlines %d', 2); logs.request_id.set('r1'); log.warning('x', extra={'status': 200})"
    )
    assert (outside["message"], outside["level"]) == ("two\nlines 2", "info") and "request_id" not in outside
    assert (inside["request_id"], inside["status"], inside["logger"]) == ("r1", 200, "service.example")


def test_an_exception_is_logged_with_its_causes_but_not_their_messages():
    (entry,) = logged_by(
        "def parse():\n"
        "    try: open(cell)\n"
        "    except OSError as error: raise KeyError(cell) from error\n"
        "try: parse()\n"
        "except KeyError: log.exception('failed')"
    )
    error, cause = entry["exception"]
    assert (error["type"], cause["type"]) == ("KeyError", "FileNotFoundError")
    assert "in parse" in error["traceback"][-1] and cause["reason"] == "No such file or directory"


def test_warnings_and_uncaught_exceptions_take_the_same_way():
    warning, in_thread, in_main = logged_by(
        "warnings.warn('careful')\n"
        "thread = threading.Thread(target=int, args=[cell]); thread.start(); thread.join()\n"
        "float(cell)"
    )
    assert "careful" in warning["message"]
    assert in_thread["exception"][0]["type"] == in_main["exception"][0]["type"] == "ValueError"
