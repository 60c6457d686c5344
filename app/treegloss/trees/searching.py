"""Trees as the search sees them: as in TGrep, a word is a leaf below its tag."""

from bisect import bisect_left
from collections.abc import Iterator

from treegloss.search.values import NAME, Field, Occurrence, Part, Searchable, described
from treegloss.trees.parts import children as child_refs
from treegloss.trees.parts import descendants, ref_of
from treegloss.trees.shape import children, part, pruned
from treegloss.trees.tree import ROOT, Node, Token, Tree

LONGEST = 12
"""The most tokens of a phrase whose occurrences are compared. Longer ones are seldom said twice."""


def parts(tree: Tree) -> list[Part]:
    """The parts to index. Punctuation that hangs elsewhere does not make a phrase discontinuous."""
    below, spans = children(tree), tree.spans()
    words = {position for position, form in enumerate(tree.words) if any(map(str.isalnum, form))}
    found = [Part("", -1, 0, len(tree.tokens) - 1, {NAME: "ROOT", "meta": described(tree.id, tree.meta)})]
    waiting = [(0, child) for child in reversed(below[ROOT])]
    while waiting:
        parent, place = waiting.pop()
        ref, child = ref_of(place), part(tree, place)
        values = {"function": child.function, "index": child.coindex}
        if isinstance(child, Node):
            span = spans[child.id]
            first, last = (min(span), max(span)) if span else (-1, -1)
            inside = span & words
            is_discontinuous = last - first >= len(span) and any(
                position in words and position not in span
                for position in range(min(inside, default=0), max(inside, default=0))
            )
            waiting += [(len(found), one) for one in reversed(below[child.id])]
            values |= {NAME: child.category, "category": child.category}
            found.append(Part(ref, parent, first, last, values, is_discontinuous))
            continue
        if isinstance(child, Token):
            position = int(ref[1:])
            values |= {"word": child.form, "lemma": child.lemma, "morph": child.morph}
        else:
            position, values["gap"] = -1, child.form or "gap"
        found.append(Part(ref, parent, position, position, values | {NAME: child.pos, "pos": child.pos}))
        found.append(Part(ref, len(found) - 1, position, position, {NAME: child.form}))
    return found


def occurrences(tree: Tree) -> Iterator[Occurrence]:
    """Phrases with their inner structure, and the tag of a word between the same two neighbours."""
    below, spans, words = children(tree), tree.spans(), [word.casefold() for word in tree.words]
    texts: dict[int, str] = {}
    for node in reversed(tree.top_down()):
        span = spans[node.id]
        if len(span) > LONGEST:
            continue
        inside = [
            (child.function and f"{child.function}:")
            + (texts[child.id] if isinstance(child, Node) else child.pos or "_")
            for child in (part(tree, place) for place in below[node.id])
            if not isinstance(child, Token) or any(map(str.isalnum, child.form))
        ]
        texts[node.id] = f"({node.category} {' '.join(inside)})"
        said = [words[position] for position in sorted(span) if any(map(str.isalnum, words[position]))]
        if len(said) > 1 and (node.parent == ROOT or spans[node.parent] != span):
            yield Occurrence(" ".join(said), texts[node.id], (f"n{node.id}",))
    for position, token in enumerate(tree.tokens[1:-1], 1):
        before, word, after = words[position - 1 : position + 2]
        yield Occurrence(f"{before} [{word}] {after}", token.pos, (f"t{position}",))


def excerpt(tree: Tree, ref: str) -> Tree:
    """A phrase or a tagged word, with only what its occurrences are compared by."""
    if ref[0] == "t":
        position = int(ref[1:])
        before, word, after = (Token(form.casefold()) for form in tree.words[position - 1 : position + 2])
        return Tree((before, word._replace(pos=tree.tokens[position].pos), after))
    inside = set(descendants(child_refs(tree), [ref]))
    said = [n for n, form in enumerate(tree.words) if f"t{n}" in inside and any(map(str.isalnum, form))]
    tokens = (Token(t.form.casefold(), t.pos, t.function, t.parent) for t in (tree.tokens[n] for n in said))
    nodes = (
        Node(node.id, node.category) if f"n{node.id}" == ref else node._replace(coindex="", extra=())
        for node in tree.nodes
        if f"n{node.id}" in inside
    )
    gaps = (
        gap._replace(position=bisect_left(said, gap.position), coindex="", extra=())
        for gap in tree.gaps
        if f"g{gap.id}" in inside
    )
    return pruned(Tree(tuple(tokens), tuple(nodes), tuple(gaps)))


SEARCHABLE = Searchable(
    parts,
    occurrences,
    excerpt,
    attributes={
        "category": "of a phrase",
        "function": "of a phrase, word or gap",
        "pos": "a word's tag",
        "word": "its form",
        "lemma": "its lemma",
        "morph": "its morphology",
        "gap": "of an empty element: its form, or gap",
        "index": "a co-index",
        "meta": "of ROOT: lines of name=value",
    },
    fields={
        "words": Field("Words", "word", "row"),
        "lemmas": Field("Lemmas", "lemma", "row"),
        "pos": Field("POS tags", "pos", "row"),
        "categories": Field("Categories", "category"),
        "functions": Field("Functions", "function"),
        "morphology": Field("Morphology", "morph", "text"),
        "metadata": Field("Metadata", "meta", "text"),
    },
    examples={
        "NP < PP": "an NP that has a PP as a child",
        "NP !< DET": "an NP without a determiner",
        "VP << (NP < ADJ)": "a VP that has, at any depth, an NP with an adjective",
        "NP:subj $. VP": "a subject NP whose next sister is a VP",
        "ADP . DET|PRON": "a preposition just before a determiner or a pronoun",
        "VP < {lemma=have} < NP": "a VP with a form of “have” and an NP",
        "VERB < /ing$/": "a verb that ends in -ing",
        "NP [> PP | > VP]": "an NP in a PP or in a VP",
        "{discontinuous}": "any phrase that other words interrupt",
        "{gap=*}": "any empty element",
    },
)
