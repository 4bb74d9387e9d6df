import re
from dataclasses import replace

import pytest
import spacy
from spacy.util import registry

from spacy_multipointer import doc_to_sentences, read_treebank, write_treebank


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("nl")


def read(nlp, path, **options):
    return list(registry.readers.get("multipointer.Corpus.v1")(path, **options)(nlp))


def test_docs_have_gold_tokens_and_sentences_and_only_the_reference_has_trees(nlp, sample_corpus):
    examples = read(nlp, sample_corpus / "dev.spacy", sentences_per_doc=10)
    assert [len(example.reference._.trees) for example in examples] == [10, 10, 5]
    doc, reference = examples[0].predicted, examples[0].reference
    assert [[t.text for t in s] for s in doc.sents] == [
        [t.text for t in s] for s in reference.sents
    ]
    assert not (doc.user_data or doc.has_annotation("DEP") or doc.has_annotation("TAG"))
    assert read(nlp, sample_corpus / "dev.spacy", gold_tags=True)[0].predicted.has_annotation("TAG")


def test_punctuation_is_attached_and_spacys_tokens_get_trees(nlp, tmp_path):
    path = tmp_path / "one.discbracket"
    path.write_text("(ROOT (SMAIN (n 0=Jan/Piet!) (ww 2=slaapt)) (let 1=,))\n")
    (plain,) = read(nlp, path)
    assert [c.text for c in plain.reference._.constituents] == ["Jan/Piet! , slaapt"]
    (example,) = read(nlp, path, retokenize=1.0)
    tokens = [token.text for token in nlp.make_doc(plain.text)]
    assert [token.text for token in example.reference._.constituents[0].tokens] == tokens
    assert len(tokens) > 3


def test_noise_keeps_both_trees(nlp, sample_corpus):
    examples = read(nlp, sample_corpus / "dev.spacy", noise=1.0)
    noisy = [sentence for example in examples for sentence in doc_to_sentences(example.reference)]
    pairs = list(zip(noisy, read_treebank(sample_corpus / "dev.spacy"), strict=True))
    assert sum(sentence.text != clean.text for sentence, clean in pairs) > 0.7 * len(pairs)
    for sentence, clean in pairs:
        assert arcs_between_words(sentence) == arcs_between_words(clean)
        assert len(sentence.tree.phrases) == len(clean.tree.phrases)


def arcs_between_words(sentence):
    texts, arcs = [word.text.lower() for word in sentence.words] + ["ROOT"], sentence.dependencies
    rows = zip(texts, arcs.heads, arcs.labels, strict=False)
    return [(text, texts[head], label) for text, head, label in rows if text.isalpha()]


def test_noise_has_the_styles_that_people_type(nlp, tmp_path):
    words = ["Zij", "zei", ",", '"', "'t", "regent", '"', "."]
    leaves = " ".join(f"(x {number}={word})" for number, word in enumerate(words))
    (tmp_path / "many.discbracket").write_text(f"(ROOT (S {leaves}))\n" * 100)
    examples = read(nlp, tmp_path / "many.discbracket", noise=1.0, sentences_per_doc=1)
    assert {example.text.strip() for example in examples} >= {
        "zij zei 't regent",
        "Zij zei , “ ’t regent ” .",
        'Zij zei , " \'t Regent "',
        'ZIJ ZEI , " \'T REGENT "',
    }


def test_footnote_marks_are_punctuation_and_leave_the_trees(nlp, sample_corpus, tmp_path):
    write_treebank(list(read_treebank(sample_corpus / "train.spacy")) * 5, tmp_path / "many.jsonl")
    examples = read(nlp, tmp_path / "many.jsonl", typeset=1.0)
    typeset = [s for example in examples for s in doc_to_sentences(example.reference)]
    pairs = zip(typeset, read_treebank(tmp_path / "many.jsonl"), strict=True)
    marked = [(new, old) for new, old in pairs if len(new.words) > len(old.words)]
    assert len(marked) > 5
    for new, old in marked:
        (place,) = (n for n, word in enumerate(new.words) if re.match(r"\[\d|[¹²³⁴-⁶]", word.text))
        assert (new.words[place].pos, new.dependencies.labels[place]) == ("PUNCT", "punct")
        assert new.words[place - 1].lemma == old.words[place - 1].lemma
        assert arcs_between_words(new) == arcs_between_words(old)
        assert len(new.tree.phrases) == len(old.tree.phrases)


def test_a_curly_apostrophe_is_seen_as_the_tokenizer_cuts_it(nlp, tmp_path):
    (tmp_path / "one.discbracket").write_text("(ROOT (NP (x 0=z'n) (x 1=fiets)))\n")
    (example,) = read(nlp, tmp_path / "one.discbracket", typeset=1.0, retokenize=1.0)
    assert [token.text for token in example.reference] == ["z", "’n", "fiets"]


def test_a_corpus_is_read_again_only_when_its_file_has_changed(nlp, tmp_path):
    path = tmp_path / "one.discbracket"
    path.write_text("(ROOT (S (x 0=Ja)))\n")
    assert read(nlp, path)[0].reference is read(nlp, path)[0].reference
    path.write_text("(ROOT (S (x 0=Nee)))\n")
    assert read(nlp, path)[0].text.strip() == "Nee"


def test_sentence_starts_can_be_left_to_the_model(nlp, sample_corpus):
    example = read(nlp, sample_corpus / "dev.spacy", sentence_starts=False)[0]
    assert not example.predicted.has_annotation("SENT_START")


def test_each_epoch_draws_equally_and_afresh_from_separate_corpora(nlp, sample_corpus, tmp_path):
    sentences = list(read_treebank(sample_corpus / "train.spacy"))
    separate = [replace(s, dependencies=None) for s in sentences[:20]]
    separate += [replace(s, tree=None) for s in sentences[20:]]
    write_treebank(separate, tmp_path / "separate.spacy")
    examples = read(nlp, tmp_path / "separate.spacy", shuffle=True)
    batcher = registry.batchers.get("multipointer.BalancedBatcher.v1")(lambda epoch: [epoch])
    seen = set()
    for _ in range(5):
        (epoch,) = batcher(examples)
        assert (
            sorted(eg.reference.has_annotation("DEP") for eg in epoch) == [False] * 4 + [True] * 4
        )
        seen.update(example.text for example in epoch)
    assert len(seen) > 8


def test_no_shuffled_sentence_follows_one_without_punctuation(nlp, sample_corpus):
    examples = read(nlp, sample_corpus / "train.spacy", shuffle=True, noise=0.5)
    ends = [[sent[-1].is_punct for sent in example.reference.sents] for example in examples]
    assert sum(map(len, ends)) == 140
    assert all(all(doc[:-1]) for doc in ends)
    assert not all(doc[-1] for doc in ends)
