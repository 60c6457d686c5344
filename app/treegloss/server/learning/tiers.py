"""The part of a project's model that suggests values on its tiers. It is the same for every task."""

from collections.abc import Mapping

import numpy as np

from treegloss.tiers.cells import Tiered
from treegloss.tiers.suggesting import TierMemory

ARRAY = "tier-values"


def arrays(memory: TierMemory) -> dict[str, np.ndarray]:
    return {ARRAY: np.frombuffer(memory.to_bytes(), np.uint8)}


def loaded(tiered: Tiered, stored: Mapping[str, np.ndarray]) -> TierMemory:
    return TierMemory.from_bytes(tiered, stored[ARRAY].tobytes())
