"""Settings, read from GRIDLENS_* environment variables."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict

from grid.workspace import Workspace

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GRIDLENS_", env_ignore_empty=True)

    workspace: Path = user_data_path("gridlens")
    demo: bool = True
    job_slots: PositiveInt = 2
    web_workers: PositiveInt = 2
    # Ask for a login on loopback too. Any other address always does.
    login: bool = False
    # Whether one reverse proxy stands in front, whose X-Forwarded headers are to be believed.
    behind_proxy: bool = False
    broker_url: str | None = Field(None, pattern=r"^rediss?://")


def current_workspace() -> Workspace:
    return Workspace.open(Settings().workspace)
