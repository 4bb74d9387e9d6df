"""Apple's GPU, simulated: thinc's arrays stay on the CPU, and moving a tensor copies it."""

import numpy as np
import spacy
import torch
from spacy.training import Example
from spacy.util import fix_random_seed
from thinc.api import use_ops

from spacy_multipointer import sentences_to_doc
from spacy_multipointer.ml.thinc.muon import Muon


def trained_weights(sentences):
    fix_random_seed(0)
    nlp = spacy.blank("nl")
    # spaCy's encoder has thinc's own weights, and the tagger's hidden layer is one for Muon.
    model = spacy.pipeline.tok2vec.DEFAULT_TOK2VEC_MODEL
    encoder = nlp.add_pipe("multipointer_encoder", config={"model": model})
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": model["width"]}
    config = {"model": {"tok2vec": listener, "hidden_size": 8}}
    tagger = nlp.add_pipe("multipointer_tagger", config=config)
    doc = sentences_to_doc(nlp.vocab, sentences)
    nlp.initialize(lambda: [Example(doc, doc)])
    optimizer = Muon(0.01, grad_clip=0.05)
    for _ in range(3):
        nlp.update([Example(doc, doc)], sgd=False)
        encoder.finish_update(optimizer)
        tagger.finish_update(optimizer)
    own = [node.get_param(name) for node in encoder.model.walk() for name in node.param_names]
    return own + [weight.numpy(force=True) for weight in tagger.model.shims[0].weights]


def test_clipping_and_muon_take_the_same_steps_as_on_a_cpu(sample, monkeypatch):
    expected, move = trained_weights(sample[:3]), torch.Tensor.to

    def to(tensor, *arguments, **options):
        is_to_gpu = arguments and str(arguments[0]) == "mps"
        return tensor.clone() if is_to_gpu else move(tensor, *arguments, **options)

    monkeypatch.setattr(torch.Tensor, "to", to)
    with use_ops("mps"):
        found = trained_weights(sample[:3])
    for one, other in zip(found, expected, strict=True):
        np.testing.assert_array_equal(one, other)
