PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test quick lint bench browser
QUICK := tasks tables reading groups preprocessing solvers geometry selection validation summary release

run: .venv/installed
	$(BIN)/spsvm

test: .venv/installed-test browser
	@sh .ci/install-libreoffice
	@# The tests start many processes, and where Python may not write bytecode each would compile the source.
	@$(BIN)/python -m compileall -q spsvm_core pages
	$(BIN)/python -m pytest -n 2 --dist loadgroup

quick: .venv/installed-test
	$(BIN)/python -m pytest -n 2 $(addprefix tests/,$(QUICK))

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-bench browser
	$(BIN)/python -m benchmarks $(ARGS)

browser:
	@sh .ci/install-chromium $(BIN)/python

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -r requirements.txt
	@touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -c constraints.txt -e '.[$*]'
	@touch $@
