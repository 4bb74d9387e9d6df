"""Which sentences are picked for correcting."""

from spacy_multipointer.trees import DependencyTree, Sentence, Word
from spacy_multipointer.trees.confidence import find_least_confident


def parsed(text, confidence):
    """A word that ends in -ed is a verb."""
    words = tuple(Word(w, pos="VERB" if w.endswith("ed") else "X") for w in text.split())
    n = len(words)
    return Sentence(
        words, None, DependencyTree((-1, *[0] * (n - 1)), ("x",) * n, (confidence,) * n)
    )


def pick(count, *sentences):
    return [each.text for each in find_least_confident(iter(sentences), count)]


DOUBTFUL = parsed("The court ruled that nobody may leave .", 0.7)
SURE = parsed("She opened the door of her house .", 0.99)


def test_whole_sentences_come_before_fragments_however_doubtful_those_are():
    fragments = [
        "It rained .",
        "Tel. 0299 652351 ; faxed 0299 653618 .",
        "A short history of the old town .",
        "Minister resigned after the vote in parliament",
        "and then walked home through the rain .",
        "All Rights Reserved By The Daily Times .",
        "He walked" + " on and" * 30 + " on .",
    ]
    found = pick(20, *(parsed(text, 0.1) for text in fragments), SURE, DOUBTFUL)
    assert found[:2] == [DOUBTFUL.text, SURE.text]
    assert sorted(found[2:]) == sorted(fragments)


def test_near_duplicates_are_picked_once_however_many_there_are():
    notices = [parsed(f"This page was edited on day {n} by us .", 0.2) for n in range(5000)]
    variant = parsed("This page was edited on day one by us .", 0.3)
    assert pick(9, SURE, *notices, variant, DOUBTFUL) == [notices[0].text, DOUBTFUL.text, SURE.text]


def test_the_most_doubtful_are_found_among_more_than_memory_holds():
    names = ("".join(chr(97 + int(digit)) for digit in str(n)) for n in range(5000))
    others = [parsed(f"Someone called {name} lived in a town .", 0.9) for name in names]
    assert pick(2, DOUBTFUL, *others, SURE) == [DOUBTFUL.text, others[0].text]
