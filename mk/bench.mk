# The benchmarks. Those in benches/ print a report, and take these variables:
#
#   RACES=pattern            runs the races that a regular expression matches; RACES=^$ lists them
#                            (scale and thesis have no races, and ignore it)
#   RUNS=n                   is the fewest runs that a time is the median of (3)
#   SHRINK=n                 divides every size, for a quick trial
#   REPORTS=folder           gets a copy of the report (target/bench)
#   GEOIP=folder             has tor-geoipdb's geoip and geoip6, which events otherwise fetches
#   STREAMDEX_LIBRARY=file   is measured as it is, in place of a build of this tree

LIBRARY_BENCHES := $(addprefix bench-,btree events packed paper rules scale service shapes strings thesis trie window)
BENCHES := $(LIBRARY_BENCHES) bench-iterators bench-linear-road bench-lisp bench-python bench-sqlite

.PHONY: bench $(BENCHES) bench-packages bench-words bench-geoip rate-linear-road lint-benches test-benches

CI_TARGETS += lint-benches test-benches
CI_PACKAGES += g++ libabsl-dev libboost-dev libclang-dev libjudy-dev

bench: $(BENCHES) ## Measure the shipped library beside its peers

bench-btree: ## Measure btree beside Judy, Abseil, BTreeMap and brie-tree
bench-events: bench-words bench-geoip ## Measure substrings, JSON and networks beside aho-corasick and quamina
bench-packed: ## Measure packed beside iset, coitrees and superintervals
bench-paper: ## Repeat the hybrid paper's experiment, with plots; takes SIZES='n ...' PLOTS=folder
bench-rules: ## Measure sdx_rules beside a linear scan, Boost's R*-tree and a-tree
bench-scale: ## Measure large sizes, pauses, memory going back, strides and two readers; takes ONLY='word ...'
bench-service: ## Measure shared handles and snapshots
bench-shapes: ## Measure sdx_rules on twelve shapes of real rules, with a plot in PLOTS=folder
bench-strings: bench-words ## Measure the string index beside JudySL, blart and BTreeMap
bench-thesis: $(PLUGIN_DIR)/ttree.so ## Repeat the thesis's Figures 8 to 12, with SVG plots in FIGURES=folder
bench-trie: ## Measure trie beside Judy, expanse-trie and btree
bench-window: ## Measure the window's additions, queries, memory and pauses, and a sliding sum beside uwheel

BENCH_DIR := $(TARGET_DIR)/bench
REPORTS ?= $(BENCH_DIR)
PLOTS ?= $(BENCH_DIR)/$*
FIGURES ?= $(BENCH_DIR)/figures

FETCHED_GEOIP := $(BENCH_DIR)/tor-geoipdb
GEOIP_IS_GIVEN = $(and $(GEOIP),$(wildcard $(GEOIP)/geoip),$(wildcard $(GEOIP)/geoip6))
GEOIP_DIR = $(if $(GEOIP_IS_GIVEN),$(abspath $(GEOIP)),$(FETCHED_GEOIP)/usr/share/tor)

# Cargo reads benches/.cargo/config.toml only from inside that folder.
BENCH_CARGO = cd benches && CARGO_TARGET_DIR='$(BENCH_DIR)' $(CARGO)

BENCH_SETTINGS = RACES='$(value RACES)' RUNS='$(RUNS)' SHRINK='$(SHRINK)' ONLY='$(ONLY)' SIZES='$(SIZES)' \
    PLOTS='$(abspath $(if $(filter bench-thesis,$@),$(FIGURES),$(PLOTS)))' PLUGIN='$(filter %.so,$^)' \
    REPORTS='$(abspath $(REPORTS))' CRITERION_HOME='$(BENCH_DIR)/criterion' \
    GEOIP='$(GEOIP_DIR)' STREAMDEX_LIBRARY='$(abspath $(STREAMDEX_LIBRARY))'

$(LIBRARY_BENCHES): bench-%: bench-packages $(if $(filter file,$(origin STREAMDEX_LIBRARY)),library)
	@export $(BENCH_SETTINGS) && $(BENCH_CARGO) run --release --locked -- $*

bench-iterators: bench-packages bench-words ## Measure the Rust crate's iterators beside its callback walks
	@export $(BENCH_SETTINGS) && $(BENCH_CARGO) run --release --locked --features iterators -- iterators

bench-packages:
	@$(call require,g++,$(CXX) --version)
	@$(call require,libabsl-dev,echo '#include <absl/base/config.h>' | $(CXX) -E -x c++ -)
	@$(call require,libboost-dev,echo '#include <boost/version.hpp>' | $(CXX) -E -x c++ -)
	@$(call require,libjudy-dev,echo '#include <Judy.h>' | $(CC) -E -)
	@$(call require,libclang-dev,test -n "$$LIBCLANG_PATH" || PATH=$$PATH:/sbin ldconfig -p | grep 'libclang[-.][0-9s]')

bench-words:
	@$(call require,wamerican-huge,test -r /usr/share/dict/american-english-huge)

bench-geoip: $(GEOIP_DIR)/geoip6

# Unpacked and never installed, because the package depends on the tor daemon.
$(FETCHED_GEOIP)/usr/share/tor/geoip6:
	rm -rf '$(FETCHED_GEOIP)' && mkdir -p '$(FETCHED_GEOIP)'
	cd '$(FETCHED_GEOIP)' && apt-get download tor-geoipdb && dpkg-deb -x tor-geoipdb_*.deb .

lint-benches: bench-packages
	$(BENCH_CARGO) fmt --check
	$(BENCH_CARGO) clippy --locked --all-targets --all-features -- -D warnings

test-benches: bench-packages
	$(BENCH_CARGO) test --locked

LINEAR_ROAD_MEASURE = examples/linear-road/measure.sh $(LINEAR_ROAD) $(PLUGIN_DIR)/judy.so

bench-linear-road: linear-road ## Measure linear-road on one worker and on two
	@$(LINEAR_ROAD_MEASURE) workers

rate-linear-road: linear-road plugins ## Make linear-road's long runs, which take about 35 minutes
	@$(LINEAR_ROAD_MEASURE) unpaced paced indexes whole

bench-lisp: library lisp-packages ## Measure a Lisp mapper against the library's aggregate
	@$(LISP) --eval '(asdf:load-system "streamdex-linear-road")' --eval '(streamdex.linear-road:benchmark)'

bench-python: python-installed library ## Measure the Python package beside its peers; PARTS=ordered, predicates, rules or windows picks some
	$(PYTHON_RUN) pip install --quiet --requirement benches/requirements.txt
	$(CC) -O2 -shared -fPIC -Iinclude -o $(PYTHON_DIR)/from_c.so bindings/python/benches/from_c.c \
	    -L$(LIB_DIR) -Wl,-rpath,$(LIB_DIR) -lstreamdex
	$(PYTHON_RUN) python benches/compare.py $(PYTHON_DIR)/from_c.so '$(abspath $(DATA))' $(PARTS)

bench-sqlite: sqlite ## Measure the SQLite extension beside R*Tree and plain tables; PARTS=intervals, rules or statistics picks some
	$(SQLITE_RUN) benches/compare.py $(SQLITE_EXTENSION) $(or $(SHRINK),1) $(PARTS)
