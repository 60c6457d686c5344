"""Running rules on many trees: at the first match, and again from the top for as long as there is one."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from more_itertools import chunked, divide

from treegloss.errors import UserError
from treegloss.search.errors import TooManyWays
from treegloss.search.matching import Match, matches
from treegloss.search.values import Part as Searched
from treegloss.trees import flaws, searching
from treegloss.trees.editing.conventions import Conventions
from treegloss.trees.parts import Part, label
from treegloss.trees.rewriting.applying import Application
from treegloss.trees.rewriting.descriptions import Descriptions, Effect
from treegloss.trees.rewriting.labelling import Named
from treegloss.trees.rewriting.operations import Move, Rule
from treegloss.trees.rewriting.surgery import Branch, Impossible, Surgery
from treegloss.trees.rewriting.texts import with_current_text
from treegloss.trees.tree import ROOT, InvalidTree, Node, Token, Tree

BATCH = 250
ROUNDS, ROUNDS_EACH = 50, 5
"""How often a rule may be matched anew in a tree: the first number, and the second for each part."""
SIZE, SIZE_EACH = 50, 5
"""How many parts a rule may bring a tree to, in the same way."""

_Place = tuple[str, Branch, bool]
"""A name, its branch, and whether it is on the word below that."""

_LOOPS = "would never end: its pattern still matches after its operations"


class Stopped(UserError):
    """A rule would loop, drop a word or break the tree at ``place`` among those given."""

    code = "rule_stopped"

    def __init__(self, cause: str, tree: Tree, place: int, name: str = "") -> None:
        words = " ".join(tree.words[:8]) + " …" * (len(tree.tokens) > 8)
        super().__init__(f"Sentence {name or tree.id or place + 1} (“{words}”): {cause}")
        self.cause, self.tree, self.place = cause, tree, place


class DropsWords(Stopped):
    code = "drops_words"


def rewrite(rules: Sequence[Rule], trees: Iterable[Tree], drops_words: bool = False) -> list[Tree]:
    """The trees after each rule in turn. One that they do not change is the same object.

    Raises ``Stopped``, and unless ``drops_words`` is given, ``DropsWords``.
    """
    return [new for _, new in rewritten(rules, trees, drops_words)]


def rewritten(
    rules: Sequence[Rule], trees: Iterable[Tree], drops_words: bool = False
) -> Iterator[tuple[Tree, Tree]]:
    """Each tree before and after, with few of them in memory at a time."""
    described, suffix = [Descriptions(rule.pattern) for rule in rules], "function"
    for batch in chunked(enumerate(trees), BATCH):
        tokens = tuple(token for _, tree in batch for token in tree.tokens if token.function or token.morph)
        suffix = Conventions.for_tree(Tree(tokens)).suffix if tokens else suffix
        patients = [_Patient(tree, place, suffix, drops_words) for place, tree in batch]
        for rule, descriptions in zip(rules, described, strict=True):
            _run([_Course(rule, descriptions, patient) for patient in patients])
        yield from ((patient.original, patient.finished()) for patient in patients)


def found_in(rule: Rule, tree: Tree) -> list[dict[str, str]]:
    """For each match, the references of its named parts."""
    parts = searching.parts(tree)
    return [
        {name: parts[n].ref for name, n in one.names.items()} for one in matches(rule.pattern, [parts])[0]
    ]


def _run(courses: list["_Course"]) -> None:
    """Match all the trees together, round by round. Now and then one goes ahead, to show a loop early."""
    for round in count(1):
        if round > 2 and round.bit_count() == 1 and len(courses) > 1:
            _run([courses.pop(0)])
        if not courses:
            return
        try:
            found = matches(courses[0].rule.pattern, [course.patient.parts for course in courses])
        except TooManyWays as error:
            if len(courses) == 1:
                raise courses[0].stopped("matches in too many ways. Use fewer names") from error
            for half in divide(2, courses):  # They may be too many only together.
                _run(list(half))
            return
        courses = [
            course for course, some in zip(courses, found, strict=True) if some and course.advance(some)
        ]


class _Patient:
    """A tree on its way through the rules."""

    def __init__(self, tree: Tree, place: int, suffix: str, drops_words: bool) -> None:
        self.original = self.tree = tree
        self.place, self.suffix, self.drops_words = place, suffix, drops_words
        self._parts: list[Searched] | None = None
        self._surgery: Surgery | None = None

    @property
    def parts(self) -> list[Searched]:
        self._parts = self._parts or searching.parts(self.tree)
        return self._parts

    @property
    def surgery(self) -> Surgery:
        self._surgery = self._surgery or Surgery(self.tree)
        return self._surgery

    def close(self) -> None:
        """Take the tree as the operations have left it."""
        self.tree, self._parts = self.surgery.tree(), None

    def dropped(self) -> str:
        """The words that it came with and no longer has, in their order."""
        surgery = self.surgery
        if set(surgery.words) <= set(surgery.leaves):
            return ""
        left, gone = list(self.tree.words), []
        for form in (word.part.form for word in surgery.words if isinstance(word.part, Token)):
            if form in left:
                del left[: left.index(form) + 1]
            else:
                gone.append(form)
        return " ".join(gone)

    def finished(self) -> Tree:
        """The tree without indices and secondary edges that have lost their point, as after an edit."""
        tree, original = self.tree, self.original
        if tree == original:
            return original
        tree = with_current_text(original, tree)
        try:
            tree.check()
        except InvalidTree as error:
            raise Stopped(f"The rules would break the tree. {error}", original, self.place) from error
        if _links(tree) == _links(original) and all(node.category for node in tree.nodes):
            return tree
        for flaw in flaws.unmendable(tree, original):
            raise Stopped(f"The rules would break the tree. {flaw.message}", original, self.place)
        return flaws.mended(tree, original)


def _links(tree: Tree) -> tuple:
    """All that flaws of indices and secondary edges depend on."""
    indices = [
        [part.coindex for part in some if part.coindex] for some in (tree.tokens, tree.nodes, tree.gaps)
    ]
    parents = tree.secondary and [[part.parent for part in some] for some in tree[:3]]
    return indices, tree.secondary, parents


def _size(tree: Tree) -> int:
    return len(tree.tokens) + len(tree.nodes) + len(tree.gaps)


def _bare(part: Part) -> tuple[str, str]:
    """What a label without a hyphen sees of a part."""
    return label(part), "" if isinstance(part, Node) else part.form


class _Course:
    """One rule at work on one tree."""

    def __init__(self, rule: Rule, descriptions: Descriptions, patient: _Patient) -> None:
        self.rule, self.descriptions, self.patient, self.size = (
            rule,
            descriptions,
            patient,
            _size(patient.tree),
        )
        self.earlier: list[Tree] = []
        self.settled: set[tuple[_Place, ...]] = set()
        """The matches that are passed over. ``NP`` still finds a node that has become ``NP-SBJ``."""

    def stopped(self, cause: str, kind: type[Stopped] = Stopped) -> Stopped:
        text = f"The rule on line {self.rule.line} {cause}."
        return kind(text, self.patient.original, self.patient.place)

    def advance(self, found: list[Match]) -> bool:
        """Apply the rule at the first match, and at others while they surely hold. False if it is done."""
        patient, before, settled = self.patient, self.patient.tree, len(self.settled)
        try:
            is_touched, is_open = self._apply(found)
            if is_touched:
                patient.close()
        except Impossible as error:
            raise self.stopped(str(error)) from error
        except TimeoutError as error:
            raise self.stopped("has an expression that takes too long") from error
        if is_touched and not patient.drops_words and (words := patient.dropped()):
            raise self.stopped(f"would drop “{words}”", DropsWords)
        self.earlier = [*self.earlier, before]
        is_circling = len(self.settled) == settled and patient.tree in self.earlier
        is_endless = len(self.earlier) > ROUNDS + ROUNDS_EACH * self.size
        if is_open and (is_circling or is_endless or _size(patient.tree) > SIZE + SIZE_EACH * self.size):
            is_stuck = patient.tree == before and any(isinstance(one, Move) for one in self.rule.operations)
            raise self.stopped(
                _LOOPS + ". Words keep their order, so a move only gives a new parent" * is_stuck
            )
        return is_open

    def _apply(self, found: list[Match]) -> tuple[bool, bool]:
        """Returns whether any operation was done, and whether the tree has to be matched again."""
        surgery, parts = self.patient.surgery, self.patient.parts
        ended: set[_Place] = set()
        is_touched = False
        for match in found:
            places = tuple(
                (name, surgery.by_ref[parts[n].ref or f"n{ROOT}"], n > 0 and parts[n - 1].ref == parts[n].ref)
                for name, n in match.names.items()
            )
            if places in self.settled or not ended.isdisjoint(places):
                continue
            is_touched, effects = True, self._operate(places, match)
            if effects is None or "unknown" in effects.values():
                return True, True
            ended.update(place for place, effect in effects.items() if effect == "ends")
            if places not in self.settled and ended.isdisjoint(places):
                return True, True
        return is_touched, False

    def _operate(self, places: tuple[_Place, ...], match: Match) -> dict[_Place, Effect] | None:
        """Do the operations. If they only set labels, returns what each of those does to the matches."""
        patient, surgery, descriptions = self.patient, self.patient.surgery, self.descriptions
        cuts, old = surgery.cuts, [branch.part for _, branch, _ in places]
        names = {
            name: Named(branch, is_word, descriptions.depth(name, branch.part, is_word))
            for name, branch, is_word in places
        }
        application = Application(surgery, dict(names), match.variables, patient.suffix)
        application.run(self.rule.operations)
        changes = {place: was for place, was in zip(places, old, strict=True) if place[1].part != was}
        is_unseen = application.sets_details and all(
            _bare(branch.part) == _bare(was) and names[name].depth == 1
            for (name, branch, _), was in changes.items()
        )
        if is_unseen and (surgery.cuts == cuts or surgery.tree()[:3] == patient.tree[:3]):
            self.settled.add(places)
        if surgery.cuts != cuts or application.is_linking or any(b is surgery.root for _, b, _ in changes):
            return None
        return {
            (name, branch, is_word): descriptions.effect(name, was, branch.part, is_word)
            for (name, branch, is_word), was in changes.items()
        }
