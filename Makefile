PYTHON ?= python3
VENV ?= .venv
EXTRAS ?= dev
# A pytest marker expression. With TESTS= every test runs.
TESTS ?= not slow
BIN = $(VENV)/bin
# PyPI's torch for Linux brings gigabytes of CUDA libraries, so a CPU build is tried first.
TORCH ?= 2.13.0
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu

DEMO_TEXT = What did you buy? I read a book yesterday that was about Delft.
DUTCH_TEXT = Wat heb jij de kinderen gegeven?
COMPILED = $(shell grep -rl --include='*.py' '^\# cython:' spacy_multipointer) \
	$(wildcard $(addprefix spacy_multipointer/kernels/*.,h pxi pyx))

.PHONY: demo test lint compile

demo: $(VENV)/compiled
	@echo "Parsing two sentences with the built-in English model: as CoNLL-U, and then drawn"
	@echo "$(DEMO_TEXT)" | $(BIN)/multipointer parse en --to conllu
	@echo "$(DEMO_TEXT)" | $(BIN)/multipointer parse en --to jsonl | $(BIN)/multipointer draw
	@echo "And one with the Dutch model"
	@echo "$(DUTCH_TEXT)" | $(BIN)/multipointer parse nl --to jsonl | $(BIN)/multipointer draw

# xdist would leave files with few tests to the end, and those are the slow ones.
test: $(VENV)/installed-dev $(VENV)/compiled
	OMP_NUM_THREADS=1 $(BIN)/pytest -m "$(TESTS)" \
		-n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

compile: $(VENV)/compiled

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(VENV)/installed: setup.cfg
	@echo "Installing into $(VENV). This takes a few minutes, and only the first time."
	@$(PYTHON) -m venv $(VENV)
	@$(BIN)/pip install --quiet --editable .
	@touch $@ $(VENV)/compiled

$(VENV)/compiled: $(COMPILED) | $(VENV)/installed
	@echo "Compiling the modules that have changed"
	@$(BIN)/python setup.py --quiet build_ext --inplace
	@touch $@

$(VENV)/installed-dev: $(VENV)/installed
	@echo "Installing PyTorch, and the tools for tests and checks"
	@$(BIN)/pip install --quiet "torch==$(TORCH)+cpu" 2>/dev/null \
		|| $(BIN)/pip install --quiet "torch==$(TORCH)" --index-url $(TORCH_INDEX) \
		|| echo "Found no CPU build, so taking the default one, which can be several gigabytes"
	@$(BIN)/pip install --quiet --editable ".[$(EXTRAS)]"
	@touch $@
