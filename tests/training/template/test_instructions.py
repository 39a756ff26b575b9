from dataclasses import asdict

import pytest

from issuesmith.settings import Settings
from issuesmith_models.engines.base import Completion, GenerationParams
from issuesmith_models.tokenizer import Prompt
from issuesmith_models.weights import Weights
from issuesmith_training.evaluation import generation_cache
from issuesmith_training.template.dataset import InstructConfig, build_training_pairs
from issuesmith_training.template.instructions import InstructionKind, build_instruction, build_pair
from issuesmith_training.template.sampling import sample_field_lines, select_best_samples
from issuesmith_training.template.scores import check_instructed_fields, is_valid
from tests.training.template.rows import FORM, build_markdown, build_row, build_samples


class Summarizer:
    def __init__(self, chat_tokenizer):
        self.chat_tokenizer, self.asked, self.fails_after = chat_tokenizer, [], None

    def generate(self, prompts, decoding):
        if len(self.asked) == self.fails_after:
            raise KeyboardInterrupt
        self.asked += prompts
        return [[Completion(" asks for:\n- steps.\n- And the", 0.0, False)] for _ in prompts]


@pytest.fixture
def engine(monkeypatch, chat_tokenizer):
    engine = Summarizer(chat_tokenizer)
    monkeypatch.setattr(generation_cache, "create_engine", lambda *_, **__: engine)
    return engine


@pytest.fixture
def settings(tmp_path):
    return Settings(_env_file=None, cache_dir=tmp_path)


@pytest.mark.parametrize("seed", range(5))
def test_two_fields_that_are_not_empty_are_masked(seed):
    (sample,) = build_samples(build_row(FORM, path="crash.yml"))
    whole = asdict(build_instruction(sample))
    masked = asdict(
        build_pair(sample, InstructionKind.META_SUM_MASK, "Asks for a version.", seed).instruction
    )
    hidden = [name for name, value in masked.items() if value is None]
    assert len(hidden) == 2
    assert all(whole[name] for name in hidden)


def test_each_template_gets_four_instructions_and_one_summary(engine, settings):
    config = InstructConfig(summaries={"model": "any", "answer_start": "It"})
    pairs = build_training_pairs(build_samples(build_row(build_markdown())), config, 0, settings)
    assert [pair.kind for pair in pairs] == list(InstructionKind)
    summary = "It asks for: steps."
    assert [pair.instruction.summary for pair in pairs] == [None, None, summary, summary]
    assert len(engine.asked) == 1


def test_one_kind_for_each_template_asks_only_for_the_summaries_it_needs(engine, settings):
    config = InstructConfig(summaries={"model": "any"}, kinds="one")
    many = build_samples(*(build_row(build_markdown(f"Bug {n}")) for n in range(24)))
    pairs = build_training_pairs(many, config, 0, settings)
    assert [pair.sample for pair in pairs] == many
    assert {pair.kind for pair in pairs} == set(InstructionKind)
    assert len(engine.asked) == sum(pair.kind.has_summary for pair in pairs)


def test_cached_engine_resumes_after_interruption(engine, settings):
    answerer = generation_cache.CachedEngine(Weights(base="any"), settings, "answers")
    decoding = GenerationParams(max_tokens=8)
    prompts = [Prompt(f"Template {n}") for n in range(2 * generation_cache.PROMPTS_PER_COMMIT)]
    engine.fails_after = generation_cache.PROMPTS_PER_COMMIT
    with pytest.raises(KeyboardInterrupt):
        answerer.generate(prompts, decoding)
    engine.fails_after = None
    assert len(answerer.generate(prompts, decoding)) == len(engine.asked) == len(prompts)


def test_selection_prefers_text_that_serves_any_project():
    linked, plain, long = build_samples(
        build_row(build_markdown(body="## Steps\n\nSee https://acme.dev and run `gulp test`.")),
        build_row(build_markdown()),
        build_row(build_markdown(body="Describe it. " * 50)),
    )
    assert select_best_samples([linked, plain, long], 3, max_characters=300) == [plain, linked]


def test_field_lines_are_guidance_that_passes_the_checks():
    body = "## Steps\n<!-- List what you did, in order. -->\n## Version\nRun `gulp -v` to see it."
    assert sample_field_lines(build_samples(build_row(build_markdown(body=body))), 5, seed=0) == [
        ("Bug report", "Steps", "List what you did, in order.")
    ]


def test_check_instructed_fields_compares_each_field():
    (sample,) = build_samples(build_row(build_markdown(more="labels: bug\n")))
    instruction = build_instruction(sample)
    assert all(check_instructed_fields(sample.text, instruction).values())
    other = check_instructed_fields(
        sample.text.replace("labels: bug", "labels: fault"), instruction
    )
    assert [name for name, passed in other.items() if not passed] == ["labels"]
    assert not any(check_instructed_fields("Some prose.", instruction).values())
    assert is_valid(sample.text)
    assert not is_valid("Some prose.")
