"""The documented systemd unit: a user with no home, who cannot write to the installation."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from numba.core.caching import UserWideCacheLocator
from tests.support import programs, seed_trees, sites
from tests.support.editor import Editor, suggested
from tests.support.server import Client

from treegloss.server.site import Site

CHECKOUT = Path(__file__).parents[2]


def as_nobody(*command):
    """The checkout may lie in a private folder, so this user can read everything."""
    user = "--reuid=nobody", "--regid=nogroup", "--clear-groups"
    reading = "--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"
    switch = [programs.find("setpriv"), *user, *reading, "env", "-i", "HOME=/nonexistent"]
    if subprocess.run(switch, capture_output=True).returncode:
        pytest.skip("Only root, with all its capabilities, can be such a user")
    return [*switch, *map(str, command)]


def reuse_kernels(cache):
    """Compiling them all again would take a minute."""
    for kernel in (CHECKOUT / "app").rglob("*.nb[ic]"):
        folder = cache / UserWideCacheLocator.get_suitable_cache_subpath(str(kernel.parent))
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(kernel, folder)


def test_the_service_keeps_its_caches_in_the_data_folder():
    unit = re.search(r"ExecStart=\S+/treegloss (.*)", (CHECKOUT / "docs/deployment.md").read_text())[1]
    program = as_nobody(sys.executable, "-m", "treegloss")
    with tempfile.TemporaryDirectory() as name:
        folder, site = Path(name), Site.open(Path(name))
        sites.add_users(site)
        project = sites.make_project(site, seed_trees(10), ["the dog barks"] * 2)
        site.close()
        reuse_kernels(folder / "cache/numba")
        for missing in list(folder.rglob("kernels.mix-*")):
            missing.unlink()
        subprocess.run(["chown", "-R", "nobody", folder], check=True)
        arguments = unit.replace("/srv/treegloss", name).split()
        command = [*program, *arguments, "--port", "0", "--workers", "1"]
        with subprocess.Popen(command, cwd="/", stdout=subprocess.PIPE, text=True) as server:
            try:
                meg = Editor(Client(server.stdout.readline().split()[-1]).sign_in("meg"), project)
                assert suggested(meg.accept(meg.next())["item"])
                assert meg.client.get(f"{meg.base}/dashboard/plots/progress")[0] == 200
            finally:
                server.terminate()
        assert any(folder.glob("cache/numba/*/kernels.mix-*")) and any(folder.glob("cache/matplotlib/*"))


def test_the_library_works_with_nowhere_to_keep_its_kernels():
    program = "from treegloss.numerics.kernels import mix; assert mix(1, 2) != mix(2, 1)"
    subprocess.run(as_nobody(sys.executable, "-c", program), cwd="/", check=True)
