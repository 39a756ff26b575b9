"""One summary beside the paper's recipe: transformers and peft, 300 tokens, a beam of 10."""

from statistics import mean

import peft
import torch

from benchmarks.speed.alternating import time_alternating
from benchmarks.speed.schema import BenchmarkConfig, Measurement, compare_durations
from benchmarks.speed.title_generator import TitleGenerator
from issuesmith_models.loading import load_model, select_dtype
from issuesmith_models.summary.prompt import build_prompt
from issuesmith_training.config import read_config
from issuesmith_training.summary.config import SummaryConfig
from issuesmith_training.summary.reports import ReportRow

REPORTS = 2


def run_suite(bench: BenchmarkConfig) -> list[Measurement]:
    generator, paper = TitleGenerator(), read_config("paper", SummaryConfig).serving
    weights, chat_tokenizer = generator.models.summary_adapter.weights, generator.chat_tokenizer
    base = load_model(weights, select_dtype("cpu"))
    model = peft.PeftModel.from_pretrained(base, str(weights.trained)).eval()

    def run_paper_recipe(row: ReportRow) -> object:
        text = chat_tokenizer.decode(chat_tokenizer.encode(row.body)[: paper.input_tokens])
        ids = torch.tensor(
            [chat_tokenizer.encode_prompt(build_prompt(row.build_tags(labelled=False), text))]
        )
        return model.generate(
            input_ids=ids,
            attention_mask=torch.ones_like(ids),
            num_beams=paper.beams,
            max_new_tokens=paper.output_tokens,
            early_stopping=True,
        )

    rows = bench.read_rows(bench.scale_count(REPORTS))
    seconds = time_alternating({"ours": generator.generate_title, "recipe": run_paper_recipe}, rows)
    name = f"One summary ({len(rows)} reports), beside transformers and peft at beam 10: mean"
    return [compare_durations(name, mean(seconds["ours"]), mean(seconds["recipe"]))]
