# make         builds the programs into build/bin, and installs nothing
# make demo    installs what is missing, builds, and reports on a sample trace
# make test    installs what is missing, builds, and runs the tests
# make lint    runs the formatter's check and the linters
#
# BUILD=DIR builds elsewhere. WERROR=1 makes warnings errors. SANITIZE=address,undefined adds
# sanitizers. ISAL=0 and ZSTD=0 leave out the optional libraries.
# A folder of lib/ with rules of its own keeps them in a rules.mk there.

BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

has_package = $(shell $(PKG_CONFIG) --exists $(1) 2>/dev/null && echo 1 || echo 0)
ifndef ISAL
ISAL := $(call has_package,libisal)
endif
ifndef ZSTD
ZSTD := $(call has_package,libzstd)
endif

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla -Wno-missing-field-initializers -Wno-format-zero-length
TL_CPPFLAGS := -D_GNU_SOURCE -iquote lib -iquote $(BUILD)/generated
# Contracted multiply-adds would make results differ between CPUs.
TL_CFLAGS := -std=c11 -pthread -ffp-contract=off $(WARNINGS) $(if $(WERROR),-Werror)
TL_LDLIBS := -lz -lm
ifeq ($(ISAL),1)
TL_CPPFLAGS += -DTL_HAVE_ISAL
TL_LDLIBS += -lisal
endif
ifeq ($(ZSTD),1)
TL_CPPFLAGS += -DTL_HAVE_ZSTD
TL_LDLIBS += -lzstd
endif
ifdef SANITIZE
TL_CFLAGS += -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer
endif

LIB_SOURCES := $(sort $(wildcard lib/*.c lib/*/*.c lib/*/*/*.c))
FILTERS := $(patsubst filters/%.c,$(BUILD)/bin/%,$(wildcard filters/*.c))
DRIVERS := $(patsubst scripts/drivers/%.sh,$(BUILD)/bin/%,$(wildcard scripts/drivers/*.sh))
WRAPPER_TABLES := $(wildcard scripts/compat/TraceLens_*.sh)
WRAPPERS := $(patsubst scripts/compat/%.sh,$(BUILD)/bin/%,$(WRAPPER_TABLES))
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/*.c))
# A rules.mk may add to these, and to TL_CPPFLAGS and TL_LDLIBS.
GENERATED_HEADERS := $(BUILD)/generated/formats.def
GENERATED_SOURCES :=
SHARED_FILES := $(patsubst scripts/helpers/%,$(BUILD)/share/tl/%,$(wildcard scripts/helpers/*.*))

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all clean FORCE

include $(sort $(wildcard lib/*/rules.mk lib/*/*/rules.mk))

COMPILE = $(CC) $(TL_CPPFLAGS) $(CPPFLAGS) $(TL_CFLAGS) $(CFLAGS)
LINK = $(CC) $(TL_CFLAGS) $(CFLAGS) -Wl,--as-needed $(LDFLAGS)
LIB_OBJECTS := $(LIB_SOURCES:%.c=$(BUILD)/obj/%.o) $(GENERATED_SOURCES:.c=.o)

all: $(FILTERS) $(DRIVERS) $(WRAPPERS) $(SHARED_FILES)

# Writes its arguments, a line each, to the target, unless that would change nothing.
record = @mkdir -p $(@D); printf '%s\n' $(1) | cmp -s - $@ || printf '%s\n' $(1) >$@
show = @$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,printf '  %-5s %s\n' $(1) $@;) mkdir -p $(@D)
QUIET := $(if $(V),,@)

$(BUILD)/flags: FORCE
	$(call record,'$(subst ','\'',$(COMPILE) $(LDFLAGS))')

$(BUILD)/objects: FORCE
	$(call record,$(LIB_OBJECTS))

$(BUILD)/generated/formats.def: FORCE
	$(call record,$(patsubst lib/formats/%/,'TL_FORMAT(%)',$(sort $(dir $(wildcard lib/formats/*/*.c)))))

$(BUILD)/obj/%.o: %.c $(BUILD)/flags | $(GENERATED_HEADERS)
	$(call show,CC)
	$(QUIET)$(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/generated/%.o: $(BUILD)/generated/%.c $(BUILD)/flags | $(GENERATED_HEADERS)
	$(call show,CC)
	$(QUIET)$(COMPILE) -w -c -o $@ $<

$(BUILD)/libtl.a: $(LIB_OBJECTS) $(BUILD)/objects
	$(call show,AR)
	$(QUIET)rm -f $@ && $(AR) qcs $@ $(LIB_OBJECTS)

$(FILTERS): $(BUILD)/bin/%: $(BUILD)/obj/filters/%.o $(BUILD)/libtl.a
	$(call show,LINK)
	$(QUIET)$(LINK) -o $@ $^ $(TL_LDLIBS) $(LDLIBS)

$(UNIT_TESTS): $(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/libtl.a
	$(call show,LINK)
	$(QUIET)$(LINK) -o $@ $^ $(TL_LDLIBS) $(LDLIBS)

$(DRIVERS): $(BUILD)/bin/%: scripts/drivers/%.sh
	$(call show,COPY)
	$(QUIET)install -m 755 $< $@

$(WRAPPERS): $(BUILD)/bin/%: scripts/compat/%.sh
	$(call show,COPY)
	$(QUIET)install -m 755 $< $@

$(SHARED_FILES): $(BUILD)/share/tl/%: scripts/helpers/%
	$(call show,COPY)
	$(QUIET)cp -p $< $@

clean:
	rm -rf $(BUILD)

include $(sort $(wildcard tests/*.mk scripts/*.mk))
-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d $(BUILD)/obj/*/*/*/*.d)
