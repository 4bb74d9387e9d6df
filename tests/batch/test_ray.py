import json
import os
import re
import secrets
import socket
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest
import requests

from spacy_multipointer.batch.batches import BatchParser
from spacy_multipointer.batch.cluster import connect
from spacy_multipointer.errors import MultipointerError
from tests.batch.helpers import contents, rows, wait_for


def test_batch_parser_adds_a_parse_or_an_error_to_each_row(parse, tiny_model, texts):
    parser = BatchParser(tiny_model, to="conllu", text_column="body")
    bodies = [" ".join(texts[:2]), None, "!" * 3000, texts[2]]
    batch = parser({"body": bodies, "id": ["a", "b", "c", "d"]})
    assert list(batch) == ["body", "id", "parse", "error"]
    assert [bool(error) for error in batch["error"]] == [False, True, True, False]
    records = [json.dumps({"id": id, "text": bodies[n]}) for id, n in [("a", 0), ("d", 3)]]
    assert "".join(batch["parse"]) == parse("--to", "conllu", stdin="\n".join(records).encode()).out
    unnamed = [parser({"body": [text]})["parse"][0] for text in texts[:2]]
    assert len({re.search("sent_id = .+", parse)[0] for parse in unnamed}) == 2
    with pytest.raises(MultipointerError, match="set text_column"):
        parser({"text": ["Ja."]})


def test_a_local_ray_starts_without_http_and_its_workers_keep_the_users_proxy(monkeypatch):
    lookups, options = [], {}

    def look_up(host, *args, **kwargs):
        lookups.append(host)
        raise socket.gaierror

    def ask():
        with pytest.raises(requests.RequestException):
            requests.get("http://service.invalid/", timeout=1)

    def init(address, **given):
        options.update(given)
        ask()

    ray = SimpleNamespace(init=init, is_initialized=lambda: False, shutdown=lambda: None)
    monkeypatch.setitem(sys.modules, "ray", ray)
    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setattr(os, "environ", {"NO_PROXY": "service.invalid"})
    with connect():
        assert lookups == []
        ask()
    assert lookups == ["service.invalid"] and "http_proxy" not in os.environ
    assert options["runtime_env"]["env_vars"]["NO_PROXY"] == "service.invalid"


@pytest.mark.skipif(not find_spec("ray"), reason="needs the extra [ray]")
def test_ray_outlives_a_worker_and_gives_what_one_process_does(
    parse, tiny_model, records, tmp_path
):
    import psutil

    data, out, small = records.read_bytes() * 4, tmp_path / "out", ["--shard-size", "100"]
    parse("-o", tmp_path / "alone", *small, stdin=data)
    job = [sys.executable, Path(__file__).with_name("ray_job.py"), "parse", tiny_model, "-o", out]
    # With a token of its own, Ray writes none to the home folder.
    environment = os.environ | {"RAY_AUTH_TOKEN": secrets.token_hex(32)}
    # Ray lowers its workers' priority, which starves them beside other tests.
    environment["RAY_worker_niceness"] = "0"
    environment["RAY_DATA_DISABLE_PROGRESS_BARS"] = "1"
    # With this file Ray asks nobody where it runs, so the test is harmless whatever the code does.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    environment |= {"HOME": str(tmp_path), "no_proxy": "models.invalid"}
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([*job, "--engine", "ray", *small], env=environment, **pipes) as process:
        try:
            # The rest of the input is held back, so the kill comes in the middle of the run.
            process.stdin.write(data[: len(data) // 2])
            process.stdin.flush()
            wait_for(out / "part-000001.jsonl", process)
            family = psutil.Process(process.pid).children(recursive=True)
            workers = [each for each in family if "_RayWorker" in command_line(each)]
            assert len(workers) == 2
            # Both, or the other could finish the run without any restart.
            for worker in workers:
                worker.kill()
            (server,) = [each for each in family if "dashboard.py" in command_line(each)]
            assert server.environ()["http_proxy"] == "http://"
            printed, errors = process.communicate(data[len(data) // 2 :], timeout=600)
        finally:
            process.kill()
    assert process.returncode == 0, errors.decode()
    assert contents(out) == contents(tmp_path / "alone")

    # None of Ray's notices, which would end up among the trees.
    assert printed.count(b"\n") == 1, printed
    report = json.loads(printed)
    assert report["addresses"] in (["127.0.0.1"], ["::1"])
    deadly, crowded = report["failures"]
    assert deadly.startswith("a.txt:5: a worker died") and "3 times" in deadly
    assert "no room for a worker" in crowded
    assert b"is parsed again" in errors and b"waiting for Ray" in errors
    good, bad = sorted(report["rows"], key=lambda row: row["id"])
    assert rows(good["parse"])[0]["id"] == "7-1" and good["error"] == ""
    assert (bad["parse"], bad["error"]) == ("", "the text is empty")


def command_line(process):
    import psutil

    try:
        return " ".join(process.cmdline())
    except psutil.Error:
        return ""
