"""Writing Alpino XML. It is valid by ``alpino_ds.dtd`` if the trees have Alpino's own labels."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import count

from treegloss.formats.base import Header, Malformed
from treegloss.formats.io import markup
from treegloss.formats.io.markup import DECLARATION, escaped, tag
from treegloss.formats.io.packs import zipped
from treegloss.trees.labels import MISSING, unused_numbers
from treegloss.trees.shape import Child, children, part
from treegloss.trees.tree import ROOT, Attributes, Gap, Node, Token, Tree

XML = "alpino xml"
"""The name under which an element is kept whole, such as those for Universal Dependencies."""
CAPITALS = "cat as written"
"""The attribute for a category in capitals, as export format has them and the DTD forbids."""
TYPES = ("int", "float", "date", "datetime", "bool")
"""The types of metadata, besides text. They are kept after a colon in the name."""

_VERSION = "1.17"
_TAGS = re.compile("let|spec|bw|vg|lid|vnw|tw|ww|adj|n|tsw|vz|na")
_CATEGORIES = re.compile(
    "|smain|np|ppart|ppres|pp|ssub|inf|cp|du|ap|advp|ti|rel|whrel|whsub|conj|whq|oti|ahi|detp|sv1|svan|mwu|top"
    "|cat|part"
)
_RELATIONS = re.compile(
    "|hdf|hd|cmp|sup|su|obj1|pobj1|obj2|se|pc|vc|svp|predc|ld|me|predm|obcomp|mod|body|det|app|whd|rhd|cnj|crd"
    "|nucl|sat|tag|dp|top|mwp|dlink"
)
_DECLARED = re.compile(
    "pos|root|buiging|conjtype|dial|genus|getal|getal-n|graad|lwtype|naamval|npagr|ntype|numtype|pdtype|persoon"
    "|positie|pvagr|pvtijd|spectype|status|vwtype|vztype|wvorm|mwu_root|mwu_sense|sense|lcat|tense|aform|vform"
    "|wk|case|comparative|def|frame|gen|infl|neclass|num|per|refl|sc|special|wh|iets|pron|personalized|rnum"
    "|stype|pb|his(?:_[12]){0,4}|dscsense|dscmanual|v_per|dropped_prs|dropped_agr|is_np|is_vorfeld|is_nachfeld|sonar_ne(?:_[a-z]+)?"
)
"""The attributes of a node that the DTD has. Any other becomes a ``data`` element."""


def postag(pos: str, morph: str) -> str:
    """A tag with its features, as Alpino writes them.

    >>> postag("ww", "pv.tgw.mv")
    'WW(pv,tgw,mv)'
    """
    return morph if "(" in morph else f"{pos.upper()}({morph.replace('.', ',')})"


def _meta(name: str, value: str) -> str:
    stem, colon, kind = name.rpartition(":")
    name, kind = (stem, kind) if colon and kind in TYPES else (name, "text")
    return tag("meta", [("type", kind), ("name", name), ("value", value)])


def _kept(text: str, *names: str) -> str:
    """An element that was kept whole, if that is what the text is."""
    with suppress(Malformed):
        if text.startswith("<") and (element := markup.parse(text)).tag in names:
            return markup.serialised(element)
    return ""


def _further(extra: Attributes, attributes: dict[str, str], is_word: bool = False) -> list[str]:
    """Add what the DTD allows to the attributes, and return the rest as elements."""
    inner, last = [], []
    for name, value in extra:
        if name == XML and (element := _kept(value, "ud", "nattr", "rattr")):
            last.append(element)
        elif (
            name not in attributes
            and _DECLARED.fullmatch(name)
            and (name != "pos" or not is_word or "pt" in attributes)
        ):
            attributes[name] = value
        else:
            inner.append(f"{tag('data', [('name', name)], '>')}{escaped(value)}</data>")
    return inner + last


def _word(token: Token, is_dutch: bool) -> dict[str, str]:
    if _TAGS.fullmatch(token.pos) and ((is_dutch and "(" not in token.morph) or "pos" in dict(token.extra)):
        tags = {"pt": token.pos, "postag": postag(token.pos, token.morph)}
    else:
        tags = {"pos": token.pos, "postag": token.morph}
    return {
        name: value for name, value in {"word": token.form, "lemma": token.lemma, **tags}.items() if value
    }


def _nodes(tree: Tree) -> list[str]:
    below, spans, numbers = children(tree), tree.spans(), count()
    is_dutch = all(_TAGS.fullmatch(token.pos) for token in tree.tokens)
    parts: dict[str, Token | Node] = {f"t{n}": token for n, token in enumerate(tree.tokens)}
    parts |= {f"n{node.id}": node for node in tree.nodes}
    edges = [edge for edge in tree.secondary if edge.child in parts and edge.parent[0] == "n"]
    free = unused_numbers(tree)
    indices = {ref: parts[ref].coindex or next(free) for ref in dict.fromkeys(edge.child for edge in edges)}
    extents = {f"n{id}": (min(span), max(span) + 1) for id, span in spans.items() if span}
    extents |= {f"t{n}": (n, n + 1) for n in range(len(tree.tokens))}
    indexed = {
        value.coindex: extents[ref] for ref, value in parts.items() if value.coindex and ref in extents
    }
    further: dict[str, list] = {}
    for edge in edges:
        further.setdefault(edge.parent, []).append(edge)
    lines: list[str] = []

    def start(extent: tuple[int, int] | None, function: str, index: str) -> dict[str, str]:
        attributes = {"begin": str(extent[0]), "end": str(extent[1])} if extent else {}
        attributes |= {"id": str(next(numbers)), "rel": function or MISSING}
        return attributes | {"index": index} if index else attributes

    def element(attributes: dict[str, str], inner: list[str], margin: str, id: int | None = None) -> None:
        if not inner and id is None:
            lines.append(margin + tag("node", sorted(attributes.items())))
            return
        lines.append(margin + tag("node", sorted(attributes.items()), ">"))
        lines.extend(f"{margin}  {line}" for line in inner)
        for child in below[id] if id is not None else ():
            visit(child, margin + "  ")
        for edge in further.get(f"n{id}", ()):
            element(start(extents.get(edge.child), edge.function, indices[edge.child]), [], margin + "  ")
        lines.append(f"{margin}</node>")

    def visit(child: Child, margin: str) -> None:
        value = part(tree, child)
        if isinstance(value, Gap):
            shares = indexed.get(value.coindex, (-1, 0))[0] == value.position and not value.form
            extent = indexed[value.coindex] if shares else (value.position, value.position)
            attributes = start(extent, value.function, value.coindex) | (
                {"pos": value.pos} if value.pos else {}
            )
            is_plain = (
                shares
                and value.parent != ROOT
                and all(isinstance(sister, Gap) for sister in below[value.parent])
            )
            mark = () if is_plain else (("gap", value.form),)
            element(attributes, _further(mark + value.extra, attributes, True), margin)
            return
        ref = f"n{value.id}" if isinstance(value, Node) else f"t{child}"
        attributes = start(extents.get(ref), value.function, indices.get(ref, value.coindex))
        if isinstance(value, Token):
            attributes |= _word(value, is_dutch)
            element(attributes, _further(value.extra, attributes, True), margin)
        else:
            category, extra = value.category, value.extra
            if category != category.lower() and _CATEGORIES.fullmatch(category.lower()):
                category, extra = category.lower(), ((CAPITALS, category), *extra)
            attributes |= {"cat": category} if category else {}
            element(attributes, _further(extra, attributes), margin, value.id)

    top = start(extents[f"n{ROOT}"], "top", "") | {"cat": "top"}
    own = tuple((name[4:], value) for name, value in tree.meta if name.startswith("top "))
    element(top, _further(own, top), "  ", ROOT)
    return lines


def sentence_text(tree: Tree) -> str:
    entries, comments, after = [], [], []
    text = parser = ""
    for name, value in tree.meta:
        if name == "comment":
            comments.append(f"    <comment>{escaped(value)}</comment>")
        elif name == "text" and not text and value.split() not in ([], " ".join(tree.words).split()):
            text = value
        elif name == "parser" and not parser and (parser := _kept(value, "parser")):
            continue
        elif name == XML and (element := _kept(value, "root", "conllu")):
            after.append(f"  {element}")
        elif not name.startswith("top "):
            entries.append(f"    {_meta(name, value)}")
    return "\n".join(
        [
            f'<alpino_ds version="{_VERSION}">',
            *(["  <metadata>", *entries, "  </metadata>"] if entries else []),
            *([f"  {parser}"] if parser else []),
            *_nodes(tree),
            f'  <sentence sentid="{escaped(tree.id)}">{escaped(text or " ".join(tree.words))}</sentence>',
            *(["  <comments>", *comments, "  </comments>"] if comments else []),
            *after,
            "</alpino_ds>\n",
        ]
    )


def write(trees: Collection[Tree], header: Header) -> Iterator[str]:
    """One file, in which several sentences stand in a ``treebank`` element."""
    is_lone = len(trees) == 1
    yield DECLARATION + ("" if is_lone else "<treebank>\n")
    yield from map(sentence_text, trees)
    yield "" if is_lone else "</treebank>\n"


def write_files(trees: Collection[Tree], header: Header) -> Iterator[bytes]:
    """A zip of files, numbered so that they keep their order. Each has its sentence's id inside."""
    return zipped((f"{n}.xml", (DECLARATION, sentence_text(tree))) for n, tree in enumerate(trees, 1))


def caution(tree: Tree) -> str:
    functions = {
        value.function for values in (tree.tokens, tree.nodes, tree.gaps, tree.secondary) for value in values
    }
    if all(_CATEGORIES.fullmatch(node.category.lower()) for node in tree.nodes) and all(
        map(_RELATIONS.fullmatch, functions)
    ):
        return ""
    return "Labels that are not Alpino's are kept, but its DTD does not allow them"
