import subprocess
import sys

import pytest

PROGRAM = """
import faulthandler, multiprocessing, os, threading, spacy

faulthandler.dump_traceback_later(100, exit=True)
multiprocessing.set_start_method("fork")
nlp = spacy.blank("nl")
nlp.add_pipe("multipointer")
done = threading.Event()

def keep_parsing():
    # New words, for which the encoder holds its cache's lock.
    for number in range(10**9):
        if done.is_set():
            return
        nlp(" ".join(f"woord{number}x{place}" for place in range(200)))

thread = threading.Thread(target=keep_parsing)
thread.start()
for _ in range(8):
    docs = nlp.pipe(["Zij leest een boek.", "Hij slaapt."], n_process=2, batch_size=1)
    print(sum(len(doc._.trees) for doc in docs))
done.set()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs hardware that runs Linux")
def test_workers_are_forked_while_another_thread_parses():
    result = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert result.stdout.split() == ["2"] * 8, result.stderr
