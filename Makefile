PYTHON ?= python3
BIN := .venv/bin
# Installed first and by name, so that the `deep` extra finds a CPU build and asks for no other.
TORCH ?= torch==2.13.0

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
bench: .venv/.dev benchmarks/.envs/bnlearn
	$(if $(PRESCREEN_DATA),,$(error Set PRESCREEN_DATA to the folder of public data; see docs/benchmarks.md))
	$(BIN)/python benchmarks/guard.py
	$(BIN)/python benchmarks/compare_models.py
	$(BIN)/python benchmarks/auto_autogluon.py
	$(BIN)/python benchmarks/bayesnet.py $(PRESCREEN_DATA)
	$(BIN)/python benchmarks/ifea.py $(PRESCREEN_DATA)/nhanes
	$(BIN)/python benchmarks/explainers.py $(PRESCREEN_DATA)/osmi/survey.csv
	$(BIN)/python benchmarks/training.py $(PRESCREEN_DATA)/unsa/students.csv
	$(BIN)/python benchmarks/fixed_width.py $(PRESCREEN_DATA)/pns/fixed-width

benchmarks/.envs/bnlearn:
	micromamba create -y -p $(CURDIR)/$@ -c conda-forge r-bnlearn

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet $(TORCH)
	$(BIN)/pip install --quiet --editable '.[dev,deep]'
	touch $@ .venv/.base
