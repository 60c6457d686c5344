"""Reading a file of rules, as Tsurgeon has them: a pattern, an empty line, and operations."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, takewhile
from typing import Literal, NoReturn, TypeVar

from more_itertools import chunked

from treegloss.errors import UserError
from treegloss.search import patterns
from treegloss.search.conditions import TIER, HeadRules
from treegloss.search.errors import BadPattern
from treegloss.search.expressions import compiled
from treegloss.search.tiers import resolved, titled
from treegloss.tiers.declaration import Tier
from treegloss.trees.rewriting import operations as ops
from treegloss.trees.rewriting.operations import Bracket, Label, Operation, Position, Reference, Rule, Value
from treegloss.trees.searching import SEARCHABLE

MAX_LENGTH, MAX_DEPTH = 100_000, 30
T = TypeVar("T")

_COMMENT = re.compile(r"(\\.|%\{|#\d+%)|%.*")
_NAME = re.compile(r"[^\W\d]\w*(?:-\w+)*")
_ATTRIBUTE = re.compile(r'[^\s(){}\[\]=,"]+')
_POSITION = re.compile(r"\$[+-]|>-?[1-9]\d{0,3}")
_REFERENCE = r"[=%]\{[\w-]+\}"
_BARE = re.compile(rf'(?:\\.|{_REFERENCE}|=\d|[^\s(){{}}\[\]:="“”@\\])+|:(?=[\s)\]=]|$)(?!{_REFERENCE})')
_WORD = re.compile(rf"(?:\\.|{_REFERENCE}|=\d|[^\s()=@\\])+")
_QUOTED = re.compile(r'["“”]((?:[^"“”\\\n]|\\.)*)["“”]')
_BARRED = re.compile(r"\|((?:[^|\\\n]|\\.)+)\|")
_SLASHED = re.compile(r"/((?:[^/\\\n]|\\.)*)/(?:((?:[^/\\\s]|\\.)*)/|[ \t]*#(\d))?")
_PIECE = re.compile(r"\\(.)|([=%])\{([\w-]+)\}|\$(\d)|(.)")
_ATTRIBUTES = [name for name in SEARCHABLE.attributes if name != "meta"]
_BLANKS, _SPACE = re.compile(r"[^\S\n]*"), re.compile(r"\s*")


class BadRule(UserError):
    """A rule cannot be read. ``line`` counts from 1."""

    def __init__(self, cause: str, line: int, file: str = "") -> None:
        super().__init__(f"{file}, line {line}: {cause}" if file else f"Line {line}: {cause}")
        self.cause, self.line, self.detail = cause, line, {"line": line}


def read_rules(
    text: str, file: str = "", head_rules: HeadRules | None = None, tiers: Sequence[Tier] = ()
) -> list[Rule]:
    r"""The rules of a text, in order. ``file`` names it in a ``BadRule``, and ``tiers`` can go by title.

    >>> len(read_rules("NP=n < PP\n\nrelabel n DP  % A comment"))
    1
    """
    try:
        if len(text) > MAX_LENGTH:
            raise BadRule(f"Rules can have at most {MAX_LENGTH:,} characters in all.", 1)
        text = unicodedata.normalize("NFC", text)
        lines, blocks, rules = text.splitlines(), _blocks(text), []
        _refuse_attached_comments(lines)
        for line, pattern in blocks:
            _refuse_sisters(lines, line)
            rules.append(_rule(line, pattern, next(blocks, None), head_rules, tiers))
        if not rules:
            raise BadRule("There is no rule. Write a pattern, an empty line, and operations.", 1)
    except BadRule as error:
        raise BadRule(error.cause, error.line, file) from error.__cause__
    return rules


def read_operations(text: str, names: Iterable[str]) -> tuple[Operation, ...]:
    """Operations without a pattern, on nodes that have these names."""
    return _Reader(1, _COMMENT.sub(_kept, text), set(names), set()).all()


def squeezed(text: str) -> str:
    r"""Rules on one line, for a title.

    >>> squeezed("% A comment\nNP=n\n\nrelabel n DP\ncoindex n")
    'NP=n → relabel n DP; coindex n'
    """
    pairs = chunked((block for _, block in _blocks(text)), 2)
    return "; ".join(
        " → ".join([pattern, *(one.replace("\n", "; ") for one in rest)]) for pattern, *rest in pairs
    )


def _blocks(text: str) -> Iterator[tuple[int, str]]:
    """What stands between empty lines, without comments, and its first line."""
    every = (line.removeprefix("\ufeff") for line in text.splitlines())  # Joined files have several marks.
    for _, group in groupby(enumerate(every, 1), lambda pair: not pair[1].strip()):
        lines = [(number, _COMMENT.sub(_kept, line)) for number, line in group]
        if said := [number for number, line in lines if line.strip()]:
            yield said[0], "\n".join(line for number, line in lines if said[0] <= number <= said[-1])


def _comment(line: str) -> re.Match[str] | None:
    return next((found for found in _COMMENT.finditer(line) if not found[1]), None)


def _refuse_attached_comments(lines: list[str]) -> None:
    """Refuse a comment that may be the end of a word or label, as in ``5%``."""
    for number, line in enumerate(lines, 1):
        if (found := _comment(line)) and line[: found.start()].removeprefix("\ufeff")[-1:].strip():
            raise BadRule(
                "Write \\% for the sign itself, or a space before a % that starts a comment.", number
            )


def _refuse_sisters(lines: list[str], first: int) -> None:
    """Refuse a comment in the pattern that begins on this line, if it can also be read as a relation."""
    block = [line.removeprefix("\ufeff") for line in takewhile(str.strip, lines[first - 1 :])]
    said = [_COMMENT.sub(_kept, line) for line in block]
    for at, line in enumerate(block):
        if not (found := _comment(line)) or found[0].startswith("%%"):
            continue
        restored = f"{said[at]}%{_COMMENT.sub(_kept, found[0][1:])}"
        try:
            patterns.parse("\n".join([*said[:at], restored, *said[at + 1 :]]), SEARCHABLE.attributes)
        except BadPattern:
            continue
        cause = f"“{found[0][:20].strip()}” can be a comment or a sister."
        raise BadRule(f"{cause} Write %% for a comment, or $ for a sister.", first + at)


def _kept(found: re.Match[str]) -> str:
    return "%" if found[1] == "\\%" else found[1] or ""


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text)


def _rule(
    line: int, source: str, block: tuple[int, str] | None, head_rules: HeadRules | None, tiers: Sequence[Tier]
) -> Rule:
    operation = rf"\s*(?:{'|'.join(_OPERATIONS)})\s+[\w(]"
    if re.match(operation, source):
        raise BadRule("This operation has no pattern. Leave no empty line between two operations.", line)
    if found := re.search(rf"\n{operation}", source):
        line += source.count("\n", 0, found.end())
        raise BadRule("Leave an empty line between the pattern and its operations.", line)
    try:
        pattern = patterns.parse(source, SEARCHABLE.attributes, head_rules)
    except BadPattern as error:
        raise BadRule(str(error), line + source.count("\n", 0, error.detail["offset"])) from error
    if block is None:
        raise BadRule("This pattern has no operations. Write them below it, after an empty line.", line)
    operations = _Reader(*block, set(pattern.names), set(pattern.variables), tiers).all()
    return Rule(source, resolved(pattern, tiers), operations, line)


class _Reader:
    """The reader of one rule's operations. It knows the names that have been given so far."""

    def __init__(
        self, line: int, text: str, names: set[str], variables: set[str], tiers: Sequence[Tier] = ()
    ) -> None:
        self.tiers = tiers
        self.line, self.text, self.names, self.variables = line, text, names, variables
        self.at = self.depth = self.brackets = 0

    def match(self, expression: re.Pattern[str]) -> re.Match[str] | None:
        if found := expression.match(self.text, self.at):
            self.at = found.end()
        return found

    def ahead(self) -> str:
        """The next character that is no blank. Inside brackets the end of a line is a blank too."""
        self.match(_SPACE if self.brackets else _BLANKS)
        return self.text[self.at : self.at + 1]

    def take(self, mark: str) -> bool:
        """Pass a mark that follows directly."""
        is_there = self.text.startswith(mark, self.at)
        self.at += is_there * len(mark)
        return is_there

    def refuse(self, cause: str) -> NoReturn:
        raise BadRule(cause, self.line + self.text.count("\n", 0, self.at))

    def miss(self, what: str) -> NoReturn:
        rest = self.text[self.at :].partition("\n")[0].strip()
        self.refuse(f"{what} was expected {f'before “{rest[:20]}”' if rest else 'at the end of the line'}.")

    def is_done(self) -> bool:
        return self.ahead() in ("", "\n", "]")

    def deeper(self, read: Callable[[], T]) -> T:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            self.refuse(f"Brackets and conditions can be at most {MAX_DEPTH} deep.")
        found = read()
        self.depth -= 1
        return found

    def inside(self, read: Callable[[], T], mark: str) -> T:
        self.brackets += 1
        found = self.deeper(read)
        self.ahead()
        if not self.take(mark):
            self.miss(f"“{mark}”")
        self.brackets -= 1
        return found

    def all(self) -> tuple[Operation, ...]:
        found: list[Operation] = []
        while self.match(_SPACE) and self.at < len(self.text):
            found += self.sequence()
            if self.ahead() not in ("", "\n"):
                self.miss("The end of the line")
        return tuple(found)

    def sequence(self) -> tuple[Operation, ...]:
        """One operation, or several that are each in square brackets."""
        if self.ahead() != "[":
            return (self.operation(),)
        found: list[Operation] = []
        while self.ahead() and self.take("["):
            found += self.inside(self.sequence, "]")
        return tuple(found)

    def operation(self) -> Operation:
        word = self.match(_NAME) or self.miss("An operation")
        if word[0] not in _OPERATIONS:
            self.refuse(f"There is no operation “{word[0]}”. Choose from {', '.join(_OPERATIONS)}.")
        return _OPERATIONS[word[0]](self)

    def condition(self) -> Operation:
        found = self.match(re.compile(r"\s+(not\s+)?exists\b")) or self.miss("“exists” or “not exists”")
        name = self.name()
        return ops.IfExists(name, not found[1], self.deeper(self.sequence))

    def name(self) -> str:
        self.ahead()
        return self.known((self.match(_NAME) or self.miss("The name of a node"))[0])

    def known(self, name: str) -> str:
        if name not in self.names:
            self.refuse(f"No node is named “{name}”. Name one in the pattern, as in NP={name}.")
        return name

    def several(self, read: Callable[[], T]) -> tuple[T, ...]:
        found = [read()]
        while not self.is_done():
            found.append(read())
        return tuple(found)

    def position(self) -> Position:
        self.ahead()
        found = (self.match(_POSITION) or self.miss("A position such as $+, $-, >1 or >-1"))[0]
        if found[0] == ">":
            return Position(">", self.name(), int(found[1:]))
        return Position("$+" if found == "$+" else "$-", self.name())

    def value(self, is_word: bool = False) -> Value | None:
        if found := self.match(_QUOTED):
            return Value((_unescaped(found[1]),), is_quoted=True)
        if not is_word and (found := self.match(_BARRED)):
            return Value(self.pieces(found[1]))
        if is_word or not (found := self.match(_SLASHED)):
            found = self.match(_WORD if is_word else _BARE)
            if found and not is_word and re.match(r"/.|\|.", found[0]):
                self.refuse(f"“{found[0][:20]}” is not closed. Write \\% for a % in it, or put it in quotes.")
            return found and Value(self.pieces(found[0]))
        source, replacement, group = found.groups()
        if replacement is None and group is None:
            return Value(self.pieces(source))
        if group:
            source, replacement = f"^.*?(?:{source}).*$", f"${group}"
        try:
            expression = compiled(source)
        except BadPattern as error:
            self.refuse(str(error))
        return Value(self.pieces(replacement, expression.groups), expression)

    def pieces(self, text: str, groups: int | None = None) -> tuple[str | Reference, ...]:
        found: list[str | Reference] = []
        for piece in _PIECE.finditer(text):
            escaped, sign, name, group, _ = piece.groups()
            if sign == "%" and name not in self.variables:
                self.refuse(f"The pattern has no variable “{name}”. Catch one as in /^(.)/#1%{name}.")
            if group and groups is not None and int(group) > groups:
                self.refuse(f"The expression has no group {group}.")
            if groups and escaped and escaped in "123456789":
                self.refuse(f"Write ${escaped} for a group of the expression, not \\{escaped}.")
            if sign:
                found.append(Reference(sign, self.known(name) if sign == "=" else name))
            else:
                found.append(Reference("$", group) if group and groups is not None else escaped or piece[0])
        return tuple(found)

    def label(self) -> Label:
        """A label as a pattern has it: any of a category or tag, ``:function`` and ``{name=value}``."""
        text, attributes = self.value(), []
        if self.take(":"):
            attributes.append(("function", self.value() or self.miss("A function")))
        if self.take("{"):
            attributes += self.inside(lambda: list(self.attributes()), "}")
        return Label(text, tuple(attributes))

    def attributes(self) -> Iterator[tuple[str, Value]]:
        while self.ahead() not in ("", "}"):
            name = (self.match(_ATTRIBUTE) or self.miss("name=value"))[0]
            if name == TIER:
                name += _unescaped((self.match(_QUOTED) or self.miss("The name of a tier"))[1])
            if called := titled(name, self.tiers):
                name = TIER + called[0].name
            if name not in _ATTRIBUTES and not name.startswith(TIER):
                advice = f"Choose from {', '.join(_ATTRIBUTES)}, or write {TIER}{name} for a tier"
                self.refuse(f"There is no attribute “{name}”. {advice}.")
            if not self.take("="):
                self.miss("“=”")
            yield name, self.value() or self.miss('A value, or "" for none,')

    def new_label(self) -> Label:
        self.ahead()
        label = self.label()
        return label if any(label) else self.miss("A label")

    def named(self, label: Label) -> Bracket:
        """The label with what may follow it: ``=name``, and ``@`` for the foot."""
        is_foot, name = self.take("@"), ""
        if self.take("="):
            name = (self.match(_NAME) or self.miss("A name"))[0]
        return Bracket(label, name, is_foot=self.take("@") or is_foot)

    def bracket(self) -> Bracket:
        self.ahead()
        head, children = self.named(self.label()), []
        while self.ahead() not in ("", ")"):
            children.append(self.inside(self.bracket, ")") if self.take("(") else self.leaf())
        if head.is_foot and children:
            self.refuse("The foot cannot have children of its own.")
        if words := [child.word for child in children if child.word and not any(child.label)]:
            if len(children) > 1:
                self.refuse("Give each word a bracket with its tag, as in (DT the).")
            return head._replace(word=words[0])
        return head._replace(children=tuple(children))

    def leaf(self) -> Bracket:
        """The foot, or a word without a tag as yet."""
        start = self.at
        if re.match(r"[^\s()]*(?<!\\)@(?:=\w+)?(?![^\s()])", self.text[start:]):
            foot = self.named(self.label())
            return foot if foot.is_foot else self.miss("“@”")
        return Bracket(Label(), word=self.named(Label(self.value(True) or self.miss("A word"))))

    def tree(self, feet: int, is_labelled: bool = True) -> Bracket:
        """A tree in brackets with so many feet or, if it is to have one, just the foot's label."""
        if self.ahead() and self.take("("):
            top = self.inside(self.bracket, ")")
        else:
            top = self.named(self.new_label())._replace(is_foot=True)
        every = [top]
        for bracket in every:
            every += (*bracket.children, *filter(None, [bracket.word]))
        if sum(bracket.is_foot for bracket in every) != feet:
            self.refuse("This tree needs one foot, as in (VP (RB not) VP@)." if feet else _NO_FOOT)
        if not all(any(one.label) or one.is_foot for one in every[not is_labelled :]):
            self.refuse("A bracket has no label. Add one, or remove the bracket.")
        self.names |= {bracket.name for bracket in every} - {""}
        return top

    def part(self) -> str | Bracket:
        return self.tree(0) if self.ahead() == "(" else self.name()

    def adjoin(self, keeps: Literal["", "H", "F"]) -> Operation:
        tree = self.tree(1, keeps != "H")
        if keeps and tree.is_foot:
            self.refuse("This tree needs a node above its foot, as in (VP @).")
        return ops.Adjoin(tree, self.name(), keeps)

    def subtree(self) -> Operation:
        tree, first = self.tree(1), self.name()
        return ops.CreateSubtree(tree, first, first if self.is_done() else self.name())

    def link(self) -> Operation:
        child, parent = self.name(), self.name()
        return ops.Link(
            child, parent, Value(()) if self.is_done() else self.value() or self.miss("A function")
        )


_NO_FOOT = "Only a tree that is adjoined has a foot. Write \\@ for the sign itself."
_OPERATIONS: dict[str, Callable[[_Reader], Operation]] = {
    "relabel": lambda r: ops.Relabel(r.name(), r.new_label()),
    "delete": lambda r: ops.Delete(r.several(r.name), False),
    "prune": lambda r: ops.Delete(r.several(r.name), True),
    "excise": lambda r: ops.Excise(r.name(), r.name()),
    "insert": lambda r: ops.Insert(r.part(), r.position()),
    "move": lambda r: ops.Move(r.name(), r.position(), False),
    "moveprune": lambda r: ops.Move(r.name(), r.position(), True),
    "replace": lambda r: ops.Replace(r.name(), r.several(r.part)),
    "createSubtree": _Reader.subtree,
    "adjoin": lambda r: r.adjoin(""),
    "adjoinH": lambda r: r.adjoin("H"),
    "adjoinF": lambda r: r.adjoin("F"),
    "coindex": lambda r: ops.Coindex(r.several(r.name)),
    "link": _Reader.link,
    "unlink": lambda r: ops.Unlink(r.name(), "" if r.is_done() else r.name()),
    "if": _Reader.condition,
}
