"""Each command, job and page on the small profile, with a small and a large input.

Training has a part of its own, as have `--help` and the receiver's throughput.
"""

import os

from benchmarks.speed import interfaces_commands, interfaces_jobs, interfaces_queue
from benchmarks.speed.interfaces_inputs import PROFILE, Inputs
from benchmarks.speed.schema import BenchmarkConfig, Measurement
from issuesmith_cli.demo.sandbox import load_model_settings, open_sandbox
from tests.support.fake_github.server import FakeGitHub


def run_suite(bench: BenchmarkConfig) -> list[Measurement]:
    inputs = Inputs(bench)
    model_settings = load_model_settings().model_copy(update={"summary_adapter": PROFILE})
    # First, since it downloads and converts the models, which no figure should hold.
    with open_sandbox(FakeGitHub(), model_settings, os.environ) as sandbox:
        jobs = list(interfaces_jobs.measure_jobs(sandbox, inputs))
    commands = list(interfaces_commands.measure_commands(inputs, model_settings))
    return [*commands, *jobs, *interfaces_queue.measure_queue(inputs)]
