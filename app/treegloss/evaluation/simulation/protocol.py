"""What a simulation is to do. The defaults are the protocol of Baldridge and Palmer (2009)."""

from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator

from treegloss.errors import UserError
from treegloss.evaluation.selection.strategies import POOL, STRATEGIES

PARSERS = {
    "plain": "Plain Double-DOP parser",
    "guided": "Parser with the built-in network (slow)",
    "encoder": "Parser with the encoder (slow)",
}
TAGGERS = {
    "maxent": "Maximum entropy tagger, as in the paper",
    "unigram": "Unigram baseline",
    "ranker": "Full glosser (slow)",
}
LABELS = {
    "combined": "Grammatical glosses, and POS for stems",
    "gloss": "Glosses",
    "pos": "POS tags of words",
    "trees": "Trees",
}

if TYPE_CHECKING:
    StrategyName = str
else:
    StrategyName = Literal[tuple(STRATEGIES)]
Count = Annotated[int, Field(le=1_000_000)]


def labels_for(has_trees: bool) -> tuple[str, ...]:
    return ("trees", "pos") if has_trees else ("combined", "gloss", "pos")


class Protocol(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    strategies: list[StrategyName] = Field(default=["sequential", "random", "uncertainty"], min_length=1)
    labels: Literal[tuple(LABELS)] | None = Field(  # type: ignore[valid-type]
        default=None,
        description="What is annotated. By default trees or, in glossed text, the paper's combined label.",
    )
    model: Literal[(*PARSERS, *TAGGERS)] | None = Field(  # type: ignore[valid-type]
        default=None, description="By default plain for trees, and otherwise maxent."
    )
    seed_size: Count = Field(default=10, ge=0, description="Random sentences that each run starts with.")
    batch: Count = Field(default=10, ge=1, description="Sentences a round, at first.")
    doubling: Count = Field(
        default=20, ge=0, description="Rounds after which the batch doubles; 0 for never."
    )
    pool: Count = Field(
        default=POOL, ge=0, description="Random sentences to choose each batch from; 0 for all."
    )
    runs: int = Field(default=5, ge=1, le=100, description="Of each strategy. One gives no interval.")
    share: float = Field(default=20, gt=0, le=100, description="The percentage of the cost that OPER covers.")
    until: float | None = Field(
        default=None,
        gt=0,
        le=100,
        description="The percentage of the corpus to annotate. By default all for maxent and unigram, and "
        "otherwise what OPER covers.",
    )
    online: bool = Field(
        default=False, description="Also test whether learning each test sentence helps with those after it."
    )
    random_seed: int = Field(default=0, ge=0, lt=2**31, description="The same one gives the same results.")

    @field_validator("strategies")
    @classmethod
    def _in_order(cls, names: list[str]) -> list[str]:
        return [name for name in STRATEGIES if name in names]

    @property
    def is_quick(self) -> bool:
        return self.model in ("maxent", "unigram")

    def settled(self, has_trees: bool) -> Self:
        """The protocol with the labels and the model that go without saying."""
        labels = self.labels or ("pos" if has_trees and self.model in TAGGERS else labels_for(has_trees)[0])
        if labels not in labels_for(has_trees):
            raise UserError(
                f"The labels “{labels}” do not suit {'a treebank' if has_trees else 'glossed text'}."
            )
        models = PARSERS if labels == "trees" else TAGGERS
        if (model := self.model or next(iter(models))) not in models:
            raise UserError(f"The model “{model}” cannot learn “{labels}”. Choose from {', '.join(models)}.")
        return self.model_copy(update={"labels": labels, "model": model})

    def held_out(self, sentences: int) -> int:
        """How many sentences at the end of the corpus serve as the test set, where none is given."""
        return -(-sentences // 4)

    def check_size(self, sentences: int) -> None:
        if sentences <= (least := self.seed_size + self.batch):
            raise UserError(
                f"The corpus is too small. A seed of {self.seed_size} and batches of {self.batch} "
                f"need more than {least} annotated sentences besides the test set, and it has {sentences}."
            )

    def batch_size(self, round: int) -> int:
        """The size of a round's batch. Rounds count from 0."""
        return self.batch << min(round // self.doubling, 30) if self.doubling else self.batch
