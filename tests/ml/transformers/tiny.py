"""Tiny transformers with random weights, and pipelines over them. Nothing is downloaded."""

import string

import spacy
import torch
from spacy.tokens import Doc
from spacy.training.initialize import init_nlp
from spacy.util import load_config, registry
from thinc.api import Config

from tests.project import PROJECT, TINY

WIDTH = 16
LAYERS = 3
POSITIONS = 34
_SIZES = {
    "hidden_size": WIDTH,
    "num_hidden_layers": LAYERS,
    "num_attention_heads": 2,
    "intermediate_size": 32,
    "max_position_embeddings": POSITIONS,
    "initializer_range": 0.3,
}
_CHARACTERS = string.ascii_letters + string.punctuation
_WORDS = ["de", "het", "een", "kat", "slaapt"]
# A first pipeline also loads the plugin, and so registers its architectures.
_VOCAB = spacy.blank("xx").vocab


def save_transformer(folder, kind="bert", seed=0):
    import transformers

    torch.manual_seed(seed)
    if kind == "bert":
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *_WORDS, *_CHARACTERS]
        pieces += [f"##{character}" for character in _CHARACTERS]
        vocab = {piece: row for row, piece in enumerate(pieces)}
        tokenizer = transformers.BertTokenizer(vocab=vocab, do_lower_case=False)
        config = transformers.BertConfig(vocab_size=len(tokenizer), **_SIZES)
    elif kind == "roberta":
        pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "Ġ", *_CHARACTERS, "Ġk"]
        vocab = {piece: row for row, piece in enumerate(pieces)}
        tokenizer = transformers.RobertaTokenizer(
            vocab=vocab, merges=[("Ġ", "k")], add_prefix_space=True
        )
        config = transformers.RobertaConfig(vocab_size=len(tokenizer), **_SIZES)
    else:
        pieces = ["<unk>", "<s>", "</s>", "<cls>", "<sep>", "<pad>", "<mask>", "▁", *_CHARACTERS]
        pieces += [f"▁{word}" for word in _WORDS]
        tokenizer = transformers.XLNetTokenizer(vocab=[(piece, -1.0) for piece in pieces])
        config = transformers.XLNetConfig(
            vocab_size=len(tokenizer),
            d_model=WIDTH,
            n_layer=LAYERS,
            n_head=2,
            d_inner=32,
            initializer_range=0.3,
        )
    # Weights that half precision holds exactly, so that a frozen copy gives the same results.
    transformers.AutoModel.from_config(config).half().float().save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def frozen(name, layers=(1, 2), cache=None, fast=False, **settings):
    make = registry.architectures.get("multipointer.FrozenTransformer.v1")
    return on_path(make(name, list(layers), cache, **settings), fast).initialize()


def fine_tuned(name, fast=False, **settings):
    make = registry.architectures.get("multipointer.FineTunedTransformer.v1")
    return on_path(make(name, **settings), fast).initialize()


def on_path(model, fast=False):
    model.shims[0].use_fast_path = fast
    return model


def make_doc(*sentences, vocab=_VOCAB):
    words = [word for sentence in sentences for word in sentence]
    starts = [place == 0 for sentence in sentences for place in range(len(sentence))]
    return Doc(vocab, words=words, sent_starts=starts)


def tiny_config(recipe, corpus, **context):
    """One of the project's configs, made small, with these settings for its transformer."""
    overrides = {f"paths.{split}": str(corpus / f"{split}.spacy") for split in ("train", "dev")}
    overrides |= TINY | {"corpora.train.limit": 30, "corpora.dev.limit": 5}
    if recipe == "reorder":
        overrides = {key: value for key, value in overrides.items() if ".parser." not in key}
    overrides |= {f"components.encoder.model.context.{k}": v for k, v in context.items()}
    return load_config(PROJECT / "configs" / f"{recipe}.cfg", overrides=overrides)


def start(config):
    """An initialized pipeline and a few of its training examples."""
    nlp = init_nlp(Config(config))
    corpus = registry.resolve(nlp.config.interpolate()["corpora"])["train"]
    return nlp, list(corpus(nlp))[:3]


def analysis(doc):
    trees = [tree.to_discbracket() for tree in doc._.trees]
    return trees, [(token.tag_, token.head.i, token.dep_) for token in doc]
