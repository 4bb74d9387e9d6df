from hypothesis import given
from hypothesis import strategies as st

from scripts.build_dictionaries import build_automaton
from spacy_multipointer.decoding.lemmas.dictionary import Dictionary

WORDS = st.text("gezuäö", min_size=1, max_size=9)


@given(st.sets(st.tuples(WORDS, st.sampled_from("nv"), WORDS), min_size=1), WORDS)
def test_a_dictionary_lists_its_entries_and_no_others(entries, other):
    dictionary = Dictionary(build_automaton(entries))
    entries |= {(lemma, letter, lemma) for _, letter, lemma in entries}
    for word in {other, *(form for form, _, _ in entries)}:
        for letter in "nv":
            expected = [lemma for *key, lemma in entries if key == [word, letter]]
            assert sorted(dictionary.lemmas(word, letter)) == sorted(expected)
