"""The parts of Tregex's language beyond that of tgrep."""

import pytest

from spacy_multipointer import InputError
from spacy_multipointer.query import Pattern, PatternError
from spacy_multipointer.query.fields import Texts
from spacy_multipointer.query.pattern_files import expand_macros, read_macros, read_patterns
from spacy_multipointer.treebanks.formats import bracket

(SENTENCE,) = bracket.read(
    [
        "(ROOT (S (NP-SBJ-1 (NP (NNP Ödön) (POS 's)) (JJ old) (JJ grey) (NN cat)) (VP (VBD did) "
        "(RB n't) (VP (VB try) (S (NP-SBJ (-NONE- *-1)) (VP (TO to) (VP (VB sit) "
        "(PP-LOC-2 (IN on) (NP (NNS mats)))))))) (. .)))\n"
    ]
)
CAT = "Ödön 's old grey cat"


def found(pattern):
    """Each match's text, followed by its captures."""
    texts = Texts(SENTENCE)
    return [
        " | ".join([texts.of(node), *(f"{k}={texts.of(n)}" for k, n in captures.items())])
        for node, captures in Pattern(pattern).find(SENTENCE)
    ]


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("RB < n't", ["n't"]),
        ("NP < (POS < 's)", ["Ödön 's"]),
        ("NP <' POS", ["Ödön 's"]),
        ("NP (< NN | < NNS) > PP", ["mats"]),
        ("NP ((< NN) | (< NNS))", [CAT, "mats"]),
        ("NP !(< NN | < NNS | < -NONE-)", ["Ödön 's"]),
        ("NP (!< NN & > PP)", ["mats"]),
        ("NP < NN | (< NNS)", [CAT, "mats"]),
        ("PP < [NP | S]", ["on mats"]),
        ("[NP < NN | PP < IN] > S", [CAT]),
        ("@/^N/ < JJ", [CAT]),
        ("@/SBJ/", []),
        ("!@NP|VP < NP > VP", ["*-1 to sit on mats", "on mats"]),
        (r"/^\p{Lu}\p{Ll}+$/", ["Ödön"]),
        (r"/\P{ASCII}/", ["Ödön"]),
        (r"/^[a-o&&[^c]]+$/ > JJ|NN", ["old"]),
        (r"/^\Q*-1\E$/", ["*-1"]),
        ("NP < NN=a|NNS=b", [f"{CAT} | a=cat", "mats | b=mats"]),
        ("NP < NN=a|NNS=a", [f"{CAT} | a=cat", "mats | a=mats"]),
        ("NP < [NN=a | NNS=a]", [f"{CAT} | a=cat", "mats | a=mats"]),
        ("NN=a|NNS=a > (NP > PP)", ["mats | a=mats"]),
        ("NP = a < NNS = b", ["mats | a=mats | b=mats"]),
        ("PP <<< mats", ["on mats"]),
        ("PP <<< NNS", []),
        ("NP <<<3 old", [CAT]),
        ("NP <<<-1 *=w > PP|NP", ["Ödön 's | w='s", "mats | w=mats"]),
        ("* >>>-2 PP", ["on"]),
        ("* >>> PP", ["on", "mats"]),
        ("NP <... {NP; JJ; JJ; NN}", [CAT]),
        ("NP <... {NP; JJ; JJ}", []),
        ("* <... { IN=p ; (NP < NNS) }", ["on mats | p=on"]),
        ("* <= PP", ["sit on mats", "on mats"]),
        ("NP < JJ=a <=a", [f"{CAT} | a=old", f"{CAT} | a=grey"]),
        ("POS .+(JJ) NN", ["'s"]),
        ("POS .+(old) NN", []),
        ("NN ,+(JJ) POS", ["cat"]),
        ("NP < NN|NNS ?< NP=owner", [f"{CAT} | owner=Ödön 's", "mats"]),
        ("NP < NNS ?< JJ", ["mats"]),
        ("*=a $. ~a", ["old | a=old"]),
        ("NP=a <~a", [f"{CAT} | a={CAT}"]),
        (r"/-(\d)$/#1%i .. (-NONE- < /^\*-(\d)$/#1%i)", [CAT]),
        (r"/^PP.*-(\d)$/#1%i ,, /^\*-(\d)$/#1%i", []),
        (r"/^PP.*-(\d)$/#1%i=p !,, /^\*-(\d)$/#1%i", ["on mats | p=on mats"]),
    ],
)
def test_pattern(pattern, expected):
    assert found(pattern) == expected


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("NP (< NN", "never closed"),
        ("NP <... NN", "expected {"),
        ("NP <... {NN; JJ", "never closed"),
        ("/a/#1%x", "no group 1"),
        ("NP $ ~x", "no earlier node"),
        (r"/\p{Nonsense}/", "regular expression"),
    ],
)
def test_errors(pattern, cause):
    with pytest.raises(PatternError, match=cause):
        Pattern(pattern)


def test_macros_can_use_earlier_ones_and_leave_longer_words_alone(tmp_path):
    (tmp_path / "macros").write_text("# Nouns\nN\tNN|NNS\n@ANY N|NNP\n")
    assert expand_macros("NP < @ANY", read_macros(tmp_path / "macros")) == "NP < NN|NNS|NNP"


def test_a_file_of_patterns_as_people_save_it(tmp_path):
    text = "# Mine\r\n\r\nof phrases: PP < IN\r\nsubj\tNP:SBJ\r\n  é = NP=x < JJ \r\n"
    (tmp_path / "a.txt").write_bytes(text.encode("utf-16"))
    patterns = {name: p.text for name, p in read_patterns(tmp_path / "a.txt", {}).items()}
    assert patterns == {"of phrases": "PP < IN", "subj": "NP:SBJ", "é": "NP=x < JJ"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [("NP:SBJ", "a name"), ("NP < PP=a : =a", "a name"), ("a: VP", "taken"), ("b: NP <", "a node")],
)
def test_a_fault_in_a_file_of_patterns_names_its_line(tmp_path, line, cause):
    (tmp_path / "a.txt").write_text(f"a: NP\n{line}\n")
    with pytest.raises(InputError, match=rf"a\.txt:2: .*{cause}"):
        read_patterns(tmp_path / "a.txt", {})
