"""What reaches a reader on the wire, by every route that there is."""

import io
import re
from functools import cache
from html import unescape

import pytest
from tests.support import crawling, teams, updating
from tests.support.editor import Editor
from tests.support.furnishing import analysis, fields, furnish, ids_of
from tests.support.glossed import glossed
from tests.support.reading import as_reader, restrict, secrets, shelf
from tests.support.sounds import recording
from tests.support.studies import Study

from treegloss.server.accounts import accounts
from treegloss.server.corpus import sound
from treegloss.server.platform import Permission
from treegloss.server.platform.web import guard

FOR_READERS = {
    "activity.overview",
    *(f"readers.{name}" for name in ("index", "read", "search", "lexicon", "entry")),
    *(
        f"readers_api.{name}"
        for name in ("list_texts", "read", "play", "search", "list_entries", "show_entry")
    ),
}


def test_a_reader_has_few_routes_and_all_of_them_only_read(app):
    rules = [rule for rule in app.url_map.iter_rules() if guard.needs(app, rule.endpoint) == Permission.READ]
    assert {rule.endpoint for rule in rules} == FOR_READERS
    assert all(rule.methods == {"GET", "HEAD", "OPTIONS"} for rule in rules)


def planted(site, client, kind):
    """A project in which every secret begins with zq. Ann has worked in it, and is then made a reader."""
    ids = furnish(site, client, kind, "zqwork")
    meg = updating.Manager(site, client("meg"), project := ids["project_id"][0])
    meg.call("PATCH", "", {"name": "Tales", "description": "Old tales"})
    notes = (("annotator", "zqperson"), ("discussion", "zqthread"), ("comment", "zqnote"))
    told = [
        analysis(kind, word)._replace(meta=(("title", title), ("speaker", speaker), *notes))
        for word, title, speaker in [("lion", "Open", "Ayşe"), ("zqsacred", "zqtitle", "zqspeaker")]
    ]
    format = "jsonl" if kind == "trees" else "gloss-jsonl"
    meg.add(told, "finished", "tales.jsonl", format)
    meg.add([analysis(kind, "zqunfinished")._replace(meta=told[0].meta)], kind, "rest.jsonl", format)
    if kind == "glosses":  # A written entry is the lexicon's own, and no secret.
        meg.call("PATCH", "/lexicon/word-list", {"remove": [{"form": "zqwork", "gloss": "zqwork"}]}, 204)
    for text in meg.get("/texts")["texts"]:
        if text["title"] in ("zqtitle", "seed.jsonl", "zqwork"):
            restrict(meg, text["id"])
    with site.db.write() as session:
        session.merge(accounts.named(site.db, "bob")).name = "zqcolleague"
    site.jobs.drain(("quick",))
    found = ids_of(site, project)
    items = ids["item_id"] + [meg.item(name).id for name in ("lion", "zqsacred", "zqunfinished")]
    entries = found["entry_id"][:2] + found["entry_id"][-3:]
    return ids | {"item_id": items, "entry_id": entries}, as_reader(site, client, project, "ann")


@pytest.mark.parametrize("kind", ["trees", "glosses"])
def test_no_route_tells_a_reader_a_secret(app, site, client, kind):
    ids, reader = planted(site, cache(client), kind)
    query, answers = fields(ids) | {"q": "*", "form": "blam", "text": "q"}, {}
    for rule, method, arguments, path in crawling.routes(app, ids):
        is_open = rule.endpoint in FOR_READERS or "project_id" not in arguments
        if re.search("sign_(in|out)", rule.endpoint) or (not is_open and (rule.endpoint, method) in answers):
            continue
        answer = reader.client.open(path, method=method, query_string=query, json={}, buffered=True)
        assert answer.status_code < 500 and (is_open or answer.status_code == 403), (method, path)
        assert not secrets(answer.get_data().decode(errors="replace")), (method, path)
        answers.setdefault((rule.endpoint, method), []).append(answer.status_code)
    assert 200 in answers["readers.read", "GET"] and shelf(reader) == {"Open": ["lion blam"]}
    assert reader.get("/read/search?q=*") | {"sentences": []} == {
        "hits": 2,
        "total": 1,
        "unindexed": 0,
        "sentences": [],
    }
    for asked in ("field=metadata&q=zq", "field=sentence:annotator&q=zq", "field=pattern&q={meta=/zq/}"):
        reader.get(f"/read/search?{asked}", 422)
    for tier in ("discussion", "comment", '"Comment"'):
        reader.get(f"/read/search?field=pattern&q={{tier.{tier}=*}}", 422)
    assert reader.get("/read/search?field=pattern&q={tier.speaker=*}")["hits"] == 1

    waiting, seen = ["/"], set()
    while waiting:  # Every link and form that a reader is shown leads somewhere.
        answer = reader.client.get(path := waiting.pop(), follow_redirects=True)
        assert answer.status_code == 200 and not secrets(answer.text), path
        links = {unescape(one) for one in re.findall(r'(?:<a [^>]*href|action)="(/[^"#]*)', answer.text)}
        waiting += (new := {one for one in links if one.startswith("/projects")} - seen)
        seen |= new
    assert any("/read/lexicon/" in path for path in seen) == (kind == "glosses") and len(seen) > 3


def test_a_reader_sees_no_work_before_it_is_accepted(site, client, make_glossing):
    project = make_glossing(sentences=["ev gel", "su"])
    teams.plan(site, project, share=100)
    reader, (ann, bob, meg) = (
        as_reader(site, client, project),
        (Editor(client(n), project) for n in ("ann", "bob", "meg")),
    )
    for person, glosses in ((ann, "house zqcome"), (bob, "house zqgo")):
        person.accept(item := person.next(), glossed("ev gel", glosses), next=False)
    assert meg.get("/lexicon/entries")["total"] and not reader.get("/read/lexicon")["total"]
    assert shelf(reader) == {} and not reader.get("/read/search?q=ev")["hits"]
    meg.accept(meg.get(f"/items/{item['id']}"), glossed("ev gel", "house come"), next=False)
    assert shelf(reader) == {"sentences": ["ev gel"]}
    assert [one["senses"][0]["glosses"] for one in reader.get("/read/lexicon")["entries"]] == [
        ["house"],
        ["come"],
    ]


def test_a_recording_is_heard_only_if_nothing_restricted_is_said_in_it(site, client, make_glossing):
    meg = updating.Manager(site, client("meg"), make_glossing())
    said = [("open", "a.wav"), ("open", "b.wav"), ("closed", "b.wav"), ("closed", "c.wav")]
    told = [glossed("ev", "house")._replace(meta=(("title", title), ("media", name))) for title, name in said]
    meg.add(told, "finished", format="gloss-jsonl")
    (_, closed), reader = meg.get("/texts")["texts"], as_reader(site, client, meg.id)
    files = (
        sound.attach(meg.access, closed["document"]["id"], io.BytesIO(recording(n)), f"{name}.wav")
        for n, name in enumerate("abc", 1)
    )
    paths = [f"{reader.base}/read/recordings/{file.id}" for file in files]
    assert [reader.client.get(path, buffered=True).status_code for path in paths] == [200] * 3
    restrict(meg, closed["id"])
    assert [reader.client.get(path, buffered=True).status_code for path in paths] == [200, 404, 404]
    assert [bool(one["sound"]) for one in reader.get("/read/search?q=ev")["sentences"]] == [True, False]


def test_whoever_is_made_a_reader_leaves_their_work_threads_and_studies(site, client, make_glossing):
    seed = [glossed(f"ev{n}-ler gel", "house-PL come") for n in range(30)]
    project = make_glossing(seed=seed, sentences=["ev", "su"])
    meg, bob = (Editor(client(name), project) for name in ("meg", "bob"))
    batch = {"name": "His", "users": [teams.user_id(site, "bob")], "size": 1}
    meg.call("POST", "/batches", batch)
    item = bob.next()
    study = Study(site, client, project, selections=["sequential"], seed_size=3)
    ann = study.join("ann")
    arm = ann.begin()
    for name in ("ann", "bob"):
        meg.call("POST", "/members", {"name": name, "role": "reader"})
    assert meg.next()["id"] == item["id"] and not meg.get("/batches")["batches"][0]["users"]
    meg.call("POST", "/batches", batch | {"name": "Again"}, 422)
    meg.act("comments", item, text="@bob @res zqquestion")
    assert meg.get("/people")["names"] == ["admin", "meg", "res"]
    assert bob.client.get("/api/inbox").json["total"] == 0
    arm.call("POST", "/next", {}, 404)
    assert len(shelf(Editor(ann.client, project))["seed"]) == 30 and "study" not in ann.client.get("/").text
