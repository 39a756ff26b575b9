import pytest

from issuesmith.issues.parser import parse_issue_body
from issuesmith.settings import Settings
from issuesmith_models.registry import ModelRegistry

BODY = """\
Hello, and thanks for maintaining this tool!

Exporting a notebook to PDF fails whenever a cell contains an SVG image with a gradient.
Our team writes its weekly reports this way.

```
$ inkpad export report.nb --pdf
Rendering cell 12
Traceback (most recent call last):
  File "inkpad/render.py", line 88, in draw
    stops = gradient.stops
AttributeError: 'NoneType' object has no attribute 'stops'
make: *** [Makefile:4: pdf] Error 1
```

Downgrading to 1.8.3 fixes it.

### Environment

- inkpad version: 1.9.0
- Python 3.13.2
"""


@pytest.mark.model
def test_shipped_adapter_selects_the_facts_of_a_bug_report(tmp_path):
    selector = ModelRegistry(Settings(cache_dir=tmp_path)).selector
    selection = selector.select("PDF export broken", parse_issue_body(BODY), repo="example/inkpad")
    assert "SVG image with a gradient" in selection.sentences[0]
    assert "thanks" not in selection.summary
    assert selection.error_line == "AttributeError: 'NoneType' object has no attribute 'stops'"
    assert selection.failing_versions == ("inkpad 1.9.0", "Python 3.13.2")
    assert selection.last_working_version == "1.8.3"
    assert (selection.issue_type, selection.is_worth_comment) == ("bug", True)
