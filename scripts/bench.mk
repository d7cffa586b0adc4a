# make bench prints the table of docs/performance.md, and asserts nothing. BENCH selects its rows:
# targets, usual, memory, cross, or a regular expression. BENCH=ranks times jobs of many ranks, as
# BENCH=usual also does. RUNS sets how often each is timed; BEFORE=DIR times those programs too.

BENCH ?= usual
BENCH_SCRATCH ?= $(BUILD)/bench

.PHONY: bench

$(BUILD)/xplane-generate: $(BUILD)/obj/scripts/bench/xplane-generate.o $(BUILD)/libtl.a
	$(call show,LINK)
	$(QUIET)$(LINK) -o $@ $^ $(TL_LDLIBS) $(LDLIBS)

bench:
	@$(NEED) $(BUILD_PACKAGES) time sqlite3 python3 python3-venv?
	@$(MAKE) $(AFRESH) -s all $(BUILD)/xplane-generate
ifneq ($(BENCH),ranks)
	@scripts/bench/bench.py $(BUILD) $(BENCH_SCRATCH) '$(BENCH)' $(RUNS:%=--runs %) \
		$(BEFORE:%=--before %)
endif
ifneq ($(filter usual ranks,$(BENCH)),)
	@echo; scripts/bench/ranks.sh $(BUILD)/bin $(BENCH_SCRATCH)
endif
