from importlib.util import find_spec

import pytest

from tests.ml.transformers.tiny import save_transformer


@pytest.fixture(scope="session")
def extra():
    if find_spec("transformers") is None:
        pytest.skip("needs the extra [transformers]")


@pytest.fixture(scope="session")
def bert(extra, tmp_path_factory):
    return save_transformer(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="session", params=["bert", "roberta", "xlnet"])
def any_transformer(extra, request, tmp_path_factory):
    return save_transformer(tmp_path_factory.mktemp(request.param), request.param)
