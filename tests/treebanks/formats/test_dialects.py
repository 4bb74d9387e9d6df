"""The relatives of Penn brackets and of CoNLL-U."""

import tarfile

import pytest

from spacy_multipointer import read_treebank
from spacy_multipointer.errors import InputError, MultipointerWarning
from spacy_multipointer.treebanks.formats.bracket import format_tree

HISTORICAL = """( (CODE <P_1>) (ID TALE,1.1))

( (IP-MAT (CODE {COM:torn}) (NP-SBJ (D The) (N cook)
    (CP-REL (WNP-1 0) (C that) (IP-SUB (NP-SBJ *pro*) (VBD came) (NP-OB1 *T*-1))))
  (VBD ate) (NP-OB1 (NUM 0)) (. .))
  (ID TALE,1.2))
"""


@pytest.fixture
def read(tmp_path):
    def read(text, name="input"):
        (tmp_path / name).write_text(text, "utf8")
        return list(read_treebank(tmp_path / name))

    return read


def spoken(sentence):
    return " ".join(word.text for word in sentence.words if not word.is_empty)


def test_ids_notes_and_traces_are_no_words(read):
    (sentence,) = read(HISTORICAL)
    assert spoken(sentence) == "The cook that came ate 0 ."
    assert [word.text for word in sentence.words if word.is_empty] == ["0", "*pro*", "*T*-1"]
    assert sentence.id == "TALE,1.2"
    assert sentence.comments == ("CODE <P_1>", "ID TALE,1.1", "CODE {COM:torn}")


@pytest.mark.parametrize(
    ("name", "last"),
    [
        ("a.psd", "( (FRAG (N end)))"),
        ("a", "(ROOT (FRAG (N end)) (ID A,2))"),
        ("a", "( (ID A,2) (FRAG (N end)))"),
        ("a", "( (IP-MAT (NP-SBJ *con*) (N end)))"),
        ("a", "/~*\nThe end (A,2)\n*~/\n( (FRAG (N end)) (ID A,2) (CODE x))"),
    ],
)
def test_the_historical_style_holds_for_a_whole_file(read, name, last):
    text = f"( (CODE <P_1>))\n( (FRAG (N start) (VB *)))\n{last}\n( (FRAG (N more) (VB *)))"
    assert list(map(spoken, read(text, name))) == ["start", "end", "more"]


@pytest.mark.parametrize("leaf", ["(C 0)", "(CODE <br>)", "(NN 0)", "(NP (N a) (ID b))"])
def test_other_treebanks_keep_such_words(read, leaf):
    trees = [f"(TOP {leaf})", f"(TOP (S (NN a) {leaf}))"]
    assert list(map(format_tree, read("\n".join(trees)))) == trees


def test_historical_traces_resolve(cli):
    tree = "( (CP-QUE (WNP-1 (WPRO What)) (IP-SUB (NP-OB1 *T*-1) (PRO he) (VBD ate))) (ID A,1))"
    output = cli("convert", "--empty", "resolve", stdin=tree).stdout
    assert "(IP-SUB (WNP-OB1 (WPRO 0=What)) (PRO 1=he) (VBD 2=ate))" in output


@pytest.mark.parametrize(
    ("name", "n_words"), [("greynir", 156), ("icepahc", 2047), ("keyaki", 4587)]
)
def test_the_historical_samples(test_data, tmp_path, name, n_words):
    with tarfile.open(test_data / f"treebanks/samples/{name}/{name}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    sentences = list(read_treebank(tmp_path))
    words = [word for sentence in sentences for word in sentence.words if not word.is_empty]
    assert all(sentence.id for sentence in sentences) and len(words) == n_words
    assert not [w for w in words if w.tag in ("ID", "CODE") or w.text[0] == "*" or w.text == "0"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(ROOT ( (S (NN a) (VB b))))", "(ROOT (S (NN a) (VB b)))"),
        ("(TOP (S\n\xa0\xa0(CD 1\xa0000)\xa0(VB b)))", "(TOP (S (CD 1\xa0000) (VB b)))"),
        (r"(TOP (S (NFP :\)) (NFP \(:) (VB b)))", "(TOP (S (NFP :-RRB-) (NFP -LRB-:) (VB b)))"),
        (r"(TOP (S (SYM \) (VB b)))", "(TOP (S (SYM #x5C#) (VB b)))"),
    ],
)
def test_spellings_of_brackets(read, text, expected):
    assert list(map(format_tree, read(text))) == [expected]


def test_words_without_tags(read):
    (sentence,) = read("(S (NP a cow) (VP ate (NP grass)))")
    assert [(word.text, word.tag) for word in sentence.words] == [
        (text, None) for text in ("a", "cow", "ate", "grass")
    ]
    assert [sentence.tree.nodes[n].label for n in sentence.tree.phrases] == ["S", "NP", "VP", "NP"]


def test_words_without_tags_can_have_positions_and_open_labels(read):
    (sentence,) = read("(ROOT (_ 0=What 3=buy) 1=did 2=you)")
    assert spoken(sentence) == "What did you buy"
    assert [sentence.tree.yields[n] for n in sentence.tree.phrases] == [(0, 3)]


def test_phrases_of_one_word_are_not_taken_for_tags(read):
    (sentence,) = read("(S (NP Jo) (VP left))")
    assert [word.tag for word in sentence.words] == [None, None]
    assert [sentence.tree.nodes[n].label for n in sentence.tree.phrases] == ["S", "NP", "VP"]
    _, tagged = read("(S (DT The) (NN end))\n(S (NP Jo) (NP Smith))")
    assert [word.tag for word in tagged.words] == ["NP", "NP"]


def test_a_file_has_tags_or_lacks_them_throughout(read):
    untagged = read("(S (NP Jo) (VP left))\n(S (NP a cow) (VP ate))\n(S (NP Al) (VP came))")
    assert not any(word.tag for sentence in untagged for word in sentence.words)
    with pytest.raises(InputError) as caught:
        read("(S (NP DT The (NN dog)) (VB ran))\n(S (NP (NN Jo)) (VB left))")
    assert caught.value.line == 1


def test_chunks_among_bare_words(read):
    (sentence,) = read("(S (PERSON Jo) lives in (GPE New York))", "a.mrg")
    assert spoken(sentence) == "Jo lives in New York"


def test_functions_after_a_colon(read):
    (sentence,) = read(
        "%% sent. no. 1\n"
        "(VROOT:--(R-SIMPX:OA-MOD(NX=PER:ON(NE:HD Jo))(LK:-(VVFIN:HD kam)))($.:-- :))"
    )
    assert [word.tag for word in sentence.words] == ["NE", "VVFIN", "$."]
    assert [node[1:3] for node in sentence.tree.nodes] == [
        *[("", "HD"), ("", "HD"), ("", None), ("VROOT", None)],
        *[("R-SIMPX", "OA-MOD"), ("NX=PER", "ON"), ("LK", "-")],
    ]


@pytest.mark.parametrize(
    "tree", ["(TOP (PRO:PER a) (VER:PRES b))", "(TOP (S (: a) (: b)))", "(TOP (STA:fcl (P:v a)))"]
)
def test_other_colons_are_part_of_the_label(read, tree):
    assert list(map(format_tree, read(tree))) == [tree]


def test_lemmas_beside_words(read):
    first, second = read(
        "( (S (sn.e-SUJ *0*) (grup.verb (vmis3s0 Comió comer)) (sn (ncms000 pan pan)) (Fp . .)))\n"
        "( (S (grup.verb (vsis3s0 Fue ser))))"
    )
    assert spoken(first) == "Comió pan ." and first.words[0].is_empty
    assert second.words[0][:4] == ("Fue", "vsis3s0", None, "ser")


def test_names_of_two_words_are_no_word_and_lemma(read):
    assert (
        spoken(*read("(S (PERSON Jo March) visits (GPE New York))", "a.mrg"))
        == "Jo March visits New York"
    )


def test_punctuation_alone_in_its_bracket(read):
    assert spoken(*read("(STA+fcl («) (P+v vem) (--) (...) (»))", "a.ptb")) == "« vem -- ... »"
    for leaf in ("(NN)", "($.)", "(. )", "()"):
        with pytest.raises(InputError, match="lacks a tag or a word"):
            read(f"(S (NP (NN a)) {leaf})")


def test_empty_elements_among_words_without_tags(read):
    first, second = read(
        "*x* A banner *x*\n( @a-1 )\n"
        "( (S (NP-SBJ-1 We) (VP say (SBAR 0 (S (NP-SBJ *-1) (VP owe (NP $ 0 *U*))))) .))\n"
        "( END_OF_TEXT_UNIT )\n"
        "( (S (NP-SBJ *) (VP Take (NP 2 * 3) (SBAR (WHNP-2 0) (S (NP *T*-2) (VP fits *?*)))) .))",
        "a.prd",
    )
    assert (spoken(first), spoken(second)) == ("We say owe $ 0 .", "Take 2 * 3 fits .")


def test_a_speaker_code_is_a_comment_and_marks_of_disfluency_are_no_words(read):
    first, second = read(
        "( (CODE (SYM SpeakerB7) (. .) ))\n( (INTJ (UH Well) (-DFL- E_S)))\n( (NP (NN Speaker)))"
    )
    assert (spoken(first), first.comments, second.comments) == ("Well", ("CODE SpeakerB7",), ())


@pytest.mark.parametrize("name", ["README", "00readme.1st", "ReadMe_en.txt", "guide.md", "LICENSE"])
def test_notes_beside_the_trees_are_passed_over_unless_they_are_named(tmp_path, name):
    (tmp_path / name).write_text("Trees look like this:\n( (NP (NN sample)))\n")
    (tmp_path / "readme.mrg").write_text("( (NP (NN real)))\n")
    with pytest.warns(MultipointerWarning, match=f"passed over .*{name}"):
        assert list(map(spoken, read_treebank(tmp_path))) == ["real"]
    assert list(map(spoken, read_treebank(tmp_path / name))) == ["sample"]


def test_spmrl_features(read):
    (sentence,) = read("( (S (NN-SB##lem=Kuh|case=nom|number=pl## Kühe) (VVFIN##_## grasen)))")
    first, second = sentence.words
    assert (first.tag, first.lemma, first.morph) == ("NN", "Kuh", "case=nom|number=pl")
    assert (second.tag, second.morph, sentence.tree.nodes[0].function) == ("VVFIN", None, "SB")


@pytest.mark.parametrize(
    "text",
    [
        "# global.columns = FORM ID DEPREL HEAD LEMMA X:Y\n"
        "Cows\t1\tsu\t2\tcow\t*\nmoo\t2\troot\t0\tmoo\t1\n",
        "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC X:Y\n"
        "1\tCows\tcow\t_\t_\t_\t2\tsu\t_\t_\n2\tmoo\tmoo\t_\t_\t_\t0\troot\t_\t_\n",
        "1\tCows\t_\tcow\t_\tN\t_\t_\t-1\t2\t_\tsu\t_\t_\n"
        "2\tmoo\t_\tmoo\t_\tV\t_\t_\t-1\t0\t_\troot\t_\t_\n",
        "1\tCows\tcow\tcow\tN\tN\t_\t_\t2\t2\tsu\tsu\t_\t_\tA0\n"
        "2\tmoo\tmoo\tmoo\tV\tV\t_\t_\t0\t0\troot\troot\tY\tmoo.01\t_\n",
    ],
)
def test_other_columns(read, text):
    (sentence,) = read(text)
    assert [(w.text, w.lemma) for w in sentence.words] == [("Cows", "cow"), ("moo", "moo")]
    assert (sentence.dependencies.heads, sentence.dependencies.labels[0]) == ((1, -1), "su")


def test_conll_2012_has_trees(read):
    (sentence,) = read(
        "#begin document (d); part 000\n"
        "d  0  0  Cows  NNS  (TOP(S(NP*)  -    -  -  -  *  (0)\n"
        "d  0  1  moo   VBP  (VP*)))      moo  -  -  -  *  -\n\n#end document\n"
    )
    assert format_tree(sentence) == "(TOP (S (NP (NNS Cows)) (VP (VBP moo))))"


def test_a_cycle_is_named_by_a_phrase_on_it(read):
    rows = ["a N -- -- 500", "#500 BELOW -- -- 501", "#501 ON -- -- 502", "#502 ON -- -- 501"]
    with pytest.raises(InputError, match="ON") as caught:
        read("\n".join(["#BOS 1", *rows, "#EOS 1"]))
    assert caught.value.line in (4, 5)


def test_skipping_everything_fails_and_keeps_the_output(cli, tmp_path):
    (output := tmp_path / "old.mrg").write_text("old")
    result = cli("convert", "--skip-errors", "-o", output, stdin="(S (NP (N a)", check=False)
    assert result.returncode == 1 and output.read_text() == "old"
