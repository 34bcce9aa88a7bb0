PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin

.PHONY: run test check test-lab test-model test-faults bench

run: .venv/runs
	@exec $(BIN)/proofdesk up --demo --port $(PORT)

test: .venv/tests
	$(BIN)/pytest -q -n auto --maxprocesses 4

check: .venv/tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-lab: .venv/tests
	$(BIN)/pytest -m lab

test-model: .venv/tests
	$(BIN)/pytest -m model -s

test-faults: .venv/tests
	$(BIN)/pytest -m faults

bench: .venv/tests
	$(BIN)/python -m bench $(ONLY)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Proofdesk needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/runs: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -r requirements.txt -e .
	@touch $@

.venv/tests: requirements-dev.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -r requirements-dev.txt -e .
	@touch $@ .venv/runs
