"""An end-to-end test of every page in Chromium, against `serve` and the local GitHub.

It saves screenshots in its temporary directory, which `pytest --basetemp=DIR` sets.
"""

import re

import pytest
from playwright.sync_api import expect

from issuesmith.templates.validation.validator import validate_files
from issuesmith_bot.web.playground import EXAMPLES
from tests.support.browser import CHROMIUM, DESKTOP, PHONE, open_page
from tests.support.fake_github import faults
from tests.support.processes import Deployment
from tests.support.waiting import wait_until

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="no chromium on the PATH")

expect.set_options(timeout=60_000)

NO_APP = {"app_id": "", "private_key": "", "webhook_secret": ""}
REPORT = EXAMPLES["comment"]["Bug report"]
LONG_REPOSITORY = "acme/" + "widget_" * 14
MARKUP = "<img src=x onerror=alert(1)>"
# Only a vague title reaches the title model, which the `hold` file blocks.
VAGUE_TITLE = "Bug [<img src onerror=alert()>]"


class OperatorSession:
    def __init__(self, page, deployment):
        self.page, self.deployment, self.github = page, deployment, deployment.github
        self.errors, self.hosts = [], set()
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("dialog", lambda dialog: self.errors.append(dialog.message))
        page.on("console", self._record_policy_violation)
        page.on("request", lambda request: self.hosts.add(re.split("[/:]+", request.url)[1]))

    def _record_policy_violation(self, message):
        if "Content Security Policy" in message.text:
            self.errors.append(message.text)

    def press_control(self, name, role="button"):
        """Activate a button or link with the keyboard."""
        self.page.get_by_role(role, name=name, exact=True).first.press("Enter")

    def expect_text(self, text):
        expect(self.page.get_by_text(text).first).to_be_visible()

    def capture_screenshots(self, name):
        for size, scheme, device in ((PHONE, "dark", "phone"), (DESKTOP, "light", "desktop")):
            self.page.set_viewport_size(size)
            self.page.emulate_media(color_scheme=scheme)
            assert self.page.evaluate("document.documentElement.scrollWidth") <= size["width"]
            for button in self.page.get_by_role("button").all():
                box = button.bounding_box()
                assert box["x"] + box["width"] <= size["width"]
            path = self.deployment.directory / f"{name}-{device}.png"
            self.page.screenshot(path=path, full_page=True, caret="initial")

    def sign_in(self, link):
        assert self.page.goto(f"{self.deployment.url}/status").status == 401
        self.page.keyboard.type("a guess")
        self.page.keyboard.press("Enter")
        self.expect_text("That token is wrong")
        self.capture_screenshots("sign-in")
        self.page.goto(link)
        expect(self.page).to_have_url(f"{self.deployment.url}/setup")

    def run_comment_playground(self):
        self.press_control("Playground", "link")
        self.press_control("Bug report", "link")
        expect(self.page.get_by_label("Title")).to_have_value(REPORT["title"])
        self.page.get_by_label("Title").fill(VAGUE_TITLE)
        (hold_file := self.deployment.directory / "hold").touch()
        self.press_control("Write the comment")
        self.expect_text("The model is writing")
        self.capture_screenshots("progress")
        hold_file.unlink()
        expect(self.page.locator(".comment")).to_contain_text("UnicodeEncodeError")
        expect(self.page.get_by_label("Title")).to_have_value(VAGUE_TITLE)
        self.capture_screenshots("comment")

    def run_template_playground(self):
        self.press_control("Template", "link")
        self.page.get_by_label("Name", exact=True).fill(MARKUP)
        self.page.get_by_label("Labels: empty").press("Space")
        expect(self.page.get_by_label("Labels", exact=True)).to_be_disabled()
        self.page.get_by_label("Headlines", exact=True).fill("What happened\nGraphics card")
        self.press_control("Comment", "link")
        expect(self.page.get_by_label("Title", exact=True)).to_have_value(VAGUE_TITLE)
        self.press_control("Template", "link")
        expect(self.page.get_by_label("Name", exact=True)).to_have_value(MARKUP)
        expect(self.page.get_by_label("Labels", exact=True)).to_be_disabled()
        self.press_control("Write the template")
        expect(self.page.locator(".preview h3")).to_have_text([MARKUP])
        body = self.page.locator(".preview .textarea").inner_text()
        assert re.findall(r"(?m)^### (.+)", body) == ["What happened", "Graphics card"]
        self.press_control("Copy")
        self.expect_text("Copied")
        with self.page.expect_download() as download:
            self.press_control("Download", "link")
        text = download.value.path().read_text()
        assert text == self.page.evaluate("navigator.clipboard.readText()")
        assert "labels: ''" in text
        assert validate_files({download.value.suggested_filename: text}) == {}
        self.capture_screenshots("template")

    def run_repository_playground(self):
        self.press_control("Pull request", "link")
        self.press_control("Python command", "link")
        expect(self.page.get_by_label("Repository")).to_have_value("acme/tidesync")
        self.press_control("Write the pull request")
        expect(self.page.locator(".preview").first).to_contain_text("tidesync --version")
        self.capture_screenshots("pull-request")

    def set_up_and_install(self):
        self.press_control("Set-up", "link")
        self.page.get_by_label("Public URL").fill(self.deployment.url)
        self.page.get_by_label("App name").fill("Acme issues")
        self.page.get_by_label("Organisation").fill("acme")
        self.page.get_by_text("On a laptop").press("Enter")
        self.capture_screenshots("setup")
        self.press_control("Review")
        self.expect_text("Create Acme issues")
        self.capture_screenshots("review")
        self.page.go_back()
        expect(self.page.get_by_label("App name")).to_have_value("Acme issues")
        self.page.go_forward()
        self.press_control("Edit", "link")
        expect(self.page.get_by_label("Organisation")).to_have_value("acme")
        self.press_control("Review")
        self.github.inject(faults.respond_with(502), on="POST */conversions")
        self.press_control("Create on GitHub")
        self.expect_text("credentials did not arrive")
        self.capture_screenshots("setup-error")
        self.press_control("Try again", "link")
        self.press_control("Install")
        self.expect_text("acme-issues is installed")
        assert (self.github.app.owner, self.github.app.slug) == ("acme", "acme-issues")

    def retry_jobs(self, repository):
        fault = faults.respond_with(403, "Resource not accessible by integration")
        self.github.inject(fault, on="POST */comments", times=None)
        issue = self.github.open_issue(repository, REPORT["title"], REPORT["body"])
        self.deployment.wait_until_idle()
        self.github.injections.clear()
        self.github.inject(faults.respond_with(500), on="POST */comments", times=None)
        self.github.open_issue(repository, "Another sync problem", REPORT["body"])
        delayed_jobs = self.page.locator("#delayed")
        wait_until(
            lambda: self.page.goto(f"{self.deployment.url}/status/") and delayed_jobs.count(),
            "a delayed job",
        )
        for text in ("1 job dead-lettered", "stand-in", "requests left", "acme/broken"):
            self.expect_text(text)
        self.capture_screenshots("status")
        self.github.injections.clear()
        self.press_control(f"Retry issue_opened {LONG_REPOSITORY}#{issue.number}")
        expect(self.page.locator("#set-aside")).to_have_count(0)
        self.expect_text("for another attempt")
        self.capture_screenshots("retried")
        wait_until(lambda: issue.get_comments_by("acme-issues[bot]"), "the retried job's comment")

    def sign_out(self):
        self.press_control("Sign out")
        self.expect_text("Operator token")
        assert self.page.evaluate("sessionStorage.length") == 0
        assert self.page.goto(f"{self.deployment.url}/status").status == 401


def test_operator_flow_from_sign_in_to_retry(local_github, tmp_path):
    repository = local_github.add_repository(LONG_REPOSITORY)
    local_github.add_repository("acme/broken", {".github/issuesmith.yml": "summaries: [\n"})
    clipboard = ["clipboard-read", "clipboard-write"]
    with Deployment(local_github, tmp_path, **NO_APP, lease_seconds=30) as deployment:
        serve = deployment.start("serve")
        with open_page(permissions=clipboard) as page:
            serve.wait_for_log("/sign-in")
            session = OperatorSession(page, deployment)
            session.sign_in(re.search(r"http\S+/sign-in\S+", serve.log)[0])
            session.run_comment_playground()
            session.run_template_playground()
            session.run_repository_playground()
            session.set_up_and_install()
            session.retry_jobs(repository)
            session.sign_out()
    assert session.errors == []
    assert session.hosts == {"127.0.0.1"}
    assert "Traceback" not in serve.log
