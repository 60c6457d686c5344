"""A project's settings, which each task extends. ``Project.settings`` holds them as JSON."""

from typing import Self

from pydantic import BaseModel, ConfigDict

from treegloss.glosses.scheme.labelling import LABELLINGS, Labelling
from treegloss.server.platform.tables import Project


class Settings(BaseModel):
    """The settings of every project. Those that a higher feature has added are kept as they are."""

    model_config = ConfigDict(extra="allow", frozen=True, json_schema_serialization_defaults_required=True)

    order: str = "novelty"  # docs/active-learning.md says why.

    @classmethod
    def from_project(cls, project: Project) -> Self:
        """The project's settings. In one of another task, those that it lacks have their defaults."""
        return cls.model_validate(project.settings)


class TextFile(BaseModel):
    name: str
    text: str


class TreeSettings(Settings):
    encoder: str = ""
    head_rules: TextFile | None = None


class GlossSettings(Settings):
    labels: str = "both"
    model: str = "ranker"
    condition: str = "suggest"

    @property
    def labelling(self) -> Labelling:
        return LABELLINGS[self.labels]
