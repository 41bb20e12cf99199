# Each target sets up what it needs. Python 3.11 to 3.13 and make are enough.
PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -n 2 --dist loadfile
# uv installs no bytecode, so without this each new process would spend seconds compiling its imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: serve test test-slow test-cluster test-embeddings test-lowest lint openapi bench lock

serve: .venv/installed
	$(BIN)/classifyd serve --no-auth

test: .venv/installed-dev
	$(BIN)/classifyd warm-up
	$(PYTEST) -m "not slow and not cluster and not embeddings"

test-slow: .venv/installed-dev
	$(BIN)/classifyd warm-up
	$(PYTEST) -m "slow and not cluster"

# Needs PostgreSQL and SeaweedFS; .ci/run shows how to install them.
test-cluster: .venv/installed-dev
	$(BIN)/classifyd warm-up
	$(BIN)/pytest -m cluster

# Downloads a sentence encoder of 90 MB from Hugging Face, and needs what test-cluster does.
test-embeddings: .venv/installed-dev
	$(BIN)/classifyd warm-up
	$(BIN)/pytest -m embeddings

# The quick tests, with the oldest release of each dependency that pyproject.toml allows.
test-lowest: $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip compile --quiet --python .venv/lowest --resolution lowest-direct --only-binary :all: pyproject.toml > .venv/lowest/pins
	$(BIN)/uv pip install --quiet --python .venv/lowest -c .venv/lowest/pins -e '.[dev]'
	.venv/lowest/bin/classifyd warm-up
	.venv/lowest/bin/pytest -n 2 --dist loadfile -m "not slow and not cluster and not embeddings"

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

openapi: .venv/installed
	$(BIN)/classifyd openapi > .venv/openapi.yaml && mv .venv/openapi.yaml openapi.yaml

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks $(ONLY)

lock: $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml $(LOCK_OPTIONS) -o requirements.lock
	$(BIN)/uv pip compile pyproject.toml $(LOCK_OPTIONS) --extra embeddings -c requirements.lock -o requirements-image.lock
	$(BIN)/uv pip compile pyproject.toml $(LOCK_OPTIONS) --extra embeddings --extra dev -c requirements-image.lock -o requirements-dev.lock
LOCK_OPTIONS := --quiet --universal --python-version 3.11 --no-header --no-annotate

$(BIN)/uv:
	@echo "Installing into .venv. This happens once, and takes 10 to 30 seconds."
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check uv

.venv/installed: requirements.lock pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python -r requirements.lock -e .
	touch $@

.venv/installed-dev: requirements-dev.lock pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python -r requirements-dev.lock -e .
	touch $@ .venv/installed
