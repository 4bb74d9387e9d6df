"""What a text shows of its words without a model: which are frequent, and which are names."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

CAPITALIZED = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}\b")

_N_FREQUENT = 100
# A word that is this much more often in lower case has a capital only at a start, unlike `Sie`.
_STARTER_RATIO = 20
_FULL_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+(?: [A-Z]\w+){1,2}(?=,? [a-z])")
_LONGEST_PHRASE = 5
_MARKS = ".,;:!?"
# A capital after a final mark, or after a few words without any mark.
_AFTER_MARK = re.compile(r"""(?:[^\W\d_]{4}|\d{4})[.!?]["”“»«]? ["“„»«]?(\w+)""")
_HEADING = re.compile(r"(?:[\w-]+ ){1,7}")


class WordUsage:
    """Counts the words of these sentences, apart from the first of each."""

    def __init__(self, sentences: Sequence[str]) -> None:
        counts = Counter(word for sentence in sentences for word in sentence.split()[1:])
        self.common = {w.capitalize() for w, n in counts.items() if n > counts[w.capitalize()]}
        """The words that are mostly in lower case, here with a capital."""
        found = {name for sentence in sentences for name in CAPITALIZED.findall(sentence)}
        self.names = sorted(found - self.common) or ["Kim"]
        self.frequent = {word for word, _ in counts.most_common(_N_FREQUENT) if word.islower()}
        self._starters = {
            word.capitalize()
            for word in self.frequent
            if counts[word] > _STARTER_RATIO * counts[word.capitalize()]
        }
        found = {name for sentence in sentences for name in _FULL_NAME.findall(sentence)}
        self.full_names = sorted(found) or ["Kim Lee"]

    def hides_boundary(self, text: str) -> bool:
        """Return whether a line seems to hold two sentences, or a heading and a sentence."""
        if any(word in self.common for word in _AFTER_MARK.findall(text)):
            return True
        start = _HEADING.match(text)
        pairs = pairwise(start[0].split()[1:]) if start else ()
        return any(word in self._starters and after.islower() for word, after in pairs)

    def phrases(self, text: str) -> Iterator[str]:
        """Yield the short stretches between frequent words or marks. Most are noun phrases."""
        words = text.split()
        is_frequent = [word in self.frequent for word in words]
        for start in range(1, len(words)):
            if is_frequent[start] or not is_frequent[start - 1]:
                continue
            for last in range(start, min(start + _LONGEST_PHRASE, len(words))):
                bare = words[last].rstrip(_MARKS)
                if not bare.replace("-", "").isalnum():
                    break
                is_end = bare != words[last] or last + 1 == len(words)
                if not is_frequent[last] and (is_end or is_frequent[last + 1]):
                    yield " ".join([*words[start:last], bare])
                if is_end:
                    break
