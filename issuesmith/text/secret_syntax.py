"""Finds secrets by their position in a URL, header, SQL statement, call or command line."""

import re
from collections.abc import Iterator

from issuesmith.text.secret_values import (
    REDACTED,
    Span,
    get_value_span,
    is_literal,
    is_message_word,
    is_opaque,
    is_password_like,
    read_value,
)

_AUTHORITY_START = r"(?:(?<=://)|(?<=:\\/\\/))"
# Group 1 of each is the secret.
_USER_INFO_PATTERNS = (
    # `host:port/path@version` and `host:port?email=a@b` have no user info.
    re.compile(
        rf"{_AUTHORITY_START}[^\s/:\[]{{0,100}}+:(?!\d{{1,5}}[/?\"',])([^\s\"]{{1,200}})@(?=[\w\[/$])"
    ),
    re.compile(rf"{_AUTHORITY_START}((?=[A-Za-z_-]{{0,200}}+\d)[\w%-]{{16,200}}+):?@"),
    re.compile(r"(?<=\w):(?!//)([^\s:]{1,100}?)@(?:tcp[46]?|unix|cloudsql)?\("),
    re.compile(
        r"(?<![\w:/.@-])(?!mailto:|npm:|sip:|xmpp:)[A-Za-z][\w.-]{0,60}+:(?![/@])([^\s:@]{3,100}+)"
        r"@(?:[A-Za-z][\w.-]{0,100}+[:/]\w|localhost|\d{1,3}(?:\.\d{1,3}){3})"
    ),
    re.compile(r"(?:\b(?:sqlplus|expdp|impdp|rman) (?:-\w )?|:thin:)\w{1,60}+/([^\s@]{1,100}+)"),
    re.compile(
        r"(?:hooks\.slack\.com/\w{1,20}/|discord(?:app)?\.com/api/webhooks/"
        r"|webhook\.office\.com/\w{1,20}/|api\.telegram\.org/bot)([\w/@:-]{16,}+)"
    ),
)
_HEADER_SEPARATOR = r"""\\?["'\]]{0,2}[ ]?(?:=>|[:=：]|(?<=["']),)[ ]{0,8}\[?\\?["']?"""
_SCHEMES = (
    r"(?:bearer|basic|token|bot|api-?key|key|negotiate|ntlm|oauth|ssws|jwt|digest|aws4-hmac-sha256)"
)
_AUTHORIZATION = re.compile(
    rf"(?i)authorization{_HEADER_SEPARATOR}(?P<scheme>{_SCHEMES} +)?|\b(?:bearer|basic) +"
)
_COOKIE_HEADER = re.compile(
    rf"(?i)(?:cookies?{_HEADER_SEPARATOR}|(?:--cookie|(?<!\S)-b) [\"']?)"
    r"((?:[\w.%-]{1,100}+=(?:\"[^\s\"]*+\"|[^\s;\"'`]*+)(?:; ?(?:\w+; ?)?)?)++)"
)
_COOKIE_VALUE = re.compile(
    r"(?i)(?:path|domain|expires|max-age|samesite)=[^;]*+|=(?P<value>[^;]++)"
)
# The value that follows each of these is a password.
_PASSWORD_PREFIX = re.compile(
    r"(?i)(?<!revision )\bidentified (?:with \S{1,40} )?(?:by|as) (?:password )?(?=[\"'\\]|\w*\d)"
    r"|\bidentified by (?=(?-i:(?<=BY )))|\bpassword for \S{1,80} ?= ?(?:password\()?"
    r"|(?:\bauth ?= ?|(?:auth|credentials?|login|authenticate|basic))\("
    r"[\"'][^\"'\n]{1,80}[\"'], ?(?=[\"'])"
    r"|\bconvertto-securestring (?:-string )?(?=[\"'])|\bmachine \S{1,80} login \S{1,80} password "
    r"|\b(?:(?:log(?:ged)?|sign(?:ed)?) ?in (?:with|as)|(?:credentials|creds)(?::| are)?) "
    r"`?(?!https?:)[\w.@-]{1,60}+`?(?: ?/ ?|:)"
)
_ARGUMENT_GAP = r"""(?:[ =]|["'], ?)"""
_USER_OPTION = re.compile(
    rf"""(?<![\w-])(?:-[uU]|--(?:proxy-)?user|--auth|--creds){_ARGUMENT_GAP}?["']?"""
    r"[A-Za-z][\w.@\\-]{0,60}+[:%](?!//)"
)
# For each family of programs, the short option that takes a password.
_PASSWORD_OPTIONS = {
    r"mysql\w*|mariadb[\w-]*": r"-p(?![ \"'])|-p(?=[\"'][^,])",
    r"mongo\w*|sshpass|login|cqlsh|influx|neo4j[\w-]*|cypher-shell|useradd|xfreerdp": (
        rf"-p{_ARGUMENT_GAP}?"
    ),
    r"sqlcmd|bcp|[io]sql|tsql|ipmitool|mosquitto_\w+|unzip|zip": rf"-P{_ARGUMENT_GAP}?",
    r"(?:redis|valkey|keydb)-(?:cli|benchmark)": rf"-a{_ARGUMENT_GAP}|(?i:auth) ",
    r"ldap[a-z]+": rf"-w{_ARGUMENT_GAP}",
    r"7z[az]?|unrar|rar": r"-p(?! )",
    r"plink|pscp|putty": rf"-pw{_ARGUMENT_GAP}",
    r"openssl": r"-k |pass:",
}
_PROGRAM_OPTIONS = tuple(
    re.compile(rf"\b(?:{programs})\b[^\n|&]{{0,200}}?(?<=[ \"'])(?:{option})")
    for programs, option in (
        (programs.replace("*", "{0,20}").replace("+", "{1,20}"), option)
        for programs, option in _PASSWORD_OPTIONS.items()
    )
)
# In any other program, `-p` next to a user option is a password if its value looks like one.
_GENERIC_PASSWORD_OPTION = re.compile(
    rf"""(?<![\w-])(?:-[uU]|--user(?:name)?)\b[^\n|&]{{1,100}}?(?<=[ "'])-[pP]{_ARGUMENT_GAP}"""
)


def find_protocol_secrets(text: str) -> Iterator[Span]:
    """Yield the spans of secrets in URLs, connection strings, HTTP headers, SQL and calls."""
    for pattern in _USER_INFO_PATTERNS:
        for match in pattern.finditer(text):
            if match[1] != REDACTED:
                yield match.span(1)
    for header in _COOKIE_HEADER.finditer(text):
        for cookie in _COOKIE_VALUE.finditer(text, *header.span(1)):
            if cookie["value"]:
                yield cookie.span("value")
    offset = 0
    while header_prefix := _AUTHORIZATION.search(text, offset):
        offset = header_prefix.end()
        value = read_value(text, offset)
        has_scheme = header_prefix["scheme"] and not is_message_word(value.text)
        is_token = is_opaque(value.text) and re.fullmatch(r"[\w.~+/=:|-]{12,}", value.text)
        if is_literal(value) and (has_scheme or is_token):
            start, offset = get_value_span(text, value)
            yield start, offset
    yield from _find_values_after(_PASSWORD_PREFIX, text)


def find_command_secrets(text: str) -> Iterator[Span]:
    """Yield the spans of passwords in the short options of command lines and argument lists."""
    for pattern in (_USER_OPTION, *_PROGRAM_OPTIONS):
        yield from _find_values_after(pattern, text)
    for start, end in _find_values_after(_GENERIC_PASSWORD_OPTION, text):
        if is_password_like(text[start:end]) and not re.fullmatch(
            r"[\d.:]+\S{0,4}", text[start:end]
        ):
            yield start, end


def _find_values_after(prefix_pattern: re.Pattern[str], text: str) -> Iterator[Span]:
    offset = 0
    while prefix := prefix_pattern.search(text, offset):
        offset = prefix.end()
        value = read_value(text, offset)
        if is_literal(value) and not value.text.startswith("-"):
            start, offset = get_value_span(text, value)
            yield start, offset
