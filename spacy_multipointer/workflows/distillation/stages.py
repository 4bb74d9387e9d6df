"""The three stages of distillation. Each skips the work that it has already done."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import spacy
from spacy.util import load_config

from ...batch.models import model_folder, use_gpu
from ...errors import MultipointerError
from ...training.init_config import TEMPLATES
from ..train import train
from .boundaries import write_boundaries
from .label import write_corpus
from .teacher import Teacher
from .texts import Sources, read_chunks, split_paragraphs


@dataclass(kw_only=True)
class Distillation:
    """The fields are the options of `multipointer distill`."""

    teacher: str
    treebank: Path
    dev: Path
    output: Path
    sentences: tuple[str, ...]
    paragraphs: tuple[str, ...]
    relabel: tuple[str, ...]
    words: int
    encoding: str | None
    drop_labels: tuple[str, ...]
    gap_copies: int
    processes: int
    labelled: Path | None
    senter: Path | None
    senter_config: Path | None
    senter_words: int
    senter_steps: int
    config: Path | None
    steps: int | None
    lang: str | None
    gpu_id: int
    overrides: dict[str, Any]

    def __post_init__(self) -> None:
        self._labelled = self.labelled or self.output / "labelled"
        self._senter = self.senter or self.output / "senter"
        self._sources = Sources(
            self.sentences, self.paragraphs, self.relabel, self.words, self.encoding
        )
        lang = self.lang or load_config(model_folder(self.teacher) / "config.cfg")["nlp"]["lang"]
        self._common = {"nlp.lang": lang, "paths.dev": str(self.dev)}
        written = {(self._labelled / n).resolve() for n in ("train.jsonl", "boundaries.jsonl")}
        for path in (self.treebank, self.dev, *map(Path, self.relabel)):
            if path.resolve() in written:
                raise MultipointerError(
                    f"Distillation would replace {path}. Name another --labelled."
                )
        if self.gpu_id >= 0:
            # A missing GPU should show now. The sentence finder is trained on the CPU.
            use_gpu(self.gpu_id)
            spacy.require_cpu()

    def train_senter(self) -> None:
        corpus = self._labelled / "boundaries.jsonl"
        corpus.parent.mkdir(parents=True, exist_ok=True)
        sources = self._sources._replace(words=self.senter_words)
        write_boundaries(self._common["nlp.lang"], self.treebank, sources, corpus)
        overrides = self._common | {"paths.train": str(corpus)}
        config = self.senter_config or TEMPLATES / "senter.cfg"
        train(config, self._senter, overrides, self.senter_steps)

    def label(self) -> None:
        teacher = Teacher(model_folder(self.teacher), self.drop_labels, self.gpu_id)
        chunks = read_chunks(self._sources)
        # The student's sentence finder has seen more kinds of text than the teacher's.
        if (senter := self._senter / "model-last").is_dir():
            chunks = split_paragraphs(chunks, senter)
        write_corpus(
            teacher,
            self.treebank,
            self.dev,
            list(chunks),
            self._labelled,
            gap_copies=self.gap_copies,
            n_processes=self.processes,
        )

    def train_student(self) -> None:
        paths = {
            "paths.train": self._labelled / "train.jsonl",
            "paths.word2vec": self._labelled / "vectors.txt",
            "paths.senter": self._senter / "model-last",
            "paths.treebank": self.treebank,
        }
        for path in paths.values():
            if not path.exists():
                raise MultipointerError(f"There is no {path} yet. Run the earlier stages first.")
        overrides = self._common | {key: str(path) for key, path in paths.items()} | self.overrides
        config = self.config or TEMPLATES / "student.cfg"
        train(config, self.output, overrides, self.steps or 0, self.gpu_id)
