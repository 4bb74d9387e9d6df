"""What each format's files mean, and how faults in them are reported."""

import json

import pytest

from spacy_multipointer.errors import InputError, MultipointerWarning
from spacy_multipointer.treebanks.formats import bracket, discbracket
from spacy_multipointer.treebanks.formats.limits import MAX_DEPTH, MAX_WORDS
from spacy_multipointer.trees import SecondaryEdge, Word
from tests.treebanks.helpers import (
    TREE_FORMATS,
    parse_discbracket,
    read_text,
    texts,
    write_and_read,
)

GOOD = "(S (NP (NN Rain)) (VP (VBD fell)))\n"
TIGER = """<corpus><body><s id="s1"><graph><terminals>
<t id="1" word="{word}" pos="NN"/>
</terminals></graph></s></body></corpus>
"""


def test_penn_labels_are_split_and_written_back_whole():
    text = "( (S (PP-LOC-PRD=2 (IN in)) (NP-SBJ-1 (-NONE- *T*-3)) (ADVP|PRT (-LRB- -LRB-))))"
    sentence = bracket.parse_tree(text)
    nodes = [sentence.tree.nodes[phrase] for phrase in sentence.tree.phrases]
    assert [(node.label, node.function, node.coindex) for node in nodes] == [
        ("S", None, None),
        ("PP", "LOC-PRD", "=2"),
        ("NP", "SBJ", "-1"),
        ("ADVP|PRT", None, None),
    ]
    assert sentence.words[1:] == (Word("*T*-3", "-NONE-", is_empty=True), Word("(", "-LRB-"))
    assert bracket.format_tree(sentence) == text


def test_a_hyphen_among_a_tags_features_starts_no_function():
    sentence = parse_discbracket("(ROOT (WW|pv|met-t 0=ziet) (NN-NK 1=Haus) ($[-X 2=-))")
    assert [word.tag for word in sentence.words] == ["WW|pv|met-t", "NN", "$("]
    assert [node.function for node in sentence.tree.nodes[:3]] == [None, "NK", "X"]


def test_part_of_a_tree_keeps_the_sentences_positions():
    sentence = parse_discbracket("(ROOT (S (RB 1=now) (VP-OC (VB 0=Go) (RP 2=on))))")
    assert discbracket.format_tree(sentence, node=5) == "(VP-OC (VB 0=Go) (RP 2=on))"


@pytest.mark.parametrize("text", ["", "()", "(())", "no tree", "(A (B 0=c)) (A (B 0=c))", ")("])
def test_one_tree_is_expected_of_a_string(text):
    with pytest.raises(InputError):
        bracket.parse_tree(text)


@pytest.mark.parametrize(
    "broken",
    [
        "(S (NP (NN Snow) (VP (VBD fell)))\n",
        "(S (NP (NN Snow))) (VP (VBD fell)))\n",
        "(S (NP (NN Snow)))\n  (VP (VBD fell)))\n",
        "S (NP (NN Snow)) (VP (VBD fell)))\n",
        "(S (NP Snow flakes) (VP (VBD fell)))\n",
        "(S (NP (Snow)) (VP (VBD fell)))\n",
        "(S ((NN Snow)) (VP (VBD fell)))\n",
        "(())\n",
    ],
)
def test_a_broken_tree_takes_no_other_along(broken, tmp_path):
    faults = []
    sentences = read_text(GOOD + broken + GOOD * 2, tmp_path, on_error=faults.append)
    assert texts(sentences) == [["Rain", "fell"]] * 3
    assert [fault.line for fault in faults] == [2]


def test_a_missing_and_a_surplus_bracket_do_not_cancel_out(tmp_path):
    faults = []
    text = GOOD + GOOD[:-2] + "\n" + GOOD + GOOD[:-1] + ")\n"
    assert len(read_text(text, tmp_path, on_error=faults.append)) == 2
    assert [fault.line for fault in faults] == [2, 4]


def test_any_header_may_come_before_the_trees(tmp_path):
    text = f"Trees (second pass)\n(c) 1995 The Authors\n\n{GOOD}\f\n{GOOD}"
    assert texts(read_text(text, tmp_path)) == [["Rain", "fell"]] * 2


def test_ctb_markup_gives_the_id_also_on_the_line_of_the_tree(tmp_path):
    text = '<S ID=4>\n( (IP (VV 来)))\n</S>\n<seg id="5"> ( (IP (VV 去))) </seg>\n'
    assert [sentence.id for sentence in read_text(text, tmp_path)] == ["4", "5"]


def test_export_reads_spaces_in_words_and_a_last_word_like_a_phrase(tmp_path):
    rows = "10 000\tCARD\t--\tNK\t500\n#2024\tXY\t--\t--\t0\n#500\tNP\t--\t--\t0\n"
    [sentence] = read_text(f"#FORMAT 4\n#BOS 1 %% ok\n{rows}#EOS 1\n", tmp_path)
    assert texts([sentence]) == [["10 000", "#2024"]]
    assert (sentence.id, sentence.comments) == ("1", ("ok",))


def test_export_refuses_a_line_that_lacks_a_column(tmp_path):
    text = "#BOS 1\na\ta\tX\t--\t--\t0\nb\tX\t--\t--\t0\nc\tc\tX\t--\t--\t0\n#EOS 1\n"
    with pytest.raises(InputError, match=r"input:3: expected the columns"):
        read_text(text, tmp_path)


@pytest.mark.parametrize(
    ("in_child", "in_parent"),
    [('<secedge label="SB" idref="b"/>', ""), ("", '<secedge label="SB" idref="np"/>')],
)
def test_tiger_secondary_edges_may_be_at_either_end(in_child, in_parent, tmp_path):
    text = f"""<corpus><s><graph><terminals>
    <t id="1" word="Sie"/><t id="2" word="kam"/><t id="3" word="sah"/></terminals><nonterminals>
    <nt id="np" cat="NP"><edge idref="1"/>{in_child}</nt>
    <nt id="a" cat="S"><edge label="SB" idref="np"/><edge idref="2"/></nt>
    <nt id="b" cat="S"><edge idref="3"/>{in_parent}</nt>
    <nt id="c" cat="CS"><edge label="CJ" idref="a"/><edge label="CJ" idref="b"/></nt>
    </nonterminals></graph></s></corpus>"""
    assert read_text(text, tmp_path)[0].tree.secondary_edges == (SecondaryEdge(6, 7, "SB"),)


def test_alpino_files_may_follow_each_other(tmp_path):
    text = """<?xml version="1.0"?>\n<alpino_ds><node cat="top" rel="top">
    <node cat="inf" rel="--"><node index="1" rel="su"/><node begin="1" word="ga" pos="verb"/></node>
    <node begin="0" index="1" word="Wij" pt="vnw" pos="noun" postag="VNW(pers)" root="wij"/>
    </node></alpino_ds>"""
    [alone] = read_text(text, tmp_path)
    assert alone.id == "input"
    assert alone.words == (Word("Wij", "vnw", None, "wij", "VNW(pers)"), Word("ga", "verb"))
    assert alone.tree.nodes[3].label == "INF"
    assert alone.tree.secondary_edges == (SecondaryEdge(0, 3, "su"),)
    assert [sentence.tree for sentence in read_text(text * 3, tmp_path)] == [alone.tree] * 3


def test_conllu_spacing_comes_from_misc_and_ranges(tmp_path):
    rows = ["1-2 Don't", "1 Do", "2 n't", "3-4 zum", "3 zu", "4 dem", "5 !"]
    lines = [row + " _" * 7 + (" SpaceAfter=No" if "zum" in row else " _") for row in rows]
    text = "# sent_id = a\n# text = Don't zum!\n" + "\n".join(lines).replace(" ", "\t") + "\n\n"
    [sentence] = read_text(text, tmp_path)
    assert (sentence.text, sentence.dependencies) == ("Don't zu dem!", None)
    write_and_read([sentence], tmp_path, "conllu")
    assert (tmp_path / "treebank").read_text() == text


def test_a_word_that_is_its_own_head_becomes_a_root_beside_the_real_one(tmp_path):
    text = "1 Ja _ INTJ _ _ {} root _ _\n2 hoor _ X _ _ 2 dep _ _\n"
    with pytest.warns(MultipointerWarning, match="input:2: word 2 is its own head"):
        assert read_text(text.format(0), tmp_path)[0].dependencies.heads == (-1, -1)
    with pytest.raises(InputError, match="input:2: word 2 is its own ancestor"):
        read_text(text.format(2), tmp_path)


def test_eight_columns_are_conllx_but_one_short_line_is_a_fault(tmp_path):
    row = "{} Ja _ INTJ _ _ 0 root".replace(" ", "\t")
    assert texts(read_text(f"{row.format(1)}\n{row.format(2)}", tmp_path)) == [["Ja", "Ja"]]
    with pytest.raises(InputError, match="input:2: expected 10 columns"):
        read_text(f"{row.format(1)}\t_\t_\n{row.format(2)}", tmp_path)


def test_conll_with_spaces_or_without_blank_lines(tmp_path):
    text = "1 Ja _ INTJ _ _ 0 root _ _\n2 hoor _ X _ _ 1 dep _ _\n"
    for variant in (text * 2, text.replace(" ", "\t") * 2, f"{text} \n\n\n{text}"):
        assert texts(read_text(variant, tmp_path)) == [["Ja", "hoor"]] * 2


def json_tree(leaves, phrases):
    """A record of one word, with these parents."""
    tree = {"leaves": [{"parent": parent} for parent in leaves]}
    tree["phrases"] = [{"parent": parent, "label": "X"} for parent in phrases]
    return {"words": [{"text": "a"}], "tree": tree}


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"version": 2, "words": []}, "upgrade"),
        ({"words": [], "dependencies": [{"label": "x", "confidence": float("nan")}]}, "finite"),
        (json_tree([1], [1, 0]), "the root"),
        (json_tree([1], [None, 2, 1]), "own ancestor"),
        (json_tree([], [None]), "1 words but 0 leaves"),
        ({"words": [{"text": "a"}], "dependencies": []}, "1 words but 0 heads"),
        ({"words": [{"text": 3}]}, '"text" must be a string'),
        ({"words": [{"text": "a"}], "dependencies": [{"head": 0, "label": "x"}]}, "own ancestor"),
        (
            {"words": [{"text": "a"}], "tree": {"leaves": [{"parent": 1}], "phrases": [{}]}},
            "parent",
        ),
    ],
)
def test_jsonl_faults_are_named(record, cause, tmp_path):
    with pytest.raises(InputError, match=f"input:1: .*{cause}"):
        read_text(json.dumps(record), tmp_path)


def nested(depth):
    return "(ROOT " + "(X " * depth + "(N w)" + ")" * (depth + 1)


@pytest.mark.parametrize("format", [*TREE_FORMATS, "jsonl"])
def test_the_deepest_and_the_longest_tree_survive(format, tmp_path):
    sentences = [
        bracket.parse_tree(nested(MAX_DEPTH)),
        bracket.parse_tree(f"(ROOT {'(N w)' * MAX_WORDS})"),
    ]
    again = write_and_read(sentences, tmp_path, format)
    assert [s.tree.yields for s in again] == [s.tree.yields for s in sentences]


@pytest.mark.parametrize(
    "text",
    [
        nested(MAX_DEPTH + 1),
        nested(200_000),
        f"(ROOT {'(N w)' * (MAX_WORDS + 1)})",
        "<alpino_ds>" + "<node>" * 100_000,
        "#BOS 1\n" + "w N -- -- 0\n" * 100_001,
        "".join(f"{n}\tw\t_\t_\t_\t_\t0\troot\t_\t_\n" for n in range(1, MAX_WORDS + 2)),
        '<!DOCTYPE corpus [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]>' + TIGER.format(word="&b;"),
    ],
    ids=range(7),
)
def test_input_past_a_limit_is_refused(text, tmp_path):
    with pytest.raises(InputError, match="past the limit"):
        read_text(text, tmp_path)


def test_only_entities_that_the_file_defines_are_expanded(tmp_path):
    text = '<!DOCTYPE corpus [<!ENTITY ouml "&#246;">]>' + TIGER.format(word="K&ouml;ln")
    assert texts(read_text(text, tmp_path)) == [["Köln"]]

    (tmp_path / "other.dtd").write_text('<!ENTITY ouml "o">')
    doctype = f'<!DOCTYPE corpus SYSTEM "{tmp_path}/other.dtd">'
    assert texts(read_text(doctype + TIGER.format(word="A&amp;O"), tmp_path)) == [["A&O"]]
    with pytest.raises(InputError, match="input:2: the entity &ouml; is not defined"):
        read_text(doctype + TIGER.format(word="K&ouml;ln"), tmp_path)
    doctype = f'<!DOCTYPE corpus [<!ENTITY e SYSTEM "{tmp_path}/other.dtd">]>'
    with pytest.raises(InputError, match="never loaded"):
        read_text(doctype + TIGER.format(word="&e;"), tmp_path)
