import json
import logging
import os
import subprocess
import sys

from issuesmith.logs import LineFormatter, log_fields


def line(message, *, as_json, exc_info=None):
    record = logging.LogRecord("x", logging.INFO, "", 0, message, (), exc_info)
    return LineFormatter("worker", as_json=as_json).format(record)


def test_delivery_id_is_logged_only_inside_context():
    with log_fields(delivery="d-1"):
        assert line("posted", as_json=False).endswith("posted delivery=d-1")
        as_json = json.loads(line("posted", as_json=True))
    assert as_json.pop("time").endswith("+00:00")
    assert as_json == {"level": "info", "part": "worker", "message": "posted", "delivery": "d-1"}
    assert "delivery" not in line("idle", as_json=False)


def test_message_cannot_inject_lines_or_control_sequences():
    assert line("a\nb\x1b[2J", as_json=False).endswith("a b [2J")


def test_traceback_has_locations_but_no_exception_message():
    text = "private " + "words"
    try:
        raise ValueError(text)
    except ValueError:
        for as_json in (True, False):
            logged = line("failed", as_json=as_json, exc_info=sys.exc_info())
            assert "test_logs.py" in logged
            assert "ValueError" in logged
            assert text not in logged


def test_every_line_is_json_when_the_hub_is_unreachable(tmp_path):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {"HF_ENDPOINT": "http://127.0.0.1:1", "HF_HOME": str(tmp_path), "NO_PROXY": "*"}
    script = """
import sys
from issuesmith.logs import configure_logging
from issuesmith.settings import Settings
configure_logging(Settings(log_format="json"), "worker")
from huggingface_hub.utils import http_backoff
from rich.console import Console
Console(stderr=True).print("converting")
try:
    http_backoff("HEAD", "http://127.0.0.1:1", max_retries=1, base_wait_time=0)
except Exception:
    sys.exit("issuesmith: the hub is unreachable")
"""
    result = subprocess.run(
        [sys.executable, "-c", script], env=environment, capture_output=True, text=True
    )
    first, *hub_lines, last = map(json.loads, result.stderr.splitlines())
    assert first["message"] == "converting"
    assert sum("Retrying" in each["message"] for each in hub_lines) == 1
    assert (last["level"], last["message"]) == ("error", "issuesmith: the hub is unreachable")
