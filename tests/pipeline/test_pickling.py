"""Pipelines that have parsed, as spawned workers, Dask, Spark and Ray send them."""

import multiprocessing
import pickle

import pytest
import spacy
from spacy.training import Example

from spacy_multipointer import doc_to_sentences
from tests.pipeline.built_in import load
from tests.project import LANGUAGES

TEXTS = ["Wat hebben de Kinderen gisteren gekocht? Snorkelaars zwommen.", "", "Zij leest."]


def parses(docs):
    return [doc_to_sentences(doc) for doc in docs]


@pytest.mark.parametrize("lang", LANGUAGES)
def test_a_used_built_in_model_can_be_pickled(lang):
    nlp = load(lang)
    expected = parses(map(nlp, TEXTS))
    assert parses(map(pickle.loads(pickle.dumps(nlp)), TEXTS)) == expected


def test_a_pipeline_can_be_pickled_between_steps_of_training(tiny_model):
    nlp = spacy.blank("nl")
    nlp.add_pipe("multipointer", config={"model": str(tiny_model), "trainable": True})
    examples, optimizer = [Example(nlp.make_doc(TEXTS[2]), nlp(TEXTS[2]))], nlp.resume_training()
    for _ in range(2):
        nlp.update(examples, sgd=optimizer)
        assert parses(map(pickle.loads(pickle.dumps(nlp)), TEXTS)) == parses(map(nlp, TEXTS))


def test_used_pipelines_of_both_recipes_run_in_spawned_workers(reorder_model, monkeypatch):
    monkeypatch.setattr("spacy.language.mp", multiprocessing.get_context("spawn"))
    nlp, reordering = load("nl"), spacy.load(reorder_model)
    for name in reordering.pipe_names:
        nlp.add_pipe(name, source=reordering)
    expected = parses(map(nlp, TEXTS))
    assert parses(nlp.pipe(TEXTS, n_process=2, batch_size=1)) == expected
