"""Papers, word tables and transcriptions are offered for download in their own format, as they came."""

import io

import pytest
from tests.formats.everyday import test_damage, test_square_brackets, test_timed

from treegloss.server.platform import OPERATOR, permissions
from treegloss.server.transfer import exports, imports

GLOSSED = {format: text for format, text in reversed(test_damage.FILES) if format != "latex-trees"}
TREES = {
    "latex-trees": test_square_brackets.PAPER,
    "square": "[S [N owls]\n  [V hoot]]",
    "srt": test_timed.SRT,
}


@pytest.mark.parametrize("files", [GLOSSED, TREES], ids=["glosses", "trees"])
def test_they_come_back(site, make_project, make_glossing, files):
    for format, text in files.items():
        access = permissions.enter(site.db, OPERATOR, (make_project if files is TREES else make_glossing)())
        assert format not in [one.name for one in exports.offered_formats(access)]
        purpose = "sentences" if format in ("srt", "gloss-vtt") else "finished"
        imports.load(access, site.cache, io.BytesIO(text.encode()), "file", purpose)
        assert format in [one.name for one in exports.offered_formats(access)]
        with exports.prepared(
            access, site.models, exports.Request(format=format, selection="everything")
        ) as export:
            assert (b"".join(export.chunks()).decode(), export.warnings) == (text, [])
