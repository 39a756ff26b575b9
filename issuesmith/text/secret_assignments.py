"""Finds values that a name marks as secret: a name, then a separator, then a value."""

import re
from collections.abc import Iterator

from issuesmith.text.secret_values import (
    UNSPACED_SCRIPTS,
    Span,
    Value,
    find_line_end,
    get_value_span,
    is_literal,
    is_message_word,
    is_opaque,
    is_password_like,
    read_value,
)
from issuesmith.text.tokenization import is_common_word

_PASSWORD_NAMES = (
    r"pass[ _-]?(?:word|phrase|code)|passwd|pswd|(?<!old)pwd|(?:(?<![a-z])|(?<=db))pw(?![a-z])"
    r"|(?:(?<=[a-z][_.-])|(?<=--)|(?<=db|pg)|(?<=key|ssh|sql|ftp)|(?<=user|root|smtp|mail)"
    r"|(?<=store|admin|proxy)|(?<=require))pass(?![a-z])|masterauth|(?<![a-z])psk"
    r"|passwort|kennwort|mot de passe|(?<![a-z])(?:mdp|senha|clave|has[łl]o|heslo|parola|sandi)"
    r"|contrase[ñn]a|palavra-passe|wachtwoord|lösenord|passord|adgangskode|salasana|jelszó"
    r"|şifre|mật khẩu|парол[ьяе]м?|κωδικός|密码|密碼|口令|パスワード|暗証番号|비밀번호|암호"
    r"|รหัสผ่าน|पासवर्ड|كلمة (?:المرور|السر)|رمز عبور|סיסמה"
)
_KEY_NAMES = (
    r"secret|credentials?|(?:api|access|private|account|licen[cs]e|auth|app|master|encryption"
    r"|signing|client|subscription)[ _-]?key|(?:api|access|auth|refresh|bot|private)[ _-]?token"
    r"|(?-i:_TOKEN(?!S))|密钥|密鑰|秘钥|令牌|シークレット|APIキー|トークン|토큰|токен"
)
# These also have meanings that are not secret, so their value must look like a secret.
_AMBIGUOUS_NAMES = (
    r"token|signature|sess(?:ion)?[_-]?id|(?<=[?&_])key|(?-i:(?<=[a-z])Pass)"
    r"|(?<![a-z])(?:pass|pin|otp|sig|auth|sid|jwt|bearer)|(?<=_)pat|ключ|schlüssel|clé"
)
_NAME = re.compile(
    rf"(?i)(?:(?P<password>{_PASSWORD_NAMES})|(?P<key>{_KEY_NAMES})|{_AMBIGUOUS_NAMES})"
    rf"(?P<suffix>(?<=[{UNSPACED_SCRIPTS}])|(?-i:(?![a-z]))"
    r"(?:[_-]?[a-z\d]|\.(?=[a-z]++=)){0,40}+)"
)
# With one of these suffixes, the name describes a secret without holding one.
_METADATA_SUFFIX = re.compile(
    r"(?i)file|path|dir|len|size|min|max|count|type|ur[il]|endpoint|name|ids?$|field|input|label"
    r"|policy|reset|expir|ttl|time|error|exception|enabled|required|stdin|prompt|auth|method|mode"
    r"|encoder|provider|manager|store|ref|version|header|limit|usage|izer|less|^(?:or|ed|ing|al)"
)
_CLOSER = r"""(?:\\?["'`\]]|&quot;|\*){0,4}+"""
_SEPARATOR = re.compile(
    rf"""(?ix)
      (?P<attribute>{_CLOSER},?\s{{1,40}}+(?:type="\w+"\s)?["']?value["']?[=:][ ]?)
    | (?P<next_line>{_CLOSER}(?:[:：]\**(?:[ ][|>]-?)?)?[ \t\r]{{0,8}}+\n\s{{0,40}}+
        (?=[^\s:=]{{1,200}}+={{0,2}}[ \t\r]*+(?:\n|$)))
    | (?P<assignment>{_CLOSER}(?::[ ]?(?:str|string)(?=[ ]?=)|[ ]?[(（][^()\n]{{1,30}}[)）](?=[:：])
        |[ ](?:for|of|für|de|del|do|для)(?:[ ][\w.@'-]{{1,40}}+){{1,3}}(?=:))?
        [ \t]{{0,40}}+(?:=>|[:?]=|={{1}}(?!=)|:(?!:)|[：＝]|%3D)(?:\*\*(?!\*))?[ \t\u3000]{{0,40}}+)
    | (?P<element>>(?:<!\[CDATA\[)?(?=[^<\n]{{1,200}}+</))
    | (?P<call>\((?=[bu]?["']))
    | (?P<argument>\\?["'],\s{{0,40}}+(?=\\?["']))
    | (?P<copula>{_CLOSER}(?:[ ](?:for|of)(?:[ ][\w.@-]{{1,40}}+){{1,3}}?)?
        [ ](?:is|was|ist|lautet|est|es|é|è|это)(?:[ ](?:set[ ]to|now|just))?:?[ ]
        | [ ]?(?:[设改]置?[为成]|[是为為はを는은])[:：]?[ ]?)
    | (?P<space>{_CLOSER}[ \t]{{1,40}}+(?:(?:to|as|provided|[|–—-]|->|==):?[ \t]{{1,40}}+)?
        | (?<=[{UNSPACED_SCRIPTS}]))
    """
)
_FLAG_PREFIX = re.compile(r"(?<![\w-])--?(?!no-|ask-)(?:[A-Za-z][\w.-]{0,60}+)?$")
_DIRECTIVE_PREFIX = re.compile(r"(?:\bENV \w*|require)$")
_ERROR_PREFIX = re.compile(
    r"(?i)\b(?:invalid|incorrect|wrong|bad|weak|missing|(?:to|not|n't|cannot) \w+|\w+ing)"
    r"(?: the| your| an?| new| user)? $"
)
_INFLECTED_WORD = re.compile(r"(?:ed|ing|ly|ble|ive|ory|ion|ent|less)$")
_CONTEXT_LENGTH = 60


def find_named_secrets(text: str) -> Iterator[Span]:
    """Yield the span of each value that follows the name of a secret."""
    offset = 0
    while name := _NAME.search(text, offset):
        offset = name.end()
        separator = _SEPARATOR.match(text, offset)
        if not separator or _METADATA_SUFFIX.search(name["suffix"]):
            continue
        value = read_value(text, separator.end())
        if is_literal(value) and _is_secret(name, separator, value):
            start, offset = get_value_span(text, value)
            if name["password"] and _may_continue(name, separator, value):
                offset = find_line_end(text, offset)
            yield start, offset


def _is_secret(name: re.Match[str], separator: re.Match[str], value: Value) -> bool:
    syntax = separator.lastgroup
    is_flag = syntax in ("space", "argument") and _FLAG_PREFIX.search(_get_prefix(name))
    if is_flag and (value.text.startswith("-") or is_message_word(value.text)):
        return False
    is_explicit = bool(is_flag) or syntax in ("assignment", "attribute", "element")
    if name["password"]:
        if is_explicit:
            return not _is_message(name, separator, value)
        return _is_implied_password(name, separator, value)
    if not is_explicit:
        is_token = is_opaque(value.text) and re.fullmatch(r"[\w.+/=!@#$%-]+", value.text)
        return bool(is_token) and len(value.text) >= (10 if name["key"] else 16)
    if is_opaque(value.text) or re.match(r"[a-z\d]{16}|[A-Z\d]{16}", value.text):
        return True
    if name["key"]:
        if " " in value.text and "`" in name.string[separator.end()]:
            return False
        if value.text.isdigit() and "token" in name[0].lower():
            return len(value.text) >= 8  # Shorter numbers are a language model's token counts.
        is_assigned = value.is_quoted or ":" not in separator[0]
        return is_password_like(value.text) or (is_assigned and len(value.text) >= 6)
    if name[0].lower() in ("pin", "otp"):
        return bool(re.fullmatch(r"\d{4,8}", value.text))
    is_assigned = value.is_quoted or separator[0] == "="
    return name[0].lower() == "pass" and (is_assigned or is_password_like(value.text))


def _is_implied_password(name: re.Match[str], separator: re.Match[str], value: Value) -> bool:
    """Whether `value` is a password although `separator` does not prove an assignment."""
    if is_password_like(value.text):
        return not re.match(r"\(|\S+:\d+:\d+$", value.text)  # A stack frame's location.
    match separator.lastgroup:
        case "call":
            return _get_prefix(name).lower().endswith(("set", "set_", "with", "with_", "."))
        case "copula":
            is_rare_word = len(value.text) >= 6 and not _is_common_word(value.text)
            return value.is_quoted or value.text.isdigit() or is_rare_word
        case "next_line":
            return "|" in separator[0] or ">" in separator[0]
        case "space":
            is_directive = bool(_DIRECTIVE_PREFIX.search(_get_prefix(name)))
            return is_directive or (value.is_quoted and "`" not in name.string[separator.end()])
        case _:
            return False


def _is_message(name: re.Match[str], separator: re.Match[str], value: Value) -> bool:
    """Whether the text after a label continues a message, as in `Bad password: too short`."""
    is_word = re.fullmatch(r"[^\W\d_]+(?:['’]t)?", value.text)
    if not is_word or value.is_quoted or not re.search("[:：](?!=)", separator[0]):
        return False
    following_words = _get_following_text(name.string, value).split()[:5]
    if is_message_word(value.text):
        return True
    if not following_words or value.is_terminated:
        return False
    is_sentence = _is_common_word(value.text) and any(map(is_message_word, following_words))
    return is_sentence or bool(_ERROR_PREFIX.search(_get_prefix(name)))


def _may_continue(name: re.Match[str], separator: re.Match[str], value: Value) -> bool:
    """Whether an unquoted password may include the words after it."""
    following_text = _get_following_text(name.string, value)
    if value.is_quoted or value.is_terminated or not re.match(r" +\w", following_text):
        return False
    next_word = following_text.split()[0]
    if separator.lastgroup == "element" or re.match(r"[\w ]+;", following_text):
        return True
    is_shell_word = separator[0] == "=" and (name[0].isupper() or is_password_like(value.text))
    is_next_field = re.search(rf"[=:{UNSPACED_SCRIPTS}]", next_word)
    return separator.lastgroup in ("assignment", "copula") and not (
        is_shell_word or is_next_field or (is_message_word(next_word) and not value.text.isalpha())
    )


def _is_common_word(word: str) -> bool:
    return (
        is_message_word(word) or is_common_word(word.lower()) or bool(_INFLECTED_WORD.search(word))
    )


def _get_prefix(name: re.Match[str]) -> str:
    return name.string[max(0, name.start() - _CONTEXT_LENGTH) : name.start()]


def _get_following_text(text: str, value: Value) -> str:
    return text[value.end : value.end + _CONTEXT_LENGTH].partition("\n")[0]
