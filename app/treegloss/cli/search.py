"""``treegloss search``."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from more_itertools import chunked

from treegloss.cli import files
from treegloss.cli.loading import collector_paused
from treegloss.formats import TREES, read_file, read_head_rules
from treegloss.formats.base import one_line
from treegloss.glosses import searching as glosses
from treegloss.search import counting, matching, patterns
from treegloss.search.conditions import Pattern
from treegloss.search.index import Index, check_heads
from treegloss.search.values import LABEL, Searchable
from treegloss.trees import searching as trees
from treegloss.wording import counted

BATCH = 5000


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """A pattern may start with a label such as ``-NONE-``, which is no option."""
        return super().parse_args(ctx, [re.sub(r"^(?=-[A-Z]+-)", " ", arg) for arg in args])


def _lines(index: Index, pattern: Pattern, names: list[str]) -> Iterator[str]:
    """For each hit, its sentence's name, its label and its words."""
    hits = index.hits(pattern)
    labels, words = counting.texts(index, hits, LABEL, False), counting.texts(index, hits, "word", True)
    for sentence, label, said in zip(index.sentences(hits).tolist(), labels, words, strict=True):
        yield "\t".join(map(one_line, (names[sentence], label, said)))


def _batches(
    source: Path, format: str | None, mapping: dict[str, str]
) -> tuple[Searchable, Iterator[list[Any]]]:
    reading = read_file(source, format, None, mapping)
    return (trees if reading.format.kind == TREES else glosses).SEARCHABLE, chunked(
        files.told(reading), BATCH
    )


@click.command("search", cls=_Command)
@click.argument("text", metavar="PATTERN")
@click.argument("sources", metavar="FILE...", nargs=-1, required=True, type=files.INPUT)
@click.option("--count-by", "by", metavar="WHAT", help="Count the hits by label, word, lemma or the like.")
@click.option("--node", metavar="NAME", default="", help="Count by this named node, and not by the hit.")
@click.option("--head-rules", type=files.FILE, help="Rules for the heads that no function marks.")
@files.from_option
@files.map_option
@files.json_option
def command(
    text: str,
    sources: tuple[Path, ...],
    by: str | None,
    node: str,
    head_rules: Path | None,
    source_format: str | None,
    mapping: dict[str, str],
    as_json: bool,
) -> None:
    """List the hits of a Tregex PATTERN in trees or glossed text: the sentence, the label and the words.

    A FILE may be a folder or an archive. A node that matches in several ways is one hit.
    """
    rules = read_head_rules(head_rules.read_bytes(), str(head_rules)) if head_rules else None
    by, has_heads = by or (LABEL if node else None), False
    totals, counts = dict.fromkeys(("hits", "sentences", "searched"), 0), Counter[str]()
    for source in sources:
        searchable, batches = _batches(source, source_format, mapping)
        pattern, number = patterns.parse(text, searchable.attributes, rules), 0
        counting.check(pattern, searchable, node, by or LABEL)
        with collector_paused():
            for batch in batches:
                index = matching.indexed(
                    map(searchable.parts, batch), pattern.attributes if as_json and not by else None
                )
                sentences = index.find(pattern)[0].tolist()
                totals["hits"] += len(sentences)
                totals["sentences"] += len(set(sentences))
                totals["searched"] += len(batch)
                has_heads |= index.has_heads
                if by:
                    found = counting.values(
                        index, pattern, [node] * bool(node), by, searchable.is_of_words(by)
                    )
                    counts.update(value for _, value in found)
                elif sentences and not as_json:
                    before = f"{source}:" * (len(sources) > 1)
                    names = [f"{before}{one.id or n}" for n, one in enumerate(batch, number + 1)]
                    click.echo("\n".join(_lines(index, pattern, names)))
                number += len(batch)
    check_heads(pattern, has_heads)
    if as_json:
        click.echo(json.dumps(totals | ({"counts": dict(counts.most_common())} if by else {})))
        return
    for value, count in counts.most_common():
        click.echo(f"{count}\t{one_line(value)}")
    hits, with_hits, searched = totals.values()
    click.echo(f"{counted(hits, 'hit')} in {with_hits:,} of {counted(searched, 'sentence')}.")
