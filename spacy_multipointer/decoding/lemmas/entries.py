"""The lemmas that words had in the training data, as a tagger stores them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from heapq import nlargest

# Entries map a part of speech and an edit tree to the words that have both, joined by spaces.
# Where a word's fine tag settles its lemma, it is also under the key `f"{pos} {tag}"`.
Entries = Mapping[str, Mapping[str, str]]

# The most frequent words are kept, which bounds the time and memory that loading takes.
_MAX_ENTRIES = 40_000
# A word's rarer lemmas are taken for mistakes.
_RIVAL_SHARE = 0.02
_LEAST_TAGGED = 2
_SETTLED_SHARE = 0.9
_ADDRESS = re.compile(r"\w@\w|://|^www\.|\w\w\.[a-z]{2,}(/|$)", re.IGNORECASE)


def collect_entries(
    words: Iterable[tuple[str, str, str, str]], learned: Collection[str]
) -> Entries:
    """Return the lexicon's entries, given each word's text, part of speech, tag and edit tree."""
    counts: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    by_tag: defaultdict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for (text, pos, tag, edit), count in Counter(words).items():
        counts[text, pos][edit] += count
        by_tag[text, pos, tag][edit] = count
    ordinary = (key for key in sorted(counts) if _is_ordinary(key[0]))
    entries: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for text, pos in sorted(nlargest(_MAX_ENTRIES, ordinary, key=lambda key: counts[key].total())):
        edits = counts[text, pos]
        ((usual, _),) = edits.most_common(1)
        for edit, count in edits.items():
            # Only learned trees have scores, by which the context can choose among them.
            is_rival = edit in learned and usual in learned and count >= _RIVAL_SHARE * edits[usual]
            if edit == usual or is_rival:
                entries[pos][edit].append(text)
    for (text, pos, tag), edits in sorted(by_tag.items()):
        ((edit, count),) = edits.most_common(1)
        is_settled = count >= max(_LEAST_TAGGED, _SETTLED_SHARE * edits.total())
        if (
            tag
            and is_settled
            and edit != counts[text, pos].most_common(1)[0][0]
            and _is_ordinary(text)
        ):
            entries[f"{pos} {tag}"][edit].append(text)
    return {
        pos: {edit: " ".join(texts) for edit, texts in by_edit.items()}
        for pos, by_edit in entries.items()
    }


def merge_entries(old: Entries, new: Entries) -> Entries:
    """Return the entries of both. A word that is in both keeps only its new lemmas."""
    merged = {}
    for pos in {**old, **new}:
        added = new.get(pos, {})
        replaced = set(" ".join(new.get(pos.partition(" ")[0], {}).values()).split())
        kept = {
            edit: [text for text in texts.split() if text not in replaced]
            for edit, texts in old.get(pos, {}).items()
        }
        merged[pos] = {
            edit: texts
            for edit in {**kept, **added}
            if (texts := " ".join([*kept.get(edit, ()), *added.get(edit, "").split()]))
        }
    return merged


def _is_ordinary(text: str) -> bool:
    """Return false for numbers and addresses, which would only take room and may be private."""
    return any(map(str.isalpha, text)) and text.split() == [text] and not _ADDRESS.search(text)
