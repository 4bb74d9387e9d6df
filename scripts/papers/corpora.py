"""The corpora of the papers' experiments: where they come from, and how they are scored."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.scoring import COLLINS, PROPER, Convention
from spacy_multipointer.scoring.conventions import COLLINS_PU

from . import splits
from .splits import SPLITS, NoDependencies, NoTrees, Splits

# disco-dop sees these words as -LRB- and -RRB-, and so does not delete them.
_PROPER_PENN = replace(PROPER, deleted_words=PROPER.deleted_words - {"(", ")"})
_WSJ_SIZES = (39_832, 1_700, 2_416)
_LDC = "is licensed by the Linguistic Data Consortium"


@dataclass(frozen=True)
class Corpus:
    splitter: Callable[[Path, bool], Splits]
    folder: str
    configs: Mapping[str, str]
    """For each recipe that it has, the default one first, the corpus that names its config."""
    convention: Convention
    source: str
    """How to get its trees, with `{folder}` for their place. `converter` is the same for arcs."""
    converter: str = ""
    sizes: tuple[int, int, int] | None = None
    """The sentences in each split, where the papers state them."""

    @property
    def scores_punctuation(self) -> bool:
        """Whether attachment scores count punctuation. On the Penn treebanks they do not."""
        return self.convention not in (COLLINS, COLLINS_PU)

    def read(self, root: Path, *, dependencies: bool) -> Splits:
        folder = root / self.folder
        try:
            found = self.splitter(root, dependencies)
        except NoTrees:
            cause, remedy = f"{folder} does not hold the corpus", self.source
        except NoDependencies:
            cause = f"{folder} holds no dependencies"
            remedy = self.converter + " The variant constituents-only needs none."
        else:
            if not (missing := [split for split in SPLITS if split not in found.sentences]):
                return found
            cause, remedy = f"{folder} lacks the {' and '.join(missing)} split", self.source
        raise MultipointerError(
            f"{cause}. {remedy.format(folder=folder)} --vars.treebanks names another place for "
            f"the folder {self.folder}, and docs/papers.md has the details."
        )


def _ctb(name: str) -> Corpus:
    return Corpus(
        partial(splits.ctb, name=name),
        "ctb",
        {"joint": "ctb"},
        COLLINS_PU,
        f"The Chinese Treebank 5.1 {_LDC} (LDC2005T01). Put it in {{folder}}, with its chtb_*.fid.",
        "Convert the trees with Penn2Malt and Zhang and Clark's head rules, and put them in "
        f"{{folder}} as chtb_*.conll, or as {name}/train.conll, dev.conll and test.conll.",
    )


_CRAFT = Corpus(
    splits.craft,
    "en-craft",
    {"joint": "ptb"},
    COLLINS,
    "CRAFT is free under CC BY 3.0. Put release 5.0.2 from "
    "https://github.com/UCDenver-ccp/CRAFT in {folder}.",
    "They come with CRAFT: put its structural-annotation/dependency/conllu in {folder}.",
)

CORPORA = {
    "ptb": Corpus(
        splits.ptb,
        "ptb",
        {"joint": "ptb"},
        COLLINS,
        f"The Penn Treebank {_LDC} (LDC99T42). Put it in {{folder}}, with its wsj_*.mrg.",
        "Convert the trees with the Stanford parser 3.3.0, and put them in {folder} as "
        "wsj_*.conll, or as train.conll, dev.conll and test.conll.",
        _WSJ_SIZES,
    ),
    "lctb": _ctb("lctb"),
    "zctb": _ctb("zctb"),
    "negra": Corpus(
        splits.negra,
        "negra",
        {"joint": "negra", "reorder": "negra"},
        PROPER,
        "NEGRA is licensed by Saarland University's department of computational linguistics. "
        "Put negra-corpus.export in {folder}.",
        "Convert the corpus, for example with DepSy, and put it in {folder} as negra.conll.",
        (18_602, 1_000, 1_000),
    ),
    "tiger": Corpus(
        splits.tiger,
        "tiger",
        {"joint": "tiger", "reorder": "tiger"},
        PROPER,
        "TIGER is licensed by the IMS at the University of Stuttgart, and comes split from the "
        "organizers of the SPMRL 2014 shared task. Put their GERMAN_SPMRL, with its "
        "*.German.gold.xml, in {folder}.",
        "They come with the SPMRL 2014 data: put its *.German.gold.conll in {folder}.",
        (40_472, 5_000, 5_000),
    ),
    "dptb": Corpus(
        splits.dptb,
        "dptb",
        {"reorder": "dptb"},
        _PROPER_PENN,
        f"The Penn Treebank {_LDC} (LDC99T42), and its discontinuous version is by Evang and "
        "Kallmeyer. Put their dptb.export in {folder}, or the treebank in a folder ptb beside it "
        "to have its traces resolved.",
        sizes=_WSJ_SIZES,
    ),
    "craft": _CRAFT,
    "craft-traces": replace(
        _CRAFT,
        splitter=splits.craft_traces,
        configs={"reorder": "dptb"},
        convention=_PROPER_PENN,
    ),
    "pcc": Corpus(
        splits.pcc,
        "de-pcc",
        {"joint": "tiger", "reorder": "tiger"},
        PROPER,
        "The Potsdam Commentary Corpus 2.2 is free for non-commercial use under CC BY-NC-SA 4.0. "
        "Put it from https://github.com/PeterBourgonje/pcc2.2, with its syntax/, in {folder}.",
    ),
}
