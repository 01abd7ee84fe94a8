PYTHON ?= python3.11
VENV ?= .venv
BIN := $(VENV)/bin
LOCK := requirements-dev.txt
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo install test test-bounds test-node lint bench model lock

# Start a daemon on a socket of its own, show its replies, and stop it.
demo: install
	@PATH="$(abspath $(BIN)):$$PATH" sh examples/demo.sh

install: $(VENV)/.installed

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest

# The engine's tests again, with every array access in a kernel checked.
test-bounds: $(VENV)/.installed-dev
	NUMBA_BOUNDSCHECK=1 $(BIN)/python -m pytest tests/engine tests/html tests/highlight

# The Node.js client and the conformance file, against daemons that the tests start. Needs Node 20.
test-node: install
	cd client/node && npm ci --ignore-scripts --no-audit --no-fund
	cd client/node && PATH="$(abspath $(BIN)):$$PATH" npm test

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# make bench DATA=folder [SUITES="cut accuracy"]; see docs/benchmarks.md.
bench: $(VENV)/.installed-bench
	$(BIN)/python -m benchmarks "$(or $(DATA),$(error name the data: make bench DATA=folder))" $(SUITES)

# Rebuild the shipped model; see docs/model.md.
model: install
	$(BIN)/python -m irseg.training.shipped

# Bring the lock into line with pyproject.toml. LOCK_FLAGS=--upgrade also moves to newer releases.
lock: $(VENV)/.installed-dev
	$(BIN)/uv pip compile --quiet pyproject.toml --group dev --universal --python-version 3.11 \
		--custom-compile-command "make lock" --output-file $(LOCK) $(LOCK_FLAGS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml $(LOCK) | $(BIN)/python
	@echo "Installing irseg into $(VENV)"
	$(INSTALL) --constraint $(LOCK) --editable .
	@touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(INSTALL) --requirement $(LOCK)
	@touch $@

$(VENV)/.installed-bench: $(VENV)/.installed
	$(INSTALL) --constraint $(LOCK) --editable ".[bench]"
	@touch $@
