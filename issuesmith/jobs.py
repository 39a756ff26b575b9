"""Base job classes, the jobs that belong to no single feature, and job results.

A job holds ids, never issue text. Its id is a hash of its JSON, so the fields of a released job
type must keep their names and their order.
"""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from issuesmith.errors import IssuesmithError

# `stopped`: a permanent GitHub error. `set_aside`: dead-lettered, until the operator retries it.
JobStatus = Literal["done", "skipped", "stopped", "set_aside"]


class Queue(StrEnum):
    QUICK = "quick"
    MODEL = "model"


class Job(BaseModel):
    model_config = ConfigDict(frozen=True, str_max_length=1000)

    initial_queue: ClassVar[Queue] = Queue.QUICK
    is_urgent: ClassVar[bool] = False
    """A user is waiting for it, so it runs before automatic jobs."""
    is_background: ClassVar[bool] = False
    """It has the lowest priority, and a process runs one such job at a time."""
    is_slow: ClassVar[bool] = False
    """Its model work cannot be batched, so a process runs one such job at a time."""

    version: Literal[1] = 1
    kind: str
    delivery: str

    @property
    def id(self) -> str:
        """A hash that is the same for each repeat of a delivery."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:20]

    @property
    def lock_key(self) -> str:
        """Jobs with the same key never run concurrently."""
        return self.id

    @property
    def display_target(self) -> str:
        """The account, repository or issue that the job acts on."""
        return ""

    def __str__(self) -> str:
        return f"{self.kind} {self.display_target}".strip()


class InstallationJob(Job):
    installation_id: int
    owner: str

    @property
    def display_target(self) -> str:
        return self.owner


class RepositoryJob(InstallationJob):
    repository_id: int
    repository: str
    """`owner/name` when the event was sent. It may have been renamed since."""

    @property
    def display_target(self) -> str:
        return self.repository


class IssueJob(RepositoryJob):
    number: int

    @property
    def lock_key(self) -> str:
        return f"{self.repository_id}:{self.number}"

    @property
    def display_target(self) -> str:
        return f"{self.repository}#{self.number}"


class CommandJob(IssueJob):
    """A slash command. `number` is an issue's or a pull request's."""

    is_urgent = True

    comment_id: int
    user: str
    arguments: str = ""
    on_pull_request: bool = False


class IssueOpened(IssueJob):
    initial_queue = Queue.MODEL

    kind: Literal["issue_opened"] = "issue_opened"


class PurgeData(InstallationJob):
    is_urgent = True

    kind: Literal["forget"] = "forget"
    repository_ids: tuple[int, ...] | None = None
    """None means the whole installation."""


class AccessChanged(InstallationJob):
    kind: Literal["suspend", "unsuspend", "new_permissions_accepted"]


class Redeliver(Job):
    """Request the failed webhook deliveries from GitHub again."""

    kind: Literal["redeliver"] = "redeliver"
    at_start: bool = False

    @property
    def lock_key(self) -> str:
        return "deliveries"


def parse_base_job(message: str) -> Job | None:
    """Parse `message` as its most specific base class. Its `id` is not the original job's."""
    for base_type in (IssueJob, RepositoryJob, InstallationJob, Job):
        with suppress(ValidationError):
            return base_type.model_validate_json(message)
    return None


@dataclass(frozen=True)
class JobResult:
    """`code` is stable, for programs. `message` is for the operator, and quotes no issue text."""

    status: JobStatus
    code: str
    message: str

    @classmethod
    def done(cls, code: str, message: str) -> Self:
        return cls("done", code, message)

    @classmethod
    def skipped(cls, code: str, message: str) -> Self:
        return cls("skipped", code, message)

    @classmethod
    def from_error(cls, status: JobStatus, error: IssuesmithError) -> Self:
        return cls(status, error.reason, str(error))
