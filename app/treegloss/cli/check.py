"""``treegloss check``: the places where a file breaks a scheme."""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from more_itertools import chunked

from treegloss.cli import files
from treegloss.errors import UserError
from treegloss.formats import TREES, FormatError, read_file, read_head_rules
from treegloss.formats.schemes import read_scheme
from treegloss.glosses import searching as gloss_searching
from treegloss.glosses.sentence import Sentence
from treegloss.search import checks
from treegloss.search.checks import Violation
from treegloss.search.conditions import HeadRules
from treegloss.search.index import check_heads
from treegloss.search.values import Searchable
from treegloss.trees import searching as tree_searching
from treegloss.trees.flaws import flaws
from treegloss.trees.heads import marks_head
from treegloss.trees.parts import quoted, span_of
from treegloss.trees.scheme import Rule, Scheme
from treegloss.trees.tree import Tree
from treegloss.wording import counted

BATCH = 2000


def _scheme(path: Path | None, searchable: Searchable, is_trees: bool) -> Scheme:
    if path is None:
        return Scheme()
    scheme, parts = read_scheme(path.read_bytes(), str(path), searchable)
    if not is_trees and scheme != Scheme(checks=scheme.checks):
        raise UserError(f"{path} is a treebank's scheme. One for glossed text has only checks.")
    # As in a project, lists hold unless the rules say otherwise.
    return scheme if "rules" in parts else replace(scheme, rules=(Rule("listed"),))


def _in_trees(
    scheme: Scheme, trees: list[Tree], head_rules: HeadRules | None
) -> Iterator[list[tuple[Violation, str]]]:
    """Each tree's violations, with the words that they are about."""
    for tree, found in zip(trees, scheme.violations_in(trees, head_rules=head_rules), strict=True):
        found += [Violation(flaw.ref, "warning", flaw.message) for flaw in flaws(tree)]
        spans, empty = tree.spans(), {f"g{gap.id}": gap.form for gap in tree.gaps}
        yield [(one, empty.get(one.ref) or quoted(tree.words, span_of(one.ref, spans))) for one in found]


def _in_glosses(scheme: Scheme, sentences: list[Sentence]) -> Iterator[list[tuple[Violation, str]]]:
    checked = checks.violations(scheme.checks, gloss_searching.SEARCHABLE, sentences)
    for sentence, found in zip(sentences, checked, strict=True):
        words = (gloss_searching.place(one.ref)[0] for one in found)
        forms = (" ".join(sentence.forms) if word is None else sentence.forms[word] for word in words)
        yield list(zip(found, forms, strict=True))


@click.command("check")
@click.argument("source", metavar="FILE", type=files.INPUT)
@click.option(
    "--scheme", "scheme_file", type=files.FILE, help="A scheme's JSON file, as a project's page gives it."
)
@click.option("--strict", is_flag=True, help="End with status 1 if there is any violation.")
@click.option("--head-rules", type=files.FILE, help="Rules for the heads that no function marks.")
@files.from_option
@files.map_option
@files.json_option
def command(
    source: Path,
    scheme_file: Path | None,
    strict: bool,
    head_rules: Path | None,
    source_format: str | None,
    mapping: dict[str, str],
    as_json: bool,
) -> None:
    """List the places where the trees or glosses of FILE break a scheme's rules and checks.

    The built-in rules for trees, such as that an index has a partner, hold with no scheme too.
    """
    reading = read_file(source, source_format, None, mapping)
    if not reading.format.analysed:
        raise FormatError("This is a list of sentences, with no trees or glosses to check.", str(source))
    is_trees = reading.format.kind == TREES
    searchable = (tree_searching if is_trees else gloss_searching).SEARCHABLE
    scheme, number, rows = _scheme(scheme_file, searchable, is_trees), 0, list[dict[str, Any]]()
    rules = read_head_rules(head_rules.read_bytes(), str(head_rules)) if head_rules else None
    has_heads = False
    for some in chunked(files.told(reading), BATCH):
        has_heads |= is_trees and any(marks_head(p.function) for t in some for p in (*t.nodes, *t.tokens))
        checked = _in_trees(scheme, some, rules) if is_trees else _in_glosses(scheme, some)
        for value, found in zip(some, checked, strict=True):
            number += 1
            sentence = {"sentence": value.id or str(number), "number": number}
            rows += [sentence | one._asdict() | {"words": words} for one, words in found]
    for check in scheme.checks:
        check_heads(check.parsed(searchable), has_heads or bool(rules))
    if as_json:
        click.echo(json.dumps({"sentences": number, "violations": rows}))
    else:
        for row in rows:
            click.echo(
                "{sentence}: {severity}: {message}".format(**row) + f" [{row['words']}]" * bool(row["words"])
            )
        broken = len({row["number"] for row in rows})
        click.echo(f"{counted(len(rows), 'violation')} in {broken:,} of {counted(number, 'sentence')}.")
    if strict and rows:
        raise SystemExit(1)
