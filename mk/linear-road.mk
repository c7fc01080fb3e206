# The Linear Road Benchmark, in examples/linear-road.

LINEAR_ROAD := $(LIB_DIR)/linear-road
LINEAR_ROAD_CHECK = examples/linear-road/check.sh $(LINEAR_ROAD) $(DATA)/linear-road
LINEAR_ROAD_MEASURE = examples/linear-road/measure.sh $(LINEAR_ROAD) $(PLUGIN_DIR)/judy.so

TEST_TARGETS += test-linear-road
CI_TARGETS += check-linear-road
BENCHES += bench-linear-road

.PHONY: linear-road test-linear-road check-linear-road bench-linear-road rate-linear-road

linear-road: ## Build target/release/linear-road
	$(CARGO) build --release --locked --package linear-road

test-linear-road:
	$(CARGO) test --locked --package linear-road

check-linear-road: linear-road plugins ## Check linear-road's answers to the public data sets
	$(LINEAR_ROAD_CHECK) --engine btree
	$(LINEAR_ROAD_CHECK) --engine trie
	$(LINEAR_ROAD_CHECK) --plugin $(PLUGIN_DIR)/judy.so

bench-linear-road: linear-road ## Measure linear-road on one worker and on two
	@$(LINEAR_ROAD_MEASURE) workers

rate-linear-road: linear-road plugins ## Make linear-road's long runs, which take about 50 minutes
	@$(LINEAR_ROAD_MEASURE) paced indexes whole
