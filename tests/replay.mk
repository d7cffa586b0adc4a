# make test-replay  runs what tl-replay writes, on CPU PyTorch. TL_TEST_PYTHON names the interpreter.

.PHONY: test-replay
test-replay: test-setup
	@$(MAKE) $(AFRESH) all
	@TL_TEST_PYTHON=$$(tests/torch-python.sh '$(abspath $(BUILD))/torch') && export TL_TEST_PYTHON && \
		TL_BUILD='$(abspath $(BUILD))' bats tests/replay-runner.bats
