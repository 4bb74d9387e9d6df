"""What decides the heads in each constituent treebank, and whether its trees survive encoding.

Only phrases with a choice count: those with several children besides punctuation. Agreement is the
share of phrases with a marked head (`hd`, `HD`) for which the rules alone, without any function,
choose that child.
"""

import argparse
import os
import warnings
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from spacy_multipointer.treebanks import read_treebank
from spacy_multipointer.trees import Sentence, Tree
from spacy_multipointer.trees.transforms.augmented import decode, encode
from spacy_multipointer.trees.transforms.functions import drop_functions
from spacy_multipointer.trees.transforms.heads import (
    HeadRules,
    choose_heads,
    load_head_rules,
    mark_heads,
)
from spacy_multipointer.trees.transforms.punctuation import attach_punctuation
from spacy_multipointer.trees.transforms.traces import resolve_traces

TREEBANKS = {
    "Alpino": ("nl-alpino/alpino-xml.tar.xz", "alpino", "nl"),
    "CRAFT": ("en-craft/craft.tar.xz", "bracket", "en"),
    "GUM": ("en-gum/gum.tar.xz", "bracket", "en"),
    "PCC": ("de-pcc/pcc-syntax.tar.xz", "tiger", "de"),
    "SQUOIA": ("de-squoia/squoia-de.tar.xz", "tiger", "de"),
}


def count(sentences: Iterable[Sentence], rules: HeadRules) -> Counter[str]:
    counts: Counter[str] = Counter()
    for sentence in sentences:
        sentence = mark_heads(attach_punctuation(resolve_traces(sentence)), rules)
        tree, bare = sentence.tree, drop_functions(sentence).tree
        assert tree and bare
        counts["sentences"] += 1
        counts["round trips"] += shape(decode(encode(tree))) == shape(tree)
        choices = (choose_heads(sentence.words, each, rules) for each in (tree, bare))
        for choice, by_rules in zip(*choices, strict=True):
            if choice.phrase != tree.root and choice.reason != "only child":
                counts.update(("phrases", choice.reason))
                counts["by rules alone"] += by_rules.reason != "fallback"
                if tree.nodes[choice.child].function in ("hd", "HD"):
                    counts["marked"] += 1
                    counts["agreed"] += by_rules.child == choice.child
    return counts


def shape(tree: Tree) -> list[object]:
    """What the encoding holds: each node's parent, label, function and head mark."""
    return [node[:4] for node in tree.nodes if node.parent != -1]


def share(counts: Counter[str], part: str, whole: str = "phrases") -> str:
    return f"{counts[part] / counts[whole]:.2%}" if counts[whole] else "-"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = os.environ.get("MULTIPOINTER_TEST_DATA")
    parser.add_argument("data", nargs="?" if default else None, default=default, type=Path)
    parser.add_argument("--limit", type=int, help="sentences of each treebank; default: all")
    args = parser.parse_args()
    warnings.filterwarnings("ignore", "passed over")
    print(
        "| treebank | sentences | round trips | phrases | by function | by rule | by fallback "
        "| covered without functions | agreement |"
    )
    print("|---" + "|--:" * 8 + "|")
    for name, (path, format, language) in TREEBANKS.items():
        sentences = read_treebank(args.data / "treebanks" / path, format=format)
        counts = count(islice(sentences, args.limit), load_head_rules(language))
        cells = [
            *(f"{counts[key]:,}" for key in ("sentences", "round trips", "phrases")),
            *(share(counts, key) for key in ("function", "rule", "fallback", "by rules alone")),
            share(counts, "agreed", "marked"),
        ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
