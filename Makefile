PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# PyPI's torch for Linux brings gigabytes of CUDA libraries, so a CPU build is tried first.
TORCH ?= 2.13.0
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu

DEMO_TEXT = Ik heb gisteren een boek gelezen dat over Delft gaat. Wat heb jij de kinderen gegeven?

.PHONY: demo test lint

demo: $(VENV)/installed
	@echo "$(DEMO_TEXT)" | $(BIN)/multipointer parse nl --to conllu
	@echo "$(DEMO_TEXT)" | $(BIN)/multipointer parse nl --to jsonl | $(BIN)/multipointer draw

test: $(VENV)/installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(VENV)/installed: setup.cfg
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet "torch==$(TORCH)+cpu" 2>/dev/null \
		|| $(BIN)/pip install --quiet "torch==$(TORCH)" --index-url $(TORCH_INDEX) \
		|| $(BIN)/pip install --quiet torch
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
