import random
from contextlib import suppress

import pytest

from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.serve import edits
from spacy_multipointer.serve.edits import Correction
from spacy_multipointer.serve.reparsing import as_constraints, parse_around
from spacy_multipointer.treebanks.formats import bracket
from spacy_multipointer.trees import NO_HEAD, DependencyTree, Sentence, Word
from spacy_multipointer.trees.conflicts import Wording, check_constraints
from spacy_multipointer.trees.constraints import Bracket
from tests.random_trees import LABELS, random_dependencies, random_tree
from tests.serve.helpers import phrases

HIGH = "(S (NP (N she)) (VP (V saw) (NP (D a) (N man)) (ADV today) (PP (P with) (N hats))))"


def read(text):
    return Correction(next(bracket.read([text])))


def node(correction, phrase):
    return correction.sentence.tree.root + 1 + phrases(correction.sentence).index(phrase)


def move(correction, phrase, target):
    return edits.move(correction, [node(correction, phrase)], node(correction, target))


def required(correction):
    return {(b.label, b.words) for b in as_constraints(correction, ()).phrases}


def test_a_move_across_a_gap_fixes_both_phrases():
    moved = move(read(HIGH), "PP with hats", "NP a man")
    assert required(moved) == {("NP", (2, 3, 5, 6)), ("PP", (5, 6))}


def test_a_move_changes_the_words_of_the_fixed_phrases_above_both_places():
    start = read(HIGH)
    start = edits.set_value(start, node(start, "VP saw a man today with hats"), "label", "XP")
    start = edits.set_value(start, node(start, "NP she"), "function", "SBJ")
    moved = move(start, "PP with hats", "NP she")
    assert required(moved) == {("NP", (0, 5, 6)), ("XP", (1, 2, 3, 4)), ("PP", (5, 6))}
    assert Bracket((0, 5, 6), "NP", "SBJ") in as_constraints(moved, ()).phrases


def test_a_later_edit_wins_over_an_earlier_one():
    start = read(HIGH)
    removed = edits.remove_phrase(start, node(start, "NP a man"))
    assert Bracket((2, 3)) in removed.absent
    made = edits.make_phrase(removed, [2, 3], "NP")
    assert made.sentence == start.sentence and not made.absent
    crossing = edits.make_phrase(made, [3, 4], "XP")
    assert required(crossing) == {("NP", (2,)), ("XP", (3, 4))}
    assert required(edits.remove_phrase(crossing, node(crossing, "XP man today"))) == {("NP", (2,))}


def test_removing_one_phrase_of_a_chain_leaves_the_other_possible():
    start = read("(S (VP (V go) (N home)))")
    assert edits.remove_phrase(start, node(start, "S go home")).absent == {Bracket((0, 1), "S")}


@pytest.mark.parametrize(
    ("word", "head", "heads", "labels"),
    [
        (0, 2, (2, NO_HEAD, 1, 2), "nsubj root obj nmod"),
        (2, 3, (1, NO_HEAD, 3, 1), "nsubj root obj obj"),
        (1, 2, (1, 2, NO_HEAD, 2), "nsubj dep root nmod"),
        (3, NO_HEAD, (1, 3, 1, NO_HEAD), "nsubj dep obj root"),
    ],
)
def test_a_new_head_leaves_a_tree(word, head, heads, labels):
    arcs = DependencyTree((1, NO_HEAD, 1, 2), ("nsubj", "root", "obj", "nmod"))
    start = Correction(Sentence(tuple(map(Word, "abcd")), None, arcs), frozenset({("head", 3)}))
    edited = edits.set_head(start, word, head)
    assert edited.sentence.dependencies == DependencyTree(heads, tuple(labels.split()))
    assert edited.marked("head") == ([2] if word == 2 else sorted({word, 3}))


def test_phrases_that_come_between_a_moved_node_and_its_parent_are_ruled_out():
    low = read("(VP (V saw) (NP (NP (N men)) (PP (P with) (N hats))))")
    moved = move(low, "PP with hats", "VP saw men with hats")
    high = read("(VP (V saw) (NP (N men)) (PP (P with) (N hats)))").sentence

    def parse(words, constraints):
        return high if Bracket((1, 2, 3)) in constraints.absent_phrases else low.sentence

    assert parse_around(moved, parse).sentence == high
    with pytest.raises(MultipointerError, match="found no trees"):
        parse_around(moved, lambda *_: low.sentence)


def test_the_parser_cannot_repeat_a_phrase_more_often_than_the_user_left_it():
    moved = edits.move(start := read("(S (VP (V go)) (N home))"), [1], node(start, "VP go"))
    moved = edits.set_value(moved, node(moved, "S go home"), "label", "S")
    twice = read("(S (VP (S (VP (V go) (N home)))))")
    for edited, labels in [
        (moved, "S VP"),
        (twice, "S VP S VP"),
        (edits.remove_phrase(twice, node(twice, "VP go home") + 1), "S VP VP"),
    ]:
        again = parse_around(edited, lambda *_: twice.sentence)
        assert phrases(again.sentence) == [f"{label} go home" for label in labels.split()]
        assert again.fixed == edited.fixed


def random_edit(rng, correction):
    tree = correction.sentence.tree
    one, other = (rng.randrange(len(tree.nodes)) for _ in range(2))
    word, head = rng.randrange(tree.n_words), rng.randrange(NO_HEAD, tree.n_words)
    edit, *arguments = rng.choice(
        [
            (edits.move, [one], other),
            (edits.make_phrase, [one, other], rng.choice(LABELS)),
            (edits.remove_phrase, one),
            (edits.set_value, one, rng.choice(["label", "function", "tag"]), rng.choice(LABELS)),
            (edits.set_value, word, "relation", "obj"),
            (edits.set_head, word, head),
            (edits.release, [one]),
        ]
    )
    with suppress(MultipointerError):
        return edit(correction, *arguments)
    return correction


def test_the_edited_trees_always_hold_all_that_is_fixed():
    rng, n_fixed = random.Random(0), 0
    for _ in range(60):
        size = rng.randint(1, 8)
        trees = random_tree(rng, size), random_dependencies(rng, size)
        correction = Correction(Sentence(tuple(map(Word, "abcdefgh"[:size])), *trees))
        for _ in range(15):
            correction = random_edit(rng, correction)
            sentence = correction.sentence
            again = parse_around(correction, lambda *_, own=sentence: own)
            assert required(again) == required(correction)
            constraints = as_constraints(correction, correction.absent)
            check_constraints(constraints, Wording("abcdefgh"[:size]))
            arcs = sentence.dependencies
            assert [label == "root" for label in arcs.labels] == [h == NO_HEAD for h in arcs.heads]
            assert arcs.heads.count(NO_HEAD) == 1
        n_fixed += len(correction.fixed)
    assert n_fixed > 300
