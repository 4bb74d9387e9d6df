"""One run of the papers' experiments: a corpus, a recipe, variants and a seed."""

from dataclasses import dataclass
from pathlib import Path

from thinc.api import Config, ConfigValidationError

from spacy_multipointer.errors import MultipointerError

from ..overlays import apply_overlay, read_config
from .corpora import CORPORA, Corpus

CONFIGS = Path(__file__).parents[2] / "configs"


@dataclass(frozen=True)
class Experiment:
    corpus_name: str
    recipe: str
    variants: tuple[str, ...]
    """Names in `configs/variants/RECIPE`, or the paths of other overlays."""
    seed: int

    @classmethod
    def from_options(cls, corpus: str, recipe: str, variants: str, seed: int) -> "Experiment":
        if corpus not in CORPORA:
            raise MultipointerError(
                f"There is no experiment on {corpus!r}. Set --vars.corpus to one of "
                f"{', '.join(CORPORA)}."
            )
        recipes = list(CORPORA[corpus].configs)
        if recipe and recipe not in recipes:
            raise MultipointerError(
                f"There is no recipe {recipe!r} for {corpus}. Set --vars.recipe to "
                f"{' or '.join(recipes)}."
            )
        names = tuple(filter(None, map(str.strip, variants.split(","))))
        return cls(corpus, recipe or recipes[0], names, seed)

    @property
    def corpus(self) -> Corpus:
        return CORPORA[self.corpus_name]

    @property
    def name(self) -> str:
        variants = [Path(variant).stem for variant in self.variants]
        return "-".join([self.corpus_name, self.recipe, *variants, f"seed{self.seed}"])

    @property
    def data(self) -> Path:
        return Path("corpus", self.name)

    @property
    def output(self) -> Path:
        return Path("training", self.name)

    def config(self) -> Config:
        """Return the corpus's config with each variant applied in turn, not interpolated."""
        base = CONFIGS / f"{self.corpus.configs[self.recipe]}-{self.recipe}.cfg"
        config = read_config(base)
        for variant in self.variants:
            try:
                config = _apply_variant(config, read_config(self._file(variant)))
                config.interpolate()
            except ConfigValidationError as error:
                detail = " ".join(str(error).split())
                raise MultipointerError(
                    f"The variant {variant} does not fit {base.name}. {detail}"
                ) from None
        config["system"]["seed"] = self.seed
        return config

    def _file(self, variant: str) -> Path:
        folder = CONFIGS / "variants" / self.recipe
        path = Path(variant) if variant.endswith(".cfg") else folder / f"{variant}.cfg"
        if not path.is_file():
            names = ", ".join(sorted(file.stem for file in folder.glob("*.cfg")))
            raise MultipointerError(
                f"There is no variant {variant!r} of the recipe {self.recipe}. Name a .cfg file of "
                f"your own, or choose from {names}."
            )
        return path


def _apply_variant(config: Config, variant: Config) -> Config:
    """Apply an overlay, but let the transition parser keep the chart parser's encoder and sizes."""
    parser, new = config["components"]["parser"], variant.get("components", {}).get("parser", {})
    if new.get("factory") == "multipointer_attach_juxtapose":
        parser.pop("loss", None)
        parser["model"].pop("product_size", None)
        parser["model"]["@architectures"] = "multipointer.AttachJuxtaposeNetwork.v1"
    return apply_overlay(config, variant)
