import random
from itertools import pairwise

import pytest
from spacy.pipeline import merge_entities, merge_noun_chunks
from spacy.tokens import Span

from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.tokens.storage.records import write_layers
from spacy_multipointer.tokens.words import Words
from spacy_multipointer.treebanks.formats.discbracket import format_tree
from spacy_multipointer.trees import NO_HEAD, Sentence, Word
from spacy_multipointer.trees.transforms.heads import mark_heads
from spacy_multipointer.trees.transforms.retokenize import retokenize
from tests.random_trees import random_dependencies, random_tree
from tests.tokens.helpers import BOOK, TEXT, assert_covers, describe, sentence
from tests.tokens.storage.test_saving import through_json


def merge(doc, start, end):
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[start:end])


def split(doc, row, parts):
    token = doc[row]
    head = (token, 0) if token.head == token else token.head
    with doc.retokenize() as retokenizer:
        retokenizer.split(token, parts, heads=[head] + [(token, 0)] * (len(parts) - 1))


def arcs(result):
    words, tree = result.words, result.dependencies
    pairs = zip(words, tree.heads, tree.labels, strict=True)
    return {
        word.text: (words[head].text if head >= 0 else None, label) for word, head, label in pairs
    }


def test_a_merged_token_takes_the_highest_place_in_each_tree():
    result = retokenize(BOOK, ["Ik", "heb", "een", "boek", "gelezen", "over Zuid-Holland", "."])
    assert "(PP-mod (n-hd 5=over" in format_tree(result)
    assert arcs(result)["over Zuid-Holland"] == ("boek", "nmod")


def test_a_merge_across_phrases_leaves_each_phrase_a_head():
    result = retokenize(mark_heads(BOOK), [*texts(BOOK)[:3], "boekgelezen", *texts(BOOK)[5:]])
    assert "(NP-obj1 (lid-det 2=een) (PP-mod" in format_tree(result)
    assert "(ww-hd 3=boekgelezen)" in format_tree(result)
    assert arcs(result)["een"] == ("boekgelezen", "det")
    heads = sorted(node.parent for node in result.tree.nodes if node.is_head)
    assert heads == list(range(7, 12))


def texts(result):
    return [word.text for word in result.words]


def test_punctuation_yields_to_the_word_that_it_is_merged_with():
    result = retokenize(BOOK, [*texts(BOOK)[:6], "Zuid-Holland."])
    assert "(n-obj1 6=Zuid-Holland.)" in format_tree(result)
    assert arcs(result)["Zuid-Holland."] == ("boek", "nmod")


def test_the_main_part_of_a_split_word_takes_its_place():
    result = retokenize(BOOK, [*texts(BOOK)[:6], "Zuid", "-", "Holland", "."])
    assert "(vz-hd 5=over) (n 6=Zuid) (PUNCT 7=-) (n-obj1 8=Holland))" in format_tree(result)
    assert [arcs(result)[text] for text in ("over", "Zuid", "-", "Holland")] == [
        ("Holland", "case"),
        ("Holland", "dep"),
        ("Holland", "punct"),
        ("boek", "nmod"),
    ]
    assert result.text == BOOK.text
    dots = retokenize(sentence("(ROOT (S (x-hd 0=...a)))"), ["...", "a"])
    assert "(x-hd 1=a)" in format_tree(dots)


def test_other_characters_are_refused():
    with pytest.raises(MultipointerError, match="do not spell 'Ik heb een boek"):
        retokenize(BOOK, ["Ik", "had"])


@pytest.mark.parametrize("seed", range(4))
def test_any_tokenization_gives_sound_trees(seed):
    rng = random.Random(seed)
    for _ in range(200):
        n_words = rng.randint(1, 9)
        choices = ["a", "bcd", "e-f", ".", "--", "g h", "\u00a0"]
        words = (Word("ab"), *(Word(rng.choice(choices)) for _ in range(n_words - 1)))
        tree = random_tree(rng, n_words, continuous=seed % 2, heads=True)
        old = Sentence(words, tree, random_dependencies(rng, n_words))
        characters = "".join(old.text.split())
        cuts = [cut for cut in range(1, len(characters)) if rng.random() < 0.5]
        new = [characters[a:b] for a, b in pairwise([0, *cuts, len(characters)])]
        result = retokenize(old, new)
        assert texts(result) == new
        assert result.dependencies.heads.count(NO_HEAD) == 1
        heads = sorted(node.parent for node in result.tree.nodes if node.is_head)
        assert heads == [result.tree.root, *result.tree.phrases]
        assert tree.is_discontinuous or not result.tree.is_discontinuous


def test_merge_entities_and_noun_chunks(gold):
    gold.ents = [Span(gold, 5, 7, "LOC")]
    merge_noun_chunks(merge_entities(gold))
    phrase = gold[2]._.constituent
    assert [token.text for token in phrase.tokens] == ["een boek", "over Zuid-Holland"]
    assert (phrase.label, phrase.head, phrase.is_discontinuous) == ("NP", gold[2], True)
    assert (gold._.dependencies[2].head, gold._.dependencies[2].label) == (gold[3], "obj")
    assert_covers(gold)


def test_splitting_back_restores_the_tree(gold):
    before = describe(gold)
    split(gold, 6, ["Zuid", "-", "Holland"])
    assert gold[7]._.constituent.text == "over Zuid-Holland"
    merge(gold, 6, 9)
    assert describe(gold) == before


def test_a_merge_and_a_split_that_cancel_in_length_are_noticed(gold):
    held = gold[0]._.constituent
    merge(gold, 2, 4)
    split(gold, 5, ["Zuid-", "Holland"])
    assert [token.text for token in gold[0]._.constituent.tokens][2] == "een boek"
    with pytest.raises(MultipointerError, match="read it from the Doc again"):
        held.tokens  # noqa: B018


def test_changes_far_off_in_a_long_sentence_give_no_wrong_token(nlp):
    doc = nlp("en nog " * 200)
    assert doc[0]._.constituent is not None
    merge(doc, 300, 302)
    split(doc, 350, ["n", "og"])
    root = doc[0]._.constituent
    while root.parent:
        root = root.parent
    # As many tokens as before lie between the ends of the whole.
    assert root.tokens == list(doc)
    with pytest.raises(MultipointerError, match="read it from the Doc again"):
        root.to_nltk()
    assert doc._.trees[0].tokens == list(doc)


@pytest.mark.parametrize("seed", range(30))
def test_merges_and_splits_within_sentences_are_always_repaired(nlp, seed):
    rng, doc = random.Random(seed), nlp(TEXT)
    for _ in range(6):
        tree = rng.choice(doc._.trees)
        token = rng.choice(tree.tokens)
        if rng.random() < 0.5 and len(token) > 1:
            cut = rng.randrange(1, len(token))
            split(doc, token.i, [token.text[:cut], token.text[cut:]])
        else:
            start = token.i - (token.i > 0 and doc[token.i - 1].is_space)
            merge(doc, start, rng.randint(token.i, tree.tokens[-1].i) + 1)
        assert_covers(doc)
        assert len(doc._.trees) == 3


def test_a_token_merged_from_two_sentences_joins_the_one_that_spacy_gives_it(gold):
    merge(gold, 7, 9)
    assert [sent.text for sent in gold.sents][1] == ". Het regent ."
    assert [sent._.tree for sent in gold.sents] == gold._.trees
    assert gold._.trees[1].to_discbracket() == (
        "(ROOT (SMAIN (NP-su (vnw-hd 0=.#x20#Het)) (ww-hd 1=regent)) (let 2=.))"
    )
    assert (gold._.dependencies[7].head, gold._.dependencies[7].label) == (gold[8], "nsubj")
    assert gold[2]._.constituent.text == "een boek ... over Zuid-Holland"


@pytest.mark.parametrize("own_heads", [True, False])
def test_any_merges_leave_every_word_in_a_tree(nlp, own_heads):
    rng = random.Random(0)
    for _ in range(30):
        doc = nlp(TEXT)
        if not own_heads:
            bare = nlp.get_pipe("sentencizer")(nlp.make_doc(TEXT))
            bare.user_data, doc = doc.user_data, bare
        for _ in range(3):
            start = rng.randrange(len(doc) - 1)
            merge(doc, start, min(start + rng.randint(2, 7), len(doc)))
            words = [token for token in doc if not token.is_space]
            assert [token for tree in doc._.trees for token in tree.tokens] == words
            assert [arc.dependent for arc in doc._.dependencies] == words
        assert describe(through_json(doc))[0] == describe(doc)[0]


def test_canonical_positions_are_repaired(gold):
    write_layers(Words([gold]), {"order": {"positions": [0, 1, 2, 3, 6, 4, 5, 7, 0, 1, 2]}})
    assert [token._.canonical_position for token in gold[4:9]] == [6, 4, 5, 7, 0]
    merge(gold, 2, 4)
    split(gold, 5, ["Zuid-", "Holland"])
    assert [token._.canonical_position for token in gold[:8]] == [0, 1, 2, 6, 3, 4, 5, 7]


def test_a_component_after_a_merge_keeps_the_earlier_layers(gold):
    merge(gold, 2, 4)
    before = describe(gold)
    write_layers(Words([gold]), {"order": {"positions": [*range(7), *range(3)]}})
    assert describe(gold) == before
