PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-no-fork lint

demo: .venv/installed
	$(BIN)/grader grade questions/lead-scoring.yaml submissions/lead-scoring --out out/lead-scoring

test: .venv/installed-dev node_modules
	$(BIN)/pytest -n auto --dist loadfile

# Runs start as they do on macOS and Windows. tests/runs tries both ways by itself.
test-no-fork: .venv/installed-dev
	GRADER_NO_FORK=1 $(BIN)/pytest -n auto tests/key -k "not lead_scoring"

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	$(BIN)/python -m compileall -q grader
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

node_modules: package.json
	@npm install --silent --no-package-lock || echo "Without npm, the accessibility tests are skipped."
