# make fuzz runs each libFuzzer target of tests/fuzz for FUZZ_SECONDS, under ASan and UBSan.
# FUZZ=parse runs one. Inputs gather in $(BUILD)/fuzz/corpus, and crashes land beside them.
# The limit on one allocation leaves room for the 2 GiB window that a zstd frame may ask for.

FUZZ ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_SECONDS ?= 600
FUZZERS := $(FUZZ:%=$(BUILD)/fuzzers/%)
FUZZ_BUILD = $(AFRESH) BUILD=$(BUILD)/fuzz CC=$(FUZZ_CC) CFLAGS='-O1 -g' \
	SANITIZE=fuzzer-no-link,address,undefined
FUZZ_CC ?= clang

.PHONY: fuzz fuzz-build fuzzers

$(FUZZERS): $(BUILD)/fuzzers/%: $(BUILD)/obj/tests/fuzz/%.o $(BUILD)/libtl.a
	$(call show,LINK)
	$(QUIET)$(LINK) -fsanitize=fuzzer -o $@ $^ $(TL_LDLIBS) $(LDLIBS)

fuzzers: $(FUZZERS)

fuzz-build: test-setup
	@$(NEED) clang libclang-rt-dev?
	@$(MAKE) $(AFRESH) all
	@$(MAKE) $(FUZZ_BUILD) fuzzers
	@tests/fuzz/seed.sh $(BUILD)/bin $(BUILD)/fuzz/corpus

fuzz: fuzz-build
	@cd $(BUILD)/fuzz && printf '%s\n' $(FUZZ) | xargs -P "$$(nproc)" -I NAME sh -c \
		'mkdir -p corpus/NAME; fuzzers/NAME -max_total_time=$(FUZZ_SECONDS) -max_len=65536 \
		-timeout=20 -malloc_limit_mb=4096 -close_fd_mask=3 -artifact_prefix=NAME- corpus/NAME 2>NAME.log; \
		status=$$?; echo "NAME: $$(tail -n 1 NAME.log)"; exit $$status'
