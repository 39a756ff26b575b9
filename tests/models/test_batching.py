import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from issuesmith.issues.parser import parse_issue_body
from issuesmith_models.batching import Batcher, SharedModels
from issuesmith_models.summary.prompt import Tags
from issuesmith_models.template.prompt import Instruction
from tests.support.fake_models import FakeModelRegistry, FakeSummarizer
from tests.support.waiting import wait_until


class BlockingSummarizer(FakeSummarizer):
    """Blocks until `released` is set, and raises ValueError for the report "bad"."""

    def __init__(self):
        super().__init__()
        self.released = threading.Event()

    def _build_output(self, report):
        self.released.wait()
        if (line := super()._build_output(report)) == "bad":
            raise ValueError(line)
        return line


def submit_while_busy(texts):
    """Return the model and a future per text. All texts are queued while the first one runs."""
    models = FakeModelRegistry()
    models.summarizer = model = BlockingSummarizer()
    batcher, futures = Batcher(models), []
    with ThreadPoolExecutor(len(texts)) as threads:
        for text in texts:
            futures.append(
                threads.submit(batcher.summarize_all, [(Tags(), parse_issue_body(text))])
            )
            wait_until(lambda: model.calls and len(batcher._pending) == len(futures) - 1)
        model.released.set()
    return model, futures


def test_each_caller_gets_its_own_line():
    texts = [f"report number {n}" for n in range(7)]
    model, futures = submit_while_busy(texts)
    assert [future.result()[0] for future in futures] == texts
    assert model.calls == [1, 4, 2]


def test_error_reaches_only_report_that_causes_it():
    _, (first, before, bad, after) = submit_while_busy(["first", "before", "bad", "after"])
    assert [each.result()[0] for each in (first, before, after)] == ["first", "before", "after"]
    with pytest.raises(ValueError, match="bad"):
        bad.result()


def test_shared_template_writer_runs_on_model_thread():
    models, thread_names = FakeModelRegistry(), []
    engine = models.template_writer.engine
    generate = engine.generate

    def record_thread(prompts, params):
        thread_names.append(threading.current_thread().name)
        return generate(prompts, params)

    engine.generate = record_thread
    template = SharedModels(models).template_writer.write(Instruction())
    assert template.name == "Bug report"
    assert set(thread_names) == {"model_0"}
