"""A picture is legible if following its lines gives the tree back."""

import random
import re
from dataclasses import replace

import pytest
from wcwidth import wcswidth

from spacy_multipointer.draw import Figure, write_pictures
from spacy_multipointer.draw.display import render
from spacy_multipointer.trees import Node, Sentence, Tree, Word
from tests.draw.sentences import odd_sentence, random_sentence

GOES_DOWN, GOES_LEFT, GOES_RIGHT = "│┌┐┬├┤┼", "─┐┘┬┴┤┼", "─┌└┬┴├┼"


def render_text(sentence, node=None):
    return "".join(write_pictures([Figure(sentence, node)], "text"))


class Grid:
    def __init__(self, picture):
        self.rows = picture.splitlines()
        found = [(y, m) for y, row in enumerate(self.rows) for m in re.finditer(r"\w+", row)]
        self.texts = {(y, x): m[0] for y, m in found for x in range(*m.span())}
        self.middles = {m[0]: (y, m.start() + len(m[0]) // 2) for y, m in found}
        assert len(self.middles) == len(found)

    def below(self, y, x):
        """The texts at the end of a stem: perhaps a function, then a label or a word."""
        while self.rows[y][x] == "│":
            y += 1
        text = self.texts[y, x]
        return (text, self.texts[y + 1, x]) if text[0] == "f" else (None, text)

    def children(self, label):
        y, middle = self.middles[label]
        bar = self.rows[y + 1]
        joints = [middle]
        for step, leads_on in ((-1, GOES_LEFT), (1, GOES_RIGHT)):
            x = middle
            while bar[x] in leads_on or (x != middle and bar[x] == "│"):
                x += step
                joints += [x] * (bar[x] != "│")
        return [self.below(y + 2, x) for x in joints if bar[x] in GOES_DOWN]

    def arc(self, word):
        """The label and the head of the arc that comes down on the word."""
        y, x = self.middles[word]
        foot = y = y - 1
        assert self.rows[y][x] == "▼"
        while self.rows[y][x] in "▼│":
            y -= 1
        if (y, x) in self.texts:
            return self.texts[y, x], None
        step, start = {"┌": 1, "┐": -1}[self.rows[y][x]], x
        while self.rows[y][x := x + step] not in "┌┐├┤":
            assert self.rows[y][x] != " "
        assert self.rows[foot][x] == "│"
        (label,) = re.findall(r"\w+", self.rows[y][min(start, x) : max(start, x)])
        return label, self.texts[foot + 1, x + step]


@pytest.mark.parametrize("seed", range(4))
def test_constituents_can_be_read_back(seed):
    rng = random.Random(seed)
    for n_words in [*range(1, 16), *range(1, 16), 60]:
        sentence = random_sentence(rng, n_words)
        tree = sentence.tree
        names = [word.text for word in sentence.words] + [n.label for n in tree.nodes[n_words:]]
        for top in (None, rng.choice([tree.root, *tree.phrases])):
            grid = Grid(render_text(sentence, top))
            shown = tree.yields[tree.root if top is None else top]
            assert grid.rows[-1].replace("…", "").split() == [names[word] for word in shown]
            pending = [tree.root if top is None else top]
            for phrase in pending:
                children = tree.children[phrase]
                expected = [(tree.nodes[child].function, names[child]) for child in children]
                assert sorted(grid.children(names[phrase]), key=str) == sorted(expected, key=str)
                pending += [child for child in children if child > tree.root]


@pytest.mark.parametrize("seed", range(4))
def test_dependencies_can_be_read_back(seed):
    rng = random.Random(seed)
    for n_words in [*range(1, 16), *range(1, 16), 60]:
        sentence = random_sentence(rng, n_words)
        grid = Grid(render(sentence, "text", layer="dependencies"))
        names = [word.text for word in sentence.words] + [None]
        arcs = sentence.dependencies
        expected = [
            (label, names[head]) for label, head in zip(arcs.labels, arcs.heads, strict=True)
        ]
        assert [grid.arc(word.text) for word in sentence.words] == expected


def crossing(*texts):
    nodes = [Node(4), Node(3), Node(4), Node(-1, "S"), Node(3, "VP")]
    return Sentence(tuple(Word(text, "T|long|tag") for text in texts), Tree.build(nodes, 3))


def test_wide_and_combining_characters_keep_their_columns():
    words = ("我们", "👩‍👩‍👧", "e\u0301e\u0301n")
    picture = render_text(crossing(*words))
    for word, stand_in in zip(words, ("aaaa", "bb", "ccc"), strict=True):
        picture = picture.replace(word, stand_in)
    assert picture == render_text(crossing("aaaa", "bb", "ccc"))


def test_a_phrase_shows_its_gap_and_tags_are_short():
    sentence = crossing("Brood", "wil", "eten")
    assert [row.split() for row in render_text(sentence, 4).splitlines()[-2:]] == [
        ["T", "T"],
        ["Brood", "…", "eten"],
    ]
    assert "T|long|tag" in render(sentence, "text", tags="full")
    assert "T" not in render(sentence, "text", tags="none")


def test_nothing_steers_the_terminal():
    picture = render(odd_sentence(), "text", layer="both")
    assert picture.replace("\n", "").isprintable()
    assert r"\x1b[2J" in picture


def test_strips_fit_the_width_and_cut_no_text():
    sentence = random_sentence(random.Random(0), 60)
    whole, cut = (render(sentence, "text", layer="both", width=width) for width in (None, 80))
    assert max(map(wcswidth, cut.splitlines())) <= 80 < max(map(wcswidth, whole.splitlines()))
    assert sorted(re.findall(r"\w+", cut)) == sorted(re.findall(r"\w+", whole))


def test_sentences_that_lack_something():
    sentence = crossing("Brood", "wil", "eten")
    assert render_text(replace(sentence, tree=None)).split() == [*"TTT", "Brood", "wil", "eten"]
    assert render_text(Sentence(())) == render_text(Sentence((), Tree((Node(-1),), 0))) == ""


def test_a_deep_tree():
    nodes = [Node(3001), Node(-1), *(Node(n, "P") for n in range(1, 3001))]
    assert render_text(Sentence((Word("w"),), Tree.build(nodes, 1))).count("P") == 3000
