import pytest

from issuesmith.issues.schema import Author, Issue, IssueComment
from issuesmith.text.email_replies import strip_quoted_email
from issuesmith_features.command_parser import find_commands
from issuesmith_features.registry import REGISTRY
from issuesmith_features.summaries.thread import extract_thread_updates

ADDRESS = "***@***.***>"
ORIGINAL_HEADERS = [
    f"________________\nFrom: Ida {ADDRESS}\nSent: Friday\nTo: a/b\nSubject: Re: [a/b] Crash",
    "-----Original Message-----",
    f"*Von:* Ida {ADDRESS}\n*Gesendet:* Freitag\n*Betreff:* Crash",
    f"De : Ida {ADDRESS}\nEnvoyé : vendredi\nObjet : Crash",
    f"Από: Ida {ADDRESS}\nΘέμα: Re: [a/b] Crash",
    "------------------ 原始邮件 ------------------",
    f"On Fri, May 1, 2026 at 8:05 PM Ida {ADDRESS}\nwrote:",
    "On 1 May 2026, at 20:05, Ida wrote:",
    f"Am 01.05.2026 um 20:05 schrieb Ida {ADDRESS}:",
    f"Le ven. 1 mai 2026 à 20:05, Ida {ADDRESS} a\nécrit :",
    f"Ida {ADDRESS} 于2026年5月1日周五 20:05写道：",
    f"2026年5月1日(金) 20:05 Ida {ADDRESS}:",
    f"пт, 1 мая 2026 г. в 20:05, Ida {ADDRESS}:",
    "—\nReply to this email directly, view it on GitHub, or unsubscribe.",
]


@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
@pytest.mark.parametrize("header", ORIGINAL_HEADERS)
def test_command_in_the_original_is_ignored(header, line_ending):
    body = f"Rather not.\n\n{header}\n\n/generate-template".replace("\n", line_ending)
    assert strip_quoted_email(body) == "Rather not."
    assert find_commands(body, REGISTRY.commands) == {}
    assert find_commands(f"/summarize\n{body}", REGISTRY.commands) == {"summarize": ""}


@pytest.mark.parametrize("header", ORIGINAL_HEADERS)
def test_workaround_in_the_original_keeps_its_author(header):
    workaround = "As a workaround, unmerge the header cells first."
    thread = [
        IssueComment("Same here on a new laptop.", Author("al")),
        IssueComment(workaround, Author("ida")),
        IssueComment(f"It changed nothing on my laptop.\n\n{header}\n\n{workaround}", Author("bo")),
    ]
    (quotation,) = extract_thread_updates(Issue(body=""), thread, is_bug=True)
    assert quotation.speaker == "ida"


@pytest.mark.parametrize(
    "body",
    [
        "```\nFrom: a@example.org\nTo: b@example.org\n```\nThe mail bounces.",
        "From: 1.2\nTo: 1.3\nThe upgrade fails.",
        "On Ubuntu 24.04 I get this:\n\nIt crashes.",
        "As the author wrote:\n\nIt crashes.",
    ],
)
def test_ordinary_comment_is_unchanged(body):
    assert strip_quoted_email(body) == body
