VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
BIN := .venv/bin
# The extra that `make install` and `make run` add to the plain install: cuda, train or none.
EXTRA ?= $(shell nvidia-smi --list-gpus >/dev/null 2>&1 && echo cuda || echo none)

PACKAGES_none := --editable .
PACKAGES_cuda := --editable '.[cuda]'
PACKAGES_train := --editable '.[train]'
PACKAGES_dev := $(PACKAGES_train) --group dev

.DELETE_ON_ERROR:
.PHONY: install run demo test lint bench lock redis

run: install
	@exec $(BIN)/issuesmith serve

install: .venv/.installed-$(EXTRA) redis

demo: .venv/.installed-none redis
	@$(BIN)/issuesmith demo

test: .venv/.installed-dev redis
	$(BIN)/pytest

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.installed-dev redis
	$(if $(REPORTS),,$(error Name a file of real reports: make bench REPORTS=reports.jsonl))
	CMAKE_ARGS="-DGGML_NATIVE=ON -DLLAVA_BUILD=OFF" $(BIN)/pip install --quiet --requirement benchmarks/requirements.txt
	$(BIN)/python -m benchmarks.speed $(REPORTS) $(ARGS)

# Keeps the existing pins where it can. ARGS=--upgrade moves them to the latest releases.
lock: .venv/pyvenv.cfg
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --group dev --universal --quiet --no-annotate \
		--custom-compile-command 'make lock' --output-file requirements.lock $(ARGS)

redis:
	@sh deploy/get-redis.sh

.venv/pyvenv.cfg: .python-version
	@$(PYTHON) -V 2>/dev/null | grep -qF ' $(VERSION).' || { echo "Python $(VERSION) is needed. Install it, or name it: make PYTHON=/path/to/python" >&2; exit 1; }
	$(PYTHON) -m venv --clear .venv

.venv/.installed-%: .venv/pyvenv.cfg requirements.lock pyproject.toml
	$(if $(PACKAGES_$*),,$(error EXTRA is $*, expected cuda, train or none))
	$(BIN)/pip install --constraint requirements.lock $(PACKAGES_$*)
	@touch $@
