"""A large site, built quickly: one document is annotated through the services, and its rows are repeated."""

import random
import time
from collections.abc import Sequence
from itertools import count, cycle, islice
from typing import Any

from sqlalchemy import Column, DateTime, Table, case, cast, delete, func, insert, literal, or_, select, update
from tests.support import PASSWORD, sites

from treegloss.server.accounts import accounts
from treegloss.server.assignment import batches, checks
from treegloss.server.corpus.lifecycle import plans
from treegloss.server.corpus.tables import Item
from treegloss.server.discussion import comments
from treegloss.server.platform import jobs, permissions, tables
from treegloss.server.platform.database import walk
from treegloss.server.platform.database.columns import UTCTime
from treegloss.server.platform.events import Stamp
from treegloss.server.platform.permissions import OPERATOR, Access
from treegloss.server.platform.tables import Base, Job, Json
from treegloss.server.projects import members, projects
from treegloss.server.site import Site
from treegloss.server.transfer import imports
from treegloss.server.transfer.imports.intake import MAX_SENTENCES
from treegloss.server.workspace import annotation
from treegloss.trees.tree import Tree

BLOCK, ANNOTATED, SEED, REFERENCES = 500, 450, 200, 40
ANNOTATORS = 47
STAFF = ("manager", "adjudicator", "researcher")
EVENTS = 5_000_000 / 100_000
"""For each sentence."""
_REPEATED = ("documents", "items", "revisions", "comments", "events", "notices")
_tabs = count(1)


def build(site: Site, trees: Sequence[Tree], sentences: int) -> None:
    """Nine sentences in ten are annotated, a fifth of those twice, and half of these adjudicated."""
    chance, operator = (
        random.Random(1),
        projects.create(site.db, OPERATOR, "Large", settings={"encoder": "", "order": "random"}),
    )
    names = [*STAFF, *(f"annotator-{number}" for number in range(1, ANNOTATORS + 1))]
    users = [accounts.create(site.db, OPERATOR, name, PASSWORD, admin=name == "manager") for name in names]
    for user in users:
        members.set_role(operator, user.id, user.name.split("-")[0])
    supply = cycle(trees)
    seed, references, block = (list(islice(supply, size)) for size in (SEED, REFERENCES, BLOCK))
    gold = {tree.words: tree for tree in (*references, *block)}
    imports.load(operator, site.cache, sites.as_file(seed), "seed.jsonl", "seed")
    imports.load(operator, site.cache, sites.as_file(references), "answers.jsonl", "reference")
    _train(site, operator)

    def team(**plan: Any) -> list[Access]:
        plans.change(operator, plans.Plan(**plan))
        return [permissions.enter(site.db, user, operator.project.id) for user in users]

    reference = plans.references(operator)[0].id
    for person in team(practice_document=reference)[3:]:
        _annotate(site, person, checks.practise(person), gold, chance)
    before = _highest_ids(site)
    imports.load(operator, site.cache, sites.as_file(block), "text.jsonl", "sentences")
    people = team(share=20, practice_document=reference)
    for turn in range(round(1.2 * ANNOTATED)):
        person = people[3 + turn % 6]
        _annotate(site, person, annotation.lease_next(person), gold, chance)
    with site.db.read() as session:
        waiting = session.scalars(select(Item.id).filter_by(status="review")).all()
    for item_id in waiting[::2]:
        _annotate(site, people[1], item_id, gold, chance)
    _train(site, operator)
    _repeat(site, before, sentences // BLOCK, [user.id for user in users[3:]])
    batches.create(people[0], batches.Order(name="A batch", users=[users[3].id], size=1000))
    with site.db.write() as session:
        session.execute(delete(Job).filter_by(state="queued"))


def _train(site: Site, access: Access) -> None:
    with site.db.write() as session:
        jobs.request(session, "train", access.project.id)
    site.jobs.drain(("quick",))


def _annotate(
    site: Site, person: Access, item_id: int | None, gold: dict[tuple, Tree], chance: random.Random
) -> None:
    """A few labels are wrong in the suggestion, and now and then one in the answer."""
    assert item_id
    with person.db.read() as session:
        tree = gold[tuple(session.get_one(Item, item_id).words)]
    tab, numbers, clock = f"tab{next(_tabs)}", count(1), time.time()

    def stamp() -> Stamp:
        nonlocal clock
        clock += chance.uniform(0, len(tree.words) / 8)
        return Stamp(f"{tab}-{next(numbers):07}", round(1000 * clock), tab)

    def event(type: str, **data: Any) -> Json:
        return {**stamp()._asdict(), "type": type, "item": item_id, "model": "1.1", "data": data}

    def mistaken(share: float) -> Json:
        analysis = tree.to_json()
        for node in analysis["nodes"]:
            node["category"] = (
                chance.choice(tree.nodes).category if chance.random() < share else node["category"]
            )
        return analysis

    shown, answer = mistaken(0.2), mistaken(0.05)
    sent = [event("open", draft={"tree": shown, "locks": {}, "required": [], "blocked": []}, resumed=False)]
    for place, (old, new) in enumerate(zip(shown["nodes"], answer["nodes"], strict=True)):
        if old != new:
            change = {
                "path": ["tree", "nodes", place, "category"],
                "old": old["category"],
                "new": new["category"],
            }
            step = {"type": "relabel", "refs": [f"n{old['id']}"], "label": new["category"]}
            sent += [
                event("edit", step=step, patch=[change], input="keyboard"),
                event("repredict", patch=[], ms=20),
            ]
    while len(sent) < EVENTS * BLOCK / (1.3 * ANNOTATED):
        sent.append(
            event("select", ref=f"t{chance.randrange(len(tree.words))}", selection=[], input="keyboard")
        )
    annotation.accept(
        person,
        site.models,
        item_id,
        annotation.Accept(**stamp()._asdict(), base=None, analysis=answer, events=sent, next=False),
    )
    if chance.random() < 0.02:
        comments.add(person, item_id, stamp(), "@annotator-1 Is this attached right?", flagged=True)


def _highest_ids(site: Site) -> dict[str, int]:
    with site.db.read() as session:
        tables = Base.metadata.tables
        return {name: session.scalar(select(func.max(tables[name].c.id))) or 0 for name in _REPEATED}


def _repeat(site: Site, before: dict[str, int], times: int, annotators: list[int]) -> None:
    """Each repetition of the rows added since ``before`` is a day's work, by other annotators."""
    after = _highest_ids(site)

    def kind(column: Column) -> str | None:
        target = column.table if column.name == "id" else tables.target(column)
        return None if target is None else target.name

    def is_new(column: Column) -> Any:
        return column.between(before[kind(column) or ""] + 1, after[kind(column) or ""])

    def moved(column: Column, days: int) -> Any:
        if isinstance(column.type, UTCTime):
            return func.strftime("%Y-%m-%d %H:%M:%f000", column, f"{days} days", type_=DateTime)
        return column + days if column.name == "day" else column

    def repeated(column: Column, number: int) -> Any:
        name, first = kind(column), annotators[0]
        if name in _REPEATED:
            return case((is_new(column), column + number * (after[name] - before[name])), else_=column)
        if name == "users":
            return case(
                (column >= first, first + (column - first + 6 * number) % len(annotators)), else_=column
            )
        return {
            "events.client_id": literal(f"r{number}") + column,
            "events.tab": literal(f"r{number}") + column,
            "items.position": column + number * MAX_SENTENCES,
            "items.shuffle": (func.random() % 2**40 + 2**40) / cast(2**41, column.type),
            "documents.name": literal(f"text-{number + 1}.jsonl"),
        }.get(str(column), moved(column, number))

    def new_rows(table: Table) -> Any:
        own = [table.c.id] if table.name in _REPEATED else [c for c in table.c if kind(c) in _REPEATED]
        return or_(*map(is_new, own)) if own and table.name not in ("lessons", "leases") else None

    for table in walk.tables():
        if (rows := new_rows(table)) is None:
            continue
        with site.db.write() as session:
            connection = session.connection()
            connection.exec_driver_sql("PRAGMA cache_size = -500000")
            connection.execute(update(table).where(rows).values({c: moved(c, 1 - times) for c in table.c}))
            for number in range(1, times):
                copies = select(*(repeated(column, number) for column in table.c)).where(rows)
                connection.execute(insert(table).from_select(list(table.c), copies))
