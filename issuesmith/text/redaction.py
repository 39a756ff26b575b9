"""Redacts tokens, keys, passwords and e-mail addresses, in linear time."""

from issuesmith.text.secret_assignments import find_named_secrets
from issuesmith.text.secret_formats import find_email_addresses, find_private_keys, find_tokens
from issuesmith.text.secret_syntax import find_command_secrets, find_protocol_secrets
from issuesmith.text.secret_values import REDACTED

__all__ = ["REDACTED", "redact_secrets"]

# Each finder receives the output of the previous one. User info
# precedes e-mail addresses, because `password@host.example` has the syntax of an address.
_FINDERS = (
    find_private_keys,
    find_protocol_secrets,
    find_command_secrets,
    find_named_secrets,
    find_email_addresses,
    find_tokens,
)


def redact_secrets(text: str) -> str:
    """Replace each secret in `text` with `[redacted]`."""
    for find_spans in _FINDERS:
        segments: list[str] = []
        offset = 0
        for start, end in sorted(find_spans(text)):
            if start >= offset:
                segments += [text[offset:start], REDACTED]
            offset = max(offset, end)
        text = "".join([*segments, text[offset:]])
    return text
