PYTHON ?= python3
BIN := .venv/bin
export OPENBLAS_NUM_THREADS := 1

.PHONY: demo test lint types generated

demo: .venv/installed
	$(BIN)/rigc compile examples -o out
	$(BIN)/rigc inspect out

test: .venv/installed
	bash .ci/install-test-tools
	$(BIN)/pytest -q -n 2 --dist loadfile

lint: types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy takes a package's name from its folder, so it is shown this one through a link named rigc.
types: .venv/installed
	mkdir -p .venv/types && ln -sfn "$(CURDIR)" .venv/types/rigc
	cd .venv/types && MYPYPATH=. ../bin/mypy --config-file rigc/pyproject.toml -p rigc

generated: .venv/installed
	$(BIN)/python -m examples.generate
	$(BIN)/python -m golden.regenerate
	WGPUPY_WGPU_ADAPTER_NAME=llvmpipe $(BIN)/rigc selftest -o golden/frames
	$(BIN)/python -m docs.generate_codes
	$(BIN)/python -m docs.generate_report_image
	$(BIN)/python -m docs.generate_verify_image

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e '.[dev]'
	touch $@
