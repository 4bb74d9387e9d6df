"""A model's scores on its language's treebanks, and how well its confidences are calibrated.

spaCy's own pipeline is scored beside it, if it is installed.
"""

import argparse
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import spacy
from spacy.tokens import Doc
from spacy.util import is_package, minibatch

from scripts.corpora import alpino, english, german, sources
from scripts.corpora.download import read_members
from scripts.corpora.german_spelling import join_contractions, with_spacing
from spacy_multipointer import doc_to_sentences, read_treebank
from spacy_multipointer.scoring import judge_phrases, score
from spacy_multipointer.training.join import join_layers
from spacy_multipointer.trees.transforms.contractions import split_contractions

SENTENCES_PER_TEXT = 10
N_BINS = 10
PEERS = {"nl": "nl_core_news_md", "en": "en_core_web_sm", "de": "de_core_news_sm"}
# Each column's field of the scores.
MEASURES = {
    "UPOS": "upos",
    "XPOS": "xpos",
    "UAS": "uas",
    "LAS": "las",
    "F1": "brackets",
    "DF1": "discontinuous",
    "F1 with functions": "function_brackets",
    "sentences": "sentences",
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", default=os.environ.get("MULTIPOINTER_TEST_DATA"))
    parser.add_argument("--lang", choices=PEERS, default="nl")
    parser.add_argument("--model", help="default: the built-in one")
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--quick", action="store_true", help="the first treebank's words only")
    parser.add_argument("--only", nargs="+", metavar="TREEBANK", help="such as MASC EWT")
    parser.add_argument("--no-raw-text", action="store_true", help="the treebanks' words only")
    arguments = parser.parse_args()
    if not arguments.data:
        parser.error("name the folder with `treebanks` and `reference`")
    read = {"nl": read_dutch, "en": read_english, "de": read_german}[arguments.lang]
    treebanks = read(Path(arguments.data), arguments.split)
    treebanks = {
        f"{name} {arguments.split}": treebanks[name] for name in arguments.only or treebanks
    }
    nlp, peer = load(arguments.lang, arguments.model), load_peer(arguments.lang)

    columns = [*MEASURES, "lemmas", "features"]
    print(f"| treebank | input | {' | '.join(columns)} |\n|---|---|{'---:|' * len(columns)}")
    phrases, arcs = [], []
    for name, gold in treebanks.items():
        parsed = from_words(nlp, gold)
        print_scores(name, "words", gold, parsed)
        if arguments.quick:
            return
        if not arguments.no_raw_text:
            print_scores(name, "raw text", gold, from_text(nlp, gold))
        phrases += judged_phrases(gold, parsed) if gold[0].tree else []
        arcs += judged_arcs(gold, parsed) if gold[0].dependencies else []
        if peer and gold[0].dependencies:
            # Only the Dutch pipeline's labels are those of UD.
            fields = None if arguments.lang == "nl" else ["upos", "xpos", "sentences"]
            for kind, parse in (("words", from_words), ("raw text", from_text)):
                label = f"{kind}, `{PEERS[arguments.lang]}`"
                print_scores(name, label, gold, parse(peer, gold), fields)

    print("\n| confidence of | calibration error | precision | of the most confident half |")
    print("|---|---:|---:|---:|")
    for name, judged in (("constituents", phrases), ("dependencies", arcs)):
        if judged:
            print_calibration(name, judged)


def read_dutch(data, split):
    folder = data / "treebanks"
    if split == "dev":
        trees = read_treebank(data / "reference" / "alpino-dev.export")
        arcs = read_treebank(folder / "nl-alpino" / "ud" / "dev.conllu.gz")
        sentences = join_layers(trees, arcs, by="position")
    else:
        sentences = alpino.from_folder(folder)[split]
    archive = folder / "nl-lassysmall" / "lassysmall.tar.xz"
    (lassy,) = read_members(archive, lambda name: name.endswith(f"-{split}.conllu")).values()
    with TemporaryDirectory() as scratch:
        (Path(scratch) / "lassy.conllu").write_bytes(lassy)
        return {
            "Alpino": sentences,
            "UD Alpino": list(read_treebank(folder / f"nl-ud-alpino/nl_alpino-ud-{split}.conllu")),
            "LassySmall": list(read_treebank(scratch)),
        }


def read_english(data, split):
    treebanks = english.read_split(english.from_folder(data / "treebanks"), split)
    return {name.upper(): sentences for name, sentences in treebanks.items()}


def read_german(data, split):
    files = sources.from_folder(data / "treebanks", german.SOURCES)
    own = german.read_split(files, split)
    treebanks = {"PCC": list(map(with_spacing, own["pcc"])), "GSD": own["gsd"]}
    if split == "test":
        treebanks["PCC-all"] = list(map(with_spacing, german.read_pcc(files)))
    return treebanks


def load(lang, model):
    nlp = spacy.blank(lang)
    nlp.add_pipe("multipointer", config={"model": model})
    return nlp


def load_peer(lang):
    if is_package(PEERS[lang]):
        return spacy.load(PEERS[lang], exclude=["ner", "lemmatizer"])
    return None


def from_words(nlp, gold):
    def make_doc(words):
        starts = [True] + [False] * (len(words) - 1)
        texts, spaces = [word.text for word in words], [word.space_after for word in words]
        return Doc(nlp.vocab, texts, spaces, sent_starts=starts)

    docs = nlp.pipe(make_doc(sentence.words) for sentence in gold)
    return [sentence for doc in docs for sentence in doc_to_sentences(doc)]


def from_text(nlp, gold):
    # German UD has `in dem` where the text has `im`.
    has_contractions = nlp.lang == "de" and gold[0].dependencies
    typed = map(join_contractions, gold) if has_contractions else gold
    texts = (" ".join(s.text for s in group) for group in minibatch(typed, SENTENCES_PER_TEXT))
    parsed = [sentence for doc in nlp.pipe(texts) for sentence in doc_to_sentences(doc)]
    return list(map(split_contractions, parsed)) if has_contractions else parsed


def print_scores(treebank, kind, gold, parsed, fields=None):
    scores, cells = score(gold, parsed), []
    for field in MEASURES.values():
        counts = getattr(scores, field)
        is_given = field == "sentences" and kind.startswith("words")
        is_shown = counts.gold and counts.f1 and not is_given and field in (fields or [field])
        cells.append(f"{100 * counts.f1:.2f}" if is_shown else "")
    has_lemmas = kind == "words" and gold[0].dependencies and parsed[0].words[0].lemma
    cells += (
        [f"{100 * share:.2f}" for share in score_lemmas(gold, parsed)] if has_lemmas else ["", ""]
    )
    print(f"| {treebank} | {kind} | {' | '.join(cells)} |".replace("  ", " "), flush=True)


def score_lemmas(gold, parsed):
    """Return the shares of right lemmas and of right features, for the treebank's own words."""
    pairs = [
        pair
        for g, p in zip(gold, parsed, strict=True)
        for pair in zip(g.words, p.words, strict=True)
    ]
    lemmas = np.mean([right.lemma == own.lemma for right, own in pairs if right.lemma])
    return lemmas, np.mean([right.morph == own.morph for right, own in pairs])


def judged_phrases(gold, parsed):
    return [
        (sentence.tree.nodes[phrase].confidence, verdict)
        for sentence, verdicts in zip(parsed, judge_phrases(gold, parsed), strict=True)
        for phrase, verdict in zip(sentence.tree.phrases, verdicts, strict=True)
        if verdict is not None
    ]


def judged_arcs(gold, parsed):
    pairs = ((g.dependencies, p.dependencies) for g, p in zip(gold, parsed, strict=True))
    return [
        (confidence, (own.heads[word], own.labels[word]) == (right.heads[word], right.labels[word]))
        for right, own in pairs
        for word, confidence in enumerate(own.confidences)
    ]


def print_calibration(name, judged):
    """The error is the mean gap between confidence and precision, over bins of equal width."""
    confidences, correct = np.array(judged, float).T
    bins = np.minimum(confidences * N_BINS, N_BINS - 1).astype(int)
    error = np.abs(np.bincount(bins, confidences - correct)).sum() / len(bins)
    surest = np.argsort(-confidences, kind="stable")[: len(bins) // 2]
    precisions = (f"{100 * part.mean():.1f}" for part in (correct, correct[surest]))
    print(f"| {name} | {error:.3f} | {' | '.join(precisions)} |")


if __name__ == "__main__":
    main()
