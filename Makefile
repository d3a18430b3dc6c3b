PYTHON ?= python3
BIN := .venv/bin
BROWSER_SOURCES := $(shell find templates \( -name '*.js' -o -name '*.css' \) ! -path '*/static/*')

.PHONY: run test lint bench setup

run: setup
	-@$(BIN)/heldout challenge fetch
	@$(BIN)/heldout serve $(ARGS)

test: setup
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	$(BIN)/python -m benchmarks $(ARGS)

setup: .venv/installed

# Installing also builds the browser bundle: see hatch_build.py.
.venv/installed: pyproject.toml constraints.txt package*.json hatch_build.py $(BROWSER_SOURCES)
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
