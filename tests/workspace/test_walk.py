"""Random walks through both editors. ``--walk-steps`` and ``--walk-seed`` make others."""

import pytest
from tests.workspace.walk.glosses import GlossWalk
from tests.workspace.walk.trees import TreeWalk


@pytest.mark.parametrize("kind", [TreeWalk, GlossWalk], ids=["trees", "glosses"])
def test_a_walk_uses_every_command_and_loses_nothing(request, server, open_page, kind):
    walk = kind(server, open_page, request.config.option.walk_seed)
    assert walk.run(request.config.option.walk_steps) == []
    print(f"{walk.step} steps, and {walk.used['downloads']} accepted sentences found in the downloads")
