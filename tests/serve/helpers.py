import json
import threading
from contextlib import contextmanager
from http.client import HTTPConnection

from spacy_multipointer.cli.selection import read_hits
from spacy_multipointer.serve.app import make_app
from spacy_multipointer.serve.corpus import Corpus
from spacy_multipointer.serve.server import ADDRESS, Server
from spacy_multipointer.serve.store import Store
from spacy_multipointer.treebanks import read_treebank

TEXT = (
    "She saw the man with a telescope. What did you buy? The old dog sleeps in the garden. "
    "Police arrested a man yesterday who had stolen a car."
)


class Client:
    def __init__(self, port):
        self.port, self.url = port, f"http://{ADDRESS}:{port}/"

    def request(self, method, path, body=None, headers=()):
        connection = HTTPConnection(ADDRESS, self.port, timeout=60)
        try:
            connection.request(method, path, body, dict(headers))
            response = connection.getresponse()
            return response.status, response.headers, response.read()
        finally:
            connection.close()

    def call(self, name, expect=200, **fields):
        headers = {"Content-Type": "application/json"}
        status, _, body = self.request("POST", f"/api/{name}", json.dumps(fields), headers)
        assert status == expect, body
        return json.loads(body)

    def search(self, pattern, page=0, continuous=False):
        while True:
            reply = self.call("search", pattern=pattern, page=page, continuous=continuous)
            if reply["isComplete"]:
                return reply

    def open(self, word=None):
        """Open the first sentence with this word, or the one at which the user left off."""
        return self.call("open", key=self.search(f'"{word}"')["rows"][0]["key"] if word else "")

    def edit(self, state, action, expect=200, **fields):
        version = {"key": state["key"], "revision": state["revision"]}
        return self.call("edit", expect, action=action, **version, **{"parseAgain": False} | fields)

    def set(self, state, node, field, value, **fields):
        return self.edit(state, "set", nodes=[node], field=field, value=value, **fields)


@contextmanager
def serving(models, path=None, corrections=None):
    corpus = store = None
    if path:
        with read_hits([str(path)], None, None, False, "keep", "keep", False) as hits:
            corpus, store = Corpus(str(path), hits), Store(corrections or default_path(path))
            corpus.read_on()
    with Server(make_app(models, corpus, store), 0) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield Client(server.server_port)
        server.shutdown()


def default_path(corpus):
    return corpus.with_name(f"{corpus.name}.corrections.jsonl")


def saved(corpus):
    return list(read_treebank(default_path(corpus)))


def phrases(sentence):
    """Each phrase as its label and words, such as `NP the man`."""
    tree = sentence.tree
    return [
        " ".join([tree.nodes[p].label, *(sentence.words[w].text for w in tree.yields[p])])
        for p in tree.phrases
    ]
