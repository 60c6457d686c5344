import json
import subprocess
import sys

import pytest
from click.testing import CliRunner
from tests.support import PASSWORD, seed_trees
from tests.support.editor import Editor
from tests.support.server import Client

from treegloss import demo
from treegloss.cli import COMMANDS, main
from treegloss.formats import GLOSSES, read_file
from treegloss.server.accounts import accounts
from treegloss.server.site import Site


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TREEGLOSS_DATA", raising=False)

    def run(*arguments, status=0, input=None):
        result = CliRunner().invoke(main, [str(a) for a in arguments], input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


def test_help_lists_every_command_without_importing_any():
    code = "import sys, treegloss.cli as c; c.main(['--help'], standalone_mode=False); print(*sys.modules)"
    words = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert set(COMMANDS) <= words and not words & {"numpy", "sqlalchemy", "flask", "rich", "numba"}


def test_a_project_from_start_to_end(run, tmp_path):
    run("user", "add", "Åsa", "--admin", input=f"{PASSWORD}\n")
    run("user", "add", "[bob]", "--password", PASSWORD)
    run("project", "add", "My trees", "--no-encoder", "--order", "random")
    run("project", "member", "my trees", "[BOB]")
    assert f"{len(seed_trees())} trees" in run("import", "My trees", demo.SEED, "--as", "seed").stdout
    run("import", "My trees", demo.SENTENCES, "--as", "sentences")
    shown = run("project", "show", "My trees").stdout
    assert "[bob] (annotator)" in shown and "random" in shown and "Waiting to train" in shown
    assert str(len(seed_trees())) in run("project", "list").stdout

    run("export", "My trees", "--select", "all", "-o", "out.export")
    assert [tree.canonical() for tree in read_file("out.export")] == [
        tree.canonical() for tree in seed_trees()
    ]
    assert "Crossing branches" in run("export", "My trees", "--select", "all", "--to", "penn").stderr
    types = [json.loads(line)["type"] for line in run("log", "My trees").stdout.splitlines()]
    assert types == ["settings", "member", "import", "import"]
    run("log", "My trees", "-o", "log.CSV")
    assert (tmp_path / "log.CSV").read_text("utf-8-sig").startswith("id,server_time,")

    site = Site(tmp_path / "data")
    run("user", "password", "åsa", input="another password\n")
    assert accounts.sign_in(site.db, "Åsa", "another password", "").is_admin
    assert (
        accounts.link_owner(site.db, run("user", "link", "[bob]").stdout.strip().rpartition("/")[2]).name
        == "[bob]"
    )
    run("user", "set", "[bob]", "--inactive")
    assert "deactivated" in run("user", "list").stdout


def test_a_glossing_project_from_start_to_end(run):
    run("project", "add", "Texts", "--kind", "glosses", "--condition", "no-suggest")
    assert "70 glossed sentences" in run("import", "Texts", demo.GLOSSED, "--as", "seed").stdout
    run("project", "set", "Texts", "--model", "maxent")
    shown = run("project", "show", "Texts").stdout
    assert "no-suggest" in shown and "maxent" in shown and "Encoder" not in shown
    run("export", "Texts", "--select", "all", "-o", "out.txt")
    back, given = ([one.words for one in read_file(path, kind=GLOSSES)] for path in ("out.txt", demo.GLOSSED))
    assert back == given


def test_failures_are_one_clear_message(run, tmp_path):
    assert "no Treegloss database in data" in run("project", "list", status=1).stderr
    assert not (tmp_path / "data").exists()
    run("project", "add", "P", "--no-encoder")
    (tmp_path / "bad.discbracket").write_text("(S (X 0=a))\n(S (X 0=a)\n")
    (tmp_path / "rules").write_text("% comment\nNP sideways N\n")
    for arguments, cause in (
        (("import", "P", "bad.discbracket", "--as", "seed"), "bad.discbracket, line 2"),
        (("import", "Q", "bad.discbracket", "--as", "seed"), "Projects: “P”"),
        (("project", "set", "P", "--head-rules", "rules"), "rules, line 2"),
        (("project", "add", "p", "--no-encoder"), "already a project"),
        (("user", "add", "x", "--password", "short"), "at least 8"),
        (("export", "P", "-o", "out.doc"), "names no format"),
        (("export", "P", "-o", "out.export"), "nothing to write"),
        (("log", "P", "-o", "missing/log.csv"), "No such file or directory"),
    ):
        message = run(*arguments, status=1).stderr
        assert cause in message and message.count("\n") == 1
    assert not (tmp_path / "out.export").exists()


def test_the_demo_prints_a_link_that_leads_to_a_suggestion(tmp_path):
    command = [sys.executable, "-m", "treegloss", "demo", "--data", tmp_path, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url, _, token = process.stdout.readline().strip().partition("/enter/")
            client = Client(url)
            assert b"model-labelled" in client.get(f"/enter/{token}")[1]
            assert Client(url).get(f"/enter/{token}")[0] == 404
            client.csrf = client.get("/api/session")[1]["csrf"]
            assert Editor(client, 1).next()["view"]["draft"]["tree"]["nodes"]
            assert Editor(client, 2).next()["view"]["sentence"]["words"][0]["morphemes"][0]["gloss"]
        finally:
            process.terminate()
        assert process.wait(30) == 0
