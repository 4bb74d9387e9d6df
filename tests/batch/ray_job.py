"""Runs the command in the arguments, two hopeless jobs and `BatchParser` on one Ray, which is slow
to start."""

import json
import os
import sys
from unittest.mock import patch

from spacy_multipointer.batch.chunks import Settings
from spacy_multipointer.batch.cluster import connect, parse_on_ray
from spacy_multipointer.batch.passages import Passage
from spacy_multipointer.cli import main
from spacy_multipointer.errors import MultipointerError


class Deadly:
    """Ends the process that receives it."""

    def __reduce__(self):
        return os._exit, (1,)


def failure_of(text):
    try:
        list(parse_on_ray([[Passage(text, "1", "a.txt", 5)]], Settings(sys.argv[2]), 1, None))
    except MultipointerError as error:
        return str(error)


with connect("local", n_cpus=2) as ray:
    from spacy_multipointer.batch.batches import BatchParser

    try:
        main()
    except SystemExit as stop:
        if stop.code:
            raise
    failures = [failure_of(Deadly())]
    ray.get((taken := ray.util.placement_group([{"CPU": 2}])).ready())
    with patch("spacy_multipointer.batch.actors._WAIT_SECONDS", 0.1):
        failures.append(failure_of("Ja."))
    ray.util.remove_placement_group(taken)
    dataset = ray.data.from_items([{"id": 7, "text": "Het regent."}, {"id": 8, "text": ""}])
    parsed = dataset.map_batches(
        BatchParser,
        fn_constructor_args=(sys.argv[2],),
        compute=ray.data.ActorPoolStrategy(size=1),
        batch_size=2,
    )
    addresses = [node["NodeManagerAddress"] for node in ray.nodes()]
    rows = parsed.take_all()
print(json.dumps({"rows": rows, "addresses": addresses, "failures": failures}))
