"""The server, over HTTP."""

import errno
import json
import os
import re
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import pytest

from spacy_multipointer.errors import MultipointerError
from spacy_multipointer.query import Pattern
from spacy_multipointer.serve.models import MAX_CHARACTERS, Models
from spacy_multipointer.serve.server import MAX_REQUEST_BYTES, Server
from spacy_multipointer.serve.views import read_source
from spacy_multipointer.treebanks import read_treebank, write_treebank
from tests.project import SAMPLE
from tests.serve.helpers import default_path, phrases, saved

JSON = {"Content-Type": "application/json"}


def lemma(state, word=0):
    return state["view"]["nodes"][word]["lemma"]


def test_only_the_page_itself_gets_in(serve):
    client = serve()
    own = f"localhost:{client.port}"

    def status(**headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return client.request("POST", "/api/setup", "{}", JSON | named)[0]

    assert status() == status(Host=own, Origin=f"http://{own}") == 200
    assert status(Host=f"example.invalid:{client.port}") == status(Host="localhost:1") == 403
    assert status(Origin="http://example.invalid") == status(Origin="null") == 403
    assert status(Origin="http://127.0.0.1:1") == 403
    assert status(Content_Type="text/plain") == 415
    # The body never comes, so the answer cannot have waited for it.
    assert status(Content_Length=str(MAX_REQUEST_BYTES + 1)) == 413
    assert status(Content_Length="-1") == 411
    assert client.request("GET", "/", headers={"Host": "example.invalid"})[0] == 403
    assert client.request("GET", "/api/setup")[0] == 405
    assert "default-src 'none'" in client.request("GET", "/")[1]["Content-Security-Policy"]


def test_no_other_file_or_model_can_be_named(serve, corpus):
    client = serve(corpus)
    for path in ("/../app.py", "/%2e%2e/app.py", "/corpus.jsonl", str(corpus)):
        assert client.request("GET", path)[0] == 404
    reply = client.call("parse", 400, model=str(corpus.parent), text="Hi.")
    assert "no such model" in reply["error"]


def test_it_listens_on_the_loopback_address_and_names_a_port_in_use():
    with Server(None, 0) as server:
        assert server.socket.getsockname()[0] == "127.0.0.1"
        with pytest.raises(MultipointerError, match=r"is in use.*--port"):
            Server(None, server.server_port)


def test_bad_requests_get_a_reason_and_change_nothing(serve, corpus):
    client = serve(corpus)
    for body in ("", "[]", '{"model": "en", "text": 1}', '{"model": "en", "text": "\\ud800"}'):
        assert client.request("POST", "/api/parse", body, JSON)[0] == 400
    long = "a " * MAX_CHARACTERS
    assert "10,000" in client.call("parse", 400, model="en", text=long)["error"]
    state = client.open("buy")
    root = state["view"]["nWords"]
    for action, fields, reason in [
        ("move", {"nodes": [root + 1], "target": root + 2}, "under itself"),
        ("move", {"nodes": [0], "target": 999}, "no constituent tree with that node"),
        ("remove", {"nodes": [root]}, "below the root"),
        ("make", {"nodes": [0], "label": "N P"}, "space"),
        ("head", {"nodes": [0], "target": 0}, "its own head"),
        ("set", {"nodes": [0], "field": "text", "value": "Who"}, "no text"),
        ("set", {"nodes": [0], "field": "pos", "value": "NN"}, "UD's"),
        ("undo", {}, "nothing to undo"),
    ]:
        assert reason in client.edit(state, action, 400, **fields)["error"]
    assert not default_path(corpus).exists()


def test_a_text_is_saved_in_every_format(serve, tmp_path):
    client = serve()
    setup = client.call("setup")
    sentences = client.call("parse", model="en", text="What did you buy? We bought tea.")[
        "sentences"
    ]
    sources = [sentence["source"] for sentence in sentences]
    for format in setup["treebankFormats"] + setup["pictureFormats"]:
        file = client.call("download", sources=sources, format=format, continuous=True)
        (path := tmp_path / file["name"]).write_bytes(data := b64decode(file["base64"]))
        if format in setup["treebankFormats"]:
            assert [s.words[0].text for s in read_treebank(path, format=format)] == ["What", "We"]
        else:
            assert {"png": b"PNG", "pdf": b"%PDF"}.get(format, b"What") in data


def test_each_reading_has_the_dependencies_that_suit_it(serve):
    client, text = serve(), "She saw the man with a telescope."
    source = client.call("parse", model="en", text=text)["sentences"][0]["source"]
    ask = partial(client.call, "reading", model="en", source=source, continuous=False)
    readings = [read_source(ask(number=number)["source"]) for number in range(3)]
    assert phrases(readings[0]) == phrases(read_source(source))
    found = {((2, 3, 4, 5, 6) in each.tree.yields, each.dependencies.heads[6]) for each in readings}
    assert found == {(True, 3), (False, 1)}
    assert "no such reading" in ask(expect=400, number=10)["error"]


def test_the_pages_of_a_search_hold_each_match_once(serve):
    client, text = serve(SAMPLE / "train.export"), "* < *=child"
    expected = [
        [place, [match.node, match.captures["child"]]]
        for place, sentence in enumerate(read_treebank(SAMPLE / "train.export"))
        for match in Pattern(text).find(sentence)
    ]
    pages = [client.search(text, page) for page in (0, 1, 2, (len(expected) - 1) // 20)]
    rows = [[row["place"], row["nodes"]] for page in pages for row in page["rows"]]
    assert rows == expected[:60] + expected[(len(expected) - 1) // 20 * 20 :]
    assert pages[0]["nMatches"] == len(expected)
    assert "no label, tag or word" in client.search("XYZ")["warnings"][0]


@pytest.mark.parametrize("name", ["train.export", "train.conllu"])
def test_a_treebank_with_one_layer_keeps_to_it(serve, tmp_path, name):
    client = serve(SAMPLE / name, tmp_path / "own.jsonl")
    for pattern, _ in client.call("setup")["examples"]:
        assert not any("the input" in warning for warning in client.search(pattern)["warnings"])
    state = client.open()
    assert not state["parsesAgain"] and state["name"] == f"{name}:1"
    assert not client.set(state, 0, "tag", "NN", parseAgain=True)["parseFault"]
    (own,), gold = read_treebank(tmp_path / "own.jsonl"), next(read_treebank(SAMPLE / name))
    assert (bool(own.tree), bool(own.dependencies)) == (bool(gold.tree), bool(gold.dependencies))
    assert (own.id, own.words[0].tag) == (gold.id, "NN")


def test_the_examples_ask_for_no_lemmas_or_gaps_in_plain_brackets(serve, tmp_path):
    (path := tmp_path / "penn.mrg").write_text(
        "(S (NP-SBJ (NP (DT The) (JJ old) (JJ red) (NN barn)) (SBAR (WHNP (WDT that)) "
        "(S (VP (VBD stood) (PP (IN by) (NP (DT the) (JJ dry) (NN road))))))) "
        "(VP (VBD was) (VP (VBN sold))) (. .))"
    )
    client = serve(path)
    counts = [client.search(pattern)["nMatches"] for pattern, _ in client.call("setup")["examples"]]
    assert counts == [1, 1, 1]


def test_only_a_parse_in_the_models_labels_is_parsed_again_unasked(serve, corpus):
    assert serve(corpus).open("buy")["parsesAgain"]
    corpus.write_text(corpus.read_text().replace('"VP"', '"SV"'))
    assert not serve(corpus).open("buy")["parsesAgain"]


def test_the_most_doubtful_sentence_comes_first(serve, corpus):
    lines = corpus.read_text().splitlines()
    lines[2] = re.sub(r'"confidence": [\d.]+', '"confidence": 0.1', lines[2])
    corpus.write_text("\n".join(lines))
    assert serve(corpus).open()["name"] == "corpus.jsonl:3"


def test_the_model_suits_the_corpus():
    assert Models(None, list(read_treebank(SAMPLE / "dev.export"))).default == "nl"


def test_traces_become_crossing_branches_for_correcting(serve, tmp_path):
    (path := tmp_path / "penn.mrg").write_text(
        "(SBAR (WHNP-1 (WP what)) (S (NP (PRP we)) (VP (VBD saw) (NP (-NONE- *T*-1)))))"
    )
    client = serve(path)
    client.edit(client.open("saw"), "done", isDone=True)
    assert "VP what saw" in phrases(saved(path)[0])


def test_changed_dependencies_leave_no_enhanced_ones_that_contradict_them(serve, tmp_path):
    rows = [
        "1-2 We're _ _ _ _ _ _ _ _",
        "1 We we PRON _ _ 3 nsubj 3:nsubj _",
        "2 're be AUX _ _ 3 cop 3:cop _",
        "3 here here ADV _ _ 0 root 0:root _",
        "3.1 here here ADV _ _ _ _ 3:conj _",
    ]
    (path := tmp_path / "ud.conllu").write_text("\n".join(rows).replace(" ", "\t") + "\n\n")
    client = serve(path)
    state = client.set(client.open(), 0, "lemma", "I")
    assert saved(path)[0].words[0].enhanced == "3:nsubj" and len(saved(path)[0].extra_rows) == 2
    state = client.edit(state, "head", nodes=[0], target=1)
    (sentence,) = saved(path)
    assert not any(word.enhanced for word in sentence.words)
    assert [row.columns[0] for row in sentence.extra_rows] == ["1-2"]
    assert not client.edit(state, "reset")["isSaved"]


def test_a_broken_corpus_is_served_up_to_its_fault(serve, corpus):
    corpus.write_text(corpus.read_text() * 15 + "{broken\n")
    progress = serve(corpus).call("progress")
    assert progress["nSentences"] == 60
    assert "corpus.jsonl:61" in progress["fault"] and "--skip-errors" in progress["fault"]


def test_undoing_everything_leaves_nothing_to_train_on(serve, corpus):
    client = serve(corpus)
    start = client.open("buy")
    state = client.set(client.set(start, 0, "lemma", "one"), 0, "lemma", "two")
    state = client.edit(client.edit(state, "reset"), "undo")
    assert lemma(state) == saved(corpus)[0].words[0].lemma == "two"
    state = client.edit(client.edit(state, "undo"), "undo")
    assert state["view"] == start["view"] and not saved(corpus)
    assert lemma(client.edit(state, "redo")) == "one"


def test_a_restart_goes_on_where_the_user_was(serve, corpus):
    before, client = corpus.read_bytes(), serve(corpus)
    first = client.edit(client.open(), "done", isDone=True)
    assert first["rank"] == 0 and serve(corpus).open()["key"] == first["next"]
    state = client.call("open", key=client.call("open", key=first["next"])["next"])
    state = client.set(client.edit(state, "make", nodes=[0, 2], label="XP"), 1, "tag", "UH")
    resumed = serve(corpus).open()
    assert all(resumed[name] == state[name] for name in ("key", "view", "fixed", "revision"))
    assert resumed["nDone"] == 1 and corpus.read_bytes() == before


def test_corrections_stay_with_their_words_when_the_corpus_changes(serve, corpus):
    client = serve(corpus)
    client.set(client.open("buy"), 0, "lemma", "one")
    stale = client.set(client.open("dog"), 0, "lemma", "two")
    old = list(read_treebank(corpus))
    kept = [old[3], old[0], old[1]]
    write_treebank([replace(s, id=o.id) for s, o in zip(kept, old, strict=False)], corpus)
    client = serve(corpus)
    assert [lemma(client.open(word)) for word in ("Police", "buy")] == [
        old[3].words[0].lemma,
        "one",
    ]
    assert "not in the corpus" in client.set(stale, 0, "lemma", "three", expect=400)["error"]
    assert client.set(client.open("Police"), 0, "lemma", "four")["nMissing"] == 1
    assert [sentence.words[0].lemma for sentence in saved(corpus)] == ["one", "two", "four"]


def test_two_servers_lose_none_of_each_others_corrections(serve, corpus):
    clients = [serve(corpus), serve(corpus)]
    stale = clients[1].open("buy")

    def correct(client, word):
        state = client.open(word)
        for number in range(10):
            state = client.set(state, 0, "lemma", f"{word}{number}")

    with ThreadPoolExecutor() as pool:
        list(pool.map(correct, clients * 2, ["buy", "dog", "She", "Police"]))
    assert "changed elsewhere" in clients[1].set(stale, 0, "lemma", "late", expect=409)["error"]
    assert {s.words[0].lemma for s in saved(corpus)} == {"buy9", "dog9", "She9", "Police9"}


def test_the_file_is_whole_during_a_write_and_after_a_failed_one(serve, corpus, monkeypatch):
    client, path, during = serve(corpus), default_path(corpus), []
    state = client.set(client.open("buy"), 0, "lemma", "one")
    before = path.read_bytes()

    def fail(descriptor):
        during.append(path.read_bytes())
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail)
        assert "No space left" in client.set(state, 0, "lemma", "two", expect=507)["error"]
    assert during == [before] == [path.read_bytes()] and not list(path.parent.glob(".*.part"))
    assert lemma(client.edit(client.set(state, 0, "lemma", "three"), "undo")) == "one"


def test_a_file_that_cannot_be_made_is_a_failed_save(serve, corpus):
    client = serve(corpus, corpus / "own.jsonl")
    assert "cannot be written" in client.set(client.open(), 0, "lemma", "a", expect=507)["error"]


def test_a_damaged_file_of_corrections_is_named_and_left_alone(serve, corpus):
    client, path = serve(corpus), default_path(corpus)
    state = client.set(client.open("buy"), 0, "lemma", "one")
    line = json.dumps(json.loads(path.read_text()))
    path.write_text(f"{line}\r\n\r\n", "utf-8-sig")
    assert client.open("buy")["revision"] == state["revision"]
    path.write_text(damaged := f"{line}\n{line[:50]}")
    assert f"{path}:2" in client.set(state, 0, "lemma", "two", expect=400)["error"]
    assert path.read_text() == damaged


def test_the_command_refuses_to_save_into_the_corpus(cli, corpus):
    for source, path in ((corpus, corpus), (corpus.parent, corpus.with_name("own.jsonl"))):
        result = cli("serve", source, "--corrections", path, "--no-browser", check=False)
        assert "is part of the input" in result.stderr


def test_the_command_sends_plain_text_to_the_parser_first(cli, tmp_path):
    (path := tmp_path / "plain.txt").write_text("The dog barks.")
    result = cli("serve", path, "--from", "text", "--no-browser", check=False)
    assert "`multipointer parse` first" in result.stderr
