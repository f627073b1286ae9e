PYTHON ?= python3
BIN := .venv/bin
# Python compiles the few modules that it imports; compiling them all would double the time to install.
unexport PYTHONDONTWRITEBYTECODE
INSTALL := $(BIN)/pip install --quiet --no-compile --constraint constraints.txt
MODEL_FILES := json safetensors parquet txt
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest

.PHONY: demo test test-thorough lint bench model-en model-ja

demo: .venv/installed
	$(BIN)/python examples/demo.py

test: .venv/installed-dev
	$(PYTEST) --numprocesses 2 --dist loadfile $(ARGS)

# The slow tests that `make test` has only in short form, such as 20 kills of the driver.
test-thorough: .venv/installed-dev
	$(PYTEST) --numprocesses 2 --dist worksteal -m thorough $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed
	$(INSTALL) --editable '.[bench]'
	$(BIN)/python benchmarks/speed.py

# These train the bundled models from the corpora in $SIMP_DATA.
model-en: .venv/installed
	$(INSTALL) --editable '.[meaning]'
	$(BIN)/python jobs/prepare_en.py
	$(BIN)/python jobs/refine_en.py
	for stage in public formal en; do $(BIN)/simp train jobs/recipes/en/$$stage.yaml || exit; done
	cp $(addprefix runs/en/en/model/*.,$(MODEL_FILES)) simp_core/model/bundled/en/
	$(BIN)/python jobs/train_judge.py en

model-ja: .venv/installed
	$(BIN)/python jobs/prepare_ja.py
	for stage in base mixed critic ja; do $(BIN)/simp train jobs/recipes/ja/$$stage.yaml || exit; done
	cp $(addprefix runs/ja/ja/model/*.,$(MODEL_FILES)) simp_core/model/bundled/ja/
	$(BIN)/python jobs/train_judge.py ja

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[dev]'
	touch .venv/installed $@
