"""A glossed sentence as the leaves of a tree that is yet to be built."""

from collections.abc import Iterator, Mapping

from treegloss.glosses import tiers
from treegloss.glosses.notation import labels, parse, segmented, unescaped
from treegloss.glosses.scheme.leipzig import stem, stems
from treegloss.glosses.sentence import INFIX, LabelTier, Sentence, Word
from treegloss.tiers.cells import Attributes, values_in
from treegloss.tiers.declaration import Tier
from treegloss.tiers.naming import is_translation
from treegloss.trees.scheme import Violation
from treegloss.trees.tree import Token, Tree

WORDS, MORPHEMES = "words", "morphemes"
LEAVES = {WORDS: "Words", MORPHEMES: "Morphemes"}
"""What the leaves can be, with titles."""
GLOSSED = ("morphemes", "gloss", "morpheme tags", "word", "word gloss")
"""The tiers of a leaf that come of glossing."""
_OF_MORPHEMES = "morpheme {}"
_NO_VALUE = "***"


def leaves(sentence: Sentence, kind: str = WORDS) -> Tree:
    """The sentence's words or morphemes, with all its tiers and none of its guesses.

    >>> from treegloss.glosses.notation import parse, with_labels
    >>> sentence = Sentence((with_labels(Word("evler", parse("ev-ler")), "house-PL"),))
    >>> leaves(sentence).tokens[0].extra
    (('morphemes', 'ev-ler'), ('gloss', 'house-PL'))
    >>> [(token.form, dict(token.extra)) for token in leaves(sentence, MORPHEMES).tokens]
    [('ev', {'gloss': 'house', 'word': 'evler'}), ('-ler', {'gloss': 'PL'})]
    """
    sentence = sentence.confirmed()
    tokens = tuple(
        token
        for word in sentence.words
        for token in (_morphemes(word) if kind == MORPHEMES and word.morphemes else [_word(word)])
    )
    meta = [(cell.name, cell.value) for cell in tiers.cells(sentence) if cell.holder == "sentence"]
    meta += [(f"{tier} line", line) for tier, line in sentence.unaligned]
    if sentence.line != " ".join(token.form for token in tokens) and "text" not in dict(meta):
        meta.insert(0, ("text", sentence.line))
    return Tree(tokens, id=sentence.id, meta=_said(*meta))


def kind_of(tree: Tree) -> str:
    """What a tree's leaves are, to judge by their tiers. Of words that are not segmented it says nothing."""
    names = {name for token in tree.tokens for name, _ in token.extra}
    return WORDS if "morphemes" in names else MORPHEMES * ("word" in names)


def redeclared(tier: Tier, glossed: Mapping[tuple[str, str], Tier], kind: str) -> Tier:
    """A tier of leaves or of their sentence, as the glossed text has declared it."""
    name = tier.name.removeprefix(_OF_MORPHEMES.format(""))
    if (own := glossed.get(tier.key)) is None:
        if tier.holder != "word" or tier.name in GLOSSED or not (own := glossed.get(("morpheme", name))):
            return tier
        own = own._replace(level="word", title=own.title + " of the morphemes" * (name != tier.name))
        if kind == WORDS:  # A line with hyphens is none of the listed values.
            own = own._replace(values=(), is_repeated=False)
    is_repeated = tier.is_repeated or own.is_repeated
    return own._replace(
        name=tier.name, is_repeated=is_repeated, is_metadata=tier.is_metadata, follows=tier.follows
    )


def miscounted(tree: Tree) -> list[Violation]:
    """Warnings of the glosses that are divided, but not into as many parts as their word.

    >>> word = Token("ev", extra=(("morphemes", "ev"), ("gloss", "house-PL")))
    >>> miscounted(Tree((word,)))[0].message
    'The gloss “house-PL” has 2 parts, but “ev” has 1.'
    """
    found = []
    for position, token in enumerate(tree.tokens):
        morphemes, gloss = ("".join(values_in(token.extra, name)) for name in ("morphemes", "gloss"))
        if morphemes and 1 < (given := len(parse(gloss))) != (needed := len(parse(morphemes))):
            message = f"The gloss “{gloss}” has {given} parts, but “{morphemes}” has {needed}."
            found.append(Violation(f"t{position}", "warning", message))
    return found


def _said(*pairs: tuple[str, str]) -> Attributes:
    return tuple(pair for pair in pairs if pair[1] and pair[0][:1] != "_")


def _line(word: Word, tier: LabelTier) -> str:
    return unescaped(labels(word, tier)) if any(getattr(m, tier) for m in word.morphemes) else ""


def _token(form: str, pos: str, *pairs: tuple[str, str]) -> Token:
    """Glossed text holds a word's lemma and features as tiers, and a tree has fields for them."""
    own = dict(pairs)
    extra = _said(*(pair for pair in pairs if pair[0] not in ("lemma", "feats")))
    return Token(form, pos, lemma=own.get("lemma", ""), morph=own.get("feats", ""), extra=extra)


def _word(word: Word) -> Token:
    """Each tier of its morphemes becomes a line with hyphens, as the glosses do."""
    gloss, tags = _line(word, "gloss"), _line(word, "pos")
    rows = [dict(_said(*m.extra)) for m in word.morphemes]
    of_stems = {word.morphemes[at].pos for at in stems(word.morphemes)}
    taken = {*GLOSSED, *dict(word.extra)}
    lines = (
        (_OF_MORPHEMES.format(name) if name in taken else name, "-".join(_cell(row, name) for row in rows))
        for name in dict.fromkeys(name for row in rows for name in row)
    )
    return _token(
        word.form,
        word.pos or (of_stems.pop() if len(of_stems) == 1 else ""),
        ("morphemes", unescaped(segmented(word.morphemes))),
        ("gloss", gloss or word.gloss),
        ("morpheme tags", tags * (len(rows) > 1 or bool(word.pos))),
        ("word gloss", word.gloss * bool(gloss)),
        *word.extra,
        *lines,
    )


def _cell(row: dict[str, str], name: str) -> str:
    """A morpheme's value in a line. The line has the hyphens, so a headword such as ``-ler`` needs none."""
    return row.get(name, "").strip("-=") or _NO_VALUE


def _morphemes(word: Word) -> Iterator[Token]:
    """An affix has its mark on the side of the stem. The stem holds what is said of the whole word."""
    morphemes, centre = word.morphemes, stem(word.morphemes)
    for at, m in enumerate(morphemes):
        form = m.form or "Ø"
        if m.boundary == INFIX:
            form = f"<{form}>"
        elif at < centre:
            form += next(later.boundary for later in morphemes[at + 1 :] if later.boundary != INFIX)
        elif at > centre:
            form = m.boundary + form
        whole: Attributes = ()
        if at == centre:
            # Arcs name words by their numbers, which are not those of morphemes.
            further = (pair for pair in word.extra if pair[0] not in ("head", "deps", *dict(m.extra)))
            whole = ("word", word.form), ("word gloss", word.gloss), *further
        yield _token(form, m.pos or word.pos * (at == centre), ("gloss", m.gloss), *m.extra, *whole)


def only_glosses(tree: Tree) -> Tree:
    """A tree's words with their glosses and translations, which tell nothing of its analysis."""
    tokens = (Token(t.form, extra=tuple(p for p in t.extra if p[0] in GLOSSED)) for t in tree.tokens)
    return Tree(tuple(tokens), id=tree.id, meta=tuple(pair for pair in tree.meta if is_translation(pair[0])))
