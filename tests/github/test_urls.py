import pytest

from issuesmith.errors import IssuesmithError
from issuesmith.github.urls import get_web_url, parse_issue_url, parse_repository

API = "https://api.git.example"


@pytest.mark.parametrize("api_url", [API, f"{API}/", "https://git.example/api/v3"])
def test_web_url_is_derived_from_api_url(api_url):
    assert str(get_web_url(api_url)) == "https://git.example"


@pytest.mark.parametrize(
    "text",
    [
        " acme/widget.js/",
        "https://git.example/acme/widget.js.git",
        "https://www.git.example/acme/widget.js/tree/main?tab=readme",
    ],
)
def test_parse_repository_accepts_common_formats(text):
    assert parse_repository(text, API) == "acme/widget.js"


@pytest.mark.parametrize("text", ["widget", "a/b/c", "../app", "acme/..", "acme/{x}", "a/b?c"])
def test_parse_repository_rejects_invalid_names(text):
    with pytest.raises(IssuesmithError, match="OWNER/REPO"):
        parse_repository(text, API)


def test_parse_issue_url():
    address = "https://git.example/acme/widget/issues/12#issuecomment-3"
    assert parse_issue_url(address, API) == ("acme/widget", 12)
    with pytest.raises(IssuesmithError, match="not an issue"):
        parse_issue_url("https://git.example/acme/widget/issues", API)
    with pytest.raises(IssuesmithError, match="GITHUB_API_URL"):
        parse_issue_url("https://other.example/acme/widget/issues/12", API)
