import json
import os
import shutil
import subprocess
import sys
from itertools import product

import pytest
import spacy
from spacy.lookups import Lookups
from spacy.tokens import DocBin
from spacy.training import Example
from spacy.training.initialize import init_nlp

from spacy_multipointer.batch.affixes import simplify_url_pattern
from spacy_multipointer.batch.batches import BatchParser
from spacy_multipointer.errors import MultipointerWarning
from spacy_multipointer.pipeline.encoder import Encoder
from spacy_multipointer.pipeline.multitask_parser import MultitaskParser
from spacy_multipointer.tokens.conversion import doc_to_sentences
from spacy_multipointer.treebanks import read_treebank
from tests.batch.helpers import command, rows, words

GOLD = """\
# sent_id = a
# text = Hij ziet 't. Ja
# tree = (SECRET)
1\tHij\tSECRET\tINTJ\tSECRET\tA=SECRET\t0\tSECRET\t0:SECRET\tB=SECRET
2\tziet\t_\t_\tLET\t_\t1\tSECRET\t_\t_
2.1\tSECRET\t_\t_\t_\t_\t_\t_\t1:SECRET\t_
3-4\t't.\t_\t_\t_\t_\t_\t_\t_\tB=SECRET
3\t't\t_\t_\tLET\t_\t1\tSECRET\t_\t_
4\t.\t_\t_\tLET\t_\t1\tSECRET\t_\t_
5\tJa\t_\t_\tLET\t_\t1\tSECRET\t_\t_

"""


def variant(tiny_model, folder, overrides):
    """An untrained model with another config."""
    config = spacy.util.load_config(tiny_model / "config.cfg", overrides, interpolate=True)
    init_nlp(config).to_disk(folder)
    return folder


def test_text_is_parsed_as_the_component_parses_it(parse, tiny_model, texts):
    paragraphs = [" ".join(texts[:3]), texts[3].replace(" ", "\n", 1)]
    nlp = spacy.blank("nl")
    nlp.add_pipe("multipointer", config={"model": str(tiny_model)})
    expected = [sentence for doc in nlp.pipe(paragraphs) for sentence in doc_to_sentences(doc)]
    found = rows(parse(stdin="\n\n".join(paragraphs).encode()).out)
    assert [row["text"] for row in found] == [sentence.text for sentence in expected]
    assert [[arc["label"] for arc in row["dependencies"]] for row in found] == [
        list(sentence.dependencies.labels) for sentence in expected
    ]
    assert (found[0]["id"], found[-1]["id"], found[-1]["text"]) == ("1-1", "2-1", texts[3])
    assert "space_after" not in found[-1]["words"][-1]


def test_a_line_can_be_held_to_one_sentence(parse, texts):
    lines = [" ".join(texts[:4]), "zonder punt"]
    found = rows(parse("--lines", "sentences", stdin="\n".join(lines).encode()).out)
    assert [(row["id"], row["text"]) for row in found] == [("1", lines[0]), ("2", lines[1])]


def test_a_treebank_keeps_its_words_and_ids_and_no_annotation(parse):
    out = parse("--to", "conllu", stdin=GOLD.encode()).out
    assert out.startswith("# sent_id = a\n# text = Hij ziet 't. Ja\n1\tHij\t_\t")
    assert out.count("\n\n") == 1 and "\n3-4\t't.\t" in out and "SECRET" not in out
    (tokens,) = rows(parse("--from", "tokens", stdin=b"Hij ziet 't . Ja").out)
    (treebank,) = rows(parse(stdin=GOLD.encode()).out)
    assert words(tokens) == words(treebank)
    assert (tokens["tree"], tokens["dependencies"]) == (treebank["tree"], treebank["dependencies"])


@pytest.mark.parametrize(("tag_size", "has_tagger"), [(0, False), (8, True), (8, False)])
def test_gold_tags_reach_only_a_model_that_reads_them_and_never_the_output(
    parse, tiny_model, tmp_path, monkeypatch, tag_size, has_tagger
):
    names = spacy.util.load_config(tiny_model / "config.cfg")["nlp"]["pipeline"]
    overrides = {"components.encoder.model.tag_size": tag_size}
    overrides["nlp.pipeline"] = [name for name in names if has_tagger or name != "tagger"]
    model = variant(tiny_model, tmp_path, overrides)
    seen, predict = [], Encoder.predict_batch
    monkeypatch.setattr(
        Encoder,
        "predict_batch",
        lambda self, batch: seen.append(batch.words.docs[0][0].tag_) or predict(self, batch),
    )
    out = parse(stdin=GOLD.encode(), model=model).out
    assert seen == ["SECRET" if tag_size else ""]
    assert "SECRET" not in out and ('"tag"' in out) == has_tagger
    if tag_size:
        with pytest.warns(MultipointerWarning, match="reads gold tags"):
            parse(stdin=b"Zonder tags.", model=model)


@pytest.mark.parametrize("suffix", ["conllu", "export", "xml", "alpino", "spacy", "dbr", "txt.gz"])
def test_pieces_join_to_one_file_in_each_format(parse, texts, tmp_path, monkeypatch, suffix):
    monkeypatch.setattr("spacy_multipointer.batch.chunks._CHUNK_WORDS", 20)
    source = "\n".join(json.dumps({"id": n, "text": t}) for n, t in enumerate(texts[:9])).encode()
    for name in ("expected.jsonl", f"found.{suffix}"):
        parse("-o", tmp_path / name, stdin=source)
    expected, found = (list(read_treebank(path)) for path in sorted(tmp_path.iterdir()))
    for one, other in zip(expected, found, strict=True):
        assert [word.text for word in one.words] == [word.text for word in other.words]
        assert suffix == "dbr" or one.id == other.id
        assert suffix == "conllu" or one.tree.yields == other.tree.yields
    if suffix == "spacy":
        docs = DocBin().from_disk(tmp_path / "found.spacy").get_docs(spacy.Vocab())
        assert [doc.text for doc in docs] == texts[:9]


def test_a_model_can_lack_a_layer(parse, tiny_model, tmp_path):
    for layer, other in [("dependencies", "tree"), ("constituents", "dependencies")]:
        model = variant(tiny_model, tmp_path / layer, {f"components.parser.{layer}": False})
        (row,) = rows(parse("--from", "tokens", stdin=b"Het regent .", model=model).out)
        assert row.keys() & {"tree", "dependencies"} == {other}
    result = parse("-o", tmp_path / "a.export", stdin=b"Ja.", model=model, fails=True)
    assert "no constituent tree" in result.error and not (tmp_path / "a.export").exists()
    with pytest.warns(MultipointerWarning, match="gives no dependencies"):
        parse("--to", "conllu", stdin=b"Ja.", model=tmp_path / "dependencies")


def test_a_max_length_past_the_limit_fails_before_the_model_is_needed(parse):
    result = parse("--max-length", 2001, stdin=b"Ja.", model="no-model", fails=True)
    assert "--max-length" in result.err and "1<=x<=2000" in result.err


def test_max_length_passes_through(parse):
    with pytest.warns(MultipointerWarning, match="over 3 words.*--max-length"):
        (row,) = rows(parse("--from", "tokens", "--max-length", 3, stdin=b"a b c d e f g").out)
    assert len(row["words"]) == 7


@pytest.mark.parametrize("options", [[], ["--lines", "sentences"]])
def test_an_endless_sentence_is_refused_before_it_is_parsed(parse, monkeypatch, options):
    predict, lengths = MultitaskParser.predict_batch, []
    monkeypatch.setattr(
        MultitaskParser,
        "predict_batch",
        lambda self, batch: lengths.extend(map(len, batch.words.docs)) or predict(self, batch),
    )
    error = parse(*options, stdin=b"a:" * 20_000, model="en", fails=True).error
    assert "limit of 10,000 words" in error and lengths == [1]


def test_urls_are_found_as_spacy_finds_them_without_trying_each_colon():
    tokenizer = spacy.blank("en").tokenizer
    original = tokenizer.url_match
    simplify_url_pattern(tokenizer)
    assert len(tokenizer.url_match.__self__.pattern) < len(original.__self__.pattern)
    texts = map("".join, product(["http://", "a", ":", "@", "b.org", "/", "80"], repeat=5))
    found = [(bool(original(text)), bool(tokenizer.url_match(text))) for text in texts]
    assert set(found) == {(True, True), (False, False)}


def test_records_keep_their_ids_and_a_bad_one_is_set_aside(parse, records):
    result = parse(records)
    ids = dict.fromkeys(row["id"].rpartition("-")[0] for row in rows(result.out))
    assert list(ids) == [f"r{n}" for n in range(120) if n != 7]
    assert "records.jsonl:8: the line is not one whole JSON" in result.err
    out = parse(
        "--text-field", "body", "--id-field", "url", stdin=b'{"url": "x", "body": "Ja"}'
    ).out
    assert rows(out)[0]["comments"] == ["newdoc id = x"]


def test_other_faults_stop_the_run_unless_they_are_skipped(parse):
    text = f"Ja.\n\n{'!' * 3000}\n\nNee.".encode()
    assert "<stdin>:3: the text is past the limit" in parse(stdin=text, fails=True).error
    assert [row["id"] for row in rows(parse("--skip-errors", stdin=text).out)] == ["1-1", "3-1"]
    broken = (GOLD + GOLD.replace("\t1\t", "\tx\t")).encode()
    assert "<stdin>:16: " in parse(stdin=broken, fails=True).error
    assert len(rows(parse("--skip-errors", stdin=broken).out)) == 1


def test_no_input_gives_no_output(parse):
    assert parse(stdin=b" \n").out == ""


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["a.txt", "missing.txt"], "missing.txt: No such file"),
        (["a.jsonl"], 'a.jsonl:1: the record has no "text"'),
        (["a.jsonl", "-o", "out/"], 'a.jsonl:1: the record has no "text"'),
        (["a.bin"], "this is not text"),
        (["a.txt", "--from", "conllu"], "a.txt:1: expected 10 columns"),
        (["a.txt", "--encoding", "klingon"], "no encoding 'klingon'"),
        (["a.txt", "-o", "a.txt"], "part of the input"),
        ([".", "-o", "out/"], "part of the input"),
        (["a.txt", "--shard-size", "5"], "need a folder"),
        (["a.txt", "--address", "auto"], "add --engine ray"),
        (["a.txt"], "'no-model' is no built-in model"),
    ],
)
def test_wrong_input_fails_before_the_model_is_needed(parse, tmp_path, monkeypatch, args, message):
    monkeypatch.chdir(tmp_path)
    for name, data in [("a.txt", b"Ja."), ("a.jsonl", b'{"body": "Ja."}'), ("a.bin", b"\0\1")]:
        (tmp_path / name).write_bytes(data)
    assert message in parse(*args, model="no-model", fails=True).error
    assert len(list(tmp_path.iterdir())) == 3


def test_a_damaged_model_gives_one_message(parse, tiny_model, tmp_path):
    model = shutil.copytree(tiny_model, tmp_path / "model")
    (model / "tokenizer").write_bytes(b"\xc1")
    assert "cannot be loaded" in parse(stdin=b"Ja.", model=model, fails=True).error


def test_the_vocabulary_stops_growing(tiny_model, monkeypatch, texts):
    monkeypatch.setattr("spacy_multipointer.batch.worker._LASTING_WORDS", 0)
    parser = BatchParser(tiny_model)
    vocab = parser._worker._nlp.vocab
    sizes, parses = [], []
    for n in range(3):
        batch = parser({"text": [texts[0], " ".join(f"w{n}x{m}" for m in range(50))]})
        sizes.append((len(vocab.strings), len(list(vocab))))
        parses.append(batch["parse"][0])
    assert len(set(sizes)) == 1 and len(set(parses)) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_terminal_gets_pictures_or_progress(tiny_model, tmp_path, stream):
    import termios

    (tmp_path / "a.txt").write_text("Het regent.")
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: theirs}
    result = subprocess.run(command(tiny_model, tmp_path / "a.txt"), check=True, **streams)
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    if stream == "stdout":
        assert "ROOT" in shown and "│" in shown and result.stderr == b""
    else:
        assert "Parsing:" in shown and "%|" in shown and rows(result.stdout)[0]["id"] == "1-1"


@pytest.fixture(scope="module")
def lemmatizing_host(tiny_model, tmp_path_factory):
    """A user's pipeline whose tags, lemmas and features come from spaCy's components."""
    nlp = spacy.blank("nl")
    tagger = nlp.add_pipe("tagger")
    tagger.initialize(lambda: [Example.from_dict(nlp.make_doc("ja"), {"tags": ["OWN"]})])
    ruler = nlp.add_pipe("attribute_ruler")
    ruler.add([[{"TAG": "OWN"}]], {"POS": "X", "MORPH": "Foreign=Yes"})
    ruler.add([[{"ORTH": "Zij"}]], {"LEMMA": "ze"})
    lookups = Lookups()
    lookups.add_table("lemma_lookup", {"leest": "lezen"})
    nlp.add_pipe("lemmatizer", config={"mode": "lookup"}).initialize(lookups=lookups)
    nlp.add_pipe("multipointer", config={"model": str(tiny_model)})
    nlp.to_disk(folder := tmp_path_factory.mktemp("host"))
    return folder


@pytest.mark.parametrize(
    "format", ["conllu", "conllx", "export", "tiger", "alpino", "jsonl", "spacy"]
)
def test_a_pipelines_lemmas_and_features_are_written(parse, lemmatizing_host, tmp_path, format):
    path = tmp_path / ("out.spacy" if format == "spacy" else "out")
    parse("-o", path, "--to", format, stdin=b"Zij leest", model=lemmatizing_host)
    (sentence,) = read_treebank(path, format=format)
    found = [(word.tag, word.lemma, word.morph) for word in sentence.words]
    assert found == [("OWN", "ze", "Foreign=Yes"), ("OWN", "lezen", "Foreign=Yes")]
