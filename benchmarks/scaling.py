"""How `multipointer parse` scales: to two processes, and from a tenth of a corpus to all of it.

The corpus is all the Dutch of the data folder's `text`, as one file without blank lines. Times are
wall-clock times of the whole command, so the machine must be quiet and have two cores. Start-up is
the time that the same command takes for one sentence.

On an AMD EPYC (Zen 3), two processes were twice as fast as one on 1.26 million words, and
took 3% more memory than for a tenth of the text.
"""

import argparse
import lzma
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple


class Run(NamedTuple):
    words: int
    seconds: float
    megabytes: float


def measure(model: str, lines: list[str], processes: int, to: str) -> Run:
    with TemporaryDirectory() as folder:
        source = Path(folder, "input.txt")
        source.write_text("".join(lines), encoding="utf-8")
        command = [sys.executable, "-m", "spacy_multipointer", "parse", model, str(source)]
        command += ["-o", f"{folder}/out/", "--to", to, "--processes", str(processes)]
        start = time.perf_counter()
        with subprocess.Popen(command) as process:
            _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        sys.exit("multipointer parse failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(sum(len(line.split()) for line in lines), seconds, peak / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", default=os.environ.get("MULTIPOINTER_TEST_DATA"))
    parser.add_argument("--model", default="nl")
    parser.add_argument("--to", default="jsonl", help="the output format")
    parser.add_argument("--every", type=int, default=1, help="use only every Nth line")
    args = parser.parse_args()
    lines = []
    for path in sorted(Path(args.data or "", "text").glob("nl-*.txt.xz")):
        with lzma.open(path, "rt", encoding="utf-8") as file:
            lines += file
    if not (lines := lines[:: args.every]):
        parser.error("name a data folder with text/nl-*.txt.xz, or set MULTIPOINTER_TEST_DATA")

    tenth = measure(args.model, lines[::10], 1, args.to)
    starts = [measure(args.model, lines[:1], n, args.to).seconds for n in (1, 2)]
    one, two = (measure(args.model, lines, n, args.to) for n in (1, 2))

    print("| words a second | one process | two processes | ratio |\n|---|---|---|---|")
    for name, (first, second) in [("start-up excluded", starts), ("start-up included", (0, 0))]:
        slow, fast = one.words / (one.seconds - first), two.words / (two.seconds - second)
        print(f"| {name} | {slow:,.0f} | {fast:,.0f} | {fast / slow:.2f} |")
    print(f"\nStart-up takes {starts[0]:.1f} s and {starts[1]:.1f} s.\n")
    print("| one process | words between spaces | peak memory | ratio |\n|---|---|---|---|")
    for name, run in [("a tenth", tenth), ("all", one)]:
        ratio = run.megabytes / tenth.megabytes
        print(f"| {name} | {run.words:,} | {run.megabytes:,.0f} MB | {ratio:.3f} |")


if __name__ == "__main__":
    main()
