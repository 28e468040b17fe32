PYTHON ?= python3
BIN := .venv/bin

# Each worker has one thread, and the many processes that the tests start share their compiled modules.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= \
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal
NOT_QUICK := browser ui networks release rules/readers test_docs.py test_package.py

.PHONY: run lint ruff mypy javascript quick test

run: .venv/run.stamp
	$(BIN)/cpest $(FLAGS)

lint:
	@$(MAKE) --no-print-directory --jobs 3 --keep-going ruff mypy javascript

ruff: .venv/test.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

mypy: .venv/test.stamp
	$(BIN)/mypy

javascript: node_modules/.stamp
	npm run --silent check

quick: ruff
	$(PYTEST) --quiet $(addprefix --ignore=tests/,$(NOT_QUICK))

test: lint
	$(BIN)/python -m benchmarks.browser
	$(PYTEST)

node_modules/.stamp: package-lock.json
	npm ci --silent --no-audit --no-fund
	touch $@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "cpest needs Python 3.11 or later: make PYTHON=python3.11 ...")'
	$(PYTHON) -m venv .venv

.venv/run.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@

.venv/test.stamp: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e '.[test]'
	touch $@ .venv/run.stamp
