"""The `issuesmith` command with fake models: `python -m tests.support.fake_cli worker`.

The summarizer is controlled by files in the directory that STANDIN_DIR names. It adds a line to
`calls` for each call, with the name of each report's repository. It kills its process while
`crash` exists or when it receives the repository `poison`, and blocks while `hold` exists.
"""

import os
import signal
import sys
import time
from pathlib import Path

from issuesmith_cli.main import main
from issuesmith_cli.serve import serve
from issuesmith_models import registry
from tests.support.fake_models import FakeModelRegistry, FakeSummarizer


def apply_control_files(names):
    directory = Path(os.environ["STANDIN_DIR"])
    with (directory / "calls").open("a") as calls:
        calls.write(" ".join(names) + "\n")
    while (directory / "hold").exists():
        time.sleep(0.02)
    if (directory / "crash").exists() or "poison" in names:
        os.kill(os.getpid(), signal.SIGKILL)


class ScriptedSummarizer(FakeSummarizer):
    def summarize_all(self, reports):
        apply_control_files([tags.product for tags, _ in reports])
        return super().summarize_all(reports)


class ScriptedModelRegistry(FakeModelRegistry):
    def __init__(self, _settings):
        super().__init__()
        self.summarizer = ScriptedSummarizer()


def run():
    registry.ModelRegistry = ScriptedModelRegistry
    serve.ISSUESMITH = (sys.executable, "-m", "tests.support.fake_cli")
    main()


if __name__ == "__main__":
    run()
