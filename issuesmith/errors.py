"""The base class of errors that are shown to users."""


class IssuesmithError(Exception):
    """The message is one line: the cause, then the fix. `reason` is a stable code."""

    reason = "error"
