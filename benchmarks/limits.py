"""Time and peak memory of the commands on inputs that are made to be costly.

python -m benchmarks.limits

On an AMD EPYC (Zen 3), `draw` took at most 1.9 s and 71 MB on a tree 1,900 deep or 9,900
words wide, and `search --count` 0.6 s and 72 MB with four captures on 61 nested words.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

DEEP = "(NP (X a) " * 1_900 + "(X a)" + ")" * 1_900
CHAIN = "(NP " * 1_900 + "(X a)" + ")" * 1_900
FLAT = "(S " + "(X word) " * 9_900 + ")"
NESTED = "(NP (X a) " * 60 + "(X a)" + ")" * 60
CAPTURES = "NP=a << (NP=b << (NP=c << NP=d))"

CASES = [
    *(
        (f"draw --to {format}, {name}", ["draw", "--to", format], tree)
        for name, tree in (("deep", DEEP), ("unary chain", CHAIN), ("flat", FLAT))
        for format in ("text", "svg", "html", "tikz")
    ),
    ("search --count, four names", ["search", CAPTURES, "--count"], NESTED),
    ("search, four names", ["search", CAPTURES], NESTED),
    ("search --count, four names, deep", ["search", CAPTURES, "--count"], DEEP),
    ("parse, a token of 5,000 's", ["parse", "en"], "a" + "'s" * 5_000),
]


def measure(arguments: list[str], text: str) -> tuple[float, float, str]:
    """CPU seconds, megabytes, and how the command ended."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "input").write_text(text, "utf8")
        command = [sys.executable, "-m", "spacy_multipointer", *arguments, "input", "-o", "output"]
        with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as process:
            message = process.stderr.read() if process.stderr else ""
            _, status, usage = os.wait4(process.pid, 0)
    outcome = "refused" if "limit" in message or "larger than TeX" in message else message.strip()
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, outcome if status else "done"


def main() -> None:
    print("| input | CPU seconds | MB | outcome |\n|---|--:|--:|---|")
    for name, arguments, text in CASES:
        seconds, megabytes, outcome = measure(arguments, text)
        print(f"| {name} | {seconds:.1f} | {megabytes:.0f} | {outcome} |", flush=True)


if __name__ == "__main__":
    main()
