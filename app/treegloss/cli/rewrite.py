"""``treegloss rewrite``."""

from collections.abc import Iterator
from pathlib import Path

import click
from click.core import ParameterSource

from treegloss.cli import copying, files
from treegloss.cli.progress import spinner
from treegloss.formats import TREES, FormatError, read_file, read_head_rules
from treegloss.search.index import check_heads
from treegloss.trees.heads import marks_head
from treegloss.trees.rewriting.running import DropsWords, Stopped, rewritten
from treegloss.trees.rewriting.syntax import read_rules
from treegloss.trees.shape import crosses
from treegloss.trees.tree import Tree

CROSSING = (
    "The rules make branches cross, because words keep their order, and {} cannot hold that. "
    "Choose another format, or a way to resolve crossings with --crossings."
)


@click.command("rewrite")
@click.argument("rule_file", metavar="RULES", type=files.FILE)
@click.argument("source", metavar="FILE", type=files.INPUT)
@files.from_option
@files.map_option
@files.output_options
@files.crossings_option
@click.option("--drop-words", is_flag=True, help="Let the rules take words out of a sentence.")
@click.option("--head-rules", type=files.FILE, help="Head rules, for the relations with #.")
def command(
    rule_file: Path,
    source: Path,
    source_format: str | None,
    mapping: dict[str, str],
    output: Path,
    target_format: str | None,
    crossings: str,
    drop_words: bool,
    head_rules: Path | None,
) -> None:
    """Apply the rewrite rules in RULES to the trees in FILE.

    RULES is a Tsurgeon file: a pattern, an empty line, and operations. If a rule would loop, drop a word or
    break a tree, the sentence is named and nothing is written.
    """
    heads = read_head_rules(head_rules.read_bytes(), str(head_rules)) if head_rules else None
    try:
        rules = read_rules(rule_file.read_text("utf-8"), str(rule_file), heads)
    except UnicodeDecodeError as error:
        raise FormatError("This is not UTF-8 text. Save it as UTF-8.", str(rule_file)) from error
    reading = read_file(source, source_format, TREES, mapping)
    format = copying.output_format(reading, output, target_format, [source, rule_file])
    is_chosen = click.get_current_context().get_parameter_source("crossings") != ParameterSource.DEFAULT
    total = changed = 0

    def trees() -> Iterator[Tree]:
        nonlocal total, changed
        unmet = [rule.pattern for rule in rules if rule.pattern.needs_heads]
        for old, new in rewritten(rules, files.told(reading), drop_words):
            total, changed = total + 1, changed + (new is not old)
            is_checked = new is not old and not (format.holds_crossings or is_chosen)
            if is_checked and crosses(format.prepare(new)) and not crosses(format.prepare(old)):
                raise Stopped(CROSSING.format(format.title), old, total - 1)
            if unmet and any(marks_head(part.function) for some in old[:3] for part in some):
                unmet = []
            yield new
        for pattern in unmet:
            check_heads(pattern, has_heads=False)

    try:
        with spinner("Rewriting", output):
            copying.write(reading, trees(), output, format, crossings)
    except Stopped as error:
        remedy = " Add --drop-words if that is meant." * isinstance(error, DropsWords)
        raise FormatError(f"{error}{remedy} Nothing was written.", str(source)) from error
    click.echo(f"Changed {changed:,} of {total:,} trees.", err=True)
