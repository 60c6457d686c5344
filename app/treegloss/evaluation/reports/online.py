"""What learning from each sentence gains, sentence by sentence: Figure 2 of van Cranenburgh (2018)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from treegloss.evaluation.reports import plots, verdicts
from treegloss.evaluation.reports.verdicts import Answer, Contrast
from treegloss.evaluation.simulation.marks import BLOCKS

STEP, WIDEST = 5, 50  # of the histogram, in points


class Gains(NamedTuple):
    figures: dict[str, Any]
    answer: Answer
    """Its plot is the histogram."""


def gains(frozen: Sequence[float], online: Sequence[float]) -> Gains:
    """The comparison of each sentence's score, in percent, without learning and with it.

    Wilcoxon's test is the paper's. It takes sentences as independent, so the verdict goes by stretches.
    """
    from scipy.stats import wilcoxon

    gained = np.subtract(online, frozen)
    changed = gained[gained != 0]
    stretches = np.array_split(gained, max(1, min(BLOCKS, len(gained) // 5)))
    means = {number: stretch.mean(keepdims=True) for number, stretch in enumerate(stretches)}
    contrast = Contrast("With online learning", means, dict.fromkeys(means, np.zeros(1)))
    question = "Did learning from each sentence help?"
    answer = verdicts.answer("online", question, verdicts.ACCURACY, [contrast], "passage", "ten sentences")
    found = answer.effects[0].estimate
    figures = {
        "mean": round(float(gained.mean()), 2),
        "low": found and found.low and round(found.low, 2),
        "high": found and found.high and round(found.high, 2),
        "better": int(sum(gained > 0)),
        "worse": int(sum(gained < 0)),
        "same": int(sum(gained == 0)),
        "wilcoxon_p": float(wilcoxon(changed).pvalue) if len(changed) else None,
    }
    middles = range(-WIDEST, WIDEST + 1, STEP)
    bins = np.clip(STEP * np.round(changed / STEP), -WIDEST, WIDEST)
    heights = [int(sum(bins == middle)) for middle in middles]
    svg = plots.bars(list(middles), heights, "Sentences that changed", "Gain, in points", width=0.85 * STEP)
    counts = " Of the sentences, {better:,} got better, {worse:,} worse, and {same:,} stayed the same".format(
        **figures
    )
    test = f" (Wilcoxon's signed-rank test: p = {figures['wilcoxon_p']:.2g})." if len(changed) else "."
    return Gains(figures, replace(answer, sentence=answer.sentence + counts + test, svg=svg))
