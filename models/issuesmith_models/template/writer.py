"""Writes issue templates with a GIRT model."""

from collections.abc import Sequence
from dataclasses import replace

from issuesmith.errors import IssuesmithError
from issuesmith.templates.schema import Template
from issuesmith_models.engines.base import Completion, Engine, GenerationParams
from issuesmith_models.template.checks import extract_short_line, repeats_headline
from issuesmith_models.template.postprocessing import (
    FALLBACK_HEADLINE,
    get_raw_output,
    postprocess_draft,
    render_through_first_headline,
)
from issuesmith_models.template.prompt import Instruction, build_field_prompt
from issuesmith_models.tokenizer import Prompt

TEMPLATE_PARAMS = GenerationParams(max_tokens=512)
LINE_PARAMS = GenerationParams(max_tokens=32, stop_at_newline=True)
MIN_LINE_WORDS = 3


class TemplateWriter:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def write(
        self,
        instruction: Instruction,
        *,
        project: str = "",
        decoding: GenerationParams = TEMPLATE_PARAMS,
    ) -> Template:
        """Generate a template for `instruction`. `project` replaces the project name token."""
        if "" in (instruction.name, instruction.about):
            raise IssuesmithError(
                "GitHub hides a template whose name or about is empty. "
                "Set both, or omit them for the model to generate."
            )
        draft = self.engine.generate([Prompt(instruction.text())], decoding)[0][0]
        return self.postprocess_drafts([(draft, instruction)], project, decoding)[0]

    def postprocess_drafts(
        self,
        drafts: Sequence[tuple[Completion, Instruction]],
        project: str,
        decoding: GenerationParams,
    ) -> list[Template]:
        """Post-process `drafts`, regenerating from a first headline those that have none."""
        templates = [
            postprocess_draft(draft, instruction, project) for draft, instruction in drafts
        ]
        restarts = {
            index: Prompt(
                instruction.text(), assistant_prefix=render_through_first_headline(templates[index])
            )
            for index, (_, instruction) in enumerate(drafts)
            if instruction.headlines is None and templates[index].headlines == (FALLBACK_HEADLINE,)
        }
        results = self.engine.generate(list(restarts.values()), decoding) if restarts else []
        for (index, prompt), (continuation, *_) in zip(restarts.items(), results, strict=True):
            draft = replace(
                continuation, text=prompt.assistant_prefix + get_raw_output(continuation)
            )
            templates[index] = postprocess_draft(draft, drafts[index][1], project)
        return self._add_descriptions(templates)

    def _add_descriptions(self, templates: Sequence[Template]) -> list[Template]:
        """Put a line under each headline that has no text."""
        instructions = [
            Instruction(name=t.name, headlines=tuple(f.label for f in t.fields if not f.text))
            for t in templates
        ]
        return list(
            map(_fill_descriptions, templates, self.describe_fields(instructions), strict=True)
        )

    def describe_fields(self, instructions: Sequence[Instruction]) -> list[dict[str, str]]:
        """Generate a description per headline in one batch, omitting invalid ones."""
        field_prompts = [
            {
                headline: build_field_prompt(instruction.name, headline)
                for headline in instruction.headlines or ()
            }
            for instruction in instructions
        ]
        unique_prompts = list(
            dict.fromkeys(q for by_headline in field_prompts for q in by_headline.values())
        )
        results = (
            self.engine.generate([Prompt(q) for q in unique_prompts], LINE_PARAMS)
            if unique_prompts
            else []
        )
        completions = {
            field_prompt: beams[0]
            for field_prompt, beams in zip(unique_prompts, results, strict=True)
        }
        return [
            {
                headline: line
                for headline, field_prompt in by_headline.items()
                if (line := _extract_valid_line(completions[field_prompt], instruction.text()))
                and not repeats_headline(line, headline)
            }
            for instruction, by_headline in zip(instructions, field_prompts, strict=True)
        ]


def _fill_descriptions(template: Template, lines: dict[str, str]) -> Template:
    """Fill empty descriptions from `lines`, using each line once."""
    fields = list(template.fields)
    for index, field in enumerate(fields):
        line = lines.get(field.label, "")
        if not field.description and all(line != other.description for other in fields):
            fields[index] = replace(field, description=line)
    return replace(template, fields=tuple(fields))


def _extract_valid_line(completion: Completion, source: str) -> str:
    line = extract_short_line(completion.text, source, is_complete=completion.is_complete)
    return line if len(line.split()) >= MIN_LINE_WORDS else ""
