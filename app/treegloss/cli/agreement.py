"""``treegloss agreement``."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any

import click

from treegloss import tier_comparison
from treegloss.cli import files
from treegloss.comparison import Comparison, columns, tally
from treegloss.evaluation.measures import agreement
from treegloss.formats import GLOSSES, FormatError
from treegloss.glosses.comparison import differences as of_glosses
from treegloss.trees.comparison import differences as of_trees
from treegloss.trees.comparison import edit_distance
from treegloss.trees.tree import Tree

CONFUSIONS = 10


def _words(value: Any) -> Sequence[str]:
    return value.forms if hasattr(value, "forms") else value.words


def _letters(value: Any) -> str:
    return "".join(filter(str.isalnum, "".join(_words(value)).casefold()))


def _is_alike(first: Any, other: Any) -> bool:
    """Whether the letters are the same, or at least most tokens, as where a few were respelled."""
    a, b = _words(first), _words(other)
    same = sum(len(x) for x, y in columns(a, b) if a[x.start : x.stop] == b[y.start : y.stop])
    return _letters(first) == _letters(other) or 2 * same > max(len(a), len(b))


def counterparts(first: Sequence[Any], other: Sequence[Any]) -> dict[int, Any]:
    """By their places in ``first``: the sentences with the same text, or else much of it and id or place."""
    found: dict[int, Any] = {}
    left = dict(enumerate(other))
    keys: list[Callable[[int, Any], Hashable]] = [
        lambda place, value: (value.id, _letters(value)),
        lambda place, value: _letters(value),
        lambda place, value: value.id,
        lambda place, value: place,
    ]
    for key in keys:
        places = defaultdict(list)
        for place, value in reversed(left.items()):
            places[key(place, value)].append(place)
        for place, value in enumerate(first):
            same = places.get(key(place, value))
            if place not in found and same and _is_alike(value, left[same[-1]]):
                found[place] = left.pop(same.pop())
    return found


def _read(paths: Sequence[Path], format_name: str | None) -> tuple[list[list[Any]], str | None]:
    corpora, kind = [], None
    for path in paths:
        values, format = files.read(path, format_name, kind)
        if not values or not format.analysed:
            raise FormatError("The file has no analyses to compare.", str(path))
        kind = format.kind
        corpora.append([value.confirmed() for value in values] if kind == GLOSSES else values)
    return corpora, kind


def _with_edits(first: Tree, second: Tree) -> Comparison:
    comparison, (distance, size) = of_trees.compare(first, second), edit_distance.distance(first, second)
    tally(comparison.counts, "edits", size - distance, size)
    return comparison


@click.command("agreement")
@click.argument("paths", metavar="FILE FILE...", type=files.FILE, nargs=-1)
@files.from_option
@click.option(
    "--edits", "by_edits", is_flag=True, help="Also score trees by their edit distance, which is slow."
)
@files.json_option
def command(paths: tuple[Path, ...], source_format: str | None, by_edits: bool, as_json: bool) -> None:
    """Measure the agreement of two or more annotators' files of trees or glossed text.

    Sentences are matched by their text, so the files' order and tokenisation may differ.
    """
    if len(set(paths)) < max(len(paths), 2):
        raise click.UsageError("Give two or more different files, one for each annotator.")
    corpora, kind = _read(paths, source_format)
    if by_edits and kind == GLOSSES:
        raise click.UsageError("--edits is for trees, but the files have glosses.")
    sentences: list[dict[str, Any]] = []
    for path, values in zip(paths, corpora, strict=True):
        found = counterparts([next(iter(versions.values())) for versions in sentences], values)
        for place, value in found.items():
            sentences[place][str(path)] = value
        matched = set(map(id, found.values()))
        sentences += [{str(path): value} for value in values if id(value) not in matched]
    alone = [next(iter(versions)) for versions in sentences if len(versions) == 1]
    if len(alone) == len(sentences):
        raise click.ClickException("The files have no sentence in common.")
    files.warn(
        f"{path}: {alone.count(path)} of its sentences are in no other file." for path in sorted(set(alone))
    )
    module: Any = of_glosses if kind == GLOSSES else of_trees
    report = agreement.report(sentences, _with_edits if by_edits else module.compare, module.LABEL_TIERS)
    if as_json:
        click.echo(json.dumps(report))
    else:
        _print(report, module)


def _print(report: dict[str, Any], module: Any) -> None:
    titles = {"sentences": "Sentences"} | {name: measure.title for name, measure in module.MEASURES.items()}
    titles |= {f"alpha_{tier}": f"Alpha, {title}" for tier, title in module.LABEL_TIERS.items()}
    titles |= {tier.id: f"{tier.title} ({tier.holder})" for tier in tier_comparison.scored(report["overall"])}
    titles |= {"edits": "F1 by tree edits", "corrections": "Edits apart, a sentence"}
    blocks = [(f"{pair['first']} and {pair['second']}", pair["scores"]) for pair in report["pairs"]]
    for heading, scores in blocks + [("All together", report["overall"])] * (len(blocks) > 1):
        click.echo(heading)
        for name in filter(scores.__contains__, titles):
            digits = 3 if name.startswith("alpha_") else {"sentences": 0, "corrections": 2}.get(name, 1)
            click.echo(f"  {titles[name]:<25} {scores[name]:.{digits}f}")
    click.echo("Most frequent confusions" if report["confusions"] else "No labels are confused.")
    for row in report["confusions"][:CONFUSIONS]:
        rival = "no such phrase" if row["second"] is None else row["second"]
        click.echo(
            f"  {row['count']:>5}  {module.LABEL_TIERS[row['tier']]}: {row['first'] or 'none'} / {rival}"
        )
