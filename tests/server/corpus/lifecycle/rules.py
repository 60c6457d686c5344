"""The five rules of the lifecycle, each as a check of what a ``Team`` can observe."""

from collections import Counter

from sqlalchemy import select
from tests.server.corpus.lifecycle.team import JUDGES, marks
from tests.support import lexicon

from treegloss.server.adjudication.tables import VersionPair
from treegloss.server.corpus import queries

TO_DO = ("open", "skipped", "returned")


def accepted_work_stays(team):
    """It is in the download, the search and the model until somebody has knowingly taken it away."""
    sentences = team.sentences()
    expected = {id: mark for id, mark in team.accepted.items() if id in sentences}
    assert marks(team.download()) == set(expected.values())
    found = team.get("res", "/search?q=/^w|^bl/")
    assert marks(found) >= set(expected.values()), found
    with team.site.db.read() as session:
        known = {key: marks(analysis) for _, key, analysis in session.execute(queries.accepted(team.project))}
    assert set().union(*known.values()) >= {mark for id, mark in expected.items() if id not in team.forgotten}
    if team.get("res", "/progress")["model"]["training"] is None:
        ever = {row.revision_id for row in team.rows() if row.revision_id} | team.learned
        with team.site.models.use(team.project) as live:
            assert {key for key in ever if key in live.model} == known.keys()
        team.learned |= known.keys()


def readers_get_accepted_work_alone(team):
    """They find all of it, but for restricted texts and what is being annotated anew, and nothing else."""
    sentences, closed = team.sentences(), set()
    for text in team.get("res", "/texts")["texts"]:
        if text["is_restricted"]:
            closed |= {one["id"] for one in team.get("res", f"/texts/{text['id']}")["sentences"]}
    assert closed >= team.restricted & sentences.keys()
    shown = {id for id, one in sentences.items() if one.status not in ("blind", "sealed")} - closed
    found = team.get("res", "/read/search?q=/^w|^bl/")
    assert marks(found) == {mark for id, mark in team.accepted.items() if id in shown}


def blind_work_stays_blind(team):
    """Nobody sees a colleague's version too early, and agreement takes none made after seeing one."""
    sentences = team.sentences()
    secret = {mark: work for mark, work in team.versions.items() if mark not in team.public}
    for name in sorted(team.members):
        unseen = {m: w for m, w in secret.items() if w.author != name and m not in team.seen[name]}
        unseen = {mark: work for mark, work in unseen.items() if work.sentence in sentences}
        if not unseen:
            continue
        shown = shown_to(team, name, {work.sentence for work in unseen.values()}) & unseen.keys()
        team.seen[name] |= shown
        for mark in shown:
            sentence = sentences[unseen[mark].sentence]
            is_further = sentence.id in team.accepted and sentence.id not in team.forgotten
            assert is_further or not _has_work_left(team, name, sentence), f"{name} sees {mark}"
    with team.site.db.read() as session:
        pairs = session.scalars(select(VersionPair).filter_by(project_id=team.project)).all()
    for pair in pairs:
        for key in (pair.first_revision_id, pair.second_revision_id):
            (mark,) = marks(team.revision(key).analysis)
            assert mark not in team.versions or team.versions[mark].is_independent


def nothing_is_stuck(team):
    """Somebody can act on every unfinished sentence, or a manager can free it."""
    for sentence in team.sentences().values():
        if sentence.status == "accepted":
            continue
        opened = (team.get(name, f"/items/{sentence.id}") for name in sorted(team.members))
        if not any(item and not item["locked"] and item["status"] != "accepted" for item in opened):
            page = team.clients["meg"].get(f"/projects/{team.project}/assignment").text
            is_training = team.get("meg", "/progress")["model"]["training"]
            assert sentence.batch_id or "Stop waiting" in page or is_training, sentence.status


def counts_are_true(team):
    """Every count and list equals what the database holds."""
    sentences = team.sentences().values()
    states = Counter(one.status for one in sentences)
    expected = {
        "open": states["open"] + states["returned"],
        "skipped": states["skipped"],
        "blind": states["blind"],
        "review": states["review"] + states["sealed"],
        "accepted": sum(one.id in team.accepted for one in sentences),
    }
    progress, dashboard = team.get("res", "/progress"), team.get("res", "/dashboard")
    for status, number in expected.items():
        listed = team.get("res", f"/sentences?status={status}")
        assert listed["total"] == len(listed["sentences"]) == number, status
        assert progress[status] == dashboard["counts"][status] == number, status
        assert status == "accepted" or {row["item"]["status"] for row in listed["sentences"]} <= {status}
    assert progress["total"] == sum(row["total"] for row in dashboard["documents"]) == len(sentences)
    texts = [text["counts"] for text in team.get("res", "/texts")["texts"]]
    assert [sum(one[key] for one in texts) for key in ("total", "accepted")] == [
        len(sentences),
        expected["accepted"],
    ]
    adjudicated = sum(one.status == "accepted" and one.wanted is not None for one in sentences)
    downloads, review = team.get("res", "/exports/counts")["counts"], team.get("meg", "/review")
    assert (downloads["all"], downloads["everything"]) == (expected["accepted"], len(sentences))
    assert downloads["adjudicated"] == review["counts"]["adjudicated"] == adjudicated
    assert sum(person["adjudicated"] for person in dashboard["people"]) == adjudicated
    assert len(review["items"]) + review["counts"]["withheld"] == expected["review"]
    for batch in team.get("meg", "/batches")["batches"]:
        own = [one.status for one in sentences if one.batch_id == batch["id"]]
        assert (batch["total"], batch["done"]) == (len(own), sum(s not in (*TO_DO, "blind") for s in own))
        assert {user["name"] for user in batch["users"]} <= team.members


def questions_arrive(team):
    """Each is in the inbox of somebody who can answer, unless all of those are blind to its sentence yet."""
    sentences = team.sentences()
    waiting = {mark: asked for mark, asked in team.questions.items() if asked.sentence in sentences}
    inboxes = {name: marks(team.get(name, "/api/inbox")) for name in team.members} if waiting else {}
    for mark, asked in waiting.items():
        judges = [name for name in JUDGES if name in team.members and name != asked.author]
        if judges and not any(mark in inboxes[name] for name in team.members - {asked.author}):
            assert sentences[asked.sentence].status in ("blind", "sealed"), f"{mark} reached nobody"
            assert not asked.was_promised, f"{mark} did not reach those who were named"


def entries_follow_the_sentences(team):
    if team.kind == "glosses":
        team.site.jobs.drain(("quick",), ("lexicon",))
        lexicon.check(team.site, team.project)


ALL = (
    accepted_work_stays,
    readers_get_accepted_work_alone,
    blind_work_stays_blind,
    nothing_is_stuck,
    counts_are_true,
    questions_arrive,
)
ALL += (entries_follow_the_sentences,)


def shown_to(team, name, sentence_ids):
    """The marks that this person is shown, by any route that tells of analyses."""
    paths = ["/api/inbox", "/search?q=blim", "/scheme" if team.kind == "trees" else "/lexicon"]
    if name in JUDGES:
        paths += ["/agreement", "/log"]
    for id in sentence_ids:
        paths += [f"/items/{id}", f"/items/{id}/history", f"/texts/{id}"]
    if team.kind == "glosses":
        paths += [f"/glosses/texts/{id}" for id in {one.document_id for one in team.sentences().values()}]
    return marks([team.get(name, path) for path in paths])


def _has_work_left(team, name, sentence):
    """Whether this person has yet to finish their part of the sentence's batch, or the sentence itself."""
    batches = {batch["id"]: batch for batch in team.get("meg", "/batches")["batches"]}
    if sentence.batch_id and name in {user["name"] for user in batches[sentence.batch_id]["users"]}:
        others = (one for one in team.sentences().values() if one.batch_id == sentence.batch_id)
        return any(
            one.status in ("open", "skipped", "blind") and one.id not in team.finished[name] | team.reopened
            for one in others
        )
    return name not in JUDGES and sentence.status == "blind"
