"""Every command and every Python example in the docs is run, on files made from the demo's."""

import re
import shlex
import shutil
import zipfile
from contextlib import chdir
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner
from tests.support import PASSWORD, manual, seed_trees
from tests.support.glosses import demo_seed
from tests.support.manual import PAGES

from treegloss import demo
from treegloss.cli import COMMANDS, main
from treegloss.formats import render
from treegloss.settings import Settings

NOT_RUN = {
    "docker ": "needs a Docker engine",
    "make ": "installs, and runs these very tests",
    "python3 -m venv ": "installs; tests/deployment/test_wheel.py does so from the wheel",
    "python benchmarks/": "needs other people's data, and many minutes",
    "python -m benchmarks.": "needs other people's data, and many minutes",
}
NEVER_END = ("serve", "demo")
"""Here their options are only parsed. The fixture ``server`` and the test of the demo run them."""
PYTHON_ELSEWHERE = {
    "docs/api.md": "tests/server/platform/test_api_manual.py",
    "docs/log.md": "tests/server/activity/test_log.py",
    "docs/studies.md": "tests/server/activity/test_log.py",
}
"""These need a server, or work that has been logged."""

PLACEHOLDERS = {
    "": {"PROJECT": "Novels", "NAME": "annotator-1", "OUT": "out.jsonl", "SEED": "seed.export"}
    | dict.fromkeys(("FILE", "INPUT", "GOLD"), "first.cgel"),
    "user add": {"NAME": "annotator-2"},
    "project": {"NAME": "Novels", "USER": "annotator-1"},
    "project add": {"NAME": "Poems"},
    "import": {"PURPOSE": "trees"},
    "release": {"NAME": "0.1"},
    "release add": {"NAME": "0.2"},
    "archive export": {"FILE": "out.zip"},
    "archive import": {"FILE": "made.treegloss.zip --name Copy"},
    "rewrite": {"RULES": "attach.rules"},
    "gloss": {"INPUT": "test.txt", "SEED": "texts.txt"},
    "agreement": {"FILE": "annotator-1.cgel", "FILE...": "annotator-2.cgel"},
}
"""What the capitals of a synopsis stand for, by command."""
SLOW = ("simulate", "restore")
"""These are run as the examples have them, and not again as their synopses do."""
QUICKLY = {"simulate": {"cores": 1, "runs": 1, "seed_size": 5, "batch": 4, "strategies": ["random"]}}


def command_of(arguments):
    command = main.get_command(None, arguments[0])
    assert command, arguments
    if hasattr(command, "commands") and arguments[1:]:
        return " ".join(arguments[:2]), command.commands[arguments[1]]
    return arguments[0], command


def options_of(command):
    return {text for one in command.params for text in (*one.opts, *one.secondary_opts) if text[0] == "-"}


def run(line):
    line = line.replace("/srv/treegloss", "data").replace("/srv/", "")
    arguments = shlex.split(line, comments=True)[1:]
    assert not any(argument.startswith("/") for argument in arguments), line
    if arguments[0] in NEVER_END:
        command_of(arguments)[1].make_context(arguments[0], arguments[1:])
        return
    answer = "y\n" if arguments[0] == "erase" else f"{PASSWORD}\n"
    result = CliRunner().invoke(main, arguments, input=answer, catch_exceptions=False, default_map=QUICKLY)
    assert result.exit_code == 0, f"{line}\n{result.output}"


def shell_lines(page):
    lines = (line for block in manual.blocks(page, "sh") for line in block.splitlines())
    return [line.removeprefix(".venv/bin/") if "bin/treegloss" in line else line for line in lines]


def synopses():
    spans = (token.content for page in PAGES for token in manual.inline(page) if token.type == "code_inline")
    return sorted({span for span in spans if re.match(r"treegloss [a-z]", span)})


def write_files():
    trees, glosses = seed_trees(18), demo_seed(40)  # Too few trees for a guide, which is slow to train.
    for name, values, format in (
        ("seed.export", trees[:12], "export"),
        ("corpus.export", trees, "export"),
        ("first.cgel", trees[12:15], "cgel"),
        ("finished.export", trees[15:], "export"),
        ("annotator-1.cgel", trees[:3], "cgel"),
        ("annotator-2.cgel", trees[:3], "cgel"),
        ("texts.txt", glosses[:10], "markers"),
        ("corpus.txt", glosses[:30], "markers"),
        ("test.txt", glosses[30:], "markers"),
    ):
        Path(name).write_text(render(values, format).text, encoding="utf-8")
    Path("lexicon.sfm").write_text("\\lx ev\n\\ps n\n\\ge house\n", encoding="utf-8")
    Path("checks.json").write_text(manual.blocks("docs/checks.md", "json")[0], encoding="utf-8")
    Path("attach.rules").write_text(manual.blocks("docs/rewriting.md", "text")[0], encoding="utf-8")
    sentences = demo.SENTENCES.read_text(encoding="utf-8").splitlines()
    Path("chapter1.txt").write_text("\n".join(sentences[:3]), encoding="utf-8")
    Path("chapter2.txt").write_text("\n".join(sentences[3:6]), encoding="utf-8")
    spoken = [sentence._replace(meta=(("speaker", "A"),)) for sentence in glosses[:2]]
    Path("story.eaf").write_text(render(spoken, "eaf").text.replace('"ps@A"', '"gn@A"'), encoding="utf-8")
    with zipfile.ZipFile("corpus.zip", "w") as archive:
        archive.write("seed.export")
    with zipfile.ZipFile("texts.zip", "w") as archive:
        archive.writestr("story.txt", render(glosses[:3], "toolbox").text)
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Data")
    for row in ("nummer", "zin"), *enumerate(sentences[:3], 1):
        sheet.append(row)
    book.active.append(["About this list"])
    book.save("sentences.xlsx")


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    """A folder with the files that the docs name, and the server that docs/commands.md sets up."""
    folder = tmp_path_factory.mktemp("examples")
    with chdir(folder), pytest.MonkeyPatch.context() as patch:
        for name in ("data", *Settings.model_fields):
            patch.delenv(f"TREEGLOSS_{name.upper()}", raising=False)
        write_files()
        for line in (
            *shell_lines("docs/commands.md"),
            "treegloss import Novels finished.export --as finished",
            "treegloss release add Novels 0.1",
            "treegloss project add Stories --kind glosses",
            "treegloss user add annotator-1",
            "treegloss project member Novels annotator-1",
            "treegloss archive export Novels -o made.treegloss.zip",
        ):
            run(line)
        yield folder


@pytest.fixture
def folder(prepared, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(prepared, tmp_path / "examples"))


@pytest.mark.parametrize("page", [page for page in PAGES if shell_lines(page) and page != "docs/commands.md"])
def test_commands_run(page, folder):
    for line in shell_lines(page):
        if not line.startswith(tuple(NOT_RUN)):
            assert line.startswith("treegloss "), f"Run this, or say in NOT_RUN why not: {line}"
            run(line)


def test_no_command_hides_in_a_block_of_no_language():
    assert [page for page in PAGES if re.search(r"^treegloss ", "".join(manual.blocks(page, "")), re.M)] == []


@pytest.mark.parametrize("synopsis", synopses())
def test_a_command_in_a_table_or_a_sentence_runs_without_its_optional_parts(synopsis, folder):
    words = re.sub(r"\[.*?\]", "", synopsis).split()
    name, command = command_of(words[1:])
    assert set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", synopsis)) <= options_of(command)
    is_only_named = synopsis == f"treegloss {name}" and any(one.required for one in command.params)
    if not is_only_named and name not in SLOW:
        values = PLACEHOLDERS[""] | PLACEHOLDERS.get(words[1], {}) | PLACEHOLDERS.get(name, {})
        run(" ".join(values.get(word) or values.get(word.removesuffix("..."), word) for word in words))


@pytest.mark.parametrize("page", [page for page in PAGES if manual.blocks(page, "python")])
def test_python_examples_run(page, folder):
    if page in PYTHON_ELSEWHERE:
        assert f'manual.run_python("{page}")' in manual.text(PYTHON_ELSEWHERE[page])
    else:
        manual.run_python(page)


@pytest.mark.parametrize("name", COMMANDS)
def test_the_manual_has_every_command_and_option(name):
    page = manual.text("docs/commands.md")
    told = page + {
        "serve": " ".join(f"--{setting.replace('_', '-')}" for setting in Settings.model_fields),
        "simulate": manual.text("docs/simulation.md"),
    }.get(name, "")  # tests/deployment/test_settings.py finds each setting in docs/deployment.md.
    command = main.get_command(None, name)
    for subname, one in getattr(command, "commands", {"": command}).items():
        assert f"`treegloss {name} {subname}".strip() in page
        assert options_of(one) - set(re.findall(r"--?[a-z][a-z-]*", told)) <= {"--output"}
