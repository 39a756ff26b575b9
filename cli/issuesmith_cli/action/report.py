"""Writes a run's results to the log, the annotations and the job summary."""

from issuesmith.github import errors
from issuesmith.jobs import Job, JobResult
from issuesmith.repository.config import InvalidConfigError
from issuesmith.text.escaping import escape_markdown
from issuesmith_cli.action.prefilter import append_to_runner_file
from issuesmith_cli.output import replace_control_characters

# The issue or repository changed after the event, and the maintainer has nothing to fix.
_HARMLESS_CODES = {
    error_type.reason
    for error_type in (errors.Deleted, errors.Moved, errors.Locked, errors.Archived)
}
_FIXES = {
    "backed_off": "The Action has no /status: unhide those comments, or remove the reactions.",
    errors.MissingPermission.reason: "Add it under `permissions:` in the workflow file.",
    errors.BadCredentials.reason: "GITHUB_TOKEN must be the token of this workflow run.",
    errors.RateLimitError.reason: "All workflows of a repository share the limit. Re-run this job.",
    errors.TransientError.reason: "Re-run this job.",
}


def is_failure(result: JobResult) -> bool:
    return result.status == "stopped" and result.code not in _HARMLESS_CODES


def report_result(job: Job, result: JobResult) -> None:
    """Log `result`, with an annotation if the maintainer must act, and add it to the summary."""
    # A message can quote the config file, so it must not be able to form a workflow command.
    message = " ".join(replace_control_characters(result.message).split()).replace("##[", "## [")
    fix = _FIXES.get(result.code, "")
    line = f"{job}: {result.status}: {message}. {fix}".rstrip()
    if is_failure(result) or result.code == InvalidConfigError.reason:
        level = "error" if is_failure(result) else "warning"
        line = f"::{level} title=issuesmith::{line.replace('%', '%25')}"
    print(line, flush=True)
    item = f"- `{job}` **{result.status}**: {escape_markdown(message)}. {fix}"
    append_to_runner_file("GITHUB_STEP_SUMMARY", item.rstrip())


def report_note(text: str) -> None:
    print(text, flush=True)
    append_to_runner_file("GITHUB_STEP_SUMMARY", f"\n{text}")
