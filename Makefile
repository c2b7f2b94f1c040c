PYTHON ?= python3
BIN := .venv/bin

.PHONY: run setup test test-long check test-package test-vr bench pictures reference

run: setup
	$(BIN)/python main.py play $(LEVEL)

setup: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'Bendbox needs Python 3.11 or later: make PYTHON=python3.11')"
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt
	touch $@

test: setup
	$(BIN)/python -m pytest -n 2 --dist loadfile -m "not long"

test-long: setup
	$(BIN)/python -m pytest -n 2 -m long

# Slow, and it needs the package index, so it is apart from `test`.
test-package: setup
	$(BIN)/python -m pytest tests/package.py

# Against Monado, which the first run sets up; that takes Linux and root.
test-vr: setup
	tests/vr/monado.sh $(BIN)/python -m pytest -p no:cacheprovider tests/vr/openxr.py

check: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: setup
	$(BIN)/python -m benchmarks.peers
	$(BIN)/python -m benchmarks.window
	$(BIN)/python -m benchmarks.ratios
	$(BIN)/python -m benchmarks.endless
	$(BIN)/python -m benchmarks.editing
	$(BIN)/python -m benchmarks.timeline
	$(BIN)/python -m benchmarks.throws

pictures: setup
	$(BIN)/python -m docs.make_pictures

reference: setup
	$(BIN)/python -m docs.make_reference
