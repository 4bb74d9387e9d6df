"""Sentences of the kinds that the treebanks lack, made from those that they have."""

import random
from dataclasses import replace

import pytest

from scripts.add_english_kinds import constructed
from scripts.corpora.english_kinds import as_headline, as_instruction, as_inverted
from scripts.corpora.extraposition import extraposed
from scripts.corpora.files import File
from scripts.corpora.second_person import in_second_person


def tree(brackets):
    (sentence,) = File("a.mrg", f"(ROOT {brackets})".encode(), None).sentences()
    return sentence


def arcs(*rows):
    """A row is a word's form, tag, head and relation, and maybe its UPOS, lemma and features."""
    lines = []
    for number, row in enumerate(rows, 1):
        text, tag, head, label, pos, lemma, morph = [*row.split(), *"___"][:7]
        lines.append("\t".join([str(number), text, lemma, pos, tag, morph, head, label, "_", "_"]))
    (sentence,) = File("a.conllu", "\n".join(lines).encode(), None).sentences()
    return sentence


def spelt(sentence, positions=None):
    return " ".join(sentence.words[n].text for n in positions or range(len(sentence.words)))


def phrases(sentence):
    own = sentence.tree
    return {(*own.nodes[p][1:3], spelt(sentence, own.yields[p])) for p in own.phrases}


def relations(sentence):
    pairs = zip(sentence.dependencies.heads, sentence.dependencies.labels, strict=True)
    texts = [word.text for word in sentence.words]
    return {(texts[n], label, texts[head]) for n, (head, label) in enumerate(pairs) if head >= 0}


def test_a_relative_clause_is_parted_from_an_object_and_lent_to_a_subject():
    clause = "(SBAR (S (WHNP-SBJ (WDT that)) (VP (VBD leaked))))"
    sentences = [
        tree(f"(S (NP-SBJ (PRP We)) (VP (VBD sold) (NP (NP (DT a) (NN boat)) {clause})) (. .))"),
        tree("(S (NP-SBJ (DT A) (NN boat)) (VP (VBD sank)) (. .))"),
        tree("(S (NP-SBJ (PRP It)) (VP (VBD rained) (NP-TMP (JJ last) (NN week))) (. .))"),
    ]
    first, second = extraposed(sentences, random.Random(0))
    assert spelt(first) == "We sold a boat last week that leaked ."
    assert {("NP", None, "a boat that leaked"), ("NP", "TMP", "last week")} <= phrases(first)
    assert ("VP", None, "sold a boat last week that leaked") in phrases(first)
    assert spelt(second) == "A boat sank that leaked ."
    assert {("NP", "SBJ", "A boat that leaked"), ("NP", None, "A boat")} <= phrases(second)


def test_an_extraposed_clause_keeps_its_noun_as_head():
    sentences = [
        arcs(
            *("We PRP 2 nsubj", "sold VBD 0 root", "boats NNS 2 obj"),
            *("that WDT 5 nsubj", "leaked VBD 3 acl:relcl", ". . 2 punct"),
        ),
        arcs("It PRP 2 nsubj", "rained VBD 0 root", "today NN 2 obl:unmarked"),
    ]
    (moved,) = extraposed(sentences, random.Random(0))
    assert spelt(moved) == "We sold boats today that leaked ."
    assert relations(moved) == relations(sentences[0]) | {("today", "obl:unmarked", "sold")}


PASSIVE = "(S (NP-SBJ (DT The) (NN road)) (VP (VBD was) (VP (VBN closed) (ADVP (RB again)))) (. .))"


def test_a_headline_has_no_article_auxiliary_or_full_stop():
    headline = as_headline(tree(PASSIVE), random.Random(0))
    assert spelt(headline) == "Road closed again"
    assert [headline.tree.nodes[p].label for p in headline.tree.phrases] == [
        "S",
        "NP",
        "VP",
        "ADVP",
    ]


def test_an_instruction_is_an_imperative_in_both_layers():
    rows = "You PRP 3 nsubj", "must MD 3 aux", "stir VB 0 root", "it PRP 3 obj", "well RB 3 advmod"
    instruction = as_instruction(arcs(*rows, ". . 3 punct"), random.Random(0))
    assert spelt(instruction) == "Stir it well ."
    assert instruction.words[0].morph == "Mood=Imp|VerbForm=Fin"
    verb = "(VP (VB stir) (NP (PRP it)) (ADVP (RB well)))"
    source = tree(f"(S (NP-SBJ (PRP You)) (VP (MD must) {verb}) (. .))")
    own = as_instruction(source, random.Random(0)).tree
    assert [own.nodes[phrase].label for phrase in own.phrases] == ["S", "VP", "NP", "ADVP"]


def test_a_negative_adverb_inverts_the_clause():
    verb = "(VP (VBP have) (ADVP-TMP (RB never)) (VP (VBN flown)))"
    inverted = as_inverted(tree(f"(S (NP-SBJ (PRP They)) {verb} (. .))"), random.Random(0))
    assert phrases(inverted) == {
        ("SINV", None, "Never have they flown ."),
        ("ADVP", "TMP", "Never"),
        ("NP", "SBJ", "they"),
        ("VP", None, "flown"),
    }


@pytest.mark.parametrize("rewrite", [as_instruction, as_inverted])
def test_a_sentence_that_does_not_lend_itself_gives_nothing(rewrite):
    assert rewrite(tree(PASSIVE), random.Random(0)) is None


@pytest.mark.parametrize(
    ("source", "lemma", "features", "expected"),
    [
        ("Er gibt", "geben", "Number=Sing|Person=3|Tense=Pres", "Du gibst"),
        ("Er hält", "halten", "Number=Sing|Person=3|Tense=Pres", "Du hältst"),
        ("Er liest", "lesen", "Number=Sing|Person=3|Tense=Pres", "Du liest"),
        ("Ich bin", "sein", "Number=Sing|Person=1|Tense=Pres", "Du bist"),
        ("Ich fand", "finden", "Number=Sing|Person=1|Tense=Past", "Du fandest"),
        ("Wir reden", "reden", "Number=Plur|Person=1|Tense=Pres", "Ihr redet"),
        # Its stem may change, and no third person shows how.
        ("Ich gebe", "geben", "Number=Sing|Person=1|Tense=Pres", None),
    ],
)
def test_a_german_verb_is_put_in_the_second_person(source, lemma, features, expected):
    subject, verb = source.split()
    morph = f"Mood=Ind|{features}|VerbForm=Fin"
    sentence = arcs(f"{subject} PPER 2 nsubj PRON", f"{verb} VVFIN 0 root VERB {lemma} {morph}")
    found = list(in_second_person([sentence]))
    assert list(map(spelt, found)) == ([expected] if expected else [])
    for own in found:
        assert own.words[1].lemma == lemma
        assert "|Person=2|" in own.words[1].morph


def test_a_labelled_sentence_gives_one_of_a_new_kind_in_each_layer():
    plain = tree("(S (NP-SBJ (DT The) (NN club)) (VP (VBZ buys) (NP (DT a) (NN boat))) (. .))")
    rows = "The DT 2 det|club NN 3 nsubj|buys VBZ 0 root|a DT 5 det|boat NN 3 obj|. . 3 punct"
    both = replace(plain, dependencies=arcs(*rows.split("|")).dependencies)
    first, second = constructed([both, both, plain], random.Random(0))
    assert spelt(first).lower() == spelt(second).lower() == "club buys boat"
    assert (first.dependencies, second.tree) == (None, None)
    assert [phrase.label for phrase in first.tree.nodes[4:]] == ["S", "NP", "VP", "NP"]
    assert second.dependencies.labels == ("nsubj", "root", "obj")
