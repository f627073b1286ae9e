PYTHON ?= python3
BIN := .venv/bin
# Python compiles the few modules that it imports; compiling them all would double the time to install.
unexport PYTHONDONTWRITEBYTECODE
INSTALL := $(BIN)/pip install --quiet --no-compile --constraint constraints.txt
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest

.PHONY: demo test test-thorough lint model

demo: .venv/installed
	$(BIN)/python examples/demo.py

test: .venv/installed-dev
	$(PYTEST) --numprocesses 2 --dist loadfile $(ARGS)

# The slow tests that `make test` has only in short form, such as 20 kills of the driver.
test-thorough: .venv/installed-dev
	$(PYTEST) -m thorough $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Trains the bundled English model from the corpora in $SIMP_DATA.
model: .venv/installed
	$(BIN)/python jobs/prepare_en.py
	$(BIN)/simp train jobs/recipes/en.yaml
	cp runs/en/model/*.json runs/en/model/*.safetensors runs/en/model/*.parquet simp_core/model/bundled/en/

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[dev]'
	touch .venv/installed $@
