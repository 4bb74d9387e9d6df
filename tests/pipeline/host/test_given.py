"""`given` and `n_best`, through the built-in English model."""

import random
import re
from collections import defaultdict

import pytest
import spacy
from spacy.tokens import Doc, Span

from spacy_multipointer import MultipointerError, doc_to_sentences, sentences_to_doc
from spacy_multipointer.pipeline.host.one_sentence import parse_sentence
from spacy_multipointer.pipeline.loading import BUILT_IN
from spacy_multipointer.trees import Sentence, Word
from spacy_multipointer.trees.alternatives import tree_identity
from spacy_multipointer.trees.constraints import Bracket, Constraints
from spacy_multipointer.trees.given import has_phrases, tree_constraints
from spacy_multipointer.trees.transforms.punctuation import is_punctuation, move_punctuation_to_root
from tests.random_trees import random_dependencies, random_tree
from tests.tokens.helpers import sentence

ALL = ["tags", "heads", "phrases", "ents"]
SAW = "She saw the man with the telescope ."
TWO = "The old man reads a book . What did you buy ?"
TEXT = "\n What did  the police say\nyesterday?\n\nThey arrested a man (in Leeds) who had fled. "
CLAUSES = {
    "en": "She said that the man , who saw it , had ( perhaps ) left .",
    "nl": "Toen heeft de man , die daar woont , een ( oud ) boek gelezen .",
    "de": "Dann wird es , sagt er , eine ( kleine ) Feier geben , die dauert .",
}


def load(lang="en", **config):
    nlp = spacy.blank(lang)
    nlp.add_pipe("multipointer", config=config)
    return nlp


@pytest.fixture(scope="module")
def copying_model(tmp_path_factory):
    """A model that has another package's component, and so runs on copies of the Docs."""
    model = spacy.load(BUILT_IN / "en")
    model.add_pipe("attribute_ruler", before="parser").add([[{"ORTH": "x"}]], {"LEMMA": "x"})
    model.to_disk(folder := tmp_path_factory.mktemp("copying"))
    return str(folder)


@pytest.fixture(scope="module")
def nlp():
    return load(given=ALL)


@pytest.fixture(scope="module", params=["plain", "overwrite", "copies", "nested"])
def any_nlp(request, nlp, copying_model, tmp_path_factory):
    if request.param == "nested":
        load().to_disk(folder := tmp_path_factory.mktemp("nested"))
        return load(given=ALL, model=str(folder))
    config = {"overwrite": {"overwrite": True}, "copies": {"model": copying_model}}
    return load(given=ALL, **config[request.param]) if request.param in config else nlp


def make(nlp, text, *spans, **columns):
    doc = Doc(nlp.vocab, text.split(), **columns)
    doc.spans["phrases"] = [Span(doc, *span) for span in spans]
    return doc


def phrases(top):
    return {(p.label, tuple(token.i for token in p)) for p in top._.constituents}


def arcs(doc):
    """The arcs of the tokens, which the extension and a `Sentence` must show too."""
    own = [(t.head.i, t.dep_) for t in doc if not t.is_space]
    assert own == [((a.head or a.dependent).i, a.label) for a in doc._.dependencies]
    labels = [label for each in doc_to_sentences(doc) for label in each.dependencies.labels]
    assert [label.lower() for label in labels] == [label.lower() for _, label in own]
    return own


@pytest.mark.parametrize("seed", range(8))
def test_random_phrases_heads_and_labels_are_kept(any_nlp, seed):
    rng, doc = random.Random(seed), any_nlp.make_doc(TEXT)
    rows = [token.i for token in doc if not token.is_space]
    wanted, heads, labels = set(), {}, {}
    for part in (rows[:7], rows[7:]):
        tree = random_tree(rng, len(part), continuous=True)
        for phrase in rng.sample(tree.phrases, min(3, len(tree.phrases))):
            label = rng.choice(["", "NEW", tree.nodes[phrase].label])
            wanted.add((label, tuple(part[word] for word in tree.yields[phrase])))
        own = random_dependencies(rng, len(part), labels=("nsubj", "obj", "new"))
        for word, (head, label) in enumerate(zip(own.heads, own.labels, strict=True)):
            if head >= 0 and rng.random() < 0.3:
                heads[part[word]] = part[head]
            if head >= 0 and part[word] in heads and rng.random() < 0.5:
                labels[part[word]] = label
    doc.spans["phrases"] = [Span(doc, w[0], w[-1] + 1, label) for label, w in sorted(wanted)]
    for row, head in heads.items():
        doc[row].head, doc[row].dep_ = doc[head], labels.get(row, "")

    doc = any_nlp(doc)
    found = phrases(doc)
    assert wanted <= found | {("", words) for _, words in found}
    assert {row: doc[row].head.i for row in heads} == heads
    assert {row: doc[row].dep_ for row in labels} == labels
    assert all(label for _, label in arcs(doc))
    assert doc.text == TEXT and len(doc.spans["phrases"]) == len(wanted)


@pytest.mark.parametrize("seed", range(12))
def test_a_stored_tree_is_kept_with_its_gaps_functions_and_chains(nlp, seed):
    rng, words = random.Random(seed), tuple(map(Word, SAW.split()))
    tree, dependencies = random_tree(rng, len(words)), random_dependencies(rng, len(words))
    given = Sentence(words, tree, dependencies if seed % 2 else None)
    (parsed,) = doc_to_sentences(nlp(sentences_to_doc(nlp.vocab, [given])))
    assert has_phrases(parsed.tree, tree_constraints(tree))
    assert parsed.dependencies.heads == dependencies.heads or not seed % 2


@pytest.mark.parametrize("lang", CLAUSES)
def test_every_alternative_keeps_what_is_given(lang):
    nlp, rng = load(lang), random.Random(0)
    for _ in range(60):
        words = list(map(Word, CLAUSES[lang].split()[rng.randrange(12) :]))
        whole = tree_constraints(random_tree(rng, len(words)))
        arcs, share = random_dependencies(rng, len(words)), rng.choice([0.2, 0.5, 1])
        given = Constraints(
            [
                phrase._replace(label=rng.choice([phrase.label, ""]))
                for phrase in whole.phrases
                if rng.random() < share
            ],
            functions={w: role for w, role in whole.functions.items() if rng.random() < share},
            heads={word: head for word, head in enumerate(arcs.heads) if rng.random() < share},
        )
        parsed = parse_sentence(nlp, words, given, n_best=4)
        trees = parsed.alternatives
        assert trees[0].nodes == parsed.tree.nodes
        assert all(has_phrases(tree, given) for tree in trees)
        assert given.heads.items() <= dict(enumerate(parsed.dependencies.heads)).items()
        assert len({tree_identity(tree.table()) for tree in trees}) == len(trees) <= 4
        chances = [tree.nodes[tree.root].confidence for tree in trees]
        assert chances == sorted(chances, reverse=True) and 0 < sum(chances) <= 1.01


def test_given_tags_stay_and_the_others_are_filled_in(any_nlp):
    doc = make(any_nlp, SAW)
    doc[1].tag_, doc[3].pos_, doc[6].lemma_ = "NN", "VERB", "scope"
    doc = any_nlp(doc)
    assert (doc[1].tag_, doc[3].pos_, doc[6].lemma_) == ("NN", "VERB", "scope")
    assert (doc[0].tag_, doc[0].pos_, doc[4].lemma_) == ("PRP", "PRON", "with")
    assert all(token.tag and token.pos for token in doc)


def test_tags_that_no_token_can_hold_stay(any_nlp):
    words = (Word("It"), Word("rains", "V", "verb", None, "3.Sg"))
    (parsed,) = doc_to_sentences(any_nlp(sentences_to_doc(any_nlp.vocab, [Sentence(words)])))
    assert parsed.words[1][1:5] == ("V", "verb", "rain", "3.Sg")


def test_holes_in_the_heads_of_a_new_doc_do_not_decide_its_sentences(any_nlp):
    heads, deps = [None] * 12, [""] * 12
    heads[1], deps[3], deps[5], deps[10] = 5, "ROOT", "iobj", "ROOT"
    doc = any_nlp(make(any_nlp, TWO, heads=heads, deps=deps))
    assert [sent.start for sent in doc.sents] == [0, 7]
    found = arcs(doc)
    assert (found[1][0], found[3], found[5][1], found[10]) == (5, (3, "ROOT"), "iobj", (10, "ROOT"))


def test_two_roots_are_two_sentences_as_in_spacy(nlp):
    doc = nlp(make(nlp, SAW, deps=["", "ROOT", "", "", "", "", "ROOT", ""]))
    assert [sent.root.i for sent in doc.sents] == [1, 6]


def test_a_root_keeps_its_own_label(nlp):
    doc = nlp(make(nlp, "It rains here", heads=[1, 1, 1], deps=["", "pred", ""]))
    assert doc[1].dep_ == doc_to_sentences(doc)[0].dependencies.labels[1] == "pred"


def test_another_parsers_heads_stay_to_the_last_token(any_nlp):
    words = ["She", "\n", "sat", "on", "it", "."]
    heads, deps = [1, 2, 2, 2, 3, 2], ["nsubj", "dep", "ROOT", "prep", "pobj", "punct"]
    doc = any_nlp(Doc(any_nlp.vocab, words, heads=heads, deps=deps))
    assert [(t.head.i, t.dep_) for t in doc] == list(zip(heads, deps, strict=True))
    assert [arc.label for arc in doc._.dependencies] == ["nsubj", "ROOT", "prep", "pobj", "punct"]


def test_the_sentence_finder_cuts_no_phrase_or_arc(any_nlp):
    assert len(list(any_nlp(make(any_nlp, TWO)).sents)) == 2
    assert len(list(any_nlp(make(any_nlp, TWO, (5, 8))).sents)) == 1
    doc = make(any_nlp, TWO)
    doc[10].head = doc[3]
    assert len(list(any_nlp(doc).sents)) == 1


def test_an_entity_of_several_words_is_a_phrase(nlp):
    doc = nlp.make_doc("They read Gone  with the Wind in Leeds.")
    doc.ents = entities = (Span(doc, 2, 6, "WORK"), Span(doc, 8, 9, "GPE"))
    assert (2, 4, 5) in {words for _, words in phrases(nlp(doc))}
    assert doc.ents == entities


@pytest.mark.parametrize("span", [(2, 7, "NP"), (1, 4, "VP")])
def test_a_parse_is_mended_with_a_span(span):
    nlp = load(given=["phrases"])
    doc = nlp(SAW)
    doc.spans["phrases"] = [Span(doc, *span)]
    doc, fresh = nlp(doc), nlp(make(nlp, SAW, span))
    assert (span[2], tuple(range(*span[:2]))) in phrases(doc)
    assert (phrases(doc), arcs(doc)) == (phrases(fresh), arcs(fresh))


def test_parsing_again_keeps_a_correction_and_all_else(nlp):
    doc = nlp(TEXT)
    doc[1].head, doc[1].dep_ = doc[5], "mine"
    before = phrases(doc), arcs(doc)
    doc = nlp(doc)
    assert before[0] <= phrases(doc) and arcs(doc) == before[1]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["NP-MINE"], ("NP", "MINE")),
        ([" NP-TMP-1"], ("NP", "TMP")),
        (["NEW", "_-MINE", ""], ("NEW", "MINE")),
        (["_", "NEW-MINE", "NEW"], ("NEW", "MINE")),
    ],
)
def test_the_label_of_a_span_is_read_as_in_brackets(nlp, labels, expected):
    doc = nlp(make(nlp, SAW, *[(2, 4, label) for label in labels]))
    found = [(p.label, p.function) for p in doc._.constituents if p.text == "the man"]
    assert expected in found
    assert not any("-" in label or label == "_" for label, _ in found)
    assert [label for label, _ in found].count("NEW") <= 1


def test_a_category_of_the_model_keeps_its_hyphen():
    nlp = load(given=["phrases"])
    labels = nlp.get_pipe("multipointer").pipeline.get_pipe("parser").label_data["phrases"]
    labels[-1] = "S+R-SIMPX"
    assert ("R-SIMPX", (2, 3)) in phrases(nlp(make(nlp, SAW, (2, 4, "R-SIMPX"))))


@pytest.mark.parametrize("span", [(0, 12, "ROOT"), (0, 4, "TOP"), (3, 9, "VROOT")])
def test_a_span_with_the_label_of_a_root_is_a_sentence(any_nlp, span):
    doc = any_nlp(make(any_nlp, TWO, span))
    assert span[:2] in [(sent.start, sent.end) for sent in doc.sents]
    assert not any(phrase.label == span[2] for phrase in doc._.constituents)


def test_a_second_root_in_a_stored_tree_is_no_phrase(nlp):
    given = sentence("(TOP (ROOT (S (x 0=It) (x 1=rains))))")
    doc = nlp(sentences_to_doc(nlp.vocab, [given]))
    assert ("S", (0, 1)) in phrases(doc) and ("ROOT", (0, 1)) not in phrases(doc)


@pytest.mark.parametrize("lang", CLAUSES)
def test_an_open_label_gets_a_category_in_each_alternative(lang):
    nlp, n = load(lang, given=["phrases"], n_best=2), len(CLAUSES[lang].split())
    spans = [
        span for start in range(n) for span in [(start, start + 1), (start, n), (0, start + 1)]
    ]
    docs = [make(nlp, CLAUSES[lang], span, sent_starts=[1] + [-1] * (n - 1)) for span in spans]
    for span, doc in zip(spans, nlp.pipe(docs), strict=True):
        for tree in doc_to_sentences(doc)[0].alternatives:
            words = tuple(range(*span))
            labels = {tree.nodes[p].label for p in tree.phrases if tree.yields[p] == words}
            assert labels and "X" not in labels


@pytest.mark.parametrize("lang", CLAUSES)
def test_phrases_that_are_punctuated_otherwise_are_not_doubled(lang):
    nlp, words = load(lang), list(map(Word, CLAUSES[lang].split()))
    bare = move_punctuation_to_root(parse_sentence(nlp, words)).tree
    marks = {number for number, word in enumerate(words) if is_punctuation(word)}
    whole = Bracket(tuple(range(len(words))))
    for given in (tree_constraints(bare), Constraints([whole])):
        tree = parse_sentence(nlp, words, given).tree
        assert has_phrases(tree, given)
        ways = defaultdict(set)
        for phrase in tree.phrases:
            own = tree.yields[phrase]
            ways[tree.nodes[phrase].label, frozenset(own) - marks].add(own)
        assert max(map(len, ways.values())) == 1


def test_without_given_spans_change_nothing():
    nlp = load()
    assert phrases(nlp(make(nlp, SAW, (0, 3, "X"), (2, 5)))) == phrases(nlp(SAW))


def with_entity(doc):
    doc.ents = [Span(doc, 3, 5, "PERSON")]
    return doc


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (
            lambda nlp: make(nlp, SAW, (2, 4, "NP"), (3, 6)),
            "the phrase NP 'the man' (tokens 2 to 3) crosses the phrase 'man with the' (tokens 3",
        ),
        (
            lambda nlp: with_entity(make(nlp, SAW, (2, 4, "NP"))),
            "'the man' (tokens 2 to 3) crosses the entity PERSON 'man with' (tokens 3 to 4)",
        ),
        (
            lambda nlp: make(nlp, TWO, (5, 8), sent_starts=[1, *[-1] * 6, 1, *[-1] * 4]),
            "'book . What' (tokens 5 to 7) crosses the sentence boundary before 'What' (token 7)",
        ),
        (
            lambda nlp: make(nlp, SAW, (2, 4, "ROOT"), sent_starts=[1, *[-1] * 7]),
            "ROOT 'the man' (tokens 2 to 3) is only part of the sentence 'She saw the man with",
        ),
        (
            lambda nlp: make(nlp, "It rains now", heads=[1, 0, None], deps=[""] * 3),
            "cycle, since 'It' (token 0) depends on 'rains' (token 1), which depends on 'It'",
        ),
        (
            lambda nlp: make(nlp, "It rains", (0, 2), deps=["nsubj", "obj"]),
            "no word is left to be the root, since 'It' (token 0) is nsubj and 'rains' (token 1)",
        ),
    ],
)
def test_a_conflict_names_both_parts_and_leaves_the_doc(nlp, build, message):
    doc = build(nlp)
    before = doc.to_array(["SENT_START", "HEAD", "DEP", "TAG"]).tolist()
    with pytest.raises(MultipointerError, match=re.escape(message)):
        nlp(doc)
    assert doc.to_array(["SENT_START", "HEAD", "DEP", "TAG"]).tolist() == before


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"given": ["tag"]}, "'tag' cannot be given: choose from tags, heads, phrases, ents"),
        ({"n_best": 101}, "from 1 to 100"),
        ({"n_best": 0}, "from 1 to 100"),
        ({"n_best": "3"}, "a number from 1 to 100, not '3'"),
        ({"n_threads": "2"}, "n_threads must be a number without quotes"),
    ],
)
def test_a_wrong_setting_is_refused(config, message):
    with pytest.raises(MultipointerError, match=message):
        load(**config)


@pytest.mark.parametrize("config", [{"given": ["phrases"]}, {"given": ["heads"]}, {"n_best": 2}])
def test_the_reordering_recipe_says_what_it_cannot_do(reorder_model, config):
    with pytest.raises(MultipointerError, match="This model cannot"):
        load("nl", model=str(reorder_model), **config)


def test_continuous_trees_keep_given_phrases_and_refuse_gaps():
    nlp = load(given=["phrases"], continuous=True, n_best=5)
    for start in range(5):
        doc = nlp(make(nlp, "What did you buy there ?", (start, start + 2, "VP")))
        roots = doc[:]._.alternatives
        assert 1 < len(set(roots)) == len(roots) <= 5
        for tree in doc_to_sentences(doc)[0].alternatives:
            assert not tree.is_discontinuous
            assert has_phrases(tree, Constraints([Bracket((start, start + 1), "VP")]))
    gapped = sentence("(ROOT (VP (x 0=What) (x 2=buy)) (x 1=to))")
    with pytest.raises(MultipointerError, match=r"VP 'What \.\.\. buy' \(tokens 0, 2\) has a gap"):
        nlp(sentences_to_doc(nlp.vocab, [gapped]))


@pytest.mark.parametrize("on_copies", [False, True])
def test_alternatives_are_distinct_and_start_with_the_parse(on_copies, copying_model):
    model = copying_model if on_copies else "en"
    doc, plain = load(n_best=10, model=model)(SAW), load(model=model)(SAW)
    roots = doc[:]._.alternatives
    assert plain[:]._.alternatives == [roots[0]] == doc._.trees
    assert len({root.to_discbracket() for root in roots}) == 10
    chances = [root.confidence for root in roots]
    assert chances[1:] == sorted(chances[1:], reverse=True) and 0 < sum(chances) <= 1.01


def test_a_phrase_with_a_gap_is_not_doubled_by_its_given_core(nlp):
    text = "A plan was made last week to close the school ."
    words = list(map(Word, text.split()))
    phrases = [Bracket((0, 1, 6, 7, 8, 9), "NP"), Bracket((0, 1), "NP")]
    tree = parse_sentence(nlp, words, Constraints(phrases)).tree
    assert [tree.yields.count(phrase.words) for phrase in phrases] == [1, 1]


def test_a_doubled_phrase_is_no_other_reading():
    doc = load(n_best=5)("I shot an elephant in my pajamas.")
    readings = [
        frozenset((tree.nodes[p].label, tree.yields[p]) for p in tree.phrases)
        for tree in doc_to_sentences(doc)[0].alternatives
    ]
    assert len(set(readings)) == 5
    assert {("NP", (2, 3, 4, 5, 6)) in reading for reading in readings} == {False, True}


def test_a_saved_pipeline_keeps_its_settings_in_other_processes(tmp_path):
    load(given=["phrases"], n_best=3).to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    docs = [make(nlp, SAW, (start, start + 2, "X")) for start in range(4)]
    for start, doc in enumerate(nlp.pipe(docs, n_process=2, batch_size=2)):
        assert ("X", (start, start + 1)) in phrases(doc)
        assert len(doc[:]._.alternatives) == 3


def test_one_sentence_is_parsed_under_constraints(nlp):
    words = [Word(text, "NN" if text == "buy" else None) for text in TWO.split()]
    absent = Bracket((0, 1, 2))
    constraints = Constraints([Bracket((1, 4), "PREP", "x")], [absent], heads={0: 5})
    parsed = parse_sentence(nlp, words, constraints, n_best=3)
    assert (parsed.words[10].tag, parsed.dependencies.heads[0]) == ("NN", 5)
    assert len(parsed.alternatives) == 3
    for tree in parsed.alternatives:
        assert has_phrases(tree, constraints) and absent.words not in tree.yields
    with pytest.raises(MultipointerError, match=r"\(words 1 to 3\) is both required and ruled out"):
        parse_sentence(nlp, words, Constraints([absent], [absent]))
