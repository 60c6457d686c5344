import subprocess
from pathlib import Path


def test_steps_history_and_layout():
    files = sorted((Path(__file__).parents[1] / "js").glob("*.test.js"))
    assert files
    run = subprocess.run(["node", "--test", *files], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout
