# The runner's files become arrays of bytes, named after them.
REPLAY_RUNNER := $(addprefix lib/replay/runner/,utils.py batched_replay.py batched_replay_readme.md)
GENERATED_SOURCES += $(BUILD)/generated/replay_runner.c

$(BUILD)/generated/replay_runner.c: $(REPLAY_RUNNER) lib/replay/rules.mk
	$(call show,EMBED)
	$(QUIET)for file in $(REPLAY_RUNNER); do \
		name=$${file##*/}; \
		echo "const char tl_runner_$${name%.*}[] = {"; \
		od -An -v -tu1 $$file | sed 's/[0-9][0-9]*/&,/g'; \
		echo '0};'; \
	done >$@
