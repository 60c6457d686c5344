"""Reading a pattern. docs/search.md has the syntax."""

import re
from collections.abc import Callable, Collection
from typing import NamedTuple, TypeVar

import regex

from treegloss.search.conditions import (
    ANYTHING,
    DISCONTINUOUS,
    TIER,
    VARIABLE,
    Captured,
    Each,
    Either,
    HeadRules,
    Is,
    Link,
    Maybe,
    Named,
    Not,
    Pattern,
    Reference,
    Related,
    Test,
    Value,
    each,
    either,
)
from treegloss.search.errors import BadPattern
from treegloss.search.expressions import EMPTY_ELEMENT, MAX_NODES, SLASHED, checked, compiled, wild
from treegloss.search.relations import JOINS, LABELLED
from treegloss.search.values import EMPTY_TAG, GAP, INDEXED, LABEL, NAME

MAX_DEPTH = 30
WRITTEN = (INDEXED, LABEL, NAME)
"""The ways to write a node's label, the fullest first: ``NP-SBJ-1``, ``NP-SBJ``, ``NP``."""

RELATIONS = {
    "<": "is the parent of",
    ">": "is a child of",
    "<<": "dominates",
    ">>": "is dominated by",
    "<,": "has as its first child",
    ">,": "is the first child of",
    "<-": "has as its last child",
    ">-": "is the last child of",
    "<2": "has as its second child",
    ">2": "is the second child of",
    "<-2": "has as its last child but one",
    ">-2": "is the last child but one of",
    "<:": "has as its only child",
    ">:": "is the only child of",
    "<<,": "has on its left edge",
    ">>,": "is on the left edge of",
    "<<-": "has on its right edge",
    ">>-": "is on the right edge of",
    "<<:": "dominates with no branching",
    ">>:": "is below with no branching",
    "<#": "has as its head",
    ">#": "is the head of",
    "<<#": "has as a head at any depth",
    ">>#": "is a head at any depth of",
    "<+(C)": "dominates through Cs",
    ">+(C)": "is dominated through Cs by",
    "<<<": "has as a leaf",
    "<<<2": "has as its second leaf",
    ".": "comes just before",
    ",": "comes just after",
    "..": "comes before",
    ",,": "comes after",
    ".+(C)": "comes before, across Cs",
    ",+(C)": "comes after, across Cs",
    "$+": "has as its next sister",
    "$-": "has as its previous sister",
    "$++": "has as a later sister",
    "$--": "has as an earlier sister",
    "$": "is a sister of",
    "^": "shares an index with",
    "<^": "is a secondary parent of",
    ">^": "is a secondary child of",
    "<%": "governs, by a dependency arc",
    ">%": "depends on, by an arc",
    "<%(R)": "governs, by an arc of relation R",
    ">%(R)": "depends on, by an arc of relation R",
    "==": "is the same node as",
    "<=": "is that node or its parent",
    "<...{A;B}": "has just these children",
    ":": "is in a sentence with",
}
"""The relations as the search page lists them. Each may have further spellings."""

_SPELLINGS = {"$.": "$+", "$,": "$-", "$..": "$++", "$,,": "$--", "<,": "<1", ">,": ">1"}
_SPELLINGS |= {f"{side}{mark}": f"{side}-1" for side in "<>" for mark in "-`'"}
_SPELLINGS |= {f"{side}{mark}": f"{side}-" for side in ("<<", ">>") for mark in "`'"}
_CHILDREN, _PARENT = ("<", "<:", "<#"), (">", ">:", ">#")

_STARTS_RELATION = r"[!?\s(]*(?:[<>$.,\[]|==|[%^][-+.,\s])"
_RELATION_AHEAD = re.compile(rf"&|{_STARTS_RELATION}|[!?\s]*[%^]|[!?]")
_OR_RELATION = re.compile(rf"\|{_STARTS_RELATION}")
_OR_VALUE = re.compile(r"\|(?!\s*(?:[(!:{=]|[@~]\S))")
_OPERATOR = re.compile(r"""[<>$%.,=^][<>$%.,:'`+#=^0-9-]*(?:[*?~@\\]+(?=\s+[\w(/"]))?""")
_SYMBOLS = re.compile(r"""[^\w\s()\[\]{}"“”/|;]+(?=\s)""")
_NUMBERED = re.compile(r"(<<<|<|>)(-?[1-9][0-9]{0,5})")
_SEGMENT = re.compile(r":(?=[\s(=@]|$)")

_LETTER = r"""[^\s()\[\]{}<>|&!$,:="“”]"""
_BARE = re.compile(rf"(?![./]){_LETTER}(?:(?!\.\.|\?[<>$,\[(]){_LETTER})*")
_DOLLAR = re.compile(rf"\$(?==\w|\s*(?:$|[)\]}}|;&])|\s+(?::\s|=\w+\s*$|{_STARTS_RELATION}))")
"""The end of a tag such as ``PRP$``, where the sign cannot be a relation."""
_HYPHENED = re.compile(r"-[A-Z]+-(?![\w*])")
"""A label such as ``-NONE-``, whose first hyphen is no part of a relation before it."""
_ESCAPED = re.compile(r"^\\[*.?]|\\\$")
"""A sign that is written as in a regular expression. Other backslashes belong to labels, as in CCG."""
_GAPPING = re.compile(r"=[0-9]+(?!\w)")
_QUOTED = re.compile(r'["“”]((?:[^"“”\\]|\\.)*)["“”]')
_IDENTIFIER = r"([^\W\d]\w*(?:-\w+)*)"
_NAMING, _LINK = re.compile(f"={_IDENTIFIER}"), re.compile(f"~{_IDENTIFIER}")
_BASIC = re.compile(r"""@(?=[^\s()\[\]{}|;])""")
_GROUP = re.compile(rf"#([0-9]{{1,3}})%{_IDENTIFIER}")
_SPACE = re.compile(r"\s*")

T = TypeVar("T")


def parse(text: str, attributes: Collection[str], head_rules: HeadRules | None = None) -> Pattern:
    """The pattern that a text stands for. Relations that follow each other are all about the first node."""
    reader = _Reader(checked(text), attributes)
    test = reader.segments().test
    if reader.rest():
        raise reader.unexpected("A relation such as < or $")
    return Pattern(
        test,
        tuple(reader.named),
        tuple(reader.variables),
        frozenset(reader.repeated),
        frozenset(reader.looked_at),
        reader.needs_heads,
        head_rules,
    )


class _Node(NamedTuple):
    test: Test
    is_labelled: bool = False
    """Whether it asks for a label or a function."""
    is_empty: bool = False
    """Whether it asks for an empty element by its form."""


class _Reader:
    def __init__(self, text: str, attributes: Collection[str]) -> None:
        self.text, self.attributes = text, attributes
        self.at = self.nodes = self.depth = self.negations = self.lists = 0
        self.named, self.variables = dict[str, list[_Node]](), dict[str, None]()
        self.seen, self.repeated, self.looked_at = set[str](), set[str](), {NAME}
        self.needs_heads = False

    # The text.

    def rest(self) -> str:
        self.match(_SPACE)
        return self.text[self.at :]

    def match(self, expression: re.Pattern[str]) -> re.Match[str] | None:
        if found := expression.match(self.text, self.at):
            self.at = found.end()
        return found

    def sees(self, expression: re.Pattern[str]) -> re.Match[str] | None:
        return expression.match(self.rest())

    def take(self, mark: str) -> bool:
        is_there = self.rest().startswith(mark)
        self.at += is_there * len(mark)
        return is_there

    def close(self, mark: str) -> None:
        if not self.take(mark):
            raise self.unexpected(f"“{mark}”")

    def inside(self, read: Callable[[], T], mark: str) -> T:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise BadPattern(f"A pattern can be at most {MAX_DEPTH} brackets deep.", self.at)
        found = read()
        self.close(mark)
        self.depth -= 1
        return found

    def fault(self, wanted: str) -> BadPattern:
        rest = self.rest()
        return BadPattern(
            f"{wanted} was expected {f'before “{rest[:20]}”' if rest else 'at the end'}.", self.at
        )

    def unexpected(self, wanted: str) -> BadPattern:
        """The fault at a place where a relation could stand."""
        symbols = self.sees(_SYMBOLS)
        return self.no_relation(symbols[0], self.at) if symbols else self.fault(wanted)

    def no_relation(self, symbol: str, offset: int) -> BadPattern:
        if symbol == "=":
            return BadPattern(
                "There is no relation =. Write NP=x to name a node, or == for the same one.", offset
            )
        return BadPattern(
            f"There is no relation {symbol}. The Search page lists those that there are.", offset
        )

    # Patterns and relations.

    def segments(self) -> _Node:
        first, others = self.choices(), []
        while self.take(":"):
            others.append(Related(":", self.choices().test))
        return first._replace(test=each([first.test, *others]))

    def choices(self) -> _Node:
        options = [self.pattern()]
        while self.take("|"):
            options.append(self.pattern())
        return _any_of(options)

    def pattern(self) -> _Node:
        node = self.node()
        if self.sees(_RELATION_AHEAD):
            return node._replace(test=Each((node.test, self.alternatives(node))))
        return node

    def alternatives(self, node: _Node) -> Test:
        options = [self.relations(node)]
        while self.sees(_OR_RELATION) and self.take("|"):
            options.append(self.relations(node))
        return either(options)

    def relations(self, node: _Node) -> Test:
        tests = list[Test]()
        while not tests or self.sees(_RELATION_AHEAD):
            self.take("&")
            tests.append(self.modified(node))
        return each(tests)

    def modified(self, node: _Node) -> Test:
        is_negated = self.take("!")
        is_optional = self.take("?")
        if is_optional and (is_negated or self.take("!")):
            raise BadPattern("A relation cannot be both negated and optional.", self.at)
        self.negations += is_negated
        if self.take("[") or self.take("("):
            test = self.inside(lambda: self.alternatives(node), "]" if self.text[self.at - 1] == "[" else ")")
        else:
            test = self.relation(node)
        self.negations -= is_negated
        return Not(test) if is_negated else Maybe(test) if is_optional else test

    def relation(self, node: _Node) -> Test:
        symbol, number = self.operator()
        if symbol == "<...":
            self.close("{")
            return self.inside(lambda: self.children(node), "}")
        through = None
        if symbol in ("<+", ">+", ".+", ",+"):
            self.close("(")
            through = self.inside(self.passage, ")")
        elif symbol in LABELLED and self.text.startswith("(", self.at) and self.take("("):
            through = self.inside(lambda: self.passage("function"), ")")
        self.needs_heads |= symbol.endswith("#")
        other = self.node()
        return _related(node, Related(symbol, other.test, number, through), other)

    def operator(self) -> tuple[str, int]:
        """A relation's key among the joins, and its number. All the signs in a row are one operator."""
        if not (self.rest() and (found := self.match(_OPERATOR))):
            raise self.unexpected("A relation such as < or $")
        written = found[0]
        starts_node = self.is_reference(self.at - 1) or _HYPHENED.match(self.text, self.at - 1)
        if starts_node and written not in ("=", "=="):
            written, self.at = written[:-1], self.at - 1
        symbol = re.sub("^%", "$", written)
        symbol = _SPELLINGS.get(symbol, symbol)
        if numbered := _NUMBERED.fullmatch(symbol):
            return numbered[1], int(numbered[2])
        if symbol not in (*JOINS, "<..."):
            raise self.no_relation(written, found.start())
        return symbol, 0

    def children(self, node: _Node) -> Test:
        tests = list[Test]()
        self.lists += 1
        while not tests or self.take(";"):
            child = self.segments()
            tests.append(_related(node, Related("<", child.test, len(tests) + 1), child))
        self.lists -= 1
        return Each((Not(Related("<", ANYTHING, len(tests) + 1)), *tests))

    def passage(self, attribute: str = NAME) -> Test:
        """What a chain or an edge goes through."""
        start = self.at
        if attribute == NAME:
            test = self.description().test
        else:
            test = Not(self.values(attribute)) if self.take("!") else self.values(attribute)
        if _has_ties(test):
            raise BadPattern("What a relation goes through can have no name and no variable.", start)
        return test

    # Nodes.

    def node(self) -> _Node:
        return self.inside(self.segments, ")") if self.take("(") else self.description()

    def description(self) -> _Node:
        self.nodes += 1
        if self.nodes > MAX_NODES:
            raise BadPattern(f"A pattern can have at most {MAX_NODES} nodes.", self.at)
        is_negated = self.take("!")
        self.negations += is_negated
        node = self.label()
        tests, name = [node.test] * (node.test is not ANYTHING), None
        while True:
            if self.rest().startswith(":") and not self.sees(_SEGMENT) and self.take(":"):
                tests.append(self.condition("function"))
                node = node._replace(is_labelled=True)
            elif self.take("{"):
                tests += self.conditions()
            elif not name and (name := self.match(_NAMING)):
                continue
            else:
                break
        if not name and self.sees(_SEGMENT) and not self.text[self.at - 1].isspace():
            raise BadPattern("Write NP:subj for a function, or S : NP for two patterns.", self.at)
        self.negations -= is_negated
        node = _Node(Not(each(tests))) if is_negated else node._replace(test=each(tests))
        if not name:
            return node
        if self.negations and name[1] not in self.named:
            raise BadPattern(
                f"“{name[1]}” would name a node that must not be there. Take it out.", name.start()
            )
        self.mention(name[1])
        if not self.negations:
            self.named.setdefault(name[1], []).append(node)
        return node._replace(test=Each((node.test, Named(name[1]))))

    def label(self) -> _Node:
        if self.rest()[:1] in (":", "{") and not self.sees(_SEGMENT):
            return _Node(ANYTHING)
        if reference := self.match(_NAMING):
            node = _any_of(self.earlier(reference))
            return node._replace(test=Reference(reference[1], node.test))
        attributes = (NAME,) if self.match(_BASIC) else WRITTEN
        self.looked_at.update(attributes)
        if link := self.match(_LINK):
            self.earlier(link)
            return _Node(Link(link[1], attributes))
        return _any_of(self.options(lambda: self.written(attributes)))

    def written(self, attributes: tuple[str, ...]) -> _Node:
        """One of a node's labels, in any way of writing it that it may mean."""
        is_bare, start = not (self.sees(_QUOTED) or self.sees(SLASHED)), self.at
        value = self.value(NAME)
        source = self.text[start : self.at]
        if value is None:
            return _Node(ANYTHING)
        if source == "_ROOT_":
            return _Node(Not(Related(">", ANYTHING)))
        if source[0] != "/" and not re.search("[-=]", source):
            attributes = (NAME,)
        is_empty = EMPTY_ELEMENT.match(source) if is_bare else re.match(r'["“”]\*|/\^?(\\\*|\[\*\])', source)
        is_empty = is_empty or re.fullmatch(r'["“”]?0(-[0-9]+)?["“”]?|/\^0.*', source)
        return _Node(self.compared(attributes, value), True, bool(is_empty) and GAP in self.attributes)

    def earlier(self, name: re.Match[str]) -> list[_Node]:
        if name[1] not in self.named:
            advice = f"Name one first, as in NP={name[1]}"
            raise BadPattern(f"No node before “{name[0]}” has that name. {advice}.", name.start())
        self.mention(name[1])
        return self.named[name[1]]

    def is_reference(self, offset: int) -> bool:
        return bool((naming := _NAMING.match(self.text, offset)) and naming[1] in self.named)

    def mention(self, name: str) -> None:
        (self.repeated if name in self.seen else self.seen).add(name)

    # Attributes and values.

    def conditions(self) -> list[Test]:
        tests = list[Test]()
        while not tests or not self.take("}"):
            is_negated = self.take("!")
            if not (self.rest() and (bare := self.match(_BARE))):
                raise self.fault("An attribute or “}”")
            name = bare[0]
            if name == TIER and (quoted := self.match(_QUOTED)):
                name += _unquoted(quoted)
            if name == DISCONTINUOUS:
                test: Test = Is(DISCONTINUOUS, "")
            else:
                is_negated ^= self.take("!")
                self.close("=")
                self.negations += is_negated
                test = self.condition(name)
                self.negations -= is_negated
            tests.append(Not(test) if is_negated else test)
            self.take(",")
        return tests

    def condition(self, attribute: str) -> Test:
        if attribute not in self.attributes and not attribute.startswith(TIER):
            known = ", ".join([*self.attributes, DISCONTINUOUS])
            advice = f"Choose from {known}, or write {TIER}{attribute} for a tier"
            raise BadPattern(f"There is no attribute “{attribute}”. {advice}.", self.at)
        self.looked_at.add(attribute)
        return self.values(attribute)

    def values(self, attribute: str) -> Test:
        return either(self.options(lambda: self.compared((attribute,), self.value(attribute))))

    def options(self, read: Callable[[], T]) -> list[T]:
        found = [read()]
        while self.sees(_OR_VALUE) and not self.sees(_OR_RELATION) and self.take("|"):
            found.append(read())
        return found

    def value(self, attribute: str) -> Value | None:
        """A text or an expression, or None for anything."""
        start = len(self.text) - len(self.rest())
        if quoted := self.match(_QUOTED):
            return _unquoted(quoted)
        if slashed := self.match(SLASHED):
            return compiled(slashed[1], bool(slashed[2]), start)
        if not (bare := self.match(_BARE)):
            raise self.fault('A label, a word, "text in quotes" or __')
        if self.lists and ";" in bare[0][1:]:
            self.at = self.text.index(";", start + 1)
        elif not self.is_reference(self.at + 1) and not self.match(_DOLLAR) and attribute == NAME:
            self.match(_GAPPING)
        text = self.text[start : self.at]
        if _ESCAPED.search(text):
            raise BadPattern('A backslash protects nothing here. Put the label in quotes, as in "*".', start)
        if group := _GROUP.search(text):
            raise BadPattern(f"{group[0]} must follow a regular expression, as in /(.+)/{group[0]}.", start)
        empty = EMPTY_ELEMENT.match(text) if attribute in (NAME, GAP) and GAP in self.attributes else None
        literal = empty[0] if empty else ""
        if "*" in text[len(literal) :]:
            return compiled(rf"\A{regex.escape(literal)}{wild(text[len(literal) :])}\Z")
        return None if text == "__" else text

    def compared(self, attributes: tuple[str, ...], value: Value | None) -> Test:
        """The test that one of the attributes has the value, with the variable groups that follow it."""
        if value is None:
            return ANYTHING
        options, groups = tuple(Is(attribute, value) for attribute in attributes), []
        while not isinstance(value, str) and self.sees(_GROUP) and (group := self.match(_GROUP)):
            if int(group[1]) > value.groups:
                raise BadPattern(f"/{value.pattern}/ has no group {group[1]}.", group.start())
            groups.append((int(group[1]), VARIABLE + group[2]))
            self.mention(VARIABLE + group[2])
            self.variables |= {} if self.negations else {group[2]: None}
        return Captured(options, tuple(groups)) if groups else either(options)


def _unquoted(quoted: re.Match[str]) -> str:
    return re.sub(r"\\(.)", r"\1", quoted[1])


def _any_of(nodes: list[_Node]) -> _Node:
    is_labelled, is_empty = all(node.is_labelled for node in nodes), any(node.is_empty for node in nodes)
    return _Node(either([node.test for node in nodes]), is_labelled, is_empty)


def _has_ties(description: Test) -> bool:
    if isinstance(description, Each | Either):
        return any(map(_has_ties, description.tests))
    if isinstance(description, Not):
        return _has_ties(description.test)
    return isinstance(description, Captured | Named | Reference | Link)


def _related(node: _Node, test: Related, other: _Node) -> Test:
    """The relation, which may pass over an empty element's tag, since CorpusSearch files have none."""
    tag = Is(NAME, EMPTY_TAG)
    if test.relation in _CHILDREN and node.is_labelled and other.is_empty:
        return Either((test, test._replace(other=Each((tag, Related("<", other.test))))))
    if test.relation in _PARENT and node.is_empty and other.is_labelled:
        return Either((test, Related(">", Each((tag, test)))))
    return test
