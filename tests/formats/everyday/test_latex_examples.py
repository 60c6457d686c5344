import pytest
from tests.support.own_files import changed_lines, opened, put_back, reglossed, shown

from treegloss.formats import GLOSSES, FormatError, Reading, format_for
from treegloss.glosses.editing.rewriting import respell
from treegloss.glosses.sentence import Sentence

PAPER = r"""\documentclass{article}
\usepackage{gb4e}
\newcommand{\evid}{\textsc{evid}}
\newcommand{\hi}[1]{\textbf{#1}}
\newcommand{\glossed}[2]{\gll #1\\ #2\\}
\begin{document}
Some 50\% of nouns (\ref{plural}) do so. % \gll not this\\ one\\
\begin{exe}
\ex Turkish \citep[12]{Ek2001}
\begin{xlist}
\ex\label{plural} \gll \textbf{ku\c{s}-lar} u\c c-mu\c{s}\\
  bird-\textsc{pl}\footnote{Or \emph{hens}.} fly-\evid\\ % a remark
  \glt `The birds' wings beat.' (field notes)
\ex[*]{\gll {bir az} g\"oz-\hi{\"um} \ldots\\
  {a little} eye-\Fsg.\Poss{}\\
  \glt \enquote{my eye}}
\end{xlist}
\ex Birds fly.
\ex Kapıyı açtı.\\
\gll kapı-yı aç-tı\\ door-{\sc acc} open-\PST\\
\trans ``She opened
   the door.'' \hfill (Ek 2001: 3)
\end{exe}
\end{document}
"""
EXPEX = r"""\pex<birds> Two of them
\a \begingl[glwordalign=left]
\gla ku\c s- @ lar + [ gel-di ]//
\glb bird- \sc pl come-\sc pst//
\glft `Birds came.'//
\endgl
\a<second> \ljudge{?}\begingl \gla su// \glb water// \endgl
\xe
"""
LINGUEX = r"""Prose.

\ex. \ag. *ev-ler gel\\
house-\textsc{pl} come\\
`Houses come.'
\bg. \label{cat}kedi \textipa{Su}\\ cat that\\ `that cat'

More prose.

\exg. su var\\ water exist\\

And more.
"""


def read(text):
    return opened(text, "latex-examples", kind=GLOSSES)


def test_a_paper_gives_its_glossed_examples():
    (first, second, third), reading = read(PAPER)
    assert shown(first) == ("kuş-lar uç-muş", "bird-PL fly-EVID", "The birds' wings beat.")
    assert (first.id, first.notes) == ("plural", ("Or hens.",))
    assert dict(first.meta) == {"heading": "Turkish (Ek2001: 12)", "source": "field notes"}
    assert shown(second) == ("bir az göz-üm …", "a little eye-1SG.POSS …", "my eye")
    assert dict(second.meta)["judgement"] == "*" and len(second.words) == 3
    assert shown(third) == ("kapı-yı aç-tı", "door-ACC open-PST", "She opened the door.")
    assert (third.line, third.meta) == ("Kapıyı açtı.", (("source", "Ek 2001: 3"),))
    assert reading.warnings == ["file, line 18: An example that has no glosses was left out."]


def test_expex_and_linguex():
    (first, second), _ = read(EXPEX)
    assert shown(first) == ("kuş-lar gel-di", "bird-PL come-PST", "Birds came.")
    assert (second.id, dict(second.meta)) == ("second", {"heading": "Two of them", "judgement": "?"})
    sentences, reading = read(LINGUEX)
    assert list(map(shown, sentences)) == [
        ("ev-ler gel", "house-PL come", "Houses come."),
        ("kedi ʃu", "cat that", "that cat"),
        ("su var", "water exist"),
    ]
    assert (sentences[0].meta, sentences[1].id, reading.warnings) == ((("judgement", "*"),), "cat", [])


def test_rows_have_roles_and_may_wrap():
    rows = r"\glll evler\\ ev-ler\\ house-\Pl\\ \glll geldi.\\ gel-di.\\ come-\Pst\\"
    (one,), reading = read(rf"\ea\langinfo{{Turkish}}{{Turkic}}{{Ek}}\\{rows} \glt `Houses came.' \z")
    assert (one.line, *shown(one)) == ("evler geldi.", "ev-ler gel-di", "house-PL come-PST", "Houses came.")
    assert [field.role for field in reading.mapping] == ["text", "morphemes", "gloss"]
    assert dict(one.meta) == {"language name": "Turkish", "source": "Ek"}


def test_an_unknown_command_is_named():
    (one,), reading = read("\\ea\n\\gll \\mine{su} var\\\\ water \\odd\\\\ \\z")
    assert shown(one) == ("su var", "water \\odd")
    assert "line 2" in reading.warnings[0] and "\\mine \\odd." in reading.warnings[0]


def test_an_edit_changes_its_word_and_keeps_its_footnote():
    sentences, reading = read(PAPER)
    data, losses = put_back(reading, reglossed(sentences, 0, 0, "R&D_%-DU"))
    assert changed_lines(PAPER, data)[1:] == [
        r"+   \textsc{r}\&\textsc{d}\_\%-\textsc{du}\footnote{Or \emph{hens}.} fly-\evid\\ % a remark"
    ]
    assert not losses


@pytest.mark.parametrize("text", [PAPER, EXPEX, LINGUEX], ids=["gb4e", "expex", "linguex"])
def test_examples_can_be_changed_added_and_left_out(text):
    sentences, reading = read(text)
    for number, old in enumerate(sentences):
        longer = old._replace(words=(*old.words, *Sentence.plain(["ya"]).words), translations=(("", "So."),))
        new = Sentence.plain(["yeni", "söz"], "New.")
        for instead in ([longer], [respell(old, 0, "başka")], [old, new], []):
            wanted = [*sentences[:number], *instead, *sentences[number + 1 :]]
            data, _ = put_back(reading, wanted)
            assert list(map(shown, read(data)[0])) == list(map(shown, wanted))
            assert data.count(b"rose.") == text.count("rose.")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\\ea\n\\gll a {b\\\\\nc d\\\\\n\\z", "never closed"),
        ("\\ea\n\\glll a b\\\\\n\\glt `x'\n\\z", "needs 3 lines"),
        ("\\ex\\begingl\n\\gla a b\n\\endgl\\xe", "does not end with “//”"),
        ("\\ea\n\\gll " + "{" * 60 + "a" + "}" * 60 + "\\\\ b\\\\ \\z", "nested over 50"),
        ("\\def\\x{\\x\\x}\n\\gll \\x\\\\ b\\\\", "nested over 50"),
        (
            "".join(f"\\def\\{'x' * n}{{{(chr(92) + 'x' * (n + 1)) * 9}}}" for n in range(1, 20))
            + "\n\\gll \\x\\\\ b\\\\",
            "too long",
        ),
    ],
    ids=range(6),
)
def test_a_fault_has_its_line(text, cause):
    with pytest.raises(FormatError, match=f"paper, line 2: .*{cause}"):
        list(Reading(text, "paper", kind=GLOSSES))


def test_only_a_latex_file_is_written_back_as_one():
    _, reading = read(PAPER)
    assert format_for("out.tex", None, GLOSSES, reading.format) is reading.format


def test_an_example_in_a_command_that_is_not_read_is_told():
    text = "\\ex. \\gll su\\\\ water\\\\\n\n\\digloss{it}{dog}{A dog.}"
    assert "line 3: An example in \\digloss was left out" in opened(text, "latex-examples")[1].warnings[0]
