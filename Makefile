# demo, test, differential, bench, soak, fuzz and dist each do all the set-up that they need.

VERSION := 0.1.0

# Tools, environments and compiled dependencies. Several checkouts may share one directory.
CACHE ?= $(CURDIR)/build
export SPARKWASM_CACHE := $(CACHE)
export CARGO_TARGET_DIR := $(CACHE)/cargo
export PYTHONPATH := $(CURDIR)/python
export PATH := $(CACHE)/tools/bin:$(PATH)

UV := $(CACHE)/tools/bin/uv
PYTHON := $(CACHE)/spark-newest/bin/python
MAVEN := mvn --batch-mode --quiet
CLIPPY := cargo clippy --quiet --locked --workspace --all-features
WORKSPACES := . guest-udfs tests/guests bench/plain bench/native host/fuzz
# Provides `sparkwasm build` with a Rust that has the wasm target.
WITH_WASM := scripts/with-wasm-target
# The Python and the JDK of the Sparks before the newest, not all of which run on the build's own.
OLDER_RUNTIME := $(CACHE)/older-runtime

ARCH := $(subst arm64,aarch64,$(shell uname -m))
ifeq ($(shell uname -s),Darwin)
  PLATFORM := macos-$(ARCH)
  TARGET := $(ARCH)-apple-darwin
  LIBRARY := dylib
  CARGO_BUILD := cargo build --target $(TARGET)
  CARGO_TEST := cargo test --target $(TARGET)
  export RUSTFLAGS := -C link-arg=-undefined -C link-arg=dynamic_lookup
else
  PLATFORM := linux-$(ARCH)
  TARGET := $(ARCH)-unknown-linux-gnu
  LIBRARY := so
  # Zig links against an old glibc, so that the libraries load on old clusters.
  CARGO_BUILD := cargo-zigbuild zigbuild --target $(TARGET).2.17
  CARGO_TEST := cargo-zigbuild test --target $(TARGET).2.17
endif

sources = $(shell find $(1) -type f -not -path '*/target/*' -not -path '*/fuzz/*' -not -name '*.wasm')
BUILT := $(CARGO_TARGET_DIR)/$(TARGET)/release
ASSETS := python/sparkwasm/_assets
RESOURCES := build/resources/sparkwasm
EXTENSION := python/sparkwasm/_native.abi3.so
JAR_4 := $(ASSETS)/sparkwasm-spark4_2.13-$(VERSION).jar
JAR_3.5 := $(ASSETS)/sparkwasm-spark3.5_2.12-$(VERSION).jar
JAR_INPUTS := $(call sources,jvm-bridge/src/main) jvm-bridge/pom.xml $(EXTENSION) build/builtins.stamp
BASELINES := bench/baselines/target/baselines.jar
NEWEST := $(CACHE)/spark-newest/.stamp

# Runs pytest in the environment of the Spark that is the first argument.
pytest = $(if $(filter newest,$(1)),,JAVA_HOME=$(OLDER_RUNTIME)/lib/jvm) $(WITH_WASM) $(CACHE)/spark-$(1)/bin/python -m pytest

.PHONY: demo test lint format host-abi test-rust test-scala test-python test-older-sparks differential bench soak fuzz dist package
.PHONY: prerequisites clean
.PRECIOUS: $(CACHE)/spark-%/.stamp
.NOTPARALLEL:
.DELETE_ON_ERROR:

demo: $(JAR_4) $(ASSETS)/sdk.stamp $(BASELINES) $(NEWEST)
	$(WITH_WASM) $(PYTHON) examples/demo.py

# Tests mostly wait for Spark, so two lanes run side by side. The second prints when both have ended.
test: package $(BASELINES) $(NEWEST)
	$(MAKE) --keep-going lint test-rust test-scala test-older-sparks > build/second-lane.log 2>&1 & \
	$(MAKE) test-python; status=$$?; wait $$! || status=1; cat build/second-lane.log; exit $$status

lint: $(NEWEST)
	$(PYTHON) scripts/check_layers.py
	for it in $(WORKSPACES); do cargo fmt --all --check --manifest-path $$it/Cargo.toml || exit; done
	for it in $(filter-out bench/native,$(WORKSPACES)); do \
	  $(CLIPPY) --all-targets --manifest-path $$it/Cargo.toml -- -D warnings || exit; \
	done
	$(CLIPPY) --manifest-path bench/native/Cargo.toml -- -D warnings  # Its tests are the built-in modules' own.
	$(MAVEN) --file jvm-bridge spotless:check
	$(MAVEN) --file bench/baselines spotless:check
	$(PYTHON) -m ruff format --check
	$(PYTHON) -m ruff check
	$(PYTHON) -m mypy

format: $(NEWEST)
	for it in $(WORKSPACES); do cargo fmt --all --manifest-path $$it/Cargo.toml; done
	$(MAVEN) --file jvm-bridge spotless:apply
	$(MAVEN) --file bench/baselines spotless:apply
	$(PYTHON) -m ruff check --fix-only --quiet
	$(PYTHON) -m ruff format

# Regenerates HostAbi.java from the host's constants and enums.
host-abi: $(CACHE)/tools/.stamp
	SPARKWASM_WRITE_HOST_ABI=1 $(CARGO_TEST) --locked --release --workspace --lib java_abi

test-rust: $(CACHE)/tools/.stamp
	$(CARGO_TEST) --locked --release --workspace
	cargo test --locked --workspace --all-features --manifest-path guest-udfs/Cargo.toml

test-scala: $(JAR_4) $(OLDER_RUNTIME)/.stamp
	$(MAVEN) --file jvm-bridge -Dtest.java=$(OLDER_RUNTIME)/lib/jvm/bin/java test

test-python: package $(BASELINES) $(NEWEST)
	$(call pytest,newest) $(TESTS)

# The files that are left out need libraries that only the newest Spark's environment has.
OLDER_TESTS := -m every_spark --ignore tests/library $(addprefix --ignore tests/python/test_,arrays.py commands.py)
test-older-sparks: test-spark-3.5 test-spark-4.0

test-spark-%: package $(CACHE)/spark-%/.stamp
	$(call pytest,$*) $(OLDER_TESTS) $(TESTS)

# Compares random queries with their built-in equivalents: make differential-3.5 QUERIES=200 SEED=7
QUERIES ?= 1000
SEED ?= 0
differential: $(addprefix differential-,3.5 4.0 4.1 4.2 newest)

differential-%: package $(CACHE)/spark-%/.stamp
	$(call pytest,$*) --quiet tests/differential --master='local[1]' --query-count=$(QUERIES) --first-seed=$(SEED) $(TESTS)

# ONLY names sections, or workloads for a quick look: make bench ONLY="add-one regex"
bench: $(JAR_4) $(BASELINES) $(NEWEST)
	$(WITH_WASM) $(PYTHON) -m bench $(ONLY)

soak: $(JAR_4) $(NEWEST)
	$(WITH_WASM) $(PYTHON) tests/sandbox/soak.py

fuzz:
	host/fuzz/run

dist: package
	$(UV) build --wheel --out-dir dist
	cp $(JAR_4) $(JAR_3.5) dist/

clean:
	rm -rf build dist jvm-bridge/target bench/baselines/target $(ASSETS) $(EXTENSION)

# All that the wheel holds besides Python.
package: $(JAR_4) $(JAR_3.5) $(ASSETS)/sdk.stamp

prerequisites:
	@scripts/check-prerequisites

$(CACHE)/tools/.stamp: pyproject.toml | prerequisites
	test -x $(UV) || (python3 -m venv $(@D) && $(@D)/bin/pip install --quiet uv)
	$(UV) pip install --quiet --python $(@D) --group tools
	touch $@

define create_environment
$(UV) venv --quiet --allow-existing --python $(1)/bin/python $(@D)
$(UV) pip install --quiet --python $(@D) --group $(notdir $(@D))
touch $@
endef

$(NEWEST): $(CACHE)/tools/.stamp
	$(call create_environment,$(CACHE)/tools)

$(CACHE)/spark-%/.stamp: $(CACHE)/tools/.stamp $(OLDER_RUNTIME)/.stamp
	$(call create_environment,$(OLDER_RUNTIME))

# 3.10 is the oldest Python that the wheel supports.
$(OLDER_RUNTIME)/.stamp:
	scripts/install-from-conda-forge $(@D) python=3.10 openjdk=17
	touch $@

$(EXTENSION): Cargo.toml Cargo.lock $(call sources,host jvm-bridge/native python/native wit) | $(CACHE)/tools/.stamp
	$(CARGO_BUILD) --locked --release --workspace
	mkdir -p $(RESOURCES)/native/$(PLATFORM)
	install $(BUILT)/libsparkwasm_jni.$(LIBRARY) $(RESOURCES)/native/$(PLATFORM)/
	install $(BUILT)/libsparkwasm_python.$(LIBRARY) $@

build/builtins.stamp: $(call sources,guest-udfs wit python/native/src/build) python/sparkwasm/cli/build.py | $(EXTENSION)
	$(WITH_WASM) $(CACHE)/tools/bin/python -m sparkwasm build guest-udfs --output $(RESOURCES)/builtin
	touch $@

$(JAR_4): LINE := 4
$(JAR_3.5): LINE := 3.5
$(JAR_4) $(JAR_3.5): $(JAR_INPUTS)
	rm -rf jvm-bridge/target/spark-$(LINE)
	$(MAVEN) --file jvm-bridge --activate-profiles spark-$(LINE) -Dmaven.test.skip=true -DskipTests package
	mkdir -p $(ASSETS)
	install -m 644 jvm-bridge/target/spark-$(LINE)/$(@F) $@

$(BASELINES): $(call sources,bench/baselines) | prerequisites
	$(MAVEN) --file bench/baselines package
	touch $@

$(ASSETS)/sdk.stamp: $(call sources,guest-udfs/sdk guest-udfs/macros wit)
	rm -rf $(ASSETS)/sdk
	mkdir -p $(ASSETS)/sdk
	cp -RL guest-udfs/sdk guest-udfs/macros $(ASSETS)/sdk/
	rm -rf $(ASSETS)/sdk/sdk/tests
	touch $@
