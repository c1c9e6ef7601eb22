PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: book test lint notebooks setup

book: $(READY)  ## execute every notebook, and render _build/html
	$(BIN)/mist book

test: lint  ## lint, type-check, test
	$(BIN)/pytest

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

notebooks: $(READY)  ## write each .ipynb from its .py, which is the source
	$(BIN)/ruff format --quiet notebooks/*.py
	$(BIN)/python -m mist.publishing.pairs

setup: $(READY)

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.11 or later is needed. Name one: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
