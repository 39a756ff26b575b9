import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from issuesmith.errors import IssuesmithError

SERVER_PAGE = 3


def bug(number):
    return {
        "id": number,
        "summary": f"Fault {number}",
        "product": "Mail Core" if number % 2 else "Calendar",
        "component": "Sync",
        "priority": "P2",
        "severity": "major",
        "keywords": ["crash"],
    }


class Handler(BaseHTTPRequestHandler):
    """A Bugzilla under /tracker that cuts pages short. The description of bug 1 is private."""

    def do_GET(self):
        url = urlsplit(self.path)
        self.server.keys.append(parse_qs(url.query).get("Bugzilla_api_key", [None])[0])
        scripted = self.server.script.pop(0) if self.server.script else None
        status, headers, body = scripted or self.answer(url.path, parse_qs(url.query))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def answer(self, path, query):
        if path == "/tracker/rest/bug":
            below = int(query["v1"][0]) if query["o1"] == ["lessthan"] else 8
            bugs = [bug(number) for number in range(below - 1, 0, -1)]
            bugs = [b for b in bugs if b["product"] in query.get("product", [b["product"]])]
            return 200, {}, {"bugs": bugs[:SERVER_PAGE]}
        if path.endswith("/comment"):
            comments = [{"count": 0, "text": "It crashes."}, {"count": 1, "text": "Me too."}]
            return 200, {}, {"bugs": {n: {"comments": comments[n == "1" :]} for n in query["ids"]}}
        return 404, {}, "<html>"

    def log_message(self, *_):
        pass


@pytest.fixture
def bugzilla():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.script, server.keys = [], []
        server.site = f"http://127.0.0.1:{server.server_port}/tracker"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_all_bugs_with_their_descriptions(bugzilla, collect):
    rows = collect(bugzilla.site, bugzilla_key="key")
    assert [row["number"] for row in rows] == [7, 6, 5, 4, 3, 2, 1]
    assert rows[0] == {
        "tracker": "bugzilla",
        "repo": "127.0.0.1/Mail Core",
        "number": 7,
        "title": "Fault 7",
        "body": "It crashes.",
        "labels": ["crash"],
        "product": "Mail Core",
        "component": "Sync",
        "importance": "P2 major",
    }
    assert rows[-1]["body"] == ""
    assert set(bugzilla.keys) == {"key"}


def test_products_are_limited_each(bugzilla, collect):
    rows = collect(bugzilla.site, products=["Mail Core", "Calendar"], limit=2)
    assert [row["number"] for row in rows] == [7, 5, 6, 4]


@pytest.mark.parametrize(
    ("page", "count"),
    [("/", 7), ("/rest/bug", 7), ("/index.cgi", 7), ("/buglist.cgi?product=Calendar", 3)],
)
def test_page_url_is_accepted(bugzilla, collect, page, count):
    assert len(collect(bugzilla.site + page)) == count


def test_rate_limits_and_faults_are_waited_out(bugzilla, collect, waits):
    bugzilla.script = [(429, {"retry-after": "9"}, ""), None, None, (502, {}, ""), (429, {}, "")]
    assert len(collect(bugzilla.site)) == 7
    assert waits == [9, 1, 60]


def test_it_resumes_after_the_server_was_down(bugzilla, collect, waits):
    bugzilla.script = [None, None, *[(500, {}, "")] * 4]
    with pytest.raises(IssuesmithError, match="answered 500"):
        collect(bugzilla.site)
    bugzilla.keys.clear()
    assert len(collect(bugzilla.site)) == 7
    assert len(bugzilla.keys) == 5  # Two pages with their comments, and the empty one.


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((400, {}, {"error": True, "message": "The API key\nis invalid."}), "key is invalid"),
        ((200, {}, "<html>"), "is not Bugzilla's REST API"),
        ((301, {"location": "/moved/rest/bug"}, ""), "redirects to /moved"),
        ((200, {}, {"bugs": [bug(1), bug(2)]}), "does not search by id"),
    ],
)
def test_rejection_error_names_cause(bugzilla, collect, reply, message):
    bugzilla.script = [reply]
    with pytest.raises(IssuesmithError, match=message):
        collect(bugzilla.site)


@pytest.mark.parametrize(
    "response",
    [
        (302, {"location": "/login?next=%2Frest%2Fbug%3FBugzilla_api_key%3Ds3cret"}, ""),
        (400, {}, {"error": True, "message": "The key s3cret is invalid."}),
    ],
)
def test_error_omits_api_key(bugzilla, collect, response):
    bugzilla.script = [response]
    with pytest.raises(IssuesmithError) as raised:
        collect(bugzilla.site, bugzilla_key="s3cret")
    assert "s3cret" not in str(raised.value)


def test_api_key_is_refused_for_several_servers(bugzilla, collect):
    other_site = bugzilla.site.replace("127.0.0.1", "localhost")
    with pytest.raises(IssuesmithError, match="2 servers"):
        collect(bugzilla.site, other_site, bugzilla_key="s3cret")
    assert bugzilla.keys == []


def test_output_is_readable_only_by_its_owner(bugzilla, collect, tmp_path):
    collect(bugzilla.site)
    assert [path.stat().st_mode & 0o777 for path in tmp_path.rglob("*.jsonl*")] == [0o600]


def test_requests_use_configured_proxy(bugzilla, collect, monkeypatch):
    monkeypatch.setenv("http_proxy", f"127.0.0.1:{bugzilla.server_port}")
    monkeypatch.setenv("no_proxy", "")
    assert len(collect("http://bugzilla.invalid/tracker")) == 7
