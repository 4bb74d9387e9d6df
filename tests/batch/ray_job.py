"""Runs the command in the arguments, then `BatchParser`, on one Ray: it is slow to start."""

import json
import sys

from spacy_multipointer.batch.cluster import connect
from spacy_multipointer.cli import main

with connect("local", n_cpus=2) as ray:
    from spacy_multipointer.batch.batches import BatchParser

    try:
        main()
    except SystemExit as stop:
        if stop.code:
            raise
    dataset = ray.data.from_items([{"id": 7, "text": "Het regent."}, {"id": 8, "text": ""}])
    parsed = dataset.map_batches(
        BatchParser,
        fn_constructor_args=(sys.argv[2],),
        compute=ray.data.ActorPoolStrategy(size=1),
        batch_size=2,
    )
    addresses = [node["NodeManagerAddress"] for node in ray.nodes()]
    rows = parsed.take_all()
print(json.dumps({"rows": rows, "addresses": addresses}))
