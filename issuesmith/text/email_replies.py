"""Removes the original message that a mail client appends to a reply."""

import re
from collections.abc import Sequence

_MAX_LINE_LENGTH = 400
_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})")
_ADDRESS = re.compile(r"\*@\*|[\w.]@[\w-]+\.\w")
_DATE = re.compile(r"\d:\d\d|\b20\d\d(?!\d)|\d/\d\d?/\d")
_HEADER = re.compile(r"\**[^\W\d][\w -]{0,24}\**[:：]")
_SENDER_HEADER = re.compile(
    r"(?i)\**(?:from|von|de|da|van|från|fra|od|от|від|lähettäjä|feladó|kimden|từ|dari|发件人"
    r"|寄件者|寄件人|差出人|送信者|보낸 ?사람) ?\**[:：]"
)
_ORIGINAL_SEPARATOR = re.compile(
    r"(?i)[-_=]{2} ?(?:original(?: message)?|(?:forwarded|replied) message|reply message"
    r"|ursprüngliche nachricht|original-?nachricht|message d.origine|mensaje original"
    r"|mensagem original|messaggio originale|oorspronkelijk bericht|исходное сообщение"
    r"|原始邮件|原始郵件|回复的原邮件|元のメッセージ|원본 (?:메시지|메일)) ?[-_=]{2,}"
    r"|begin forwarded message:"
)
_ATTRIBUTION_START = re.compile(
    r"(?i)(?:-+ )?(?:(?:on|am|le|el|il|em|op|den|dne|w dniu|på|vào)\b|[在于]|\d|\w{2,4}\.?, \d)"
)
_ATTRIBUTION_VERB = re.compile(
    r"(?i)wrote|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev|napisał|napsal"
    r"|kirjoitti|yazdı|đã viết|menulis|писал|пишет|写道|寫道|書きました|のメール|작성"
)
_NOTIFICATION_FOOTER = re.compile(
    r"(?i)reply to this email directly|you are receiving this because"
)
_RULE = re.compile(r"[-_—=]*")
_SIGNATURE = re.compile(r"(?i)(?:sent from (?:my|mail for|outlook)|get outlook for) .{1,50}")


def strip_quoted_email(body: str) -> str:
    """Return the part of a comment's `body` that its author wrote, with LF line endings.

    An original that is quoted with `>` stays, because the author may reply between its lines.
    """
    lines = re.split(r"\r\n?|\n", body)
    stripped_lines = [line[:_MAX_LINE_LENGTH].strip() for line in lines]
    own_lines: list[str] = []
    open_fence = ""
    index = 0
    while index < len(lines):
        window = stripped_lines[index : index + 8]
        if fence := _FENCE.match(lines[index][:_MAX_LINE_LENGTH]):
            if not open_fence:
                open_fence = fence[1]
            elif fence[1].startswith(open_fence):
                open_fence = ""
        elif not open_fence and window[0] and not window[0].startswith(">"):
            line_count = _count_attribution_lines(window)
            next_line = next(filter(None, window[line_count:]), "")
            if line_count and next_line.startswith(">"):
                own_lines.append("")
                index += line_count
                continue
            if line_count or _starts_original(window):
                while own_lines and _RULE.fullmatch(own_lines[-1].strip()):
                    own_lines.pop()
                break
        if open_fence or not _SIGNATURE.fullmatch(window[0]):
            own_lines.append(lines[index])
        index += 1
    return "\n".join(own_lines)


def _starts_original(window: Sequence[str]) -> bool:
    """Whether `window` starts with a separator, a header block or GitHub's footer."""
    if _ORIGINAL_SEPARATOR.search(window[0]) or _NOTIFICATION_FOOTER.match(window[0]):
        return True
    if not _HEADER.match(window[0]):
        return False
    headers = [line for line in window if _HEADER.match(line)]
    has_address = any(map(_ADDRESS.search, headers))
    if _SENDER_HEADER.match(window[0]):
        return len(headers) >= (2 if has_address else 4)
    # In any other language, the block still has a sender address and a notification's subject.
    return bool(_ADDRESS.search(window[0])) and any("Re: [" in line for line in headers)


def _count_attribution_lines(window: Sequence[str]) -> int:
    """Return how many lines an `On DATE, NAME wrote:` at the start of `window` spans, or 0."""
    # Clients wrap a long attribution, which then must have a recognizable first line.
    is_wrappable = _ATTRIBUTION_START.match(window[0]) and _DATE.search(window[0])
    for line_count in (1, 2, 3) if is_wrappable else (1,):
        text = " ".join(window[:line_count]).rstrip(" -")
        if text.endswith((":", "：", "wrote")):
            has_verb, has_address = _ATTRIBUTION_VERB.search(text), _ADDRESS.search(text)
            is_address_last = text.rstrip(":： ").endswith((">", "***"))
            is_dated = is_wrappable and (has_verb or (has_address and is_address_last))
            return line_count if is_dated or (has_verb and has_address) else 0
    return 0
