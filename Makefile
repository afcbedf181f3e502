PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --python $(BIN)/python --compile-bytecode
KERNELS := native/_kernels.abi3.so

.PHONY: demo test lint install benchmarks

demo: install
	$(BIN)/wildprint demo

test: .venv/.dev $(KERNELS)
	$(BIN)/pytest -n 2 --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmarks: .venv/.dev $(KERNELS)
	$(BIN)/python -m benchmarks

install: .venv/.user $(KERNELS)

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

.venv/.user: pyproject.toml setup.py | $(BIN)/uv
	$(INSTALL) --editable . setuptools
	touch $@

.venv/.dev: .venv/.user
	$(INSTALL) --editable ".[dev]"
	touch $@

$(KERNELS): build_kernels.py $(shell find native -name '*.[ch]') | .venv/.user
	$(BIN)/python setup.py --quiet build_ext --inplace --force
