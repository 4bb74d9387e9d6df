"""How often a model's two trees contradict each other, with agreement and without.

A sentence is contradictory if two words of an NP or PP have their heads outside it, or if the
lowest phrase over an `nmod` or `acl` arc is a clause or verb phrase and the noun is no predicate.
This count is written for UD and the built-in labels. The parser does not use it.
"""

import argparse
import gc
import time
from itertools import chain
from pathlib import Path
from statistics import median

from benchmarks.accuracy import from_words, load, read_dutch, read_english, read_german
from spacy_multipointer import doc_to_sentences
from spacy_multipointer.scoring import score
from spacy_multipointer.workflows.distillation.texts import Sources, read_chunks

READERS = {"en": read_english, "nl": read_dutch, "de": read_german}
TEXTS = {
    "en": ["en-wikipedia", "en-wikinews", "en-fiction"],
    "nl": ["nl-wikipedia", "nl-ntrex", "nl-europarl"],
    "de": ["de-wikipedia", "de-news", "de-europarl"],
}
MAY_LEAVE = {"punct", "cc", "case", "mark", "advmod"}
CLAUSES = {"S", "SBAR", "SBARQ", "SINV", "SQ", "VP", "VZ", "CS", "CVP"}
CLAUSES |= {"SMAIN", "SSUB", "SV1", "INF", "PPART", "TI", "OTI", "CP", "REL", "WHQ", "WHSUB"}
VERB_TAGS = {"en": ("VBD", "VBP", "VBZ", "MD"), "nl": ("WW|pv",), "de": ("VV", "VA", "VM")}
N_ROUNDS = 21


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with `treebanks` and `text`")
    parser.add_argument("--lang", choices=READERS, default="en")
    parser.add_argument("--model", help="default: the small built-in one")
    parser.add_argument("--words", type=int, default=30_000, help="of running text")
    parser.add_argument("--speed", action="store_true", help="also time the running text")
    arguments = parser.parse_args()
    nlp = load(arguments.lang, arguments.model)
    treebanks = READERS[arguments.lang](arguments.data, "dev")
    treebanks.pop("CRAFT", None)
    files = tuple(str(arguments.data / f"text/{name}.txt.xz") for name in TEXTS[arguments.lang])
    chunks = read_chunks(Sources(files, words=arguments.words))
    texts = [item.text for item in chain.from_iterable(chunks)]
    print(
        "| data | agreement | contradictory | NPs with a verb as head, per 1,000 | F1 | DF1 | LAS |"
    )
    print("|---|---|---:|---:|---:|---:|---:|")
    for name, gold in (*treebanks.items(), ("running text", None)):
        for agreement in (False, True):
            set_agreement(nlp, agreement)
            parsed = from_words(nlp, gold) if gold else parse(nlp, texts)
            cells = [name, "on" if agreement else "off", *measure(nlp.lang, gold, parsed)]
            print(f"| {' | '.join(cells)} |", flush=True)
    if arguments.speed:
        print(f"\nWith agreement, parsing takes {time_ratio(nlp, texts):.2f} times as long.")


def set_agreement(nlp, agreement):
    nlp.get_pipe("multipointer").pipeline.get_pipe("parser").agreement = agreement


def parse(nlp, texts):
    return [sentence for doc in nlp.pipe(texts) for sentence in doc_to_sentences(doc)]


def measure(lang, gold, parsed):
    heads = [
        sentence.words[sentence.tree.head_words[phrase]].tag
        for sentence in parsed
        for phrase in sentence.tree.phrases
        if sentence.tree.nodes[phrase].label.upper() == "NP"
    ]
    n_verbs = sum(tag.startswith(VERB_TAGS[lang]) for tag in heads)
    scores = score(gold, parsed) if gold else None
    counts = [getattr(scores, field, None) for field in ("brackets", "discontinuous", "las")]
    return [
        f"{100 * sum(map(is_contradictory, parsed)) / len(parsed):.1f}%",
        f"{1000 * n_verbs / len(heads):.1f}",
        *(f"{100 * own.f1:.2f}" if own and own.gold else "" for own in counts),
    ]


def is_contradictory(sentence):
    tree, heads = sentence.tree, sentence.dependencies.heads
    relations = [label.partition(":")[0] for label in sentence.dependencies.labels]
    labels = [node.label.upper() for node in tree.nodes]
    for phrase in tree.phrases:
        words = tree.yields[phrase]
        leaving = [relations[word] for word in words if heads[word] not in words]
        counted = [relation for relation in leaving if relation not in MAY_LEAVE]
        is_excused = "expl" in counted or "fixed" in counted
        if labels[phrase] in ("NP", "PP") and len(counted) > 1 and not is_excused:
            return True
    predicates = {
        head for head, relation in zip(heads, relations, strict=True) if relation == "cop"
    }
    for word, head in enumerate(heads):
        if relations[word] in ("nmod", "acl") and head not in predicates:
            lowest = tree.nodes[word].parent
            while head not in tree.yields[lowest]:
                lowest = tree.nodes[lowest].parent
            if labels[lowest] in CLAUSES:
                return True
    return False


def time_ratio(nlp, texts):
    """The settings take turns, and the median ratio of their CPU times counts."""
    times = {False: [], True: []}
    for agreement in [False, True] * N_ROUNDS:
        set_agreement(nlp, agreement)
        docs = [nlp.make_doc(text) for text in texts]
        nlp(texts[0])
        # A full collection would otherwise fall in the same setting's turn again and again.
        gc.collect()
        start = time.process_time()
        for _ in nlp.pipe(docs):
            pass
        times[agreement].append(time.process_time() - start)
    return median(on / off for on, off in zip(times[True], times[False], strict=True))


if __name__ == "__main__":
    main()
