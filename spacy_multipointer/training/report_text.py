"""The report on a treebank, for people to read."""

from collections.abc import Iterable, Iterator, Mapping

from .report import LABEL_KINDS, Report

_SHOWN = 10
# Each row's key, its title, and the key of what it is a share of.
_ROWS = (
    ("sentences", "sentences", None),
    ("words", "words", None),
    ("longest", "longest sentence", None),
    ("with_constituents", "with constituents", None),
    ("discontinuous", "  discontinuous", "with_constituents"),
    ("with_empty_elements", "  with empty elements", "with_constituents"),
    ("with_dependencies", "with dependencies", None),
    ("non_projective", "  non-projective", "with_dependencies"),
    ("several_roots", "  with several roots", "with_dependencies"),
    ("with_both", "with both layers", None),
)


def format_report(report: Report) -> str:
    splits: dict[str, Report] = {name: report[name] for name in ("train", "dev") if name in report}
    sections = [_sizes(splits), _labels(report), _heads(report), _disagreements(splits)]
    if n_shared := report.get("dev_sentences_in_train"):
        sections.append(iter([f"Dev sentences that are also in train: {n_shared:,}"]))
    return "\n\n".join(filter(None, map("\n".join, sections)))


def _sizes(splits: Mapping[str, Report]) -> Iterator[str]:
    yield " " * 22 + "".join(f"{name:>18}" for name in splits)
    for key, title, whole in _ROWS:
        if whole is None or any(split[whole] for split in splits.values()):
            cells = (_share(split[key], split[whole] if whole else 0) for split in splits.values())
            yield f"{title:22}" + "".join(f"{cell:>18}" for cell in cells)


def _labels(report: Report) -> Iterator[str]:
    yield f"Labels (rare: fewer than {report['rare_below']} times in train)"
    for kind in LABEL_KINDS:
        if counts := report["train"]["labels"][kind]:
            rare, unseen = report["rare_labels"][kind], report["unseen_labels"][kind]
            yield f"  {kind.replace('_', ' ')}: {len(counts):,}, of which {len(rare):,} rare"
            if rare:
                yield "    rare: " + _some(f"{label} ({counts[label]})" for label in rare)
            if unseen:
                yield "    only in dev: " + _some(unseen)


def _heads(report: Report) -> Iterator[str]:
    misses, n_choices = report["train"]["head_misses"], report["train"]["head_choices"]
    if n_choices:
        share = _share(sum(miss["count"] for miss in misses.values()), n_choices)
        yield f"Head rules ({report['head_rules']}) miss {share} of {n_choices:,} phrases in train"
        lines = (f"{label}: {m['count']:,}, first in {m['example']}" for label, m in misses.items())
        if misses:
            yield "  " + _some(lines, "\n  ")


def _disagreements(splits: Mapping[str, Report]) -> Iterator[str]:
    for name, split in splits.items():
        if found := split["disagreements"]:
            yield f"The layers of {name} disagree in {len(found):,} place{'s' * (len(found) > 1)}"
            yield "  " + _some(found, "\n  ")
        elif split["with_both"]:
            yield f"The layers of {name} agree in their words wherever a sentence has both."


def _share(count: int, whole: int) -> str:
    return f"{count:,} ({count / whole:.1%})" if whole else f"{count:,}"


def _some(items: Iterable[str], separator: str = ", ") -> str:
    listed = list(items)
    more = [f"and {len(listed) - _SHOWN:,} more"] if len(listed) > _SHOWN else []
    return separator.join(listed[:_SHOWN] + more)
