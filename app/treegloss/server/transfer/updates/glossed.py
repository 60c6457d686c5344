"""What an update proposes where a treebank is given glossed text: new glosses under the same trees."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from treegloss.combining.leaves import LEAVES, kind_of, only_glosses
from treegloss.combining.projection import projected
from treegloss.combining.updating import updated
from treegloss.formats.over_glosses import OPTION, is_glossed
from treegloss.server.changes.interface import CHANGED, KEPT, Outcome, Subject
from treegloss.server.corpus.tables import CONFIDENTIAL, SHARED, Status
from treegloss.server.transfer.imports.intake import Part, squeezed
from treegloss.server.transfer.imports.matching import alike
from treegloss.server.transfer.updates import histories, judging
from treegloss.server.transfer.updates.histories import Sentence, State
from treegloss.server.transfer.updates.judging import CONFLICT, UNCHANGED, Found, Theirs
from treegloss.tiers.cells import with_values
from treegloss.trees.tree import Tree

BOTH = "The same values or words have been changed in this treebank. A tick takes those of the glosses."
EARLIER = "The glosses are as they were before an earlier update. A tick goes back to them."
DROPS = "A phrase or a secondary edge would have no word left. A tick drops it."
OTHER_LEAVES = "Its leaves are {}. Choose those for the glosses too, or tick to take these."
RETOKENISED = "Leaves have been split, joined, added or removed. The phrases stay, but look at the tree."


class GlossedJudging(judging.Judging):
    """Glosses know nothing of the work on the trees, so only a change of the same value is a conflict."""

    def _read(self, part: Part) -> Iterator[Theirs]:
        return (one._replace(row=one.row._replace(is_analysed=False)) for one in super()._read(part))

    def beginning(self) -> list[Found]:
        """Only the whole file tells which tiers it holds."""
        return []

    def _matched(self, part: Part, matched: Sequence[tuple[Sentence, Theirs]]) -> Iterator[Found]:
        self._has_unfinished = True
        with self._access.read() as session:
            stored = histories.states(session, [sentence for sentence, _ in matched])
        for sentence, theirs in (pair for pair in matched if pair[0].id in stored):
            states = histories.standing(sentence.id, stored[sentence.id], self._updates)
            subject = Subject(
                sentence.name, sentence.id, sentence.id, sentence.revision_id, states[-1].analysis
            )
            yield subject, self._outcome(sentence, states, self._value(theirs.analysis))

    def _outcome(self, sentence: Sentence, states: Sequence[State], theirs: Tree) -> Outcome:
        if sentence.status in CONFIDENTIAL:
            return Outcome(None, judging.BLIND, verdict=KEPT)
        if sentence.status == Status.REPLACED and not sentence.replaced_by:
            return Outcome(None, judging.BRINGS_BACK, verdict=judging.REMOVED, is_ticked=False)
        source = self._task.value(states[0].analysis)
        ours = self._task.value(states[-1].analysis) if len(states) > 1 else source
        is_same = alike(squeezed(ours.words), squeezed(theirs.words))
        is_added = sentence.id in self._updates.added and not source.nodes
        is_built_over = is_added or is_glossed(self._documents[sentence.document_id].format)
        if not is_built_over:
            # This tree was not built over the glossed words, so it keeps its own.
            source, theirs = only_glosses(source), projected(theirs, ours.words)
            theirs = theirs._replace(meta=with_values(theirs.meta, "text", ()))
        *earlier, base = self._bases(source, states)
        tree, overwrites = updated(ours, base, theirs, self._held)
        if tree == ours:
            return Outcome(None, verdict=UNCHANGED)
        if sentence.status in (*SHARED, Status.REPLACED):
            return Outcome(
                None, judging.BLIND if sentence.status in SHARED else judging.REPLACED, verdict=KEPT
            )
        is_mixed = {kind_of(base), kind_of(theirs)} == LEAVES.keys()
        may_mix = is_built_over and OPTION in self._intake.choices.mapping
        doubts = {
            judging.DRAFT: sentence.has_draft,
            judging.OTHER: not is_same,
            OTHER_LEAVES.format(kind_of(base)): is_mixed and not may_mix,
            BOTH: overwrites,
            EARLIER: any(updated(old, old, theirs, self._held).tree == old for old in earlier),
            DROPS: len(tree.nodes) < len(ours.nodes) or len(tree.secondary) < len(ours.secondary),
        }
        # An update takes the note's end for its word on a draft.
        if note := " ".join(doubt for doubt in reversed(doubts) if doubts[doubt]):
            return Outcome(self._analysis(tree), note, verdict=CONFLICT, is_ticked=False)
        note = RETOKENISED * (bool(ours.nodes) and len(tree.tokens) != len(ours.tokens))
        return Outcome(self._analysis(tree), note, verdict=CHANGED)

    def _bases(self, source: Tree, states: Sequence[State]) -> list[Tree]:
        """The leaves as the import gave them, and as each update did, without what people changed here."""
        found = [source]
        for before, after in pairwise(states):
            if after.job in self._updates.jobs:
                old, new = (self._task.value(state.analysis) for state in (before, after))
                found.append(updated(found[-1], old, new).tree)
        return found
