import pytest

from issuesmith.text.redaction import redact_secrets

# Tokens are concatenated at run time, so that secret scanners do not flag this file.
TAIL = "a1B2c3D4" * 5


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("use {} here", "ghp_" + TAIL[:36]),
        ("use {} here", "github_pat_" + TAIL),
        ("use {} here", "sk-proj-" + "x" * 20 + "9"),
        ("use {} here", "AKIA" + "ABCDEFGHIJKLMNOP"),
        ("use {} here", "xoxb-" + "1234567890-1234567890-abcdefghij"),
        ("use {} here", "eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.abcdefghijk"),
        ("use {} here", "wJalr/K7MD" + "ENG/bPxR3iCY9zX2mQ8vLk4TnW6aEq"),
        ("Authorization: Bearer {}", "0123456789abcdef"),
        ("postgres://admin:{}@db/app", "p@ss"),
        ("DB_PASSWORD={} npm start", "hunter"),
        ('{{"password": "{}"}}', "correct horse"),
        ("**Password:** {}", "swordfish"),
        ("my password is {} and it fails", "hunter2"),
        ("login --password {}", "swordfish"),
        ("mysql -u root -p{} app", "swordfish"),
        ("curl -u ann:{} localhost", "swordfish"),
        ("use {} here", "ghp_" + "x" * 36),
        ("use {} here", "sk-" + "abcdefghijklmnopqrstuvwx"),
        ("use {} here", "shpat_" + "0123456789abcdef" * 2),
        ("Incorrect API key provided: {}", "0123456789abcdef" * 2),
        ("the key {} is refused", "123e4567-e89b-12d3-a456-426614174000"),
        ("SECRET_KEY={}", "changeme"),
        ("secret: {}", "mysupersecretvalue"),
        ("token={}", "12345678901234567890"),
        ("<password>{}</password>", "swordfish"),
        ("my password is {}.", "swordfish"),
        ("the password for user bob is {}", "hunter2"),
        ("docker login -u bob -p {}", "swordfish"),
        ("Log in with admin / {} first", "S3cr3tPass!"),
        ("api_key = '{}'", "0123456789abcdef"),
        ("GET /a?token={}", "0123456789abcdef"),
        ("https://hooks.slack.com/services/{}", "T000/B000/XXXXXXXXXXXX"),
        ("write to {}.", "ann.lee+x@mail.example.org"),
        ("-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----", "A" * 64 + "\nAQ=="),
    ],
)
def test_secret_is_redacted(text, secret):
    redacted = redact_secrets(text.format(secret))
    assert "[redacted]" in redacted
    assert secret[:6] not in redacted
    assert secret[-4:] not in redacted
    assert redact_secrets(redacted) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "The password field is empty, and the password is wrong.",
        "max_tokens=4096, eos_token: None, token = tokenizer(text)",
        "The password is rejected, the password was correct, and the password is visible.",
        "Log in with username/password, then call hf_hub_download_to_cache",
        "password=os.environ['PW']",
        "Client(api_key=openai_api_key)",
        "SyntaxError: Unexpected token: identifier",
        "commit 29a46a11aa0820e4efcad80a2dfb9ca600924f58",
        "git@github.com:acme/widget.git, icon@2x.png, react@18.2.0",
        "AutoModelForSeq2SeqLMWithValueHead in /usr/lib/python3.11/site-packages/Sheet2Csv",
    ],
)
def test_ordinary_text_is_unchanged(text):
    assert redact_secrets(text) == text
