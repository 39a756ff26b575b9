"""Classifies headings by topic, and parses inline ones such as `**Expected**` or `OS: Linux`."""

import re
from dataclasses import dataclass

from issuesmith.issues.schema import Topic
from issuesmith.text.markdown import render_plain_text

_BOILERPLATE = re.compile(
    r"willing|your contribution|contribut(?:e|ing)\b|submit(?:ting)? a (?:pr|pull)|who can help"
    r"|want to (?:work|help)|code of conduct|^check ?lists?$|^(?:self |pre-?\w+ )?checks$"
    r"|search(?:ed)? (?:before|for|the|existing)|existing issues?|checked other|^contact"
    r"|^(?:please )?confirm|twitter|linkedin|^participation|^prerequisites$|^validations?$"
    r"|before submitting|^privileged issue|^terms$|^issue severity$|^acknowledge?ments?$"
)
# The first matching pattern determines the topic.
_TOPICS: tuple[tuple[Topic, str], ...] = (
    ("observed", r"(?:actual|current|observed)\w{,9} (?:and|vs|/) expected|expected (?:and|vs|/)"),
    ("other", r"behaves the same|alternativ|work ?around|^(?:have|did) you (?!expect|do\b|see\b)"),
    ("other", r"^(?:can|could) you reproduce|reproducib(?:le|ility)$|^does this|^regression"),
    ("environment", r"\bdoctor\b|envinfo|^last (?:known )?(?:good|working)"
                    r"|^(?:which|what|affected) (?:\w+ )?release\b"
                    r"|^release$|^a/b experiments$|^(?:installed )?extensions$"
                    r"|^(?:process|workspace) info"),
    ("other", r"^(?:issue )?type\b|^(?:additional|other|more|extra) (?!version|build)|^anything"),
    ("other", r"(?:possible|suggested|potential|proposed) fix|possible solution|related to an? "
              r"(?:an )?existing|^screen ?shots?|^related (?:issue|pr)|^references?$|^notes?$"),
    ("other", r"\btried\b|attempt|troubleshoot|\bcause\b|analysis|^impact|^edit\b|^update\b"),
    ("description", r"related to a problem|^what happened.+expect"),
    ("observed", r"instead|^unexpected"),
    ("expected", r"\bexpect|^desired (?:behavio|result|out)|should (?:have )?happen"),
    ("steps", r"reproduc|\brepro\b|replicate|recreate|^(?:test )?steps?$|^str$|^test ?case$"
              r"|what (?:did|steps)[\w ]{0,200} (?:do|take)$"
              r"|^(?:example|sample|minimal) code"),
    ("observed", r"^(?:the )?(?:actual|observed|current) (?:behavio|result|out)|^actual$"
                 r"|^observ(?:ed|ations?)$|what(?: actually|'s| is)? happen|^results?$|^symptoms?$"
                 r"|what (?:did|do) you see|(?:went|going|is|'s) wrong"),
    ("logs", r"\blogs?\b|stack ?trace|traceback|backtrace|call stack|^(?:the )?(?:error"
             r"|exception)s?"
             r"(?: (?:message|output|detail)s?)?$|^(?:console |terminal )?output$"),
    ("environment", r"\bversion(?:s|ing)?\b|environment|^env$|\bplatforms?\b|operating system|^os\b"
                    r"|^system(?: info\w*| details)?$|^(?:desktop|smartphone|browsers?|runtime)\b"
                    r"|^(?:build|device|app|package|debug) info|^(?:mobile )?device$|^[cg]pu\b"
                    r"|^installation(?: method)?$|^(?:my |your )?setup$|user.agent|^build id"),
    ("proposal", r"solution|propos|suggest|^(?:the |new |requested )?feature(?! area| type)"
                 r"|enhancement"
                 r"|would you like|you'd like|^request$|^idea|^goals?$|the feature"),
    ("description", r"descri|summary|overview|\bproblem|^(?:the )?(?:bug|issue)(?: report"
                    r"| details)?$"
                    r"|question|motivation|use ?cases?|^background|^context$|^details$|^what$"
                    r"|^why\b|^tl;?dr"),
)  # fmt: skip
# Chinese, Japanese, Korean, Russian and Ukrainian; then Romance languages; then other Latin ones.
_TRANSLATED_TOPICS: tuple[tuple[Topic, str], ...] = (
    ("other", r"截[图圖]|[补補]充|其[他它]|附加|スクリーンショット|補足|その他|스크린샷|추가 "
              r"|скриншот|дополнительн"
              r"|^capturas?\b|^captures? d|adicional|additionnel|supplémentaire|aggiuntiv"
              r"|^más contexto"
              r"|^zusätzlich|^weitere "),
    ("expected", r"期望|[预預]期|期待|想定|예상|기대|ожида|очікува"
                 r"|\besperad|\battendu|\battes[oa]\b"
                 r"|\berwartet|\bverwacht|oczekiwan|beklenen|diharapkan|mong đợi"),
    ("steps", r"[复復複重再][现現]|操作步[骤驟]|手順|재현|воспроизв|відтвор|^шаги"
              r"|reprodu[izs]|riprodu|^pasos\b|^passos\b|^étapes\b"
              r"|^schritte|nachstell|^stappen|^kroki|odtworz|adımlar|^langkah|các bước"),
    ("observed", r"实际|實際|実際|异常情况|異常情況|[当當]前行[为為]|現象|现象|現在の[動挙]"
                 r"|[发發]生了什|실제|현재 동작"
                 r"|фактическ|фактичн|текущее поведение|что (?:произошло|происходит)"
                 r"|(?:comport\w{1,8}|r[eéi]sulta\w{1,3}) (?:actual|atual|actuel"
                 r"|attuale|real|observ\w+"
                 r"|obt\w+)"
                 r"|(?:tatsächliche|aktuelle|beobachtete)s (?:verhalten|ergebnis)|huidig gedrag"
                 r"|(?:aktualne|rzeczywiste|obecne) zachowanie|gerçekleşen"),
    ("logs", r"日[志誌]|^(?:エラー)?ログ|로그$|^логи?\b|^журнал|^registros?$|^journaux$"
             r"|^protokolle?$"),
    ("environment", r"[环環]境|版本|バージョン|操作系统|作業系統|^系[统統](?:信息|資訊)?$|버전|환경"
                    r"|운영 ?체제"
                    r"|верси[яию]|версія|окружение|операционная система"
                    r"|\bvers(?:ión|ão|ione)\b|^entorno|^ambiente|environnement"
                    r"|^sistema operat?[ic]"
                    r"|système d'exploitation|umgebung|betriebssystem|^versie?\b|^wersja"
                    r"|^środowisko"
                    r"|sürüm|phiên bản"),
    ("proposal", r"解决方案|解決方案|解決策|提案|建[议議]|제안|предложение|solución|solução"
                 r"|lösung"),
    ("description", r"描述|[问問][题題]|概要|説明|[说說]明|설명|описание|опис\b|проблема|beschreib"
                    r"|beschrijving"
                    r"|^opis\b|décri|^descrev|açıklama|deskripsi|mô tả"),
)  # fmt: skip
_PATTERNS = tuple((topic, re.compile(pattern)) for topic, pattern in _TRANSLATED_TOPICS + _TOPICS)
_SENTENCE = re.compile(
    r"^(?:i|we|it|this|here|that|when|with|but|and|so|then|if|in|for|see|after|using|from)\b"
    r"|\b(?:following|below|this|is|are|was|get|got|shows?|gives?|says?|like)$"
)
MAX_HEADING_LENGTH = 130


def classify_heading(heading: str) -> Topic | None:
    """Return the topic of `heading`, or None if no pattern matches."""
    name = _normalize_heading(heading)
    return next((topic for topic, pattern in _PATTERNS if pattern.search(name)), None)


def classify_label(label: str) -> Topic | None:
    """Return the topic of the text before a colon, or None if it is the start of a sentence."""
    name = _normalize_heading(label)
    max_word_count = 9 if re.match(r"what|how|steps|describe|is your|please provide", name) else 5
    is_sentence = _SENTENCE.search(name) or re.search(r"[.,`，。、]|[\u3040-\u9fff]{11}", name)
    if len(name.split()) > max_word_count or is_sentence:
        return None
    return classify_heading(name)


def is_boilerplate_heading(heading: str) -> bool:
    """Return whether `heading` is about the reporter or the contribution process."""
    is_match = _BOILERPLATE.search(_normalize_heading(heading))
    return bool(is_match) and classify_heading(heading) in (None, "other")


def _normalize_heading(heading: str) -> str:
    name = heading[:MAX_HEADING_LENGTH].lower().replace("’", "'")
    name = re.sub(r"\([^()]*\)|:\w+:|^\W*\d[.)]", " ", name)
    return " ".join(re.sub(r"^[\W_]+|[\W_]+$", "", name).split())


_BOLD_HEADING = re.compile(
    r"(?:\*\*|<b>|<strong>)([^*<]{2,130})(?:\*\*|</b>|</strong>)([:：]?)(.*)"
)
_WIKI_HEADING = re.compile(
    r"(?:={2,}|#+|h[1-6]\.|[*【■])\s?([^=#*]{2,60}?)\s?(?:={2,}|#+|[*】])?:?"
)
_COLON_HEADING = re.compile(r"([^\W\d][^:：`]{1,70})(?:[:：]$|: |：|:(?=[A-Z]))(.*)")
_UNMARKED_HEADING = re.compile(
    r"(?i)\[?(?:(?:steps|how) to (?:reproduce|repro|replicate)(?: the \w+)?|repro(?:duction)? steps"
    r"|(?:expected|actual|observed|current) (?:results?|behaviou?r)|what [\w ]{5,50}\?|description"
    r"|environment|stack ?trace)[\].-]?"
)
_INLINE_TOPICS = ("description", "observed", "expected", "steps", "environment")


@dataclass(frozen=True)
class InlineHeading:
    """A heading with the Markdown `value` that follows on its line. `topic` is None if unknown."""

    name: str
    topic: Topic | None
    value: str = ""


def parse_inline_heading(line: str, *, in_list: bool) -> InlineHeading | None:
    """Parse `line` as a heading without Markdown's heading syntax, or return None."""
    line = line.strip()
    heading = _parse_bold_heading(line) or _parse_wiki_heading(line) or _parse_plain_heading(line)
    if heading is None or not (heading.value or in_list):
        return heading
    if heading.topic == "environment":
        return heading if 0 < len(heading.value.split()) <= 20 else None
    if in_list:
        return heading if heading.topic in ("observed", "expected", "steps") else None
    return heading if heading.topic in _INLINE_TOPICS or line.startswith("**") else None


def _parse_bold_heading(line: str) -> InlineHeading | None:
    match = _BOLD_HEADING.fullmatch(line)
    if not match:
        return None
    name, value = render_plain_text(match[1]), match[3].strip()
    if value:
        topic = classify_label(name) if match[2] or name.endswith((":", "?")) else None
        return InlineHeading(name.rstrip(":"), topic, value) if topic else None
    is_question = re.search(r"\?|\byour?\b", name)
    topic = classify_heading(name) if is_question else classify_label(name)
    is_short = len(name.split()) <= 4 and not name.endswith((".", "!"))
    return InlineHeading(name, topic) if topic or is_short or is_boilerplate_heading(name) else None


def _parse_wiki_heading(line: str) -> InlineHeading | None:
    """Parse Jira and wiki headings. Some tools print their versions under `=== Name ===`."""
    match = _WIKI_HEADING.fullmatch(line) if len(line) < 80 else None
    if not match:
        return None
    topic = classify_label(match[1]) or ("environment" if line.startswith("=== ") else None)
    return InlineHeading(match[1], topic) if topic else None


def _parse_plain_heading(line: str) -> InlineHeading | None:
    match = _COLON_HEADING.fullmatch(line)
    if not match and not _UNMARKED_HEADING.fullmatch(line):
        return None
    name, value = (match[1].strip(), match[2].strip()) if match else (line, "")
    topic = classify_label(name)
    # `Error:` and `Output:` introduce one code block, not a section.
    return InlineHeading(name, topic, value) if topic and topic != "logs" else None
