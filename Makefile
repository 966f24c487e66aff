PYTHON ?= python3
BIN := .venv/bin
export OPENBLAS_NUM_THREADS := 1

# Runs an npm command in web/. Without Node it is skipped, but never under CI.
web = $(if $(or $(CI),$(shell command -v npm)),$(MAKE) -s web/node_modules/installed && npm --prefix web $1,@echo "Skipping npm $1: Node is not installed.")

.PHONY: demo test lint lint-c sanitize types wheels generated

# Status 2 from verify is a machine without a graphics adapter, which can still compare the numbers.
demo: .venv/installed
	$(BIN)/rigc compile examples -o out --preset web
	$(BIN)/rigc inspect out
	$(BIN)/rigc verify out || { [ $$? = 2 ] && $(BIN)/rigc verify out --no-render; }

test: .venv/installed
	bash .ci/install-test-tools
	$(BIN)/pytest -q -n 2 --dist loadfile
	$(call web,test)

lint: types lint-c
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(call web,run lint)
	$(call web,run typecheck)

lint-c: .venv/installed
	.ci/check-kernels lint $(FILES)
	$(if $(FILES),,.ci/check-engine tidy)

sanitize: .venv/installed
	.ci/check-kernels sanitize $(TESTS)

# mypy takes a package's name from its folder, so it is shown this one through a link named rigc.
types: .venv/installed
	mkdir -p .venv/types && ln -sfn "$(CURDIR)" .venv/types/rigc
	cd .venv/types && MYPYPATH=. ../bin/mypy --config-file rigc/pyproject.toml -p rigc

wheels: .venv/installed
	.ci/build-wheels dist

generated: .venv/installed
	$(BIN)/python -m examples.generate
	$(BIN)/python -m golden.regenerate
	WGPUPY_WGPU_ADAPTER_NAME=llvmpipe $(BIN)/rigc selftest -o golden/frames
	$(BIN)/python -m docs.generate_api
	$(BIN)/python -m docs.generate_codes
	$(BIN)/python -m docs.generate_options
	$(BIN)/python -m docs.generate_report_image
	$(BIN)/python -m docs.generate_verify_image
	$(BIN)/python -m docs.generate_levels_image

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e '.[dev]'
	touch $@

web/node_modules/installed: web/package-lock.json
	npm --prefix web ci --silent --no-audit --no-fund
	touch $@
