"""The server's side of the logic that the browser has too. ``tests/js/cases.test.js`` runs the same files.

A file has the cases of some operations: what each is ``given``, and what it ``gives``. Trees, words and
sentences are written without the fields that have their default.
"""

import json
from copy import deepcopy
from pathlib import Path

import pytest

from treegloss.formats.io.latex import direction
from treegloss.formats.printed.interlinear import small_capitals
from treegloss.glosses import filling, notation, spelling
from treegloss.glosses.sentence import Sentence, Word
from treegloss.glosses.tiers import TIERED
from treegloss.server.activity.replay import apply_change
from treegloss.server.workspace.glosses.shown import with_guesses
from treegloss.tiers.declaration import Tier
from treegloss.tiers.regrouping import regrouped
from treegloss.trees import flaws, parts, shape
from treegloss.trees.editing import matching
from treegloss.trees.editing.conventions import Conventions
from treegloss.trees.editing.drafts import Draft
from treegloss.trees.labels import split_label
from treegloss.trees.tree import Tree
from treegloss.wording import counted

CASES = [
    pytest.param(operation, case, id=f"{path.stem}: {operation} {number}")
    for path in sorted(Path(__file__).parent.glob("*.json"))
    for operation, cases in json.loads(path.read_text("utf-8")).items()
    for number, case in enumerate(cases, 1)
]


def compact(value):
    if isinstance(value, dict):
        return {key: compact(item) for key, item in value.items() if item or key in ("position", "category")}
    return [compact(item) for item in value] if isinstance(value, list | tuple) else value


def word(data):
    return Sentence.from_json({"words": [data]}).words[0]


def morpheme(data):
    return word({"form": "w", "morphemes": [data]}).morphemes[0]


def written(word):
    return compact(Sentence((word,)).to_json()["words"][0])


def with_line(data, tier, values):
    sentence = Sentence.from_json({"words": [{"form": "a"}], **data})
    filled = TIERED.filled(sentence, Tier(**{"level": "sentence", "title": "", **tier}), {"": values})
    return compact(filled._replace(words=()).to_json())


def patched(before, patch):
    after = deepcopy(before)
    for change in patch:
        apply_change(after, change)
    return after


def outline(tree):
    spans, below = tree.spans(), parts.children(tree)
    nodes = {f"n{id}": {"span": sorted(spans[id]), "children": below[id]} for id in below}
    return {"leaves": parts.leaves(tree), "nodes": nodes}


def pruned(data, gaps):
    tree = Tree.from_json(data)
    return compact(
        shape.pruned(tree._replace(gaps=tuple(g for g in tree.gaps if g.id not in gaps))).to_json()
    )


def confirmed(data, node):
    """The workspace leaves open where the subtree hangs."""
    draft = Draft(Tree.from_json(data))
    locks = draft.locked(draft.subtree(node)).to_json()["locks"]
    return {ref: [lock for lock in on if (ref, lock) != (f"n{node}", "parent")] for ref, on in locks.items()}


def changed(before, after):
    old, new = Tree.from_json(before), Tree.from_json(after)
    ids = matching.matched_ids(old, new)
    refs = matching.changed(old, renumbered := matching.with_ids(old, new, ids))
    own = dict(zip(parts.parts(renumbered), parts.parts(new), strict=True))
    return sorted(own[ref] for ref in refs)


def retagged(data, position, tag, tags):
    token = Tree.from_json(data).tokens[position]
    return "" if Conventions("function", tags, []).outdates(token, token._replace(pos=tag)) else token.morph


OPERATIONS = {
    "parse": lambda text: written(Word("w", notation.parse(text)))["morphemes"],
    "segmented": lambda morphemes: notation.segmented(word({"form": "w", "morphemes": morphemes}).morphemes),
    "with line": with_line,
    "owned": lambda part, name: compact(filling.owned(morpheme(part), name)._asdict()),
    "unfilled": lambda part: compact(filling.unfilled(morpheme(part))._asdict()),
    "unescaped": notation.unescaped,
    "with gloss": lambda data, text: written(notation.with_labels(word(data), text)),
    "resegmented": lambda data, text: written(notation.resegmented(word(data), text)),
    "small capitals": lambda gloss: compact(list(small_capitals(gloss))),
    "abbreviations": spelling.abbreviations,
    "folded": spelling.folded,
    "direction": direction,
    "counted": counted,
    "without guesses": lambda data: written(word(data).confirmed()),
    "accepted": lambda data: written(word(data).accepted()),
    "shown": lambda sentence, guessed: compact(with_guesses(sentence, guessed)),
    "patched": patched,
    "outline": lambda data: outline(Tree.from_json(data)),
    "pruned": pruned,
    "split label": lambda label: list(split_label(label)),
    "retagged": retagged,
    "confirmed": confirmed,
    "changed": changed,
    "flaws": lambda data: sorted(map(list, flaws.flaws(Tree.from_json(data)))),
    "unmendable": lambda *trees: sorted(map(list, flaws.unmendable(*map(Tree.from_json, trees)))),
    "mended": lambda *trees: compact(flaws.mended(*map(Tree.from_json, trees)).to_json()),
    "unused index": parts.unused_index,
    "regrouped": lambda old, sources: [
        list(map(list, pairs)) for pairs in regrouped([tuple(map(tuple, one)) for one in old], sources)
    ],
}


@pytest.mark.parametrize(("operation", "case"), CASES)
def test_the_server_passes(operation, case):
    assert OPERATIONS[operation](*case["given"]) == case["gives"]


def test_every_operation_has_cases():
    assert {case.values[0] for case in CASES} == OPERATIONS.keys()
