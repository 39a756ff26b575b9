from issuesmith.issues.schema import Issue
from issuesmith_cli.batches import iter_results
from issuesmith_features.summaries.pipeline import SummaryRequest, summarize_issue
from issuesmith_features.summaries.spec import SummaryOptions
from tests.features.summaries.reports import FORM
from tests.support.fake_models import FakeModelRegistry

OPTIONS = SummaryOptions()


def test_batched_results_equal_single_results():
    bodies = [f"Sheet {name} cannot be saved since Monday.\n\n{FORM}" for name in "ABCDEFG"]
    issues = [Issue(body=body, closed=n in (0, 4)) for n, body in enumerate(bodies)]
    models = FakeModelRegistry()
    batch_results = list(
        iter_results([SummaryRequest(issue, options=OPTIONS) for issue in issues], models)
    )
    assert models.summarizer.calls == [2, 3]
    assert batch_results == [
        summarize_issue(SummaryRequest(issue, options=OPTIONS), models=models) for issue in issues
    ]
    assert len({result.summary for result in batch_results}) == 6


def test_batch_size_doubles_from_one():
    models = FakeModelRegistry()
    results = iter_results([SummaryRequest(Issue(body=FORM), options=OPTIONS)] * 50, models)
    next(results)
    assert models.summarizer.calls == [1]
    assert len(list(results)) == 49
    assert models.summarizer.calls == [1, 2, 4, 8, 16, 16, 3]
