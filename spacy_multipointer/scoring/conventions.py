"""What bracket scores leave out or treat as equal: the parameter files of EVALB and disco-dop."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Literal

from ..errors import InputError, MultipointerError, MultipointerWarning
from ..trees.transforms.head_rules import read_lines

Scorer = Literal["evalb", "discodop"]


@dataclass(frozen=True)
class Convention:
    name: str
    scorer: Scorer = "discodop"
    """disco-dop deletes words by their gold tags; EVALB by each side's own."""
    labelled: bool = True
    cutoff: int = 40
    deleted_labels: frozenset[str] = frozenset()
    deleted_words: frozenset[str] = frozenset()
    deleted_for_length: frozenset[str] = frozenset()
    deletes_root_words: bool = False
    quote_tags: frozenset[str] = frozenset()
    equal_labels: Mapping[str, str] = field(default_factory=dict)
    """Each label that equals another, to the one that stands for both."""
    equal_words: Mapping[str, str] = field(default_factory=dict)
    counts_root: bool = False
    """Whether the root is a bracket unless its label is deleted, as it is in a bracket file."""


COLLINS = Convention(
    "COLLINS.prm",
    "evalb",
    deleted_labels=frozenset(("TOP", "-NONE-", ",", ":", ".", "``", "''")),
    deleted_for_length=frozenset(("-NONE-",)),
    equal_labels={"PRT": "ADVP"},
)
# For the Chinese Treebank, whose punctuation has the tag PU.
COLLINS_PU = replace(COLLINS, name="COLLINS-PU.prm", deleted_labels=COLLINS.deleted_labels | {"PU"})
PROPER = Convention(
    "proper.prm",
    deleted_labels=COLLINS.deleted_labels.union(
        ("ROOT", "VROOT", "NOPARSE", "$,", "$.", "$(", "$[", "PUNCT", "punct"),
        (tag + features for tag in ("LET", "let") for features in ("", "()", "[]")),
    ),
    deleted_words=frozenset(".,:;!?'`\"«»()-/&$").union(
        ("``", "''", "..", "...", "??", "???", "!!!")
    ),
    equal_labels=COLLINS.equal_labels,
    equal_words={"-LRB-": "(", "-RRB-": ")"},
)

_BUILT_IN = {"collins": COLLINS, "collins-pu": COLLINS_PU, "proper": PROPER}
_NOT_MEASURED = ("LA", "TED", "DEP")
_DISCODOP_NUMBERS = ("DISC_ONLY", "DELETE_ROOT_PRETERMS", *_NOT_MEASURED)
_NUMBERS = ("DEBUG", "MAX_ERROR", "CUTOFF_LEN", "LABELED", *_DISCODOP_NUMBERS)
_SETS = ("DELETE_LABEL", "DELETE_LABEL_FOR_LENGTH", "DELETE_WORD", "QUOTE_LABEL")
_PAIRS = ("EQ_LABEL", "EQ_WORD")


def load_convention(name_or_path: str | PathLike[str]) -> Convention:
    """The convention in a parameter file, or else a built-in one such as `proper.prm`."""
    path = Path(name_or_path)
    built_in = _BUILT_IN.get(str(name_or_path).lower().removesuffix(".prm"))
    if built_in and not path.is_file():
        return built_in
    if not path.exists():
        raise MultipointerError(
            f"there is no parameter file {str(path)!r}: name a file, proper.prm, COLLINS.prm "
            "or COLLINS-PU.prm"
        )
    values = _read_settings(path)
    numbers = {key: int(values[key][-1][0]) for key in _NUMBERS if key in values}
    sets = {key: frozenset(value for (value,) in values.get(key, ())) for key in _SETS}
    if unmeasured := [key for key in _NOT_MEASURED if numbers.get(key)]:
        message = f"{path} asks for {', '.join(unmeasured)}, which only disco-dop measures"
        warnings.warn(message, MultipointerWarning, stacklevel=2)
    is_for_discodop = not values.keys().isdisjoint(("DELETE_WORD", *_DISCODOP_NUMBERS))
    return Convention(
        str(path),
        "discodop" if is_for_discodop else "evalb",
        labelled=bool(numbers.get("LABELED", 1)),
        cutoff=numbers.get("CUTOFF_LEN", 40),
        deleted_labels=sets["DELETE_LABEL"],
        deleted_words=sets["DELETE_WORD"],
        deleted_for_length=sets["DELETE_LABEL_FOR_LENGTH"],
        deletes_root_words=bool(numbers.get("DELETE_ROOT_PRETERMS")),
        quote_tags=sets["QUOTE_LABEL"],
        equal_labels=_representatives(values.get("EQ_LABEL", ())),
        equal_words=_representatives(values.get("EQ_WORD", ())),
    )


def _read_settings(path: Path) -> dict[str, list[list[str]]]:
    """For each key in the file, the values on each of its lines."""
    settings = defaultdict(list)
    for number, line in enumerate(read_lines(path), start=1):
        key, *values = line.split() or ["#"]
        if key.startswith("#"):
            continue
        if cause := _fault(key, values):
            raise InputError(cause, str(path), number)
        settings[key].append(values)
    if not settings:
        raise InputError("there are no parameters, such as `LABELED 1`, in the file", str(path))
    return dict(settings)


def _fault(key: str, values: Sequence[str]) -> str | None:
    if key in _NUMBERS:
        is_number = len(values) == 1 and values[0].removeprefix("-").isdecimal()
        return None if is_number and len(values[0]) < 10 else f"{key} takes a whole number"
    if key in _SETS:
        return None if len(values) == 1 else f"{key} takes one value on each line"
    if key in _PAIRS:
        return None if len(values) == 2 else f"{key} takes two values"
    return f"{key[:40]!r} is not a parameter; these are: {', '.join(_NUMBERS + _SETS + _PAIRS)}"


def _representatives(pairs: Iterable[Sequence[str]]) -> dict[str, str]:
    """Equality is transitive, so pairs that share a member become one class."""
    classes: dict[str, set[str]] = {}
    for pair in pairs:
        merged = set(pair).union(*(classes.get(member, ()) for member in pair))
        classes |= dict.fromkeys(merged, merged)
    return {member: min(group) for member, group in classes.items() if member != min(group)}
