PYTHON ?= python3
BIN := .venv/bin
# Installed first and by name, so that the `deep` extra finds a CPU build and asks for no other.
TORCH ?= torch==2.13.0
PEERS ?= compare_models auto_autogluon bayesnet ifea explainers training fixed_width

.PHONY: demo test lint docs bench

demo: .venv/.base
	$(BIN)/prescreen demo --out runs/demo

test: lint
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.dev
	$(BIN)/python docs/make_reference.py > docs/reference.md

# Needs the public data: make bench PRESCREEN_DATA=/path/to/data
bench: .venv/.dev
	$(if $(PRESCREEN_DATA),,$(error Set PRESCREEN_DATA to the folder of public data; see docs/benchmarks.md))
	set -e; for name in $(PEERS); do PRESCREEN_DATA=$(PRESCREEN_DATA) $(BIN)/python benchmarks/$$name.py; done

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet $(TORCH)
	$(BIN)/pip install --quiet --editable '.[dev,deep]'
	touch $@ .venv/.base
