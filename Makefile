PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PEERS := .benchmarks-venv
LOWEST := .lowest-venv
LEAN ?= .lean/bin/lean
BENCHMARKS ?= solvers projection plug_in fitted learning exploration logs prover interfaces check_command
STUDIES := $(sort $(wildcard studies/*.py))

.PHONY: report test lowest lint lean figures docs benchmarks

report: $(VENV)/installed
	$(BIN)/rlbounds check gym:FrozenLake8x8-v1 --gamma 0.95

test: $(VENV)/installed
	$(BIN)/pytest -q -n auto

lowest: $(LOWEST)/installed
	NUMBA_CACHE_DIR=$(abspath $(LOWEST))/numba $(LOWEST)/bin/pytest -q -n auto

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lean: $(VENV)/installed $(LEAN)
	LEAN=$(LEAN) $(BIN)/pytest -q -n auto tests/proofs/in_lean.py

figures: $(VENV)/installed
	for study in $(STUDIES); do $(BIN)/python $$study || exit 1; done
	$(BIN)/python -c "import rlbounds as rb; rb.study.save_gallery('paper_figures')"

# As a module, so that the hooks can import manual/.
docs: $(VENV)/installed
	$(BIN)/python -m mkdocs build

benchmarks: $(PEERS)/installed
	for benchmark in $(BENCHMARKS); do $(PEERS)/bin/python benchmarks/$$benchmark.py || exit 1; done

# mdpax goes in without its dependencies, which on Linux include gigabytes of CUDA.
# So does rlberry, which pins an old Gymnasium.
$(PEERS)/installed: pyproject.toml benchmarks/requirements.txt
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/python -m pip install --quiet --editable . --requirement benchmarks/requirements.txt
	$(PEERS)/bin/python -m pip install --quiet --no-deps mdpax rlberry rlberry-scool
	touch $@

# Each direct dependency is at the floor that pyproject.toml declares. The test tools have none, and are current.
$(LOWEST)/installed: pyproject.toml
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/python -m pip install --quiet uv pytest pytest-xdist openpyxl
	$(LOWEST)/bin/uv pip install --quiet --python $(LOWEST) --resolution lowest-direct --editable ".[dask,neural]"
	touch $@

.lean/bin/lean:
	micromamba create --yes --quiet --prefix $(abspath .lean) --channel conda-forge lean4=4.33

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@
