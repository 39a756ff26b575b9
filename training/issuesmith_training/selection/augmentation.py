"""Random edits that add what the labelled reports lack.

Those reports are long and have informative titles. Few name a working version, and few end with
the reporter's own fix.
"""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from issuesmith.issues.schema import Block, Section
from issuesmith.text.tokenization import get_content_stems, split_sentences
from issuesmith_training.selection.data import ParsedSample

type Edit = Callable[[ParsedSample, ParsedSample, random.Random], ParsedSample]

_VAGUE_TITLES = ("Bug", "Help", "Issue", "Problem", "Error", "Not working", "please help", "[BUG]")
_WORKING_VERSION_HEADINGS = (
    "Last working version",
    "Last known good release",
    "Most recent version without the problem",
    "Did this work in an earlier version? Which one?",
    "Previous working version",
    "Regression? Version that worked",
    "Works in",
)
_WORKING_VERSION_SENTENCES = (
    "It worked in {}.",
    "Downgrading to {} makes the problem go away.",
    "Version {} is not affected.",
    "With {} the same setup runs fine.",
    "I went back to {} and it behaves correctly there.",
    "This did not happen on {}.",
    "{} was the last release that worked for us.",
)
_UPDATE_PREFIXES = ("", "", "Update: ", "EDIT: ", "Edit - ", "UPD: ", "Never mind. ")
_UPDATE_HEADINGS = ("", "", "Update", "Edit", "Solved", "Follow-up")
_FIXES = (
    "I cleared the cache",
    "I reinstalled the package",
    "I deleted my old configuration file",
    "We rebooted the server",
    "I upgraded the driver",
    "I corrected a typo in my settings",
    "I recreated the virtual environment",
    "I disabled a conflicting extension",
)
_OUTCOMES = (
    " and it works now.",
    ", which solved it.",
    " and the problem is gone.",
    ", and all is fine again, so this can be closed.",
    " and that fixed the issue.",
    " and can no longer reproduce this.",
)
_LOG_INTRODUCTIONS = ("Console output:", "Here is the log:", "It prints:", "Terminal:")


def augment_sample(
    sample: ParsedSample, donors: Sequence[ParsedSample], rng: random.Random
) -> ParsedSample:
    """Apply each edit with its probability. Some edits copy text from one of `donors`."""
    for edit, probability in _EDITS:
        if rng.random() < probability:
            sample = edit(sample, rng.choice(donors), rng)
    return sample


def _replace_title(sample: ParsedSample, _: ParsedSample, rng: random.Random) -> ParsedSample:
    return _relabel_sample(sample, title=rng.choice(_VAGUE_TITLES), adds_to_title=True)


def _remove_headings(sample: ParsedSample, _: ParsedSample, __: random.Random) -> ParsedSample:
    sections = [
        section if section.topic == "environment" else Section("", "description", section.blocks)
        for section in sample.sections
    ]
    return replace(sample, sections=tuple(sections))


def _shorten_report(sample: ParsedSample, _: ParsedSample, rng: random.Random) -> ParsedSample:
    """Remove most blocks that have little in common with any label."""
    labels = sample.labels
    labelled = get_content_stems(f"{labels.summary} {labels.error_line or ''}") - get_content_stems(
        labels.title
    )
    versions = get_content_stems(" ".join(labels.environment))
    sections = []
    for section in sample.sections:
        blocks = [
            block
            for block in section.blocks
            if len(get_content_stems(block.text) & labelled) >= 3
            or get_content_stems(block.text) & versions
            or rng.random() < 0.25
        ]
        sections += [replace(section, blocks=tuple(blocks))] if blocks else []
    return replace(sample, sections=tuple(sections) or sample.sections)


def _add_side_remark(sample: ParsedSample, donor: ParsedSample, rng: random.Random) -> ParsedSample:
    """Insert sentences that `donor`'s own reference leaves out."""
    reference = get_content_stems(donor.labels.summary)
    remarks = [
        sentence
        for section in donor.sections
        for block in section.blocks
        if block.kind == "prose" and section.topic != "environment"
        for sentence in split_sentences(block.text)
        if len(sentence) > 40
        and len(get_content_stems(sentence) & reference) <= 1
        and not re.search(r"\d", sentence)
    ]
    if not remarks or not sample.sections:
        return sample
    return _insert_blocks(sample, [Block("prose", " ".join(remarks[:3]))], rng)


def _add_error_log(sample: ParsedSample, donor: ParsedSample, rng: random.Random) -> ParsedSample:
    """Give a bug report without code `donor`'s log, so that an error need not match the title."""
    error_line = donor.labels.error_line
    has_code = any(b.kind == "code" for section in sample.sections for b in section.blocks)
    if sample.labels.type != "bug" or sample.labels.error_line or has_code or not error_line:
        return sample
    logs = [
        b for s in donor.sections for b in s.blocks if b.kind == "code" and error_line in b.text
    ]
    if not logs or not sample.sections:
        return sample
    blocks = [Block("prose", rng.choice(_LOG_INTRODUCTIONS)), logs[0]]
    return _relabel_sample(_insert_blocks(sample, blocks, rng), error_line=error_line)


def _add_working_version(sample: ParsedSample, _: ParsedSample, rng: random.Random) -> ParsedSample:
    labels = sample.labels
    failing = re.search(r"(\d+)\.(\d+)\.\d+", " ".join(labels.environment[:1]))
    if labels.type != "bug" or labels.last_working_version or not failing or not sample.sections:
        return sample
    major, minor = int(failing[1]), int(failing[2])
    if not major + minor:
        return sample
    release = f"{major}.{minor - 1}" if minor else f"{major - 1}.{rng.randrange(10)}"
    version = f"{rng.choice(['', '', 'v'])}{release}.{rng.randrange(10)}"
    if rng.random() < 0.5:
        sentence = rng.choice(_WORKING_VERSION_SENTENCES).format(version)
        edited = _insert_blocks(sample, [Block("prose", sentence)], rng)
    else:
        heading, answer = rng.choice(_WORKING_VERSION_HEADINGS), Block("prose", version)
        sections = list(sample.sections)
        section = Section(heading, rng.choice(["environment", "other"]), (answer,))
        sections.insert(rng.randint(0, len(sections)), section)
        edited = replace(sample, sections=tuple(sections))
    return _relabel_sample(edited, last_working_version=version)


def _add_own_fix(sample: ParsedSample, _: ParsedSample, rng: random.Random) -> ParsedSample:
    if sample.labels.type not in ("bug", "question"):
        return sample
    fix, heading = rng.choice(_FIXES) + rng.choice(_OUTCOMES), rng.choice(_UPDATE_HEADINGS)
    text = fix if heading else rng.choice(_UPDATE_PREFIXES) + fix
    section = Section(heading, rng.choice(["description", "other"]), (Block("prose", text),))
    summary = " ".join([*split_sentences(sample.labels.summary)[:1], fix])
    edited = replace(sample, sections=(*sample.sections, section))
    return _relabel_sample(edited, summary=summary, adds_to_title=True)


def _insert_blocks(
    sample: ParsedSample, blocks: Sequence[Block], rng: random.Random
) -> ParsedSample:
    sections = list(sample.sections)
    index = rng.randrange(len(sections))
    sections[index] = replace(sections[index], blocks=(*sections[index].blocks, *blocks))
    return replace(sample, sections=tuple(sections))


def _relabel_sample(sample: ParsedSample, **labels: Any) -> ParsedSample:
    return replace(sample, labels=sample.labels.model_copy(update=labels))


_EDITS: tuple[tuple[Edit, float], ...] = (
    (_shorten_report, 0.2),
    (_remove_headings, 0.12),
    (_replace_title, 0.1),
    (_add_side_remark, 0.3),
    (_add_error_log, 0.7),
    (_add_working_version, 0.2),
    (_add_own_fix, 0.04),
)
