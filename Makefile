PYTHON ?= python3
BIN := .venv/bin
# Python compiles the few modules that it imports; compiling them all would double the time to install.
unexport PYTHONDONTWRITEBYTECODE
INSTALL := $(BIN)/pip install --quiet --no-compile --constraint constraints.txt

.PHONY: demo test faults lint model

demo: .venv/installed
	$(BIN)/python examples/demo.py

test: .venv/installed-dev
	$(BIN)/pytest $(ARGS)

# The fault tests with all 20 kills of the driver. Needs MinIO.
faults: .venv/installed-dev
	SIMP_KILLS=20 $(BIN)/pytest tests/test_faults.py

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
