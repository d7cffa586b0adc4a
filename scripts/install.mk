# make install           programs, manual, completions, examples and libtl, under $(DESTDIR)$(PREFIX)
# make install-compat    the same, and the TraceLens_* commands
# make uninstall         removes what either installed
# make dist              a relocatable tarball and two .deb files, in $(BUILD)/dist

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*define TL_VERSION "\(.*\)"/\1/p' lib/base/options.h)
PUBLIC_OBJECTS := $(filter $(addprefix $(BUILD)/obj/lib/,public/% base/% json/% stream/%),$(LIB_OBJECTS))
COMPLETIONS := $(patsubst $(BUILD)/bin/%,$(BUILD)/completions/%,$(FILTERS) $(DRIVERS))
PORTABLE_FILTERS := $(FILTERS:$(BUILD)/bin/%=$(BUILD)/portable/%)
# These reach the scripts through the environment, so that a path may hold any character.
PACKAGING := install install-compat uninstall dist
$(PACKAGING): export TL_ROOT = $(DESTDIR)$(PREFIX)
$(PACKAGING): export TL_BUILD = $(BUILD)

.PHONY: $(PACKAGING)

all: $(BUILD)/lib/libtl.a $(BUILD)/lib/tl.pc $(COMPLETIONS)

$(COMPLETIONS): $(BUILD)/completions/%: $(BUILD)/bin/% $(SHARED_FILES) \
		$(wildcard scripts/package/complete-*.awk)
	@mkdir -p $(@D)
	$(QUIET)$< --list-options >$@.tsv
	$(QUIET)awk -v program=$* -f scripts/package/complete-zsh.awk $@.tsv >$(@D)/_$*
	$(QUIET)awk -v program=$* -f scripts/package/complete-bash.awk $@.tsv >$@

# One object, in which only the names that tl.h declares are visible.
$(BUILD)/lib/libtl.a: $(PUBLIC_OBJECTS) lib/tl.h
	$(call show,AR)
	$(QUIET)grep -o 'tl_filter_[a-z_]*(' lib/tl.h | tr -d '(' >$(@D)/exported
	$(QUIET)$(LD) -r -o $(@D)/tl.o $(PUBLIC_OBJECTS)
	$(QUIET)objcopy --keep-global-symbols=$(@D)/exported $(@D)/tl.o
	$(QUIET)rm -f $@ && $(AR) qcs $@ $(@D)/tl.o && rm $(@D)/tl.o $(@D)/exported

$(BUILD)/lib/tl.pc: FORCE
	$(call record,'prefix=$${pcfiledir}/../..' '' 'Name: tl' "Description: Filters of tl's stream of trace events" \
		'Version: $(VERSION)' 'Cflags: -I$${prefix}/include' \
		'Libs: -L$${prefix}/lib -ltl $(filter -lz -lm -lisal -lzstd,$(sort $(TL_LDLIBS))) -pthread')

# An RPATH, unlike a RUNPATH, also serves the bundled libraries' own needs.
$(PORTABLE_FILTERS): $(BUILD)/portable/%: $(BUILD)/obj/filters/%.o $(BUILD)/libtl.a
	$(call show,LINK)
	$(QUIET)$(LINK) -s -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib/tl' -o $@ $^ $(TL_LDLIBS) $(LDLIBS)

install: all
	@scripts/package/install.sh core

install-compat: install
	@scripts/package/install.sh compat

uninstall:
	@scripts/package/install.sh remove

dist:
	@$(NEED) $(BUILD_PACKAGES) dpkg-dev
	@$(MAKE) $(AFRESH) all $(PORTABLE_FILTERS)
	@scripts/package/dist.sh $(VERSION)
