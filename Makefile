# CMake does the work; this file names the common jobs.
BUILD ?= build
JOBS ?= $(shell nproc)
FUZZ_SECONDS ?= 60
PREFIX ?= /usr/local

.PHONY: all product install package setup demo test bench lint fuzz clean

all: $(BUILD)/build.ninja
	@cmake --build $(BUILD)

$(BUILD)/build.ninja:
	cmake -S . -B $(BUILD) -G Ninja $(CMAKE_FLAGS)

# All but the tests' programs.
product: $(BUILD)/build.ninja
	@cmake --build $(BUILD) --target product

# CMake reads DESTDIR from the environment, where make puts it.
# Some shells leave the tilde of PREFIX=~/.local as it is.
install: product
	prefix="$(PREFIX)"; case $$prefix in "~"*) prefix=$$HOME$${prefix#?} ;; esac; \
	    umask 022 && cmake --install $(BUILD) --prefix "$$prefix"

package: product
	umask 022 && cpack --config $(BUILD)/CPackConfig.cmake

setup:
	@scripts/setup test

demo:
	@scripts/setup build
	@$(MAKE) --no-print-directory product
	@scripts/demo $(BUILD)

test: setup
	@$(MAKE) --no-print-directory all
	ctest --test-dir $(BUILD) --output-on-failure -j $(JOBS)

bench:
	@scripts/setup bench
	@$(MAKE) --no-print-directory all
	JITDECK_BUILD=$(BUILD) python3 bench/targets.py $(BENCH_FLAGS)

lint:
	@scripts/setup lint
	@$(MAKE) --no-print-directory all
	@scripts/lint $(BUILD)

fuzz:
	@scripts/setup lint
	cmake -S . -B $(BUILD)-fuzz -G Ninja -DCMAKE_C_COMPILER=clang -DJITDECK_SANITIZE=ON -DJITDECK_FUZZ=ON \
	    -DJITDECK_FUZZ_SECONDS=$(FUZZ_SECONDS)
	@cmake --build $(BUILD)-fuzz --target fuzzers
	ctest --test-dir $(BUILD)-fuzz --output-on-failure -j $(JOBS) -R '^fuzz/'

clean:
	rm -rf $(BUILD) $(BUILD)-fuzz $(BUILD)-sanitize
