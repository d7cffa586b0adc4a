# make lint checks; make format rewrites the C files.

tracked = $(sort $(shell find $(1) -type f \( $(2) \) ! -path '*/__pycache__/*'))
C_FILES = $(call tracked,filters lib scripts tests,-name '*.[ch]')
SHELL_FILES = $(call tracked,scripts tests,-name '*.sh' -o -name '*.bash' -o -name '*.bats') .ci/run
PYTHON_SOURCES = $(call tracked,lib scripts,-name '*.py')
PYTHON_TESTS = $(call tracked,tests,-name '*.py')

.PHONY: lint format lint-format lint-tidy lint-shell lint-man lint-python lint-symbols lint-layers \
	lint-headers lint-circles lint-free

lint:
	@$(NEED) $(BUILD_PACKAGES) $(LINT_PACKAGES)
	@$(MAKE) $(AFRESH) -k lint-format lint-man lint-python lint-shell lint-symbols lint-layers \
		lint-headers lint-circles lint-free lint-tidy

format:
	@clang-format -i $(C_FILES)

lint-format:
	@echo clang-format; clang-format --dry-run -Werror $(C_FILES)

lint-tidy: $(GENERATED_HEADERS)
	@echo clang-tidy; printf '%s\n' $(filter %.c,$(C_FILES)) | xargs -n 8 -P "$$(nproc)" sh -c \
		'clang-tidy --quiet "$$@" -- -std=c11 -fno-caret-diagnostics -Ilib $(TL_CPPFLAGS)' tidy

# Of two definitions in one archive, the linker takes the first without a word.
lint-symbols: $(BUILD)/libtl.a
	@echo symbols; nm -g --defined-only $< | awk 'NF == 3 && seen[$$3]++ \
		{ print $$3 " is defined twice"; failed = 1 } END { exit failed }'

lint-layers:
	@echo layers; scripts/check-layers.sh

# No name may mean two things. scan_*.h are bodies, which each vector kernel includes for itself.
lint-headers: $(GENERATED_HEADERS)
	@echo headers; printf '#include "%s"\n' $(filter-out lib/json/scan_%,$(filter lib/%.h,$(C_FILES))) | \
		$(COMPILE) -Werror -fsyntax-only -xc -

lint-circles: $(LIB_OBJECTS)
	@echo circles; scripts/check-circles.sh $(BUILD)/obj $(LIB_SOURCES)

# A large block is not the C library's.
lint-free:
	@echo free; ! grep -nE '(^|[^_[:alnum:]])(free|realloc)\(' \
		$(filter-out lib/base/memory.c lib/base/pages.c scripts/%,$(C_FILES))

lint-shell:
	@echo shellcheck; shellcheck -x $(SHELL_FILES)

lint-man:
	@echo mandoc; mandoc -Tlint -Wwarning man/*

lint-python:
	@echo flake8; flake8 $(PYTHON_SOURCES) $(PYTHON_TESTS)
	@echo mypy; mypy --strict --ignore-missing-imports --cache-dir $(BUILD)/mypy $(PYTHON_SOURCES)
