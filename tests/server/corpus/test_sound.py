"""Recordings: how they find their documents, and who can fetch which bytes."""

import io
import re
import zipfile

import pytest
from sqlalchemy import select
from tests.formats.test_eaf import TEXT, document
from tests.support.sounds import recording, timed

from treegloss.errors import UserError
from treegloss.server.corpus import deletion, sound
from treegloss.server.corpus.tables import KeptOriginal, Recording
from treegloss.server.platform.database import blobs
from treegloss.server.platform.tables import Blob
from treegloss.server.transfer import imports
from treegloss.server.workspace import annotation


def test_members_fetch_any_range_and_others_nothing(site, access, editor, client, make_glossing):
    project, content = make_glossing(), recording(3, rate=2**21)
    imports.load(
        access("meg", project),
        site.cache,
        io.BytesIO(timed(("a b", "old.wav", 1.5, 2))),
        "t.jsonl",
        "sentences",
    )
    meg, ann, size = editor("meg", project), editor("ann", project), len(content)
    assert ann.next()["sound"] is None

    def attach(data):
        return meg.client.post(
            f"{meg.base}/documents/1/recordings", data={"file": (io.BytesIO(data), "a.wav")}
        )

    assert "not a recording" in attach(b"<script>").json["message"]
    attach(recording(1))
    attached = attach(content).json
    assert ann.next()["sound"] == {"recording": attached["id"], "start": 1.5, "end": 2}
    url, edge = attached["url"], blobs.CHUNK_BYTES
    assert (ann.client.get(url).data, ann.client.get(url).mimetype) == (content, "audio/wav")
    for wanted, start, stop in (
        (f"{edge - 2}-{edge + 1}", edge - 2, edge + 2),
        ("-5", size - 5, size),
        (f"{size - 3}-{size + 9}", size - 3, size),
        ("7-", 7, 7 + 4 * 2**20),
    ):
        answer = ann.client.get(url, headers={"Range": f"bytes={wanted}"})
        assert (answer.status_code, answer.headers["Content-Range"]) == (
            206,
            f"bytes {start}-{stop - 1}/{size}",
        )
        assert answer.data == content[start:stop]
    assert ann.client.get(url, headers={"Range": f"bytes={size}-"}).status_code == 416
    assert [client(name).get(url).status_code for name in (None, "out")] == [401, 404]
    assert ann.client.get(url.replace(f"/{project}/", f"/{make_glossing()}/", 1)).status_code == 404
    deletion.purge_document(site.db, 1)
    with site.db.read() as session:
        assert session.query(Blob).filter(Blob.id.not_in(select(KeptOriginal.blob_id))).count() == 0


def test_recordings_in_a_zip_find_their_sentences(site, access, make_glossing):
    meg, file = access("meg", make_glossing()), io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("1.jsonl", timed(("a", "file:///C:/My%20Story.WAV", 0, 1)))
        archive.writestr("2.jsonl", timed(("b", "x.wav", 0, 1), ("c", "y.wav", 0, 1), ("d", "z.wav", 0, 1)))
        for name in ("my story", "x", "y", "stray"):
            archive.writestr(f"sound/{name}.wav", recording(1))
    assert (
        "stray.wav is left out" in imports.load(meg, site.cache, file, "all.zip", "sentences")["warnings"][0]
    )

    def heard():
        names = {one.id: one.name for one in sound.of_project(meg)}
        return [
            (found := annotation.open_item(meg, site.models, n).sound) and names[found.recording]
            for n in (1, 2, 3, 4)
        ]

    assert heard() == ["my story.wav", "x.wav", "y.wav", None]
    with pytest.raises(UserError, match="None is called stray"):
        sound.attach(meg, 2, io.BytesIO(recording(1)), "stray.wav")
    sound.attach(meg, 2, io.BytesIO(recording(1)), "Z.wav")
    assert heard()[1:] == ["x.wav", "y.wav", "Z.wav"]


def test_each_media_file_of_an_elan_file_has_its_own_offset(site, access, make_glossing):
    media = (
        ("talk.mp4", "video/mp4", 2000),
        ("talk.wav", "audio/x-wav", 14000),
        ("far.wav", "audio/x-wav", 0),
    )
    links = "".join(
        f'<MEDIA_DESCRIPTOR MEDIA_URL="file:///D:/{name}" MIME_TYPE="{kind}" TIME_ORIGIN="{offset}"/>'
        for name, kind, offset in media
    )
    text = re.sub("<HEADER[^>]*/>|<HEADER.*</HEADER>", f"<HEADER>{links}</HEADER>", document(TEXT))
    meg = access("meg", make_glossing())
    imports.load(meg, site.cache, io.BytesIO(text.encode()), "talk.eaf", "sentences")
    for name, start in (
        ("talk.wav", 15),
        ("Talk.MP4", 3),
        ("far.mp3", 1),
        ("talk.mp3", 15),
        ("small.webm", 3),
    ):
        sound.attach(meg, 1, io.BytesIO(recording(1)), name)
        heard = annotation.open_item(meg, site.models, 1).sound
        assert (heard.start, heard.end) == (start, start + 2), name


def test_a_spoken_treebank_has_its_times_on_the_tokens(site, access, make_project):
    meg = access("meg", make_project())
    rows = [f"{n}\tw\t_\t_\t_\t_\t_\t_\t_\tAlignBegin={500 * n}|AlignEnd={500 * n + 400}\n" for n in (1, 2)]
    imports.load(meg, site.cache, io.BytesIO("".join(rows).encode()), "s.conllu", "sentences")
    sound.attach(meg, 1, io.BytesIO(recording(2)), "s.wav")
    assert annotation.open_item(meg, site.models, 1).sound.model_dump() == {
        "recording": 1,
        "start": 0.5,
        "end": 1.4,
    }


def test_removing_a_recording_leaves_it_to_the_other_document_that_has_it(
    site, access, client, make_glossing
):
    meg, file = access("meg", make_glossing()), io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("both.wav", content := recording(3))
        archive.writestr("one.jsonl", timed(("a b", "both.wav", 0, 1)))
        archive.writestr("two.jsonl", timed(("c d", "both.wav", 1, 2)))
    imports.load(meg, site.cache, file, "all.zip", "sentences")
    first, second = site.db.scalars(select(Recording).order_by(Recording.id))
    assert first.blob_id == second.blob_id
    sound.remove(meg, first.id)
    assert client("ann").get(f"/api/projects/{meg.project.id}/recordings/{second.id}").data == content
    sound.remove(meg, second.id)
    assert not site.db.scalars(select(Blob).filter(Blob.id.not_in(select(KeptOriginal.blob_id))))
