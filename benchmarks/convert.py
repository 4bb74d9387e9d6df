"""How soon `multipointer convert` starts, and whether its memory grows with its input.

On an AMD EPYC (Zen 3), one sentence took 0.19 s. CRAFT and ten times CRAFT both took 28 MB.
"""

import argparse
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

STARTS = 10


def convert(source: Path, format: str) -> tuple[float, float]:
    """The seconds and the peak megabytes of one conversion."""
    command = [sys.executable, "-m", "spacy_multipointer", "convert", str(source), "--to", format]
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    unit = 1 if sys.platform == "darwin" else 1024
    return time.perf_counter() - start, usage.ru_maxrss * unit / 1e6


def write_craft(archive: Path, path: Path, n_articles: int | None, copies: int) -> None:
    """One file, an article at a time: a child's peak memory is never less than its parent's."""
    with path.open("wb") as file:
        for _ in range(copies):
            with tarfile.open(archive) as tar:
                articles = (member for member in tar if member.name.endswith(".tree"))
                for number, member in enumerate(articles):
                    if number == n_articles:
                        break
                    file.write(tar.extractfile(member).read() + b"\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = os.environ.get("MULTIPOINTER_TEST_DATA")
    parser.add_argument("data", nargs="?" if default else None, default=default, type=Path)
    parser.add_argument("--to", default="discbracket", help="the format to write")
    parser.add_argument("--articles", type=int, help="default: all")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input.mrg")
        path.write_text("(ROOT (S (NP (PRP It)) (VP (VBD snowed))))\n")
        starts = sorted(convert(path, args.to) for _ in range(STARTS))
        rows = {f"one sentence (median of {STARTS} runs)": starts[STARTS // 2]}
        for name, copies in {"CRAFT": 1, "CRAFT ten times, in one file": 10}.items():
            write_craft(args.data / "treebanks/en-craft/craft.tar.xz", path, args.articles, copies)
            rows[name] = convert(path, args.to)

    print(f"| `convert --to {args.to}` | seconds | peak memory (MB) |\n|---|--:|--:|")
    for name, (seconds, megabytes) in rows.items():
        print(f"| {name} | {seconds:.2f} | {megabytes:.1f} |")


if __name__ == "__main__":
    main()
