"""How many sentences of raw text pass the validator of Universal Dependencies, at level 3.

    pip install udtools
    python -m benchmarks.valid_ud DATA

The text is every so many lines of each file in DATA/text, parsed by `multipointer parse`.
"""

import argparse
import lzma
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from .runs import print_table

WORDS_PER_FILE = 3000
FAULT = re.compile(r"Sent (\S+)\]: \[L\d (?!WARNING)\w+ ([\w-]+)\]")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--langs", nargs="+", default=["en", "nl", "de"])
    arguments = parser.parse_args()
    rows = []
    for lang in arguments.langs:
        paths = sorted((arguments.data / "text").glob(f"{lang}-*.txt.xz"))
        n_sentences, faults = validate(lang, [line for path in paths for line in sample(path)])
        share = 1 - len({sentence for sentence, _ in faults}) / n_sentences
        kinds = ", ".join(f"{kind} {n}" for kind, n in Counter(k for _, k in faults).most_common())
        rows.append([lang, f"{n_sentences:,}", f"{100 * share:.2f}%", kinds])
    print_table(["model", "sentences", "valid", "faults"], rows)


def sample(path: Path) -> list[str]:
    text = lzma.decompress(path.read_bytes()).decode()
    return text.splitlines()[:: max(1, len(text.split()) // WORDS_PER_FILE)]


def validate(lang: str, paragraphs: list[str]) -> tuple[int, list[tuple[str, str]]]:
    """The number of sentences, and each fault's sentence and kind."""
    with TemporaryDirectory() as folder:
        text, parsed = Path(folder, "text.txt"), Path(folder, "parsed.conllu")
        text.write_text("\n\n".join(paragraphs), "utf8")
        parse = [sys.executable, "-m", "spacy_multipointer", "parse", lang, str(text)]
        subprocess.run([*parse, "-o", str(parsed)], check=True)
        validator = Path(sys.executable).with_name("udvalidate")
        options = ["--lang", lang, "--level", "3", "--max-err", "0"]
        result = subprocess.run([validator, *options, parsed], capture_output=True, text=True)
        faults = FAULT.findall(result.stderr)
        if result.returncode and not faults:
            sys.exit(result.stderr)
        return parsed.read_text("utf8").count("# sent_id"), faults


if __name__ == "__main__":
    main()
