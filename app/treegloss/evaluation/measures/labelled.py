"""The labels of an analysis by their places, and where two or three analyses of a sentence differ in them."""

from collections import Counter, defaultdict
from collections.abc import Hashable

from treegloss.glosses.scheme.labelling import LABELLINGS
from treegloss.glosses.sentence import Sentence
from treegloss.glosses.spelling import nfc
from treegloss.trees.tree import Tree

Labels = dict[Hashable, str]
"""By a morpheme's place its main label; by a token's its tag; by a span its categories, from the top down."""


def labelled(analysis: Tree | Sentence, labelling: str) -> Labels:
    if isinstance(analysis, Tree):
        spans, chains = analysis.spans(), defaultdict(list)
        for node in analysis.top_down():
            if spans[node.id]:
                chains[spans[node.id]].append(node.category)
        found: Labels = {place: token.pos for place, token in enumerate(analysis.tokens)}
        found.update((span, "+".join(chain)) for span, chain in chains.items())
    else:
        found = {
            (word_place, place): nfc(getattr(morpheme, LABELLINGS[labelling].main))
            for word_place, word in enumerate(analysis.words)
            for place, morpheme in enumerate(word.morphemes)
            if not word.punctuation
        }
    return {place: label for place, label in found.items() if label}


def confusions(reference: Labels, given: Labels, has_brackets: bool) -> Counter[tuple[str, str]]:
    """How often each label of the reference was given as each. Only a bracket can be one too many."""
    places = reference.keys() | given.keys() if has_brackets else reference.keys()
    return Counter((reference.get(place, ""), given.get(place, "")) for place in places)


def anchoring(reference: Labels, suggested: Labels, given: Labels, has_brackets: bool) -> tuple[int, int]:
    """How many of the wrong suggestions were accepted, and how many there were."""
    judged = (place for place in suggested if has_brackets or place in reference)
    wrong = [place for place in judged if suggested[place] != reference.get(place)]
    return sum(given.get(place) == suggested[place] for place in wrong), len(wrong)
