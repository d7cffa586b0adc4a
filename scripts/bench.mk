# make bench runs every benchmark; BENCH=report runs one. They print figures and assert nothing.

BENCH ?= report $(filter-out report,$(basename $(notdir $(wildcard scripts/bench/*.sh))))
BENCH_SCRATCH ?= $(BUILD)/bench

.PHONY: bench

bench:
	@$(NEED) $(BUILD_PACKAGES) time python3
	@$(MAKE) $(AFRESH) -s all
	@for name in $(BENCH); do \
		echo "== $$name"; scripts/bench/$$name.sh $(BUILD)/bin $(BENCH_SCRATCH) || exit; echo; \
	done
