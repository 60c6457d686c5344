"""A project with one of everything that has an id, and one text wherever people can give any."""

import io
from urllib.parse import urlencode

from sqlalchemy import select
from tests.support import seed_trees, sites, studies, teams
from tests.support.editor import Editor, phrase
from tests.support.glosses import demo_seed
from tests.support.sounds import recording

from treegloss.formats import render
from treegloss.glosses.sentence import Morpheme, Sentence, Word
from treegloss.server.platform.database import walk
from treegloss.server.platform.tables import Base

_TABLES = {
    "item_id": "items",
    "document_id": "documents",
    "revision_id": "revisions",
    "comment_id": "comments",
    "job_id": "jobs",
    "upload_id": "uploads",
    "batch_id": "batches",
    "study_id": "studies",
    "recording_id": "recordings",
    "invitation_id": "invitations",
    "notice_id": "notices",
    "preview_id": "previews",
    "release_id": "releases",
    "entry_id": "entries",
}


def analysis(kind, text, label=""):
    if kind == "trees":
        return phrase([text, "blam"], text + label)._replace(id=text)
    words = (Word(form, (Morpheme(form, text + label, text),)) for form in (text, "blam"))
    return Sentence(tuple(words), translations=(("en", text),), id=text)


def furnish(site, client, kind, text):
    """Its ids, by the names that routes have for them. ``client`` signs somebody in."""
    is_trees, given = kind == "trees", analysis(kind, text)
    make, seed = (sites.make_project, seed_trees(8)) if is_trees else (sites.make_glossing, demo_seed(8))
    project = make(site, [given, *seed], [f"{text} blam"] * 4, name=f"{text} {kind}")
    teams.plan(site, project, share=100)
    meg, ann, bob = (Editor(client(name), project) for name in ("meg", "ann", "bob"))

    def upload(path, name, content, **fields):
        answer = meg.client.post(meg.base + path, data={"file": (io.BytesIO(content), name), **fields})
        assert answer.status_code == 200, answer.json

    file = render([analysis(kind, text, "R")], "jsonl" if is_trees else "gloss-jsonl").text.encode()
    upload("/imports", f"{text}.jsonl", file, purpose="reference")
    upload("/uploads", f"{text}.jsonl", file)
    site.jobs.drain(("quick",))
    seed_id, sentences_id, reference_id = ids_of(site, project)["document_id"]
    upload(f"/documents/{sentences_id}/recordings", f"{text}.wav", recording(1))
    meg.call("PATCH", f"/documents/{sentences_id}", {"name": text})
    meg.call("PATCH", "", {"description": text})
    meg.call("PUT", "/guidelines", {"base": 0, "text": f"# {text}\n\n{text}\n\n[{text}]({text})"})
    meg.call("POST", "/invitations", {"role": "annotator", "note": text})
    teams.plan(site, project, share=100, practice_document=reference_id)
    ann.accept(ann.call("POST", "/practice")["item"], given, next=False)

    item = ann.next()
    ann.act("comments", item, text=f"@meg {text}", anchor={"tokens": [0], "text": text})
    ann.act("flag", item, text=text, flagged=True)
    ann.accept(item, given, next=False, model=text, tab=text)
    bob.accept(bob.next(), analysis(kind, text, "B"), next=False)
    bob.act("skip", bob.next(), reason=text, next=False)
    people = [teams.user_id(site, name) for name in ("ann", "bob")]
    meg.call("POST", "/batches", {"name": text, "users": people, "size": 1})
    search = {"name": text, "query": {"q": "blam"}}
    ann.call("POST", "/searches", search)
    meg.call("POST", "/hit-batches", search | {"user": people[1]})
    plan = studies.plan(site, project, name=text, consent=text, pool=[seed_id], seed_size=2)
    meg.call("POST", "/studies", plan, 201)
    if is_trees:
        meg.call("PATCH", "/scheme/parts", {"scheme": {"tags": [{"label": text, "description": text}]}})
        meg.call("POST", "/scheme/renamings", {"kind": "tags", "old": "X", "new": f"{text}N"})
        meg.call("POST", "/rewriting/rules", {"name": text, "rules": f"% {text}\nX=x\n\nrelabel x Y"})
        previewed = {"kind": "tags", "old": "X", "new": f"{text}P"}
        meg.get(f"/scheme/renamings/preview?{urlencode(previewed)}")
    else:
        meg.call("POST", "/glosses/abbreviations", {"label": "ABC", "meaning": text})
        meg.call("PATCH", "/lexicon/word-list", {"add": [{"form": text, "gloss": text, "note": text}]}, 204)
        change = {"changes": [{"form": "blam", "new_pos": f"{text}N"}], "newest": 2**30}
        meg.get(f"/lexicon/reanalyses/preview?{urlencode(change['changes'][0])}")
        meg.call("POST", "/lexicon/reanalyses", change)
    meg.call("POST", "/review/identical")
    meg.call("POST", "/exports", {"format": "jsonl" if is_trees else "gloss-jsonl", "selection": "all"})
    site.jobs.drain(("quick",))
    simulation = {"seed_size": 1, "batch": 1, "runs": 1, "document": seed_id, "strategies": ["random"]}
    meg.call("POST", "/simulations", simulation | ({"labels": "pos"} if is_trees else {}))
    meg.call("POST", "/releases", {"name": text, "notes": text, "seed": True})
    meg.call("POST", "/archives")
    site.jobs.drain(("quick",))

    found = ids_of(site, project)
    first, reference, copy = found["item_id"][0], found["item_id"][len(seed) + 5], found["item_id"][-1]
    found["item_id"] = [item["id"], first, reference, copy]
    return found | {"project_id": [project], "deleted_id": [project], "user_id": people[:1]}


def ids_of(site, project):
    tables = {name: Base.metadata.tables[table] for name, table in _TABLES.items()}
    with site.db.read() as session:
        return {
            name: sorted(session.scalars(select(table.c.id).where(walk.rows_of(table, [project]))))
            for name, table in tables.items()
        }


def fields(ids):
    """The same ids as queries and bodies name them."""
    item, document, user = ids["item_id"][0], ids["document_id"][0], ids["user_id"][0]
    return (
        dict.fromkeys(("item", "text_id", "around", "after", "before"), item)
        | dict.fromkeys(("document", "test_document"), document)
        | dict.fromkeys(("check_document", "practice_document"), ids["document_id"][2])
        | dict.fromkeys(("documents", "pool", "seed", "test"), (document,))
        | dict.fromkeys(("revision", "first", "second", "base"), ids["revision_id"][0])
        | dict.fromkeys(("user", "annotator", "other"), user)
        | {"items": ids["item_id"], "uploads": ids["upload_id"], "notices": ids["notice_id"], "users": [user]}
        | {"parent": ids["comment_id"][0], "batch": ids["batch_id"][0], "study": ids["study_id"][0]}
        | {"projects": ids["project_id"], "versions": ids["revision_id"][-2:]}
    )
