"""How many of the topics in maintainers' own bug templates our bug form asks for.

    python benchmarks/template_topics.py repositories.test.jsonl.gz

Each repository's own templates are hidden from the pipeline. A topic is found by keyword in the
text of a file, in the same way for every template, and never from what the planner meant.
"""

import argparse
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from issuesmith.repository.snapshot import Snapshot
from issuesmith.settings import load_settings
from issuesmith.templates.files import is_listed, read_template
from issuesmith.templates.schema import Template
from issuesmith.templates.validation.validator import validate_files
from issuesmith_features.templates.edits.request import TemplateRequest
from issuesmith_features.templates.pipeline import write_templates
from issuesmith_models.registry import ModelRegistry
from issuesmith_training.rows import read_jsonl

RUNTIMES = (
    r"python|node(\.?js)?|deno|bun|rustc?|go(lang)?|java|jdk|jvm|kotlin|scala|ruby|php|\.net|dotnet"
    r"|swift|xcode|dart|flutter|elixir|erlang|otp|julia|ghc|lua|perl|powershell|compiler|runtime"
    r"|vs ?code|visual studio code|neovim|nvim|vim|emacs|kubernetes|helm|terraform|ansible|docker"
)
TOPICS = {
    "problem": r"describe the (bug|problem|issue)|^\W*(bug |issue |problem )?(description|summary)"
    r"|what happen|(actual|current|observed) (behaviou?r|result)|^\W*the (issue|problem)",
    "expected": r"\bexpect",
    "reproduction": r"reproduc|\brepro\b|replicate",
    "version": r"\bversions?\b|\bcommit\b",
    "platform": r"\bos\b|operating system|\bplatform\b|system info|\bdistro",
    "runtime": rf"(?<!\w)({RUNTIMES})\W{{1,4}}(\w+ )?version|version of ({RUNTIMES})\b",
    "logs": r"\blogs?\b|trace ?back|(stack|back) ?trace|\bconsole\b|(debug|error|terminal) output",
    "screenshots": r"screen ?shot|screen recording|\bphotos?\b",
    "configuration": r"\bconfig(uration)?s?\b",
    "installation": r"install(ation|ed)? (method|source|via|with|from)|how .{0,30}install",
    "browser": r"\bbrowsers?\b",
    "hardware": r"\b(device|board|gpu|cpu|hardware)s?\b",
}

# The headlines and list entries of the bug template that GitHub offers to a new repository.
GITHUB_DEFAULT = """\
**Describe the bug**

**To Reproduce**

**Expected behavior**

**Screenshots**

**Desktop**
- OS
- Browser
- Version

**Smartphone**
- Device
- OS
- Browser
- Version

**Additional context**
"""


@dataclass(frozen=True)
class Result:
    repository: str
    maintainer_topics: set[str]
    generated_topics: set[str]
    valid: bool


def find_topics(template: Template) -> set[str]:
    """Introductions and checklists ask for nothing, so they do not count."""
    input_fields = (f for f in template.fields if f.kind not in ("markdown", "checkboxes"))
    text = "\n".join(f"{field.label}\n{field.text}" for field in input_fields)
    text = re.sub(r"(?m)^\s*[-*] \[[ x]\].*|https?://\S+", "", text)
    return {topic for topic, words in TOPICS.items() if re.search(words, text, re.I | re.M)}


def find_bug_template(files: dict[str, str]) -> Template:
    """The first one that is called a bug report, or else the first."""
    templates = {p: read_template(p, text) for p, text in sorted(files.items()) if is_listed(p)}
    bug_templates = (t for p, t in templates.items() if re.search("bug|problem", p + t.name, re.I))
    return next(bug_templates, None) or next(iter(templates.values()))


def measure_repository(row: dict[str, Any], models: ModelRegistry, out: Path | None) -> Result:
    paths = tuple(path for path in row["paths"] if "issue_template" not in path.lower())
    snapshot = Snapshot(name=row["repo"], paths=paths, files=row["files"])
    proposal = write_templates(snapshot, TemplateRequest(), models=models)
    for path, text in {**proposal.files, "pull_request.md": proposal.body}.items() if out else ():
        file = Path(out or "", row["repo"], Path(path).name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    return Result(
        row["repo"],
        maintainer_topics=find_topics(find_bug_template(row["maintainer_templates"])),
        generated_topics=find_topics(find_bug_template(dict(proposal.files))),
        valid=not validate_files(proposal.files),
    )


def print_report(results: list[Result]) -> None:
    default = find_topics(read_template("bug_report.md", GITHUB_DEFAULT))
    print(
        "| Repository | Their topics | Ours asks | Default asks | We miss |\n|---|---|---|---|---|"
    )
    for r in results:
        expected, generated = r.maintainer_topics, r.generated_topics
        counts = f"{len(expected)} | {len(expected & generated)} | {len(expected & default)}"
        print(f"| {r.repository} | {counts} | {', '.join(sorted(expected - generated))} |")
    print("\n| Template | Coverage | Repositories at 80% | Precision |\n|---|---|---|---|")
    for name, asked in (
        ("Ours", [r.generated_topics for r in results]),
        ("Default", [default] * len(results)),
    ):
        pairs = [
            (r.maintainer_topics, topics)
            for r, topics in zip(results, asked, strict=True)
            if r.maintainer_topics
        ]
        coverages = [
            len(maintainer_topics & topics) / len(maintainer_topics)
            for maintainer_topics, topics in pairs
        ]
        precision = mean(
            len(maintainer_topics & topics) / len(topics) for maintainer_topics, topics in pairs
        )
        covered_count = sum(share >= 0.8 for share in coverages)
        print(
            f"| {name} | {mean(coverages):.1%} | {covered_count}/{len(pairs)} | {precision:.1%} |"
        )
    print(f"\nAll files valid in {sum(r.valid for r in results)} of {len(results)} repositories.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("repositories", type=Path, help="JSON Lines, a repository a line")
    parser.add_argument("--out", type=Path, help="output directory for the generated files")
    arguments = parser.parse_args()
    models = ModelRegistry(load_settings())
    print_report(
        [
            measure_repository(row, models, arguments.out)
            for row in read_jsonl(arguments.repositories)
        ]
    )


if __name__ == "__main__":
    main()
