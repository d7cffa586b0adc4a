# The Python that tl-record puts in a program's PYTHONPATH, in a folder that holds nothing else.

RECORDER := $(patsubst scripts/%,$(BUILD)/share/tl/%,$(wildcard scripts/record/*.py))

all: $(RECORDER)

$(RECORDER): $(BUILD)/share/tl/%: scripts/%
	$(call show,COPY)
	$(QUIET)cp -p $< $@
