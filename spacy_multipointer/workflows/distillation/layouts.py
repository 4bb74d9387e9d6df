"""Laying out clean sentences as running text, with quotes, lists, abbreviations and the like."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from string import ascii_lowercase, ascii_uppercase

from ...training.noise import footnote_mark
from .customs import CUSTOMS, Customs
from .word_usage import CAPITALIZED, WordUsage

_QUOTES = ['""', '""', '""', "''", "“”", "“”", "‘’", "„”", "„“", "«»", "»«", ("``", "''")]
_LIST_MARKS = [
    "{n}.",
    "{n}.",
    "{n}.",
    "{n})",
    "({n})",
    "{a})",
    "({a})",
    "{a}.",
    "2.{n}.",
    "•",
    "-",
    "*",
]
_DASHES = ["—", "—", " — ", " – ", " - ", " -- ", "--"]
_EXTENSIONS = "txt py js md pdf csv json html doc docx xls xml yml cfg exe zip jpg png com org net"
_SHORTENED = re.compile(r"(?<= )(\w{2,5}[b-df-hj-np-tv-z])[aeiou]\w{2,}(?= [a-z\d])")
_PLAIN_END = re.compile(r"[^\W\d]\.$")
_LONGEST_HEADING = 12
_MOST_TAKEN = 3
# On each side of a colon that ends a sentence.
_FEWEST_SPACES = 2
# Ends a sentence that the next one follows without a space.
_NO_SPACE = "\0"

# A layout is given the next few sentences, and returns replacements for the first one or more.
# Those that add a heading or a list replace only the first.
_Layout = Callable[[Sequence[str]], list[str] | None]


class Layouts:
    """The sentences, some of them in a random layout, each with the space that follows it."""

    def __init__(self, sentences: Sequence[str], lang: str) -> None:
        self.sentences, self.rng = sentences, random.Random(0)
        self.language = CUSTOMS.get(lang, Customs())
        self.quotes = [*_QUOTES, *self.language.own_quotes]
        self.usage = WordUsage(sentences)
        if self.language.ends_at_colon:
            self.sentences = [part for text in sentences for part in self._cut_at_colon(text)]

    def __iter__(self) -> Iterator[str]:
        shares: dict[_Layout, float] = {
            self.quoted: 0.04,
            self.reported: 0.03,
            self.listed: 0.01,
            self.titled: 0.025,
            self.abbreviated: 0.015,
            self.ending_in_abbreviation: 0.015,
            self.ending_in_number: 0.02 if self.language.has_ordinal_stops else 0.04,
            self.with_citation: 0.005,
            self.headline: self.language.title_case,
            self.under_heading: 0.06,
            self.starting_with_name: 0.03,
            self.under_items: 0.01,
            self.without_final_mark: 0.015,
            self.with_quoted_phrase: 0.02,
            self.with_file_name: 0.01,
            self.shortened: 0.005,
            self.with_aside: 0.01,
            self.with_footnote: 0.015,
            self.with_inner_footnote: 0.01,
            self.run_together: 0.005,
        }
        shares[lambda _: None] = 1 - sum(shares.values())
        start = 0
        while following := self.sentences[start : start + _MOST_TAKEN]:
            (layout,) = self.rng.choices(list(shares), list(shares.values()))
            is_plain = following[0][0].isupper() and following[0].endswith((".", "?", "!"))
            made = (is_plain and layout(following)) or following[:1]
            yield from (text[:-1] if text.endswith(_NO_SPACE) else text + " " for text in made)
            start += 1 if layout in (self.under_heading, self.under_items) else len(made)

    def _cut_at_colon(self, text: str) -> list[str]:
        before, _, after = text.partition(": ")
        is_long = min(before.count(" "), after.count(" ")) >= _FEWEST_SPACES
        return [f"{before}:", after] if is_long and self.starts_clearly([after]) else [text]

    def quoted(self, texts: Sequence[str]) -> list[str]:
        opening, closing = self.marks("()")
        quoted = list(texts[: self.rng.randint(1, _MOST_TAKEN)])
        quoted[0] = opening + quoted[0]
        quoted[-1] += closing
        return quoted

    def with_quoted_phrase(self, texts: Sequence[str]) -> list[str] | None:
        """Quote a phrase, or all from some word on. The final mark may be inside or outside."""
        (opening, closing), text = self.marks(), texts[0]
        if not (places := _after_words(text)):
            return None
        start = self.rng.choice(places)
        ends = [place - 1 for place in places if place > start]
        end = self.rng.choice([len(text), len(text) - 1, *ends[:2]])
        return [f"{text[:start]}{opening}{text[start:end]}{closing}{text[end:]}"]

    def reported(self, texts: Sequence[str]) -> list[str] | None:
        if not self.language.before_quotes:
            return None
        (opening, closing), text = self.marks(), texts[0]
        is_before = self.rng.random() < 0.5
        clauses = self.language.before_quotes if is_before else self.language.after_quotes
        clause = self.rng.choice(clauses.split("|")).replace(
            "NAME", self.rng.choice(self.usage.names)
        )
        if is_before:
            return [f"{clause} {opening}{text}{closing}"]
        ends = [f",{closing}", f"{closing},"] if text.endswith(".") else [closing, f"{closing},"]
        return [f"{opening}{text.removesuffix('.')}{self.rng.choice(ends)} {clause}."]

    def listed(self, texts: Sequence[str]) -> list[str]:
        mark, first = self.rng.choice(_LIST_MARKS), self.rng.choice([0, 0, 0, 1, 3, 6, 9, 14])
        return [
            f"{mark.format(n=number + 1, a=ascii_lowercase[number])} {text}"
            for number, text in enumerate(texts, start=first)
        ]

    def titled(self, texts: Sequence[str]) -> list[str]:
        """Put a title or initials before a name. If none fits, a name replaces the first word."""
        initials = self.rng.choice([". ", "."]).join(self.rng.sample(ascii_uppercase, 2))
        title = self.rng.choice([self.pick("titles")] * 4 + [initials, initials[0]])
        places = [
            m.start() for m in CAPITALIZED.finditer(texts[0]) if m[0] not in self.usage.common
        ]
        if places and self.rng.random() < 0.7:
            return [_insert(texts[0], self.rng.choice(places), f"{title}. ")]
        rest = texts[0].partition(" ")[2]
        return [
            f"{title[0].upper()}{title[1:]}. {self.rng.choice(self.usage.names)} {rest}".strip()
        ]

    def abbreviated(self, texts: Sequence[str]) -> list[str] | None:
        if not (places := _after_words(texts[0])):
            return None
        numbered = f"{self.pick('before_numbers')}. {self.rng.randrange(1, 120)} "
        inserted = self.rng.choice([numbered, f"{self.pick('inner')}. "])
        return [_insert(texts[0], self.rng.choice(places), inserted)]

    def ending_in_abbreviation(self, texts: Sequence[str]) -> list[str] | None:
        """End a sentence in an abbreviation, if the next starts with a word that is no name.

        Nothing but that word's capital shows the end.
        """
        if not _PLAIN_END.search(texts[0]):
            return None
        last = self.rng.choice([self.pick("final"), self.rng.choice(ascii_uppercase)])
        return [f"{texts[0][:-1]} {last}."] if self.starts_clearly(texts[1:]) else None

    def ending_in_number(self, texts: Sequence[str]) -> list[str] | None:
        """End a sentence in a number, which must not look like that of a list or an ordinal."""
        if not _PLAIN_END.search(texts[0]):
            return None
        text, number = f"{texts[0][:-1]} ", self.rng.randrange(1, self.rng.choice([10, 32, 100]))
        end = self.rng.choice([len(text), *_after_words(text)[1:]])
        has_noun = self.language.numbered and self.rng.random() < 0.3
        noun = f"{self.pick('numbered')} " if has_noun else ""
        is_clear = self.starts_clearly(texts[1:]) or not self.language.has_ordinal_stops
        return [f"{text[:end]}{noun}{number}."] if is_clear else None

    def with_citation(self, texts: Sequence[str]) -> list[str]:
        year, others = self.rng.randrange(1950, 2030), self.rng.choice(self.language.other_authors)
        source = self.rng.choice([f"({year})", f"({year})", f"[{self.rng.randrange(1, 40)}]"])
        place = self.rng.choice([0, *_after_words(texts[0])])
        cited = f"{texts[0][:place]}{self.rng.choice(self.usage.names)} {others}."
        rest = texts[0][place:] if place else texts[0].partition(" ")[2]
        return [f"{cited} {source} {rest}".strip()]

    def headline(self, texts: Sequence[str]) -> list[str] | None:
        words = texts[0].removesuffix(".").split()
        if len(words) > _LONGEST_HEADING or not self.starts_clearly(texts[1:]):
            return None
        longest_small = self.rng.choice([0, 0, 3])
        title = " ".join(_with_capital(w) if len(w) > longest_small else w for w in words)
        return [title, texts[1]]

    def under_heading(self, texts: Sequence[str]) -> list[str] | None:
        """Put a short phrase before the sentence. One before a name is hard to see, and rarer."""
        phrase = self.phrase()
        is_wanted = self.starts_clearly(texts) or self.rng.random() < self.language.unclear_headings
        return [phrase, texts[0]] if phrase and is_wanted else None

    def starting_with_name(self, texts: Sequence[str]) -> list[str] | None:
        """Start with a name of several words, which must not look like a heading and a start."""
        rest = texts[0].partition(" ")[2]
        return [f"{self.rng.choice(self.usage.full_names)} {rest}"] if rest[:1].islower() else None

    def under_items(self, texts: Sequence[str]) -> list[str] | None:
        mark = self.rng.choice(["* ", "- ", "• "])
        phrases = (self.phrase() for _ in range(self.rng.randint(2, 4)))
        items = [mark + phrase for phrase in phrases if phrase]
        return [*items, texts[0]] if self.starts_clearly(texts) else None

    def without_final_mark(self, texts: Sequence[str]) -> list[str] | None:
        return [texts[0][:-1], texts[1]] if self.starts_clearly(texts[1:]) else None

    def with_file_name(self, texts: Sequence[str]) -> list[str] | None:
        stems = [word for word in self.rng.choice(self.sentences).split() if word.isalpha()]
        if not stems or not (places := _after_words(texts[0])):
            return None
        name = f"{self.rng.choice(stems)}.{self.rng.choice(_EXTENSIONS.split())}"
        name = self.rng.choice(["", "", "", "", "www.", "https://", "info@", "docs/"]) + name
        if self.rng.random() < 0.2:
            return [f"{texts[0][:-1]} {name}{texts[0][-1]}"]
        return [_insert(texts[0], self.rng.choice(places), f"{name} ")]

    def shortened(self, texts: Sequence[str]) -> list[str]:
        """Cut a word short, as an abbreviation that no list has. No capital follows it."""
        return [_SHORTENED.sub(r"\1.", texts[0], count=1)]

    def with_aside(self, texts: Sequence[str]) -> list[str]:
        return [texts[0].replace(", ", self.rng.choice(_DASHES), 2)]

    def with_footnote(self, texts: Sequence[str]) -> list[str]:
        (text,) = self.quoted(texts[:1]) if self.rng.random() < 0.2 else texts[:1]
        return [text + self.footnote_marks()]

    def with_inner_footnote(self, texts: Sequence[str]) -> list[str] | None:
        if not (places := _after_words(texts[0])):
            return None
        return [_insert(texts[0], self.rng.choice(places) - 1, self.footnote_marks())]

    def run_together(self, texts: Sequence[str]) -> list[str] | None:
        return [texts[0] + _NO_SPACE] if len(texts) > 1 and texts[1][0].isupper() else None

    def marks(self, *others: str) -> tuple[str, str]:
        """Return a pair of quotation marks, sometimes with spaces, as in tokenized text."""
        opening, closing = self.rng.choice([*self.quotes, *others])
        # Nothing would tell a single mark between spaces from an apostrophe.
        space = " " * (opening != "'" and self.rng.random() < 0.2)
        return opening + space, space + closing

    def phrase(self) -> str:
        """Return a phrase of any sentence, with a capital, or else an empty string."""
        phrases = list(self.usage.phrases(self.rng.choice(self.sentences)))
        return _with_capital(self.rng.choice(phrases)) if phrases else ""

    def starts_clearly(self, texts: Sequence[str]) -> bool:
        """Return whether the first text starts with a capital that only a start explains."""
        return bool(texts) and texts[0].split()[0] in self.usage.common

    def footnote_marks(self) -> str:
        return "".join(footnote_mark(self.rng) for _ in range(self.rng.choice([1, 1, 1, 2])))

    def pick(self, kind: str) -> str:
        return self.rng.choice(getattr(self.language, kind).split())


def _after_words(text: str) -> list[int]:
    return [match.end() for match in re.finditer("[a-z,] ", text)]


def _with_capital(text: str) -> str:
    return text[0].upper() + text[1:]


def _insert(text: str, place: int, inserted: str) -> str:
    return text[:place] + inserted + text[place:]
