"""Write a folder with a file for each sentence, as Alpino's tools expect."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from ..trees import Sentence
from .formats import alpino
from .output import naming_failed_write

_UNSAFE = re.compile(r"[^\w.-]|^\.", re.ASCII)
_MAX_NAME_LENGTH = 200


def write_alpino_folder(sentences: Iterable[Sentence], folder: Path) -> None:
    """Write a file for each sentence, named by its id. They appear once all are written."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", suffix=".part", dir=folder) as temporary:
        for number, sentence in enumerate(sentences, start=1):
            stem = _UNSAFE.sub("_", sentence.id or str(number))[:_MAX_NAME_LENGTH]
            while (path := Path(temporary, f"{stem}.xml")).exists():
                stem = f"{stem}-{number}"
            with naming_failed_write(folder / path.name):
                path.write_text("".join(alpino.write([sentence])), encoding="utf-8", newline="\n")
        for name in os.listdir(temporary):
            Path(temporary, name).replace(folder / name)
