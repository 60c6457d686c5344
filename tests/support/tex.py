"""Compiling LaTeX, on machines that have what a document needs."""

import re
import shutil
import subprocess

import pytest


def compile_or_skip(program, document, folder):
    """Distributions split TeX into many packages, so having the program says little about the rest.

    Gives the log.
    """
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    for command, name in re.findall(r"\\(documentclass|usepackage)(?:\[.*?\])?\{(.*?)\}", document):
        file = f"{name}.{'cls' if command == 'documentclass' else 'sty'}"
        if subprocess.run(["kpsewhich", file], capture_output=True).returncode:
            pytest.skip(f"TeX lacks {file}")
    (folder / "test.tex").write_text(document, encoding="utf-8")
    quick = "-draftmode" if program == "pdflatex" else "-no-pdf"
    command = [program, quick, "-halt-on-error", "-interaction=nonstopmode", "test.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    return (folder / "test.log").read_text(errors="replace")
