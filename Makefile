PYTHON ?= python3
BIN := .venv/bin
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo)
CORPORA ?= ../shared/corpora
WITH_SERVERS = trap 'scripts/servers.sh stop' EXIT; \
	servers=$$(scripts/servers.sh start) && eval "$$servers" &&

.PHONY: demo test test-all test-oldest test-tools lint reference benchmark

demo: .venv/has-phrasemill
	$(BIN)/phrasemill demo

test: .venv/has-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# Adds the tests that need parsers, a browser and real servers, which it installs, starts and stops.
test-all: test-tools
	$(WITH_SERVERS) $(MAKE) test

# PyTorch comes first and exactly, since Stanza alone would take the newest, whatever its size.
# Of Annif, only the description of its API is read.
test-tools: .venv/has-dev
	$(BIN)/pip install --quiet torch==2.13.0
	$(BIN)/pip install --quiet --editable '.[spacy,stanza]'
	$(BIN)/pip install --quiet --no-deps annif==1.5.0
	command -v chromium || $(AS_ROOT) sh -c 'apt-get update && apt-get install --yes --no-install-recommends chromium fonts-liberation'

# The same tests, on the oldest release of each dependency that pyproject.toml allows.
test-oldest:
	$(PYTHON) -m venv --clear .venv-oldest
	.venv-oldest/bin/pip install --quiet --editable '.[dev]' $$($(PYTHON) -c 'import tomllib; \
	  needs = tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"]; \
	  print(*(need.split(";")[0].replace(">=", "==") for need in needs))')
	.venv-oldest/bin/pytest

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: .venv/has-phrasemill
	$(BIN)/python scripts/reference.py > docs/reference.md

# Such as `make benchmark NAME=quality`; docs/benchmarks.md lists the names.
benchmark: .venv/has-benchmarks
	$(if $(filter quality extraction papers,$(NAME)),,export SOLR_VERSIONS= OPENSEARCH_VERSIONS=3.5.0; $(WITH_SERVERS)) \
	$(BIN)/python benchmarks/$(NAME).py $(CORPORA) $(PARSER)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "phrasemill needs Python 3.11 or newer: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/has-phrasemill: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@ .venv/has-phrasemill
