# make test-html   tries the pages of tl-html in headless Chromium, which it installs if need be;
#                  SCREENSHOTS=DIR keeps pictures of them, wide and narrow, light and dark

.PHONY: test-html

test-html:
	@$(NEED) $(BUILD_PACKAGES) chromium? fonts-dejavu-core python3
	@$(MAKE) $(AFRESH) all
	@PATH="$(abspath $(BUILD))/bin:$$PATH" SCREENSHOTS='$(SCREENSHOTS)' \
		timeout 600 python3 -B tests/html/test_pages.py
