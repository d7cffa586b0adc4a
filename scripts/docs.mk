# make docs  rewrites the references of columns in the manual from the fields in lib/.

.PHONY: docs

$(BUILD)/sheet-reference: $(BUILD)/obj/scripts/sheet-reference.o $(BUILD)/libtl.a
	$(call show,LINK)
	$(QUIET)$(LINK) -o $@ $^ $(TL_LDLIBS) $(LDLIBS)

# Each page keeps its own text down to the comment that names this target.
docs: $(BUILD)/sheet-reference
	@set -e; for page in sheets layouts; do \
		{ sed '/^<!-- make docs/q' docs/$$page.md && $< $$page; } >$(BUILD)/$$page.md; \
		cp $(BUILD)/$$page.md docs/$$page.md; \
	done
