"""Glossed files through a project and out again."""

import io

import pytest
from tests.support import downloads
from tests.support.interlinear import sample
from tests.support.shared import shared

from treegloss.formats import GLOSSES, Reading
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.projects import projects
from treegloss.server.transfer import imports

pytestmark = pytest.mark.both_databases


@pytest.mark.parametrize(
    "name",
    ["flextext/apalai.flextext", "toolbox/pem_txt_sb.db", "eaf/turkish.eaf", "csv/uratyp_Erzya_examples.csv"],
)
def test_a_sample_is_stored_and_exported_equal(site, name):
    found, format, _ = sample(name)
    access = projects.create(site.db, OPERATOR, "Texts", task="glosses")
    imports.load(access, site.cache, io.BytesIO(shared(f"formats/{name}").read_bytes()), "file", "finished")
    text, count, warnings = downloads.render(site, access, format, "everything", options={"layout": "afresh"})
    assert (list(Reading(text, "copy", kind=GLOSSES)), count) == (found, len(found))
    assert all(warning.startswith("Sentences share an id") for warning in warnings)
