"""Write the complete files in configs/.

The package's templates are copied. Each file in configs/overlays is laid over the config that
`BASES` names for it, and its first comment heads the result. The papers' two configs for NEGRA are
edited directly, so that they do not change with this project's own recipes.
"""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from thinc.api import Config

from .overlays import apply_overlay, read_config

PROJECT = Path(__file__).parent.parent
TEMPLATES = PROJECT / "spacy_multipointer" / "training" / "templates"
CONFIGS = PROJECT / "configs"

COPIED = ("joint", "reorder", "senter", "student")
BASES = {
    "joint-spans": "joint",
    "joint-transformer": "joint",
    "joint-finetuned": "joint",
    "reorder-transformer": "reorder",
    "english-teacher": "joint-spans",
    "dutch-teacher": "english-teacher",
    "german-teacher": "english-teacher",
    "dutch-student": "student",
    "continued-student": "student",
    "tiger-joint": "negra-joint",
    "ptb-joint": "negra-joint",
    "ctb-joint": "ptb-joint",
    "tiger-reorder": "negra-reorder",
    "dptb-reorder": "negra-reorder",
}


def main() -> None:
    for path, text in configs().items():
        if not path.exists() or path.read_text("utf8") != text:
            path.write_text(text, "utf8")
            print(f"Wrote {path.relative_to(PROJECT)}")


def configs() -> dict[Path, str]:
    """Return the text that each written file should hold."""
    texts = {}
    for name in (*COPIED, *BASES):
        comment, _, body = _source(name).read_text("utf8").partition("\n\n")
        origin = _source(name).relative_to(PROJECT).as_posix()
        if name in BASES:
            origin += f" over {BASES[name]}.cfg"
            body = "\n".join(_sections(_build(name)))
        note = f"# scripts/write_configs.py writes this file from {origin}."
        texts[CONFIGS / f"{name}.cfg"] = f"{comment}\n#\n{note}\n\n{body}"
    return texts


def _source(name: str) -> Path:
    folder = TEMPLATES if name in COPIED else CONFIGS / "overlays" if name in BASES else CONFIGS
    return folder / f"{name}.cfg"


def _build(name: str) -> Config:
    own = read_config(_source(name))
    return apply_overlay(_build(BASES[name]), own) if name in BASES else own


def _sections(parent: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    """Yield each section followed by its subsections, which `Config.to_str` would scatter."""
    for name, section in parent.items():
        if isinstance(section, dict):
            lines = [f"{k} = {_value(v)}\n" for k, v in section.items() if not isinstance(v, dict)]
            yield f"[{prefix}{name}]\n" + "".join(lines)
            yield from _sections(section, f"{prefix}{name}.")


def _value(value: Any) -> str:
    return value if isinstance(value, str) and "${" in value else json.dumps(value)


if __name__ == "__main__":
    main()
