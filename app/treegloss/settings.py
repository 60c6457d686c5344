"""A server's settings. An option overrides the environment, which overrides the file in the data folder."""

import os
import tomllib
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError

from treegloss.errors import UserError

FILE = "treegloss.toml"


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    host: str = Field(default="127.0.0.1", description="The address to listen on; 0.0.0.0 for all.")
    port: int = Field(
        default=8000, ge=0, le=65535, description="The port to listen on; 0 takes any free one."
    )
    url: str = Field(
        default="",
        pattern=r"^(https?://\S+)?$",
        description="The address that people use, for printed links.",
    )
    behind_proxy: bool = Field(
        default=False, description="An HTTPS proxy is in front: trust its X-Forwarded headers."
    )
    workers: int = Field(default=0, ge=0, le=64, description="Web processes; 0 is one a core, from 2 to 4.")
    run: Literal["all", "web", "jobs"] = Field(
        default="all", description="What this host runs: all, web or jobs."
    )
    model_cache_mb: int = Field(
        default=200,
        ge=0,
        description="The models that one process keeps loaded, in MB; two stay in any case.",
    )
    max_upload_mb: int = Field(default=200, ge=1, le=4096, description="The largest upload, in MB.")
    requests_a_minute: int = Field(
        default=3000, ge=1, description="The most that one account or address may send to one web process."
    )
    backups: Path = Field(
        default=Path("backups"), description="The folder for backups, from the data folder."
    )
    keep_backups: int = Field(default=7, ge=0, description="How many daily backups are kept; 0 makes none.")
    log_level: Literal["debug", "info", "warning"] = Field(
        default="info",
        description="debug logs every request, info the refused and slow ones, warning neither.",
    )
    database_url: SecretStr | None = Field(
        default=None,
        description="postgresql://USER:PASSWORD@HOST/NAME, in place of SQLite in the data folder.",
    )
    redis_url: SecretStr | None = Field(
        default=None, description="redis://HOST:6379/0, a job queue that several hosts share."
    )
    secret: SecretStr | None = Field(
        default=None,
        min_length=32,
        description="Signs cookies. Several hosts need the same; one makes its own.",
    )


SECRETS = ("database_url", "redis_url", "secret")
"""These have no option, since anybody on a machine can read its command lines."""


def variable(name: str) -> str:
    return f"TREEGLOSS_{name.upper()}"


def load(folder: Path, **options: Any) -> Settings:
    path = folder / FILE
    try:
        written = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UserError(f"{path} must be TOML, in UTF-8: {error}.") from error
    given = {name.lower().replace("-", "_"): (value, f"{path}, {name}") for name, value in written.items()}
    for name in Settings.model_fields:
        if value := os.environ.get(variable(name)):
            given[name] = value, variable(name)
        if options.get(name) is not None:
            given[name] = options[name], f"--{name.replace('_', '-')}"
    try:
        settings = Settings.model_validate({name: value for name, (value, _) in given.items() if value != ""})
    except ValidationError as error:
        fault = error.errors()[0]
        cause = "There is no such setting" if fault["type"] == "extra_forbidden" else fault["msg"]
        raise UserError(f"{given[str(fault['loc'][0])][1]}: {cause}.") from None
    if settings.redis_url and not (settings.database_url and settings.secret):
        raise UserError(
            "Hosts that share a queue must share a database and a secret: set database_url and secret."
        )
    if settings.run != "all" and not settings.redis_url:
        raise UserError("A host that runs only a part needs a queue to share with the others: set redis_url.")
    return settings
