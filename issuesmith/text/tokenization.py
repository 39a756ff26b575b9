"""Splits text into words, stems and sentences, and truncates it."""

import re
from functools import cache
from importlib.resources import files

_WORD = re.compile(r"[\u3040-\u9fff]|\d+|[^\W\d_\u3040-\u9fff]+")
_STOP_WORDS = frozenset(
    "a an the and or but of to in on at for from with by as is are was were be been being it its "
    "this that these those i we my our you when while if then so do does did doesn don didn t s m "
    "not no can cannot could will would have has had get gets got getting there using use after "
    "bug issue error problem following below above feature request".split()
)


def split_words(text: str) -> list[str]:
    """Return the case-folded words and numbers of `text`. Each CJK character is a word."""
    return _WORD.findall(text.casefold())


def get_content_stems(text: str) -> set[str]:
    """Return the stems of the words in `text`, excluding stop words."""
    content_words = (word for word in split_words(text) if word not in _STOP_WORDS)
    return {re.sub(r"(?<=...)(?:ing|ed|es|e|s|ly)$", "", word)[:7] for word in content_words}


def is_redundant(text: str, reference: str) -> bool:
    """Return whether at least two thirds of the content stems of `text` occur in `reference`."""
    stems = get_content_stems(text)
    new_stems = stems - get_content_stems(reference)
    return len(new_stems) <= len(stems) / 3


def is_common_word(word: str) -> bool:
    """Return whether `word` occurs in many projects' issues, and so is not a proper name."""
    return word in _STOP_WORDS or not _load_common_words().isdisjoint(
        {word, word.removesuffix("s")}
    )


@cache
def _load_common_words() -> frozenset[str]:
    return frozenset((files(__package__) / "common_words.txt").read_text("utf-8").split())


_ABBREVIATION = r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bcf)(?<!\beg)(?<!\bie)(?<!\bEx)(?<!\.)"
_BOUNDARY = re.compile(
    rf"`[^`\n]*`|\([^()\n]{{0,120}}\)|\"[^\"\n]{{0,300}}\"|(?m:^\d{{1,2}}\. )"
    rf"|(?P<end>\n|{_ABBREVIATION}(?<!\betc)\. |[!?] (?![a-z])|[。！？])"
)
_CONTRAST = re.compile(r" (?:but|however|(?<=, )yet|except|unless|whereas)\b")


def split_sentences(text: str) -> list[str]:
    """Split `text` into sentences, but never inside code, parentheses or quotation marks."""
    ends = [match.end() for match in _BOUNDARY.finditer(text) if match["end"]]
    spans = zip([0, *ends], [*ends, len(text)], strict=True)
    return [sentence for start, end in spans if (sentence := text[start:end].strip())]


def remove_long_urls(text: str) -> str:
    """Replace each long URL in `text` with an ellipsis."""
    return re.sub(r"\bhttps?://[^\s`\"')]{24,}(?<![.,:;])", "…", text)


def shorten_sentence(sentence: str, limit: int) -> str:
    """Shorten `sentence` to `limit` characters, keeping a contrast clause such as "but not X"."""
    if len(sentence) <= limit:
        return sentence
    sentence = re.sub(r" \([^()`]{15,200}\)", " …", sentence)
    if len(sentence) <= limit:
        return sentence
    contrast = _CONTRAST.search(sentence, limit // 2)
    if not contrast or sentence.count("`", 0, contrast.start()) % 2:
        return truncate_text(sentence, limit)
    ending = truncate_text(sentence[contrast.start() + 1 :], limit * 2 // 3)
    return (
        f"{truncate_text(sentence[: contrast.start()], limit - len(ending) - 1)} {ending}".strip()
    )


def truncate_text(text: str, limit: int) -> str:
    """Truncate `text` to `limit` characters at a word boundary, so that no term is altered."""
    if len(text) <= limit:
        return text
    cut_index = max(text.rfind(separator, 0, limit - 1) for separator in " ，、")
    prefix = text[: max(cut_index, 0)].rstrip(
        " ,;:(-`" if text[:cut_index].endswith(" `") else " ,;:(-"
    )
    closing_backtick = "`" if prefix.count("`") % 2 and text.count("`") % 2 == 0 else ""
    return f"{prefix}{closing_backtick}…" if prefix else ""
