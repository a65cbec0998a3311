# Included by the Makefile, which sets BIN, INSTALLED and INPUT. See docs/deployment.md.
BUILDER ?= edges
ITERATIONS ?= 10
TOP ?= 100
RESULTS ?= build/alone
WORKERS ?= 2
INSTANCE_TYPE ?= m5.xlarge
EMR_RELEASE ?= emr-7.13.0

# The recipes read these from the environment, so a path needs no quoting.
export INPUT BUILDER ITERATIONS TOP RESULTS BUCKET WORKERS INSTANCE_TYPE EMR_RELEASE SUBNET

.PHONY: alone cloud

alone: $(INSTALLED)
	mkdir -p "$$RESULTS"
	$(BIN)/perron build "$$BUILDER" "$$INPUT" --engine spark -o "$$RESULTS/graph" \
	  --record "$$RESULTS/build.json"
	$(BIN)/perron pagerank "$$RESULTS/graph" --engine spark --iterations "$$ITERATIONS" \
	  --top "$$TOP" -o "$$RESULTS/ranks.parquet" --record "$$RESULTS/pagerank.json" \
	  --report "$$RESULTS/pagerank.html"

cloud: $(INSTALLED)
	@$(BIN)/python deploy/cloud.py
