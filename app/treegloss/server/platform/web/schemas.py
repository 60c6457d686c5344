"""Bodies of API requests and answers, as far as several routes share them."""

from typing import Annotated, Any, Literal, Self

from flask import url_for
from pydantic import BaseModel, Field

from treegloss.server.platform.answers import Answer
from treegloss.server.platform.tables import Job

MAX_PAGE = 10**6
"""PostgreSQL takes the offset of a page as a 32-bit number."""


Name = Annotated[str, Field(max_length=1024)]


class Body(BaseModel):
    """Keys that a route does not know are ignored."""


class Paged(Body):
    page: int = Field(default=1, ge=1, le=MAX_PAGE)


class Confirmation(Body):
    name: Name = Field(description="The name of what is to be deleted")


class SecretLink(Answer):
    link: str = Field(description="Not shown again")
    days: int = Field(description="How long it lasts")


class Started(Answer):
    """An empty answer: the work has been asked for."""


class JobState(Answer):
    id: int
    state: Literal["queued", "running", "done", "failed"]
    stage: str
    fraction: float
    message: str
    warnings: list[str] = []
    url: str = Field(description="Where to ask again")
    download: str | None = Field(default=None, description="The file, once it is ready")

    @classmethod
    def from_job(cls, job: Job, endpoint: str, download: str | None = None, **more: Any) -> Self:
        """A job's state, with what its row and its result give. ``download`` is an endpoint too."""
        row = {name: getattr(job, name) for name in cls.model_fields if hasattr(job, name)}
        file = url_for(download, job_id=job.id) if download and job.output_id and job.result else None
        return cls(**(job.result or {}) | row | more, url=url_for(endpoint, job_id=job.id), download=file)
