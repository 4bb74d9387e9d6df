"""The examples of each page are run in order, in a folder that holds only the sample.

These are its `python` and `console` blocks, unless they are marked `notest`. A `text` block
directly after a `python` block must be its exact standard output. So must the lines after a `$`
command, if there are any, and there a line `...` stands for any lines. Trailing white space is
ignored.
"""

import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

import pytest

from tests.project import PROJECT, SAMPLE

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^( *)```([^`\n]*)\n(.*?)^\1``` *$", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
# What in an example shows that it needs an optional package.
PACKAGES = {"pandas": "pandas", "en_core_web_sm": "en_core_web_sm", r"_trf\b": "transformers"}
SEPARATOR = "\0end of example\0"


class Example(NamedTuple):
    language: str
    code: str
    output: str | None


def find_examples(text):
    blocks = list(BLOCK.finditer(text))
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        language, code = block[2].strip(), dedent(block[3])
        if language == "console":
            for command, output in COMMAND.findall(code):
                yield Example(language, command, output if output.strip() else None)
        elif language == "python":
            is_next = following and not text[block.end() : following.start()].strip()
            is_output = is_next and following[2].strip() == "text"
            indent = f"(?m)^{following[1]}" if is_output else ""
            yield Example(language, code, re.sub(indent, "", following[3]) if is_output else None)


def as_python(example):
    if example.language == "python":
        return example.code
    command = ["bash", "-o", "pipefail", "-c", example.code]
    return f"__import__('subprocess').run({command!r}, check=True)\n"


def run(examples, folder):
    """What each example prints. They share a process, so later ones see the names of earlier."""
    separate = f"print({SEPARATOR!r}, end='', flush=True)\n"
    (folder / "examples.py").write_text("".join(as_python(e) + separate for e in examples), "utf8")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    result = subprocess.run(
        [sys.executable, "-u", "examples.py"],
        cwd=folder,
        env=os.environ | {"PATH": path, "PYTHONUTF8": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf8",
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.split(SEPARATOR)[:-1]


def lines(text):
    return [line.rstrip() + "\n" for line in text.rstrip().splitlines()]


def is_as_shown(example, printed):
    pattern = "".join(
        r"(?:.*\n)*" if example.language == "console" and line == "...\n" else re.escape(line)
        for line in lines(example.output)
    )
    return re.fullmatch(pattern, "".join(lines(printed))) is not None


def wrong_outputs(examples, folder):
    return [
        f"{example.code.rstrip()}\n--- is shown with\n{example.output}--- but prints\n{printed}"
        for example, printed in zip(examples, run(examples, folder), strict=True)
        if example.output is not None and not is_as_shown(example, printed)
    ]


def name(page):
    return page.relative_to(PROJECT).as_posix()


def pages_with_examples():
    for page in PAGES:
        if examples := list(find_examples(page.read_text("utf8"))):
            code = "\n".join(example.code for example in examples)
            needed = [package for sign, package in PACKAGES.items() if re.search(sign, code)]
            marks = [pytest.mark.skip(reason=f"needs {p}") for p in needed if not find_spec(p)]
            marks += [pytest.mark.transformers] if "transformers" in needed else []
            yield pytest.param(examples, id=name(page), marks=marks)


@pytest.mark.parametrize("examples", list(pages_with_examples()))
def test_examples_print_what_is_shown(examples, tmp_path):
    shutil.copytree(SAMPLE, tmp_path / "assets" / "sample")
    if wrong := wrong_outputs(examples, tmp_path):
        pytest.fail("\n\n".join(wrong), pytrace=False)


@pytest.mark.parametrize(
    ("text", "n_wrong"),
    [
        ("```python\nx = 1\nprint(0)\n```\n```python\nprint(x, '')\n```\n\n```text\n1\n```", 0),
        ("```python\nprint(1)\n```\n\n```text\n2\n```", 1),
        ("```python\nprint(1)\n```\n```text\n...\n```", 1),
        ("```python\nprint(' 1')\n```\n```text\n1\n```", 1),
        ("```python\nprint(1)\n```\nA file:\n```text\n2\n```", 0),
        ("```python notest\nfail()\n```\n```text\n2\n```\n```console notest\n$ false\n```", 0),
        ("- A list\n  ```python\n  print(1)\n  ```\n  ```text\n  2\n  ```", 1),
        ("```console\n$ seq 2\n$ seq \\\n  4\n1\n...\n4\n\n$ seq 1\n...\n1\n```", 0),
        ("```console\n$ seq 3\n1\n2\n$ seq 3\n...\n2\n```", 2),
    ],
)
def test_wrong_output_is_noticed(text, n_wrong, tmp_path):
    assert len(wrong_outputs(list(find_examples(text)), tmp_path)) == n_wrong


@pytest.mark.parametrize("page", PAGES, ids=name)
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
