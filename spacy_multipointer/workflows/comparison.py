"""An adapted model's scores beside those of its base."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from spacy.language import Language
from spacy.util import resolve_dot_names
from thinc.api import Config

from ..pipeline.loading import load_pipeline
from ..scoring import Counts, score
from ..tokens.conversion import doc_to_sentences
from ..training.fine_tuning import holds_out_sentences
from ..training.references import reference_sentences
from ..training.rehearsal import unparsed
from ..trees import Sentence

_MOST_SENTENCES = 500


def compare_with_base(config: Config, model: Path) -> Iterator[str]:
    """Yield the lines of a report on the training and dev sentences of an interpolated config."""
    before, after = load_pipeline(config["paths"]["base"]), load_pipeline(model)
    corpora = {"training": config["training"]["train_corpus"]}
    if holds_out_sentences(config):
        corpora["held-out"] = config["training"]["dev_corpus"]
    yield "Scores before and after adapting:"
    for kind, corpus in corpora.items():
        gold = _read(config, corpus, after)
        old, new = _score(before, gold), _score(after, gold)
        changes = (
            f"{name} {100 * (old[name].f1 or 0):.1f} -> {100 * (new[name].f1 or 0):.1f}"
            for name in old
            if old[name].gold
        )
        yield f"  {len(gold)} {kind} sentence{'s' * (len(gold) != 1)}: {', '.join(changes)}"
    if "held-out" not in corpora:
        yield "None was held out, so these scores say nothing about other sentences."


def _read(config: Config, corpus: str, nlp: Language) -> list[Sentence]:
    """Read the user's own annotation, without the layers that the base would fill in."""
    own = config.copy()
    for reader in own["corpora"].values():
        reader.pop("rehearse", None)
    (read,) = resolve_dot_names(own, [corpus])
    sentences = (sentence for example in read(nlp) for sentence in reference_sentences(example))
    return list(islice(sentences, _MOST_SENTENCES))


def _score(nlp: Language, gold: Sequence[Sentence]) -> dict[str, Counts]:
    docs = nlp.pipe(unparsed(sentence, nlp) for sentence in gold)
    scores = score(gold, [sentence for doc in docs for sentence in doc_to_sentences(doc)])
    tags = scores.xpos if scores.xpos.gold else scores.tags
    return {"F1": scores.brackets, "LAS": scores.las, "tags": tags}
