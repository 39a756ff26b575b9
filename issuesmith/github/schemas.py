"""Models and field types that several API areas share."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict

# The author of every write with a workflow's `GITHUB_TOKEN`, whichever workflow made it.
ACTIONS_LOGIN = "github-actions[bot]"


class ApiModel(BaseModel):
    """The subset of a response that issuesmith uses, with GitHub's field names."""

    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)


class User(ApiModel):
    login: str = ""  # An enterprise account has none.
    type: str = "User"

    @property
    def is_bot(self) -> bool:
        return self.type == "Bot" or self.login.endswith("[bot]")

    def may_be_peer_of(self, bot_login: str) -> bool:
        """Return whether this user could be the App if `bot_login` is the Action, or vice versa."""
        return self.is_bot and self.login != bot_login and ACTIONS_LOGIN in (self.login, bot_login)


# GitHub sends null for an empty string and for a deleted account.
Text = Annotated[str, BeforeValidator(lambda value: value or "")]
Author = Annotated[User, BeforeValidator(lambda value: value or {"login": "ghost"})]
