"""Settings, read from GRIDLENS_* environment variables."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict

from grid.workspace import Workspace


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GRIDLENS_", env_ignore_empty=True)

    workspace: Path = user_data_path("gridlens")
    demo: bool = True
    job_slots: PositiveInt = 2
    web_workers: PositiveInt = 2


def current_workspace() -> Workspace:
    return Workspace.open(Settings().workspace)
