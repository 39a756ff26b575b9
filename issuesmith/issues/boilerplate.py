"""Detects the unfilled text of issue templates."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from issuesmith.safe_yaml import YamlError
from issuesmith.templates.forms import read_form
from issuesmith.templates.schema import Field

_EMPTY_VALUES = frozenset(
    {
        "",
        "no response",
        "n a",
        "na",
        "none",
        "tbd",
        "todo",
        "not applicable",
        "click to expand",
        "fill in",
    }
)
# Matched against the result of `_normalize_line`.
_COMMON_TEMPLATE_TEXT = re.compile(
    r"(?:please )?(?:provide |give |write |add )?a clear (?:and )?concise description"
    r"|if applicable (?:add|include|please)|add any other (?:context|information|relevant)"
    r"|(?:go to|click on|scroll down to|see error)$|(?:steps to )?reproduce the behaviou?r$"
    r"|(?:step|first step|second step|and so on)(?: \d| one| two| three)?$"
    r"|(?:please )?(?:briefly )?describe (?:the|what|your|how|any) (?:\w+ ){0,12}(?:you|here)\b"
    r"|please (?:fill (?:out|in)|complete the following|search (?:for |the )?existing"
    r"|read the (?:contrib|guide)|make sure (?:that )?(?:this is|you have|to search)|answer these"
    r"|do not (?:delete|remove) th|delete (?:this|any|the) (?:line|section|text)|describe\b)"
    r"|(?:thanks|thank you) for (?:taking the time to (?:fill|report|file|submit)|reporting"
    r"|(?:opening|filing|submitting) (?:an?|this) )|before (?:submitting|opening|filing) (?:an?"
    r"|your) (?:new )?(?:issue|bug|feature)[\w ]* please|include any relevant"
    r"|we welcome contributions|(?:paste|put|insert|enter|write) (?:\w+ ){1,6}here$"
    r"|your (?:\w+ ){1,3}here$|tell us what|a bug happened$|yes i d be happy to submit"
    r"|created attachment \d+|created an attachment id|bug has been (?:imported|migrated)"
    r"|this bug was initially created|from bugzilla helper$"
    r"|reproducible (?:always|sometimes|didn t try)$|sent from my \w+$|this issue is read only"
    r"|want to back this issue"
)
# Translations of GitHub's default template, searched in the result of `_normalize_line`.
_TRANSLATED_TEMPLATE_TEXT = re.compile(
    r"\bclara? [ye] (?:concis|breve|objetiv)|\b(?:breve|concisa) [ye] clara|\bclaire? et concis"
    r"|\bchiara e concisa|\bklare? und (?:präzise|prägnant|knapp|kurz)|duidelijke en beknopte"
    r"|(?:ч[её]тко|ясно)е? и кратко|кратко[е]? и (?:ч[её]тко|ясно)|jasny i zwięzły"
    r"|(?:清晰|清楚|明[确確])[而且、和地的 ]{0,2}[简簡][洁潔明要]"
    r"|[简簡][洁潔明要][而且、和地的 ]{0,2}(?:清晰|清楚|明了)"
    r"|明確かつ簡潔|簡潔かつ明確|명확하고 간결"
    r"|^(?:si procede|si (?:es )?aplica\w*|si corresponde|se aplicável|se applicabile"
    r"|le cas échéant"
    r"|si applicable|falls (?:zutreffend|möglich)|если применимо) .{0,40}(?:captur|screenshot"
    r"|скриншот)"
    r"|^如果?适用.{0,20}截图"
    r"|^(?:añad|agreg|adicion|ajout|aggiung)\w+ (?:\w+ ){0,2}(?:otro|outro|autre|altro) "
    r"(?:context|dato|contesto)"
    r"|^(?:ver|vea|veja|voir|vedi|observ\w+|constat\w+) (?:el |o |l )?err\w+$"
    r"|^(?:siehe )?fehler(?: sehen| anzeigen)?$"
    r"|^(?:[查看]看?到?|出[现現]|[发發][现現])(?:错误|錯誤)$"
    r"|^エラー[をが](?:確認|見る|表示)\w{0,3}$|^(?:см|увидеть|увидите) ошибку$"
    r"|^(?:pasos|passos|étapes|schritte|passaggi|шаги) (?:\w+ ){1,4}(?:comport\w+|verhaltens?"
    r"|поведения)$"
)
_EXAMPLE_MARKER = (
    r"(?:e\.?g\b|(?:p\.? ?|por |par )?(?:ej|ex|es)(?:\.|:|emplo|emple)|ad es|z\. ?B\.|bijv\.|np\."
    r"|напр|例|如[:： ]|比如|예[:)시])"
)
_UNFILLED_EXAMPLE = re.compile(
    rf"(?i)[^\[\]]{{0,60}}\[{_EXAMPLE_MARKER}[^\[\]]*\]\W*$"
    # A step with an ellipsis in quotation marks, in any language.
    r"|[^'\"«„“‘「]{0,30}['\"«„“‘「] ?(?:\.{3,5}|…{1,2}\.?) ?['\"»“”’」][^'\"]{0,16}$"
)
_UNFILLED_INSTRUCTION = re.compile(
    r"(?i)[\[<](?:list|mention|describe|explain|add|insert|paste|provide|enter"
    r"|your) [^\[\]<>]*[\]>]$"
)
_CHECKBOX = re.compile(r"(?:[-*+] *)?\[ ?(?: |(?P<tick>[xX✓✔]))? ?\](?: |$)(?!Flutter \()")
_CONFIRMATION = re.compile(
    r"(?i)\W*(?:I|my|we|yes|no|this (?:is|bug|issue)|the (?:bug|issue|provided)|have|did|please)\b"
    r"|.{0,200}\b(?:searched|duplicates?|guidelines|code of conduct|latest (?:version|release))\b"
)
_ATTACHMENT = re.compile(
    r"https://(?:[\w-]*user-images\.githubusercontent\.com|github\.com/[\w./-]{1,140}/assets)/\S+$"
    r"|\[[^\[\]]{1,200}\.(?:zip|gz|tgz|7z|txt|log|json|csv|xlsx?|docx?|pdf|mp4|mov)\]\([^()\s]+\)$"
)
MAX_TEMPLATE_LENGTH = 65_536


@dataclass(frozen=True)
class Boilerplate:
    """The normalized lines and field labels of a repository's issue templates."""

    lines: frozenset[str]
    form_labels: frozenset[str]

    @classmethod
    def from_templates(cls, templates: Sequence[str]) -> Boilerplate:
        """Collect the default text of `templates`, which are forms or Markdown files."""
        lines: list[str] = []
        labels: list[str] = []
        for template in templates:
            if len(template) > MAX_TEMPLATE_LENGTH:
                continue
            fields = _read_form_fields(template)
            labels += [field.label for field in fields]
            for text in [field.value for field in fields] if fields else [template]:
                lines += text.splitlines()
        return cls(
            frozenset(map(_normalize_line, lines)), frozenset(map(_normalize_line, labels)) - {""}
        )

    def matches(self, line: str) -> bool:
        """Return whether `line` is template text, a placeholder, a checkbox or an attachment."""
        line, normalized_line = line.strip(), _normalize_line(line)
        return bool(
            normalized_line in _EMPTY_VALUES
            or normalized_line in self.lines
            or _COMMON_TEMPLATE_TEXT.match(normalized_line)
            or (len(line) < 200 and _TRANSLATED_TEMPLATE_TEXT.search(normalized_line))
            or _UNFILLED_EXAMPLE.match(line)
            or _UNFILLED_INSTRUCTION.match(line)
            or is_checkbox(line)
            or _ATTACHMENT.match(line)
        )

    def parse_task(self, item: str, *, is_option: bool) -> str | None:
        """Return the text of a task list item, or None if it belongs to a template's checklist.

        With `is_option`, the items are a template's options, of which only the ticked ones count.
        """
        checkbox = _CHECKBOX.match(item)
        text = item[checkbox.end() :] if checkbox else ""
        is_answer = (checkbox and checkbox["tick"]) if is_option else not self.matches(text)
        return text if is_answer and not _CONFIRMATION.match(text) else None

    def is_form_label(self, heading: str) -> bool:
        """Return whether `heading` is the label of a form field."""
        return _normalize_line(heading) in self.form_labels


def is_checkbox(item: str) -> bool:
    """Return whether `item` starts with a task list marker."""
    return bool(_CHECKBOX.match(item))


def _normalize_line(line: str) -> str:
    line = re.sub(r"^\s*\d+[.)](?!\d)|\]\([^()\s]*\)|<!--[^<>]*-->", " ", line)
    return " ".join(re.findall(r"[^\W_]+", line.casefold()))


def _read_form_fields(template: str) -> tuple[Field, ...]:
    """Return the fields of a form, or none for a Markdown template."""
    try:
        return read_form(template).fields
    except YamlError:
        return ()
