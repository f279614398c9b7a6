PYTHON ?= python3
BIN := .venv/bin
# Installed first and by name, so that the `deep` extra finds a CPU build and asks for no other.
TORCH ?= torch==2.13.0

.PHONY: demo test lint

demo: .venv/.base
	$(BIN)/prescreen demo --out runs/demo

test: lint
	$(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet $(TORCH)
	$(BIN)/pip install --quiet --editable '.[dev,deep]'
	touch $@ .venv/.base
