ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif
IN_PARALLEL := -n auto --maxprocesses 4 --dist loadfile
NEEDS_MORE := slow or browser or download or data or gpu

.PHONY: run test test-all test-gpu

run: .venv/installed
	@$(BIN)/wordbench

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest $(IN_PARALLEL) -m "not ($(NEEDS_MORE))"

test-all: test
	$(BIN)/pytest $(IN_PARALLEL) -m "($(NEEDS_MORE)) and not (browser or gpu)"
	$(BIN)/pytest -m browser

test-gpu: .venv/installed-dev
	@$(BIN)/python -c "from core.compute.device import pick_device as pick; \
		raise SystemExit('PyTorch finds no GPU: see docs/scaling.md.' if pick('auto') == 'cpu' else 0)"
	$(BIN)/pytest -m gpu

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) deploy/check_platform.py
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements.txt -e .
	touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/pip install -r requirements-dev.txt
	touch $@
