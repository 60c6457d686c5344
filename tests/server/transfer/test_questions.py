"""Where a guess of roles is doubtful, the preview asks, and an import waits for the answer."""

import io
import shlex

import pytest
from click.testing import CliRunner
from tests.formats.test_eaf import document

from treegloss.cli import convert
from treegloss.errors import UserError
from treegloss.formats import GLOSSES, TREES, Reading
from treegloss.server.platform import OPERATOR
from treegloss.server.projects import projects
from treegloss.server.transfer import imports
from treegloss.server.transfer.imports.intake import Choices
from treegloss.server.transfer.uploads import Given

SAID = [("su içti", 0, 900), ("at geldi", 1000, 1900), ("ev yandı", 2000, 2900)]
HEARD = [(text.upper(), start + 20, end) for text, start, end in SAID]
LINES = [text for text, _, _ in SAID]
TWICE = document(("tx@A root", SAID), ("orthography@A root", HEARD))
DOUBTS = {
    "a name for a text": (TREES, "text,zin\n" + "".join(f"tale,{line}\n" for line in LINES), "zin"),
    "no known name": (TREES, "bron,zin\n" + "".join(f"de {n},{x}\n" for n, x in enumerate(LINES)), "zin"),
    "beside glosses": (GLOSSES, "text,dil,gloss\n" + "".join(f"a tale,{x},a b\n" for x in LINES), "dil"),
    "markers": (GLOSSES, "".join(f"\\ref 1\n\\aa a b c d\n\\zz {line}\n" for line in LINES), "\\zz"),
    "one speaker twice": (GLOSSES, TWICE, "tx@A"),
    "the same times twice": (GLOSSES, document(("one root", HEARD), ("other root", SAID)), "other"),
}


@pytest.mark.parametrize(("kind", "text", "name"), DOUBTS.values(), ids=list(DOUBTS))
def test_every_reply_settles_a_question(kind, text, name):
    list(reading := Reading(text, "f.csv", kind=kind))
    ((message, question),) = reading.questions.items()
    assert message in reading.warnings
    for reply in question.replies:
        answered = Reading(text, "f.csv", kind=kind, mapping=reply.mapping)
        lines = [" ".join(one.words if kind == TREES else one.forms) for one in answered]
        assert not answered.questions and (lines == LINES) == (reply.title == f"“{name}”")
        assert all(f"--map {shlex.quote(f'{k}={v}')}" in message for k, v in reply.mapping.items())


@pytest.mark.parametrize(
    "text",
    [
        document(("tx@A root", SAID), ("tx@B root", HEARD)),
        document(("one root", SAID), ("other root", [("evet", 300, 500), ("ha ha", 1700, 2300)])),
        "text,gloss,speaker\n" + "".join(f"su içti,water drank,{name}\n" for name in "ABC"),
    ],
    ids=["two speakers", "overlaps", "one sentence of several speakers"],
)
def test_no_question_without_doubt(text):
    assert list(reading := Reading(text, "f.csv", kind=GLOSSES)) and not reading.questions


def test_an_import_waits_for_the_answer(site):
    access = projects.create(site.db, OPERATOR, "Texts", task="glosses")
    files = [Given("a.eaf", io.BytesIO(TWICE.encode()))]
    preview = imports.preview(access, site.cache, files, Choices(purpose="sentences"))
    assert "same speech" in preview.problem and preview.sentences and not preview.warnings
    with pytest.raises(UserError, match="--map tx@A=text --map orthography@A=keep"):
        imports.load_all(access, site.cache, files, Choices(purpose="sentences"))
    choices = Choices(purpose="sentences", mapping=preview.questions[0].replies[1].mapping)
    assert imports.load_all(access, site.cache, files, choices)["sentences"] == 3


def test_doubled_speech_is_copied_but_not_converted(tmp_path):
    (tmp_path / "a.eaf").write_text(TWICE)

    def converted(name, *options):
        arguments = [str(tmp_path / "a.eaf"), "-o", str(tmp_path / name), *options]
        result = CliRunner().invoke(convert.command, arguments)
        return (tmp_path / name).read_text() if (tmp_path / name).exists() else str(result.exception)

    assert converted("b.eaf") == TWICE
    assert "--map orthography@A=keep" in converted("b.jsonl")
    assert converted("b.jsonl", "--map", "orthography@A=keep").count("\n") == 3


def test_an_import_tokenises_by_the_projects_language(site):
    access = projects.create(site.db, OPERATOR, "Trees", settings={"language": "English"})
    files = [Given("a.txt", io.BytesIO(b"Kim's cat isn't wet."))]
    assert imports.preview(access, site.cache, files, Choices(purpose="sentences")).counts["tokens"] == 7
