# make test        the unit tests and the bats tests; TESTS=tests/tl-tree.bats runs only those
# make test-crash  proves that no test passes or skips on programs that crash
# make test-asan   the same under AddressSanitizer and UndefinedBehaviorSanitizer
# make test-tsan   the tests of threaded code under ThreadSanitizer
# make test-bare   the tests of input, built with clang and without the optional libraries
# make test-neon   the NEON scanner against its scalar twin, under qemu
# make test-dist   the tarball and the .deb

TESTS ?= $(wildcard tests/*.bats)
SANITIZED = $(AFRESH) CFLAGS='-O1 -g' run-tests

.PHONY: test test-setup run-tests test-crash test-asan test-tsan test-bare test-neon test-dist

test-setup:
	@$(NEED) $(BUILD_PACKAGES) $(TEST_PACKAGES)

test: test-setup
	@$(MAKE) $(AFRESH) run-tests

run-tests: all $(UNIT_TESTS) $(BUILD)/sheet-reference
	@TL_BUILD='$(abspath $(BUILD))' TL_SANITIZE='$(SANITIZE)' tests/run.sh $(TESTS)

test-crash: test-setup
	@$(MAKE) $(AFRESH) all $(UNIT_TESTS)
	@tests/crash.sh $(BUILD) $(TESTS)

test-asan: test-setup
	@$(MAKE) $(SANITIZED) BUILD=$(BUILD)/asan SANITIZE=address,undefined

test-tsan: test-setup
	@$(MAKE) $(SANITIZED) BUILD=$(BUILD)/tsan SANITIZE=thread \
		TESTS='tests/threads.bats tests/memory.bats'

test-bare: test-setup
	@$(NEED) clang
	@$(MAKE) $(AFRESH) run-tests BUILD=$(BUILD)/bare CC=clang CFLAGS=-O1 ISAL=0 ZSTD=0 \
		TESTS='tests/unit.bats tests/tl-parse.bats tests/damage.bats tests/threads.bats'

test-neon:
	@$(NEED) gcc-aarch64-linux-gnu? libc6-dev-arm64-cross? qemu-user libjsmn-dev
	@mkdir -p $(BUILD)/neon
	aarch64-linux-gnu-gcc -O2 -static $(TL_CPPFLAGS) -idirafter /usr/include $(TL_CFLAGS) \
		-o $(BUILD)/neon/scanner tests/unit/scanner.c $(filter-out %/cursor.c %/templates.c,$(wildcard lib/json/*.c)) \
		$(addprefix lib/base/,arena.c buffer.c error.c memory.c number.c pages.c text.c thread.c \
		utf8.c) -lm
	qemu-aarch64 $(BUILD)/neon/scanner neon

test-dist: test-setup dist
	@TL_BUILD='$(abspath $(BUILD))' tests/run.sh tests/dist/*.bats
