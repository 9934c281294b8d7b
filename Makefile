# Needs only make and Python 3.11 or newer. To choose the Python: make PYTHON=python3.13 test
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
# A file stays in one process, since a notebook's cells depend on each other.
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile

.PHONY: reproduce beyond test test-all lab book slides homework grades exam lint refresh bench bench-all lock

# Every table and figure of the paper, into figures/. For UCI's own files: make reproduce SOURCE=uci
SOURCE ?= bundled
reproduce: $(READY)
	$(BIN)/clusterlib reproduce --source "$(SOURCE)" --out .

# The studies past the paper (fifteen tables, a simulation and a ranking of methods), into figures/.
beyond: $(READY)
	$(BIN)/clusterlib beyond --out .

test: $(READY)
	$(PYTEST) --nbval -m "not slow" notebooks teaching/project tests clusterlib

# Also the tests that need a browser, a database server or a Dask cluster, or that run a notebook or a talk again.
test-all: test
	$(PYTEST) -m slow tests

lab: $(READY)
	$(BIN)/jupyter lab notebooks/00_start_here.ipynb

# The notebooks and the docs as a site, to open at build/book/index.html.
book: $(READY)
	rm -rf build/book build/doctrees
	$(BIN)/sphinx-build --quiet --fail-on-warning --keep-going --conf-dir book --doctree-dir build/doctrees . build/book

# For teachers, into build/. docs/teaching.md explains each.
slides: $(READY)
	$(BIN)/python -m teaching.slides

homework: $(READY)
	$(BIN)/python -m teaching.homework release

grades: $(READY)
	$(BIN)/python -m teaching.homework grade "$(SUBMITTED)"

exam: $(READY)
	$(BIN)/python -m teaching.exam $(if $(PAPERS),--papers $(PAPERS)) $(if $(SEED),--seed $(SEED))

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Rerun notebooks in place, to commit their outputs. For one: make refresh NOTEBOOKS=notebooks/01_kmeans.ipynb
refresh: $(READY)
	$(BIN)/python scripts/refresh_outputs.py $(NOTEBOOKS)

bench: $(READY)
	$(BIN)/python -m pip install --quiet --constraint requirements.lock --no-build-isolation --editable ".[bench]"
	$(BIN)/python benchmarks/speed.py

bench-all: bench
	$(BIN)/python benchmarks/optima.py
	$(BIN)/python benchmarks/scaling.py
	$(BIN)/python benchmarks/out_of_core.py
	$(BIN)/python benchmarks/limits.py

# Needs uv.
lock:
	bash scripts/lock.sh

$(READY): requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	@echo "Installing the locked packages into .venv, which takes a minute or two."
	$(BIN)/python -m pip install --quiet --requirement requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
