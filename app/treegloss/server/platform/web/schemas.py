"""Bodies of API requests and answers, as far as several routes share them."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from treegloss.server.platform.tables import Job, Json

MAX_PAGE = 10**6
"""PostgreSQL takes the offset of a page as a 32-bit number."""


Name = Annotated[str, Field(max_length=1024)]


class Body(BaseModel):
    """Keys that a route does not know are ignored."""


class Paged(Body):
    page: int = Field(default=1, ge=1, le=MAX_PAGE)


class Confirmation(Body):
    name: Name = Field(description="The name of what is to be deleted")


class Row(BaseModel):
    """An answer, which can be read from a row of the database."""

    model_config = ConfigDict(from_attributes=True)


class SecretLink(Row):
    link: str = Field(description="Not shown again")
    days: int = Field(description="How long it lasts")


class JobState(BaseModel):
    id: int
    state: Literal["queued", "running", "done", "failed"]
    stage: str
    fraction: float
    message: str
    warnings: list[str]
    url: str = Field(description="Where to ask again")
    download: str | None = Field(default=None, description="The file, once it is ready")


def job_state(job: Job, url: str, download: str | None = None) -> Json:
    return {name: getattr(job, name) for name in ("id", "state", "stage", "fraction", "message")} | {
        "warnings": (job.result or {}).get("warnings", []),
        "url": url,
        "download": download if job.output_id and job.result else None,
    }
