"""Write each config in configs/ from its recipe's template and its file in configs/differences/.

A file of differences reads like a config. Its first comment becomes the config's, and:

    extends = NAME   above all sections: joint, reorder, or another file of differences
    key = value      changes or adds a setting
    -name            removes a setting or a subsection
    key              changes nothing, and only marks a place, as an empty section does

What is new goes before the next thing that is named and already there, or else at the end.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import TypeVar

PROJECT = Path(__file__).parent.parent
TEMPLATES = PROJECT / "spacy_multipointer" / "training" / "templates"
CONFIGS = PROJECT / "configs"
DIFFERENCES = CONFIGS / "differences"

T = TypeVar("T")


@dataclass
class Section:
    """Kept as lines of text, since thinc's `Config` drops comments and sorts sections."""

    comment: list[str] = field(default_factory=list)
    settings: dict[str, list[str]] = field(default_factory=dict)
    """The lines of each setting, its comment first."""
    sections: dict[str, "Section"] = field(default_factory=dict)


def main() -> None:
    for path, text in configs().items():
        if not path.exists() or path.read_text("utf8") != text:
            path.write_text(text, "utf8")
            print(f"Wrote {path.relative_to(PROJECT)}")


def configs() -> dict[Path, str]:
    """What each file should hold."""
    texts = {}
    sources = [*TEMPLATES.glob("*.cfg"), *DIFFERENCES.glob("*.ini")]
    # That one has no components until it is given a model.
    for name in sorted({path.stem for path in sources} - {"fine-tuning"}):
        config, source = _build(name), _source(name).relative_to(PROJECT).as_posix()
        config.comment += ["#", f"# scripts/write_configs.py writes this file from {source}."]
        texts[CONFIGS / f"{name}.cfg"] = "\n".join(_lines(config, ())) + "\n"
    return texts


def _source(name: str) -> Path:
    template = TEMPLATES / f"{name}.cfg"
    return template if template.exists() else DIFFERENCES / f"{name}.ini"


def _build(name: str) -> Section:
    own = _parse(_source(name).read_text("utf8"))
    if not (extends := own.settings.pop("extends", None)):
        return own
    return _apply(own, _build(extends[-1].partition("=")[2].strip()))


def _parse(text: str) -> Section:
    lines = text.splitlines()
    root = section = Section(list(takewhile(lambda line: line.startswith("#"), lines)))
    comment: list[str] = []
    for line in filter(None, lines[len(root.comment) :]):
        if line.startswith("#"):
            comment.append(line)
            continue
        if line.startswith("["):
            section = root
            for name in line.strip("[]").split("."):
                section = section.sections.setdefault(name, Section())
            section.comment = comment
        else:
            section.settings[line.partition("=")[0].strip()] = [*comment, line]
        comment = []
    return root


def _apply(changes: Section, base: Section) -> Section:
    settings = {}
    for key, lines in changes.settings.items():
        if key.startswith("-"):
            del (base.settings if key[1:] in base.settings else base.sections)[key[1:]]
        else:
            settings[key] = lines if "=" in lines[-1] else base.settings[key]
    sections = {
        name: _apply(section, base.sections.get(name, Section()))
        for name, section in changes.sections.items()
    }
    comment = changes.comment or base.comment
    return Section(comment, _merge(settings, base.settings), _merge(sections, base.sections))


def _merge(changes: dict[str, T], base: dict[str, T]) -> dict[str, T]:
    order, place = list(base), len(base)
    for name in reversed(changes):
        if name in base:
            place = order.index(name)
        else:
            order.insert(place, name)
    values = base | changes
    return {name: values[name] for name in order}


def _lines(section: Section, path: tuple[str, ...]) -> Iterator[str]:
    yield from ["", *section.comment, f"[{'.'.join(path)}]"] if path else section.comment
    for lines in section.settings.values():
        yield from lines
    for name, subsection in section.sections.items():
        yield from _lines(subsection, (*path, name))


if __name__ == "__main__":
    main()
