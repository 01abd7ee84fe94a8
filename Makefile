PYTHON ?= python3.11
VENV ?= .venv
BIN := $(VENV)/bin
LOCK := requirements-dev.txt
PIP_INSTALL := -m pip install --quiet --disable-pip-version-check
INSTALL := $(BIN)/python $(PIP_INSTALL)
# Spark is large, so it stays out of the usual environment.
SPARK_VENV ?= build/spark-venv
SPARK_LOCK := requirements-spark.txt
COMPILE := $(BIN)/uv pip compile --quiet pyproject.toml --universal --python-version 3.11 \
	--custom-compile-command "make lock" $(LOCK_FLAGS)

.PHONY: demo install test test-bounds test-node test-servers test-spark lint generate bench model lock

# Start a daemon on a socket of its own, show its replies, and stop it.
demo: install
	@PATH="$(abspath $(BIN)):$$PATH" sh examples/demo.sh

install: $(VENV)/.installed

test: $(VENV)/.installed-dev
	$(BIN)/python -m pytest

# The engine's tests again, with every array access in a kernel checked.
test-bounds: $(VENV)/.installed-dev
	NUMBA_BOUNDSCHECK=1 $(BIN)/python -m pytest tests/irseg --ignore=tests/irseg/cli --ignore=tests/irseg/jieba

# The Node.js client and the conformance file, against daemons that the tests start. Needs Node 20.
test-node: install
	cd client/node && npm ci --ignore-scripts --no-audit --no-fund
	cd client/node && PATH="$(abspath $(BIN)):$$PATH" npm test

# The tests that need OpenSearch and PostgreSQL. `.ci/servers make test-servers` provides both.
test-servers: $(VENV)/.installed-dev
	@: "$${IRSEG_TEST_OPENSEARCH:?run .ci/servers make $@}" "$${IRSEG_TEST_POSTGRESQL:?run .ci/servers make $@}"
	$(BIN)/python -m pytest tests/client/engines -k "opensearch or postgresql"

# The column functions, in a local Spark session. Needs Java 17.
test-spark: $(SPARK_VENV)/.installed
	$(SPARK_VENV)/bin/python -m pytest tests/irseg/spark

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

# Write the methods, types and reference that follow from protocol/irseg_protocol/operations.py.
generate: $(VENV)/.installed-dev
	PYTHONPATH=protocol $(BIN)/python -m generator

# make bench DATA=folder [SUITES="cut accuracy"]; see docs/benchmarks.md.
bench: $(VENV)/.installed-bench
	$(BIN)/python -m benchmarks "$(or $(DATA),$(error name the data: make bench DATA=folder))" $(SUITES)

# Rebuild the shipped files: make model RAW="folder/*.txt". See docs/model.md.
model: install
	$(INSTALL) --constraint $(LOCK) --editable ".[teacher]"
	$(BIN)/python -m irseg.training.language
	$(BIN)/python -m irseg.training.shipped $(or $(RAW),$(error name the raw text: make model RAW="folder/*.txt"))

# Bring the locks into line with pyproject.toml. LOCK_FLAGS=--upgrade also moves to newer releases.
lock: $(VENV)/.installed-dev
	$(COMPILE) --group dev --output-file $(LOCK)
	$(COMPILE) --extra spark --group spark-tests --constraint $(LOCK) --output-file $(SPARK_LOCK)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml $(LOCK) | $(BIN)/python
	@echo "Installing irseg into $(VENV)"
	$(INSTALL) --constraint $(LOCK) --editable .
	@touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(INSTALL) --requirement $(LOCK)
	@touch $@

$(SPARK_VENV)/.installed: pyproject.toml $(SPARK_LOCK)
	$(PYTHON) -m venv $(SPARK_VENV)
	$(SPARK_VENV)/bin/python $(PIP_INSTALL) --requirement $(SPARK_LOCK) --editable .
	@touch $@

$(VENV)/.installed-bench: $(VENV)/.installed
	$(INSTALL) --constraint $(LOCK) --editable ".[bench]"
	@touch $@
