"""Sample reports, and helpers that run the pipeline with a fake model."""

from markdown_it import MarkdownIt

from issuesmith.issues.schema import Issue
from issuesmith_features.summaries.pipeline import SummaryRequest, summarize_issue
from issuesmith_features.summaries.spec import PARTS, SummaryOptions
from tests.support.fake_models import FakeModelRegistry
from tests.support.fake_selector import FakeSelector

TITLE = "Export broken"
LINE = "Nightly export stops halfway on sheets with merged cells"
FORM = """\
### Describe the bug

We send our customers a workbook every night, and since last week some of those files are
useless. Smaller workbooks from the same folder come out whole, so this took us a while to notice.

### Steps to reproduce

1. Merge two cells in the first row of any sheet.
2. Run `widget export --all` against db7.corp.example.
3. Open the file in /srv/exports.

### Expected behavior

The file should hold all 1200 rows of the ledger.

### Actual behavior

The progres bar freezes at 40 percent for Initech. Our tenant globex gets a truncated file.

### Logs

```
Traceback (most recent call last):
  File "export.py", line 9, in write
    cell.value = text
AttributeError: 'MergedCell' object is read-only
```

### Widget version

4.2.0

### Operating system

Ubuntu 24.04
"""
WITHOUT_VERSION = FORM.partition("### Widget version")[0]


def summarize_body(
    body, *, line=LINE, selection=None, options=None, is_command=False, thread=(), **issue
):
    """Run the pipeline with every part enabled. `line` is the generated title."""
    models = FakeModelRegistry(line)
    models.selector = FakeSelector(**selection or {})
    request = SummaryRequest(
        Issue(body=body, **{"title": TITLE} | issue),
        options=options or SummaryOptions(parts=PARTS),
        is_command=is_command,
        thread=thread,
    )
    return summarize_issue(request, models=models)


def parse_tokens(markdown):
    """Return the block and inline tokens of `markdown`."""
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    return [token for block in blocks for token in block.children or [block]]
