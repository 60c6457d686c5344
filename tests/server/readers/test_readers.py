"""What reaches a reader on the wire, by every route that there is."""

import io
import re
import zipfile
from functools import cache
from html import unescape

import pytest
import soundfile
from tests.support import crawling, sites, teams, updating
from tests.support.editor import Editor
from tests.support.furnishing import analysis, furnish, ids_of
from tests.support.glossed import glossed
from tests.support.reading import as_reader, output, restrict, secrets, shelf
from tests.support.sounds import recording
from tests.support.studies import Study

from treegloss.server.accounts import accounts
from treegloss.server.corpus import sound
from treegloss.server.platform import Permission
from treegloss.server.platform.web import guard

FOR_READERS = {
    "activity.overview",
    "readers_api.copy_examples",
    *(f"readers.{name}" for name in ("index", "read", "search", "lexicon", "entry")),
    *(
        f"readers_api.{name}"
        for name in ("list_texts", "read", "play", "play_sentence", "search", "list_entries", "show_entry")
    ),
}


def planted(site, client, kind):
    """A project in which every secret begins with zq. Ann has worked in it, and is then made a reader."""
    if kind == "glosses":
        ids = furnish(site, client, kind, "zqwork")
    else:  # The guard comes before a route asks for its kind of project, so one kind has all the rest.
        ids = {"project_id": [sites.make_project(site, sentences=["zqwork"])], "item_id": []}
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
    rules = [rule for rule in app.url_map.iter_rules() if guard.needs(app, rule.endpoint) == Permission.READ]
    assert {rule.endpoint for rule in rules} == FOR_READERS
    assert all(rule.methods == {"GET", "HEAD", "OPTIONS"} for rule in rules)
    ids, reader = planted(site, cache(client), kind)
    query, answers = {"q": "*", "form": "blam", "text": "q"}, {}
    for rule, method, arguments, path in crawling.routes(app, ids):
        is_open = rule.endpoint in FOR_READERS or "project_id" not in arguments
        is_tried = (rule.endpoint, method) in answers or kind == "trees"
        if re.search("sign_(in|out)", rule.endpoint) or (is_tried and not is_open):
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


def test_nothing_restricted_is_heard_by_a_reader_or_on_a_web_site(site, client, make_glossing):
    meg = updating.Manager(site, client("meg"), make_glossing())
    said = [("open", "a", 0, 1), ("open", "b", 0, 2), ("closed", "b", 1, 3), ("closed", "c", 0, 1)]
    names = "title", "media", "start", "end"
    told = [
        glossed("ev", "house")._replace(meta=tuple(zip(names, map(str, one), strict=True))) for one in said
    ]
    meg.add(told, "finished", format="gloss-jsonl")
    (_, closed), reader = meg.get("/texts")["texts"], as_reader(site, client, meg.id)
    document, tone = closed["document"]["id"], recording(3)
    paths = [f"recordings/{sound.attach(meg.access, document, io.BytesIO(tone), name).id}" for name in "abc"]
    paths += [f"sound/{one['id']}" for one in reader.get("/read/search?q=ev")["sentences"]]

    def heard():
        return [reader.client.get(f"{reader.base}/read/{path}", buffered=True) for path in paths]

    assert {answer.status_code for answer in heard()} == {200}
    restrict(meg, closed["id"])
    assert [answer.status_code for answer in heard()] == [200, 404, 404, 200, 200, 404, 404]
    samples, rate = soundfile.read(io.BytesIO(overlapped := heard()[4].data))
    assert abs(samples[:rate]).max() > 0.1 > 10 * abs(samples[int(1.3 * rate) :]).max()
    job, _ = output(site, meg, format="html")
    with zipfile.ZipFile(io.BytesIO(meg.client.get(job["download"]).data)) as packed:
        files = [packed.read(name) for name in packed.namelist() if name.endswith(".mp3")]
    assert files == [heard()[3].data, overlapped]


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
    form = {"data": {"name": "ann", "role": "reader"}, "headers": {"X-Requested-With": "form"}}
    assert "leaves any study" in meg.client.post(f"/projects/{project}/members", **form).json["message"]
    for name in ("ann", "bob"):
        meg.call("POST", "/members", {"name": name, "role": "reader"})
    assert meg.next()["id"] == item["id"] and not meg.get("/batches")["batches"][0]["users"]
    meg.call("POST", "/batches", batch | {"name": "Again"}, 422)
    meg.act("comments", item, text="@bob @res zqquestion")
    assert meg.get("/people")["names"] == ["admin", "meg", "res"]
    assert bob.client.get("/api/inbox").json["total"] == 0
    arm.call("POST", "/next", {}, 404)
    assert len(shelf(Editor(ann.client, project))["seed"]) == 30 and "study" not in ann.client.get("/").text
