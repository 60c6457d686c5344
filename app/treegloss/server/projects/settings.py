"""A project's settings, which each task extends. ``Project.settings`` holds them as JSON."""

from typing import Self

from pydantic import BaseModel, ConfigDict

from treegloss.glosses.scheme.labelling import LABELLINGS, Labelling
from treegloss.server.platform.tables import Project
from treegloss.tiers.languages import Languages, codes


class Settings(BaseModel):
    """The settings of every project. Those that a higher feature has added are kept as they are."""

    model_config = ConfigDict(extra="allow", frozen=True, json_schema_serialization_defaults_required=True)

    order: str = "novelty"  # docs/active-learning.md says why.
    language: str = ""
    gloss_languages: str = ""
    translation_languages: str = ""

    @property
    def languages(self) -> Languages:
        """The codes in the three settings, each of which reads as in ``English (en), Russian (ru)``."""
        vernacular = next(iter(codes(self.language)), "")
        return Languages(vernacular, codes(self.gloss_languages), codes(self.translation_languages))

    @classmethod
    def from_project(cls, project: Project) -> Self:
        """The project's settings. In one of another task, those that it lacks have their defaults."""
        return cls.model_validate(project.settings)


class TextFile(BaseModel):
    name: str
    text: str


class TreeSettings(Settings):
    order: str = "sequential"
    encoder: str = ""
    head_rules: TextFile | None = None


class GlossSettings(Settings):
    labels: str = "both"
    model: str = "ranker"
    condition: str = "suggest"

    @property
    def labelling(self) -> Labelling:
        return LABELLINGS[self.labels]
