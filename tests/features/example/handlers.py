from issuesmith.jobs import JobResult
from issuesmith_features.commands import CommandResult, is_writer, run_slash_command
from issuesmith_features.dispatch import Handlers
from issuesmith_features.sections import CommentSection
from tests.features.example.spec import ExampleOptions, IndexIssue, PingCommand


async def index_issue(context):
    return JobResult.done("indexed", "indexed the issue")


async def handle_ping_command(context):
    async def reply(context, repo):
        return CommandResult(JobResult.done("replied", "replied"), context.job.arguments)

    return await run_slash_command(context, is_allowed=is_writer, execute=reply)


async def render_related(request):
    if "export" in request.issue.title.lower():
        return "- Zanzibar importer hangs\n- **Error:** Quito sync drops row 4417"
    return None


async def render_host(request):
    return next((word for word in request.issue.body.split() if word.endswith(".corp")), None)


def get_mode(config):
    return config.get_section(ExampleOptions).mode


HANDLERS = Handlers(
    jobs={IndexIssue: index_issue, PingCommand: handle_ping_command},
    sections=(
        CommentSection(
            label="Related",
            render=render_related,
            quotes_issue=False,
            is_standalone=True,
            get_mode=get_mode,
        ),
        CommentSection(
            label="Host",
            render=render_host,
            quotes_issue=True,
            is_standalone=False,
            get_mode=get_mode,
        ),
    ),
)
