"""Baselines for title generation."""

from collections.abc import Sequence

from issuesmith_models.engines.base import Engine, GenerationParams
from issuesmith_models.tokenizer import Prompt
from issuesmith_training.summary.prepare import strip_title_tags

LEAD_WORD_COUNT = 14
WHOLE_ISSUE_TOKENS = 2000
INSTRUCTION = (
    "You write titles for software issues. Read the issue, and reply with one title of 5 to 15 "
    "words that states its specific problem or request. Reply with the title alone."
)
REMINDER = "Write a title of 5 to 15 words for this issue."


def get_lead_words(body: str) -> str:
    return " ".join(body.split()[:LEAD_WORD_COUNT])


def generate_untuned_titles(engine: Engine, bodies: Sequence[str], *, max_tokens: int) -> list[str]:
    """Generate a title for each whole issue with the base model, stripped of quotes and tags."""
    texts = (
        engine.chat_tokenizer.decode(engine.chat_tokenizer.encode(body)[:WHOLE_ISSUE_TOKENS])
        for body in bodies
    )
    prompts = [
        Prompt(f"Issue:\n{text}\n\n{REMINDER}", assistant_prefix="Title:", system=INSTRUCTION)
        for text in texts
    ]
    completions = engine.generate(prompts, GenerationParams(max_tokens=max_tokens))
    return [
        strip_title_tags(best_completion.text.strip().partition("\n")[0].strip(' "*#'))
        for [best_completion] in completions
    ]
