PYTHON ?= python3
VENV ?= .venv
INPUT ?= examples/links.csv
BIN := $(VENV)/bin
PIP := pip install --quiet --disable-pip-version-check

# Stamps: the package alone is enough to run; the rest comes only when a target needs it.
CORE := $(VENV)/.core
INSTALLED := $(VENV)/.installed
SPARK3 := .venv-spark3/.installed
AWS_CLI := .venv-aws/bin/aws

# A tiny Spark job keeps one core busy, so each core gets a worker with its own session.
PYTEST := $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

.PHONY: run test test-rest test-all lint bench bytecode

run: $(CORE)
	$(BIN)/perron pagerank "$(INPUT)" $(ARGS)

# Everything without Spark, and each algorithm once on it.
test: $(INSTALLED) $(AWS_CLI) bytecode
	$(PYTEST) -m 'smoke or not spark' $(ARGS)

test-rest: $(INSTALLED) $(SPARK3) $(AWS_CLI) bytecode
	$(PYTEST) -m 'spark and not smoke' $(ARGS)

test-all: $(INSTALLED) $(SPARK3) $(AWS_CLI) bytecode
	$(PYTEST) $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(INSTALLED) $(SPARK3) bytecode
	$(BIN)/$(PIP) -c constraints.txt --group bench
	$(BIN)/python -m benchmarks $(ARGS)

# pip compiles every package but an editable one.
bytecode: $(CORE)
	$(BIN)/python -m compileall -q src

$(CORE): pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/$(PIP) -c constraints.txt -e '.[networkx]'
	touch $@

$(INSTALLED): $(CORE)
	$(BIN)/$(PIP) 'pip>=25.1'
	$(BIN)/$(PIP) -c constraints.txt -e '.[spark,networkx,wikipedia]' --group test --group lint
	touch $@

# Spark 3.5 cannot share an environment with Spark 4.
$(SPARK3): pyproject.toml
	test -x .venv-spark3/bin/pip || $(PYTHON) -m venv .venv-spark3
	.venv-spark3/bin/$(PIP) -e . 'pyspark==3.5.*' pandas setuptools \
		graphframes-py==0.11.0 typing_extensions
	touch $@

# Nor can the AWS CLI, which pins its own botocore, share one with moto.
$(AWS_CLI):
	$(PYTHON) -m venv .venv-aws
	.venv-aws/bin/$(PIP) awscli

include deploy/deploy.mk
