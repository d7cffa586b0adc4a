TL_LDLIBS += -lcsv -lxlsxwriter -lminizip

# The page's style and script become the C strings that render/assets.h declares.
RENDER_ASSETS := lib/render/chart/chart.css lib/render/html/page.css lib/render/html/timeline.css \
	$(BUILD)/generated/page.js
PAGE_SCRIPTS := common theme charts sheets panels canvas details timeline gestures findings
GENERATED_SOURCES += $(BUILD)/generated/render_assets.c

$(BUILD)/generated/render_assets.c: $(RENDER_ASSETS)
	$(call show,EMBED)
	$(QUIET)for file in $^; do \
		echo "const char tl_$$(basename $$file | tr . _)[] = {"; \
		od -An -v -tx1 $$file | sed "s/[0-9a-f][0-9a-f]/'\\\\x&',/g"; \
		echo "0};"; \
	done >$@

$(BUILD)/generated/page.js: $(PAGE_SCRIPTS:%=lib/render/html/script/%.js)
	$(call show,JOIN)
	$(QUIET)cat $^ >$@
