"""The examples of each page are run in order, in a folder that holds only the sample."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.project import PROJECT, SAMPLE

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)", re.MULTILINE)


def as_python(language, code):
    if language == "python":
        return code
    commands = (["bash", "-o", "pipefail", "-c", command] for command in COMMAND.findall(code))
    return "".join(f"__import__('subprocess').run({c!r}, check=True)\n" for c in commands)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf8"))], ids=lambda p: p.name
)
def test_examples_run(page, tmp_path):
    shutil.copytree(SAMPLE, tmp_path / "assets" / "sample")
    program = "\n".join(as_python(*block) for block in BLOCK.findall(page.read_text("utf8")))
    (tmp_path / "examples.py").write_text(program, "utf8")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    result = subprocess.run(
        [sys.executable, "examples.py"],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf8",
    )
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf8"), flags=re.DOTALL)
    for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\((\S+?)\)", prose)):
        if "://" not in target:
            linked = page.parent / target if target else page
            assert linked.exists(), target
            if anchor:
                headings = re.findall(r"^#+ (.*)", linked.read_text("utf8"), re.MULTILINE)
                assert anchor in [
                    re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings
                ]
