"""Glossed text in CoNLL-U: ``MSeg``, ``MGloss`` and ``Gloss`` in MISC, and ``text_en`` and the like above."""

import re
from functools import partial

from treegloss.formats.base import GLOSSES, Format, Located
from treegloss.formats.glosses.interlinear import morphs, part_tiers
from treegloss.formats.glosses.interlinear.fields import Slot, fields, hidden, with_fields
from treegloss.formats.glosses.interlinear.lines import with_line, with_text
from treegloss.formats.glosses.interlinear.morphs import WORD_GLOSS, Cell
from treegloss.formats.io.source import Source
from treegloss.formats.trees import conll
from treegloss.formats.trees.conll_misc import escaped, unescaped
from treegloss.glosses.sentence import LABEL_TIERS, Sentence, Word
from treegloss.trees.tree import Token, Tree

_FIELDS = ("lemma", "feats", "misc", WORD_GLOSS)
_STRUCTURE = ("id", "before", "after")
_TRANSLATION = re.compile(r"text(?:_([a-z]{2,3}(?:-\w+)*)|\[(\w+)\])|translation(?:_(.+))?")
_ROLES = {"note": "note", "guesses": "guesses", "gloss_line": "gloss", "pos_line": "pos"}
_EMPTY = "Placeholder=Yes"
"""The mark of the one token of a sentence that has only a translation, since CoNLL-U needs a token."""
_OF_MORPHEMES = re.compile(r"MTier\[([^_].*)\]")


def _word(token: Token) -> Word:
    misc = [item.partition("=") for item in (hidden(token.extra, "misc") or "").split("|") if item]
    given = {name: unescaped(value) for name, _, value in misc if name in ("MSeg", "MGloss", "MPos", "Gloss")}
    gloss = given.get("MGloss") or ("" if "MSeg" in given else given.get("Gloss", ""))
    word = morphs.joined(token.form, Cell(given.get("MSeg", ""), gloss, given.get("MPos", "")))
    for key, _, item in misc:
        match = _OF_MORPHEMES.fullmatch(key)
        if match and (filled := part_tiers.with_morpheme_item(word, unescaped(match[1]), unescaped(item))):
            word, given[key] = filled, item
    rest = "|".join("".join(item) for item in misc if item[0] not in given)
    extra = [("lemma", token.lemma), ("feats", token.morph), ("misc", rest)]
    extra += [(WORD_GLOSS, given.get("Gloss", "") * ("MSeg" in given or "MGloss" in given))]
    extra += [("_" * (name in _STRUCTURE) + name, value) for name, value in token.extra if name != "misc"]
    if token.pos == "PUNCT" and not word.morphemes:
        word = word._replace(punctuation=True)
    return word._replace(pos=token.pos or word.pos, extra=word.extra + tuple(p for p in extra if p[1]))


def _slot(name: str) -> Slot:
    if match := _TRANSLATION.fullmatch(name):
        return Slot("translation", match[1] or match[2] or match[3] or "")
    return Slot(_ROLES[name]) if name in _ROLES else Slot("meta", name.lstrip("_"))


def read(source: Source) -> Located:
    for place, tree in conll.read(source, glosses=False):
        words = tuple(_word(token) for token in tree.tokens if ("misc", _EMPTY) not in token.extra)
        sentence = with_text(Sentence(words), hidden(tree.meta, "text") or "")
        values = [(_slot(name), value) for name, value in tree.meta if name != "text"]
        for tier in LABEL_TIERS:
            sentence = with_line(sentence, tier, dict(values).get(Slot(tier), ""))
        yield place, with_fields(sentence, [(Slot("id"), tree.id), *values], place)


def _token(word: Word) -> Token:
    cell, is_implied = morphs.joined_cell(word)
    own = dict(word.extra)
    is_tagged = any(m.pos for m in word.morphemes)
    if (
        is_implied
        and len(word.morphemes) < 2
        and WORD_GLOSS not in own
        and not part_tiers.morpheme_items(word)
    ):
        given = {"Gloss": cell.gloss}
    else:
        whole = morphs.whole_gloss(word) if any(m.gloss for m in word.morphemes) else own.get(WORD_GLOSS, "")
        given = {"Gloss": whole, "MGloss": cell.gloss, "MSeg": cell.form}
    given["MPos"] = cell.pos * is_tagged
    given |= {f"MTier[{escaped(name)}]": item for name, item in part_tiers.morpheme_items(word).items()}
    misc = [f"{name}={escaped(value)}" for name, value in given.items() if value]
    misc += own["misc"].split("|") if "misc" in own else []
    extra = [pair for pair in word.extra if pair[0] not in (*_FIELDS, *_STRUCTURE)]
    extra += [(name[1:], value) for name, value in word.extra if name[1:] in _STRUCTURE and name[0] == "_"]
    extra.append(("misc", "|".join(misc)))
    return Token(
        word.form, word.pos, lemma=own.get("lemma", ""), morph=own.get("feats", ""), extra=tuple(extra)
    )


def _comment(where: Slot) -> str:
    role, key = where
    if role == "translation":
        return f"text_{key}" if _TRANSLATION.fullmatch(f"text_{key}") else f"translation_{key}".rstrip("_")
    if role in _ROLES:
        return role
    return key if _slot(key).role == "meta" and key != "text" else f"x-{key}"


def _tree(sentence: Sentence) -> Tree:
    meta = [("text", sentence.text)] * bool(sentence.text)
    meta += [(_comment(where), value) for where, value in fields(sentence)]
    meta += [(f"{tier}_line", line) for tier, line in sentence.unaligned]
    meta.sort(
        key=lambda pair: not (pair[1] if pair[0] == "comment" else pair[0]).startswith(("newdoc", "newpar"))
    )
    tokens = tuple(map(_token, sentence.words)) or (Token("_", extra=(("misc", _EMPTY),)),)
    return Tree(tokens, id=sentence.id, meta=tuple(meta))


FORMAT = Format(
    "gloss-conllu",
    "CoNLL-U",
    conll.FORMAT.extensions,
    conll.recognises,
    read,
    partial(conll.write, as_tree=_tree, numbers=True),
    GLOSSES,
    only_on_request=True,
    revise=conll.FORMAT.revise,
    join=conll.FORMAT.join,
)
