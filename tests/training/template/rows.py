"""Rows of templates, as the data files hold them."""

from issuesmith_training.template.corpus import preprocess_templates

FORM = """\
name: Crash report
description: The program stopped
labels: [bug, crash]
body:
  - type: markdown
    attributes: {value: Thanks for the report.}
  - type: input
    attributes: {label: Version, description: Which version are you running?}
  - type: dropdown
    attributes: {label: Platform, options: [Linux, Windows]}
"""


def build_markdown(name="Bug report", body="## Steps\n\nList what you did, in order.", more=""):
    return f"---\nname: {name}\nabout: Report a fault\n{more}---\n\n{body}\n"


def build_row(text, *, repo="acme/sprocket", path=".github/ISSUE_TEMPLATE/bug.md"):
    return {"repo": repo, "path": path, "text": text}


def build_samples(*rows):
    return preprocess_templates({"train": rows}).splits["train"]
