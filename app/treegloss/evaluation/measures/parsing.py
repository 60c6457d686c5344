"""Train a parser on a seed treebank, parse with it, and measure it against gold trees."""

from collections import Counter
from collections.abc import Iterator, Sequence
from time import perf_counter
from typing import Any

from threadpoolctl import threadpool_limits

from treegloss.evaluation.measures.figures import calibration_error, effort, times, unsettled, whole_effort
from treegloss.evaluation.measures.interactive import correct
from treegloss.evaluation.measures.link_marks import count_marks, marked_shares
from treegloss.evaluation.measures.values import Outcome, value_marks, value_outcomes
from treegloss.parser import Parse, Parser, given_tiers, warm_up
from treegloss.parser.given.tiers import INPUT_TIERS
from treegloss.progress import Progress, quietly
from treegloss.trees.comparison.scoring import compare, scored_positions, scored_spans, summarise
from treegloss.trees.editing.carry import carry
from treegloss.trees.editing.drafts import Draft
from treegloss.trees.editing.lock_closure import LockClosure
from treegloss.trees.heads import HeadRules
from treegloss.trees.tree import Token, Tree

NBEST = 50


class System:
    """A parser, trained as a project's is, with its encoder if it has one."""

    def __init__(
        self,
        seed: Sequence[Tree],
        plain: bool = False,
        encoder: str | None = None,
        head_rules: HeadRules | None = None,
        progress: Progress = quietly,
    ) -> None:
        self.progress = progress
        self.encoder = None
        if encoder:
            from treegloss.parser.encoder import Encoder

            progress("Loading the encoder", 0)
            self.encoder = Encoder(encoder, progress)
        progress("Loading the parser (a minute, the first time)", 0)
        warm_up()
        start = perf_counter()
        self.parser = Parser.train(dict(enumerate(seed)), head_rules, progress)
        if self.encoder:
            self.parser.train_guide(progress, dict(enumerate(self.encode(seed))))
        elif not plain:
            self.parser.train_guide(progress)
        self.train_s = perf_counter() - start

    def encode(self, sentences: Sequence[Tree]) -> list[Any]:
        if not self.encoder:
            return [None] * len(sentences)
        return self.encoder.encode([sentence.words for sentence in sentences], self.progress)

    def parse_all(self, sentences: Sequence[Tree]) -> Iterator[Tree]:
        """The best tree for each sentence, with its id and, unless they are a treebank, all that it has."""
        is_treebank = any(sentence.nodes for sentence in sentences)
        for done, (sentence, encoding) in enumerate(zip(sentences, self.encode(sentences), strict=True)):
            self.progress("Parsing", done / len(sentences))
            given = given_tiers(sentence)
            closure = LockClosure(Draft.given(_inputs(sentence) if is_treebank else sentence))
            tree = self.parser.parse(sentence.words, closure.constraints(), encoding, given=given).tree
            tree = carry(closure, tree).tree if closure.draft.locks or given else tree
            yield tree._replace(id=sentence.id, meta=())


def _inputs(tree: Tree) -> Tree:
    """A tree's words, with the tiers that the parser reads."""
    names = INPUT_TIERS if given_tiers(tree) else ()
    return Tree(tuple(Token(t.form, extra=tuple(p for p in t.extra if p[0] in names)) for t in tree.tokens))


def node_outcomes(parse: Parse, gold: Tree) -> Iterator[tuple[float, bool]]:
    """For each suggested node, its probability and whether the gold tree has its tokens and category."""
    kept = scored_positions(gold)
    gold_spans, spans = scored_spans(gold, kept), scored_spans(parse.tree, kept)
    wanted = {(gold_spans[node.id], node.category) for node in gold.nodes}
    ratings = parse.ratings(parse.tree).nodes
    for node in parse.tree.nodes:
        if spans[node.id]:
            yield ratings[node.id].probability, (spans[node.id], node.category) in wanted


def evaluate(
    system: System,
    gold: Sequence[Tree],
    online: bool = False,
    interactive: bool = False,
    scores: list[float] | None = None,
) -> dict[str, Any]:
    """Scores and times. With ``online``, the parser learns each gold tree once it has been scored on it.

    Each sentence's F1 is added to any ``scores``.
    """
    parser, first_key = system.parser, len(system.parser)
    start = perf_counter()
    encodings = system.encode(gold)
    encode_ms = 1000 * (perf_counter() - start) / max(len(gold), 1)
    counts, marks = Counter[str](), Counter[str]()
    outcomes: list[tuple[float, bool]] = []
    values: Counter[Outcome] = Counter()
    suggest_ms, learn_ms, corrections = [], [], []
    with threadpool_limits(1):
        for done, (tree, encoding) in enumerate(zip(gold, encodings, strict=True)):
            system.progress("Evaluating", done / len(gold))
            start = perf_counter()
            parse = parser.parse(tree.words, encoding=encoding, given=given_tiers(tree))
            parse.nbest(NBEST)
            suggestion = parse.tree
            suggest_ms.append(1000 * (perf_counter() - start))
            ratings = parse.ratings(suggestion)
            marks.update(count_marks(tree, suggestion, ratings.links))
            counts.update(own := compare(tree, suggestion))
            if scores is not None:
                scores.append(200 * own["f1.hit"] / own["f1.all"] if own["f1.all"] else 100)
            outcomes += node_outcomes(parse, tree)
            values.update(value_outcomes(tree, suggestion, ratings.tokens))
            if interactive:
                corrections.append(correct(parser, tree, encoding))
            if online:
                start = perf_counter()
                parser.learn(first_key + done, tree, encoding)
                learn_ms.append(1000 * (perf_counter() - start))

    report: dict[str, Any] = summarise(counts) | value_marks(values)
    report["ece"] = round(calibration_error(outcomes), 4)
    report |= {
        "link_marks": marked_shares(marks),
        "guides": list(parser.networks),
        "with_tiers": sum(given_tiers(tree) is not None for tree in gold),
        "train_s": round(system.train_s, 2),
        "suggest_ms": times(suggest_ms),
    }
    if system.encoder:
        report["encode_ms"] = round(encode_ms, 2)
    if online:
        report["learn_ms"] = times(learn_ms)
    if corrections:
        report |= effort(corrections) | whole_effort(corrections) | {"unsettled": unsettled(corrections)}
    return report
