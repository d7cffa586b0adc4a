# What each job needs of a Debian or Ubuntu system. A name that ends in ? is optional.

BUILD_PACKAGES := gcc libc6-dev pkg-config libjsmn-dev zlib1g-dev libprotobuf-c-dev \
	protobuf-c-compiler libcsv-dev libxlsxwriter-dev libsqlite3-dev libminizip-dev libexpat1-dev \
	libpcre2-dev libisal-dev? libzstd-dev?
TEST_PACKAGES := bats mawk gawk jq zstd zip unzip zsh sqlite3 bsdutils procps python3 \
	python3-openpyxl
LINT_PACKAGES := clang-format clang-tidy shellcheck mandoc flake8 mypy

NEED := scripts/need-packages.sh
# For the make that follows an installation, which must look for the libraries afresh.
AFRESH = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc 2>/dev/null || echo 1))

.PHONY: setup demo

setup:
	@$(NEED) $(BUILD_PACKAGES)

demo: setup
	@echo "Building into $(BUILD)/bin"
	@$(MAKE) $(AFRESH) -s all
	$(BUILD)/bin/tl-report -o $(BUILD)/demo.xlsx tests/data/job
