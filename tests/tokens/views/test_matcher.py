import pickle
from itertools import islice
from pathlib import Path

import pytest
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.tokens.conversion import sentences_to_doc
from spacy_multipointer.tokens.views.matcher import ConstituentMatcher
from spacy_multipointer.treebanks import read_treebank

SAMPLE = Path(__file__).parents[3] / "assets/sample/train.export"
EXTRAPOSED = "NP{gap} < REL=clause <# *=noun"


@pytest.fixture
def doc():
    return sentences_to_doc(Vocab(), islice(read_treebank(SAMPLE), 16))


@pytest.fixture
def matcher(doc):
    matcher = ConstituentMatcher(doc.vocab)
    matcher.add("EXTRAPOSED", [EXTRAPOSED])
    return matcher


def test_matches_are_views_of_the_doc(doc, matcher):
    (match_id, phrase, captures), second = matcher(doc)
    assert doc.vocab.strings[match_id] == "EXTRAPOSED"
    assert phrase.text == "een fiets ... die heel oud is"
    assert phrase in doc._.constituents
    assert captures["clause"].parent == phrase
    assert captures["noun"] == phrase.head
    assert second.captures["noun"].text == "verhaal"


def test_a_span_holds_the_matches_that_lie_within_it(doc, matcher):
    assert [match for sent in doc.sents for match in matcher(sent)] == matcher(doc)
    tokens = matcher(doc)[0].node.tokens
    assert len(matcher(doc[tokens[0].i : tokens[-1].i + 1])) == 1
    assert matcher(doc[tokens[0].i : tokens[-1].i]) == matcher(doc[0:0]) == []


def test_patterns_see_the_tokens_as_they_are_now(doc, matcher):
    matcher(doc)[0].captures["noun"].lemma_ = "rijwiel"
    matcher.add("BICYCLE", ["{lemma=rijwiel}"])
    assert matcher(doc)[1].node.text == "fiets"


def test_rules_and_callbacks(doc, matcher):
    seen = []

    def on_match(matcher, doc, i, matches):
        seen.append(matches[i].node.text)

    matcher.add("WORDS", ["fiets > (* > NP{gap})"])
    matcher.add("WORDS", ["verhaal > (* > NP{gap})"], on_match=on_match)
    assert (len(matcher), "WORDS" in matcher, doc.vocab.strings["WORDS"] in matcher) == (2, 1, 1)
    assert len(matcher(doc)) == 4
    assert seen == ["fiets", "verhaal"]
    matcher.remove("WORDS")
    assert matcher.get("WORDS") is None
    assert matcher.get("EXTRAPOSED") == (None, [EXTRAPOSED])
    assert pickle.loads(pickle.dumps(matcher))(doc) == matcher(doc)


def test_errors_leave_the_matcher_as_it_was(doc, matcher):
    with pytest.raises(MultipointerError, match="list of strings"):
        matcher.add("BAD", "NP")
    with pytest.raises(MultipointerError, match="character 5"):
        matcher.add("BAD", ["NP", "NP <"])
    with pytest.raises(MultipointerError, match="no rule 'BAD'"):
        matcher.remove("BAD")
    with pytest.raises(MultipointerError, match="add `multipointer`"):
        matcher(Doc(doc.vocab, ["Ongelezen"]))
    for other in (doc.text, doc._.trees[0]):
        with pytest.raises(MultipointerError, match="give a parsed Doc or a Span"):
            matcher(other)
    assert matcher(Doc(doc.vocab, [])) == []
