"""The start-up of a long-running service."""

from issuesmith.github.connection import GitHub
from issuesmith.github.credentials import load_app_credentials
from issuesmith.logs import configure_logging
from issuesmith.settings import Settings, load_settings
from issuesmith.stored_credentials import apply_stored_credentials


def initialize_service(name: str, *, validates_key: bool = True) -> Settings:
    """Load the settings and configure logging. An invalid key fails now, not in a job."""
    settings = load_settings()
    configure_logging(settings, name)
    settings = apply_stored_credentials(settings)
    if validates_key:
        GitHub(settings.github_api_url, credentials=load_app_credentials(settings))
    return settings
