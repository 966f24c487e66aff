PYTHON ?= python3
BIN := .venv/bin
SHARED ?= $(or $(RIGC_SHARED),../shared)

.PHONY: demo test lint types

demo: .venv/installed
	$(BIN)/rigc compile examples -o out
	$(BIN)/rigc inspect out

test: .venv/installed
	$(BIN)/pytest -q -n 2

lint: .venv/installed types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy takes a package's name from its folder, so it is shown this one through a link named rigc.
types: .venv/installed
	mkdir -p .venv/types && ln -sfn "$(CURDIR)" .venv/types/rigc
	cd .venv/types && MYPYPATH=. ../bin/mypy --config-file rigc/pyproject.toml -p rigc

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e '.[dev]'
	touch $@
