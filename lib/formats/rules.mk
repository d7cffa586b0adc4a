# A schema lib/formats/NAME/FILE.proto is compiled, and included as "formats/NAME/FILE.pb-c.h".
PROTOC_C ?= protoc-c
SCHEMAS := $(sort $(wildcard lib/formats/*/*.proto))
GENERATED_SOURCES += $(SCHEMAS:lib/%.proto=$(BUILD)/generated/%.pb-c.c)
GENERATED_HEADERS += $(SCHEMAS:lib/%.proto=$(BUILD)/generated/%.pb-c.h)
TL_LDLIBS += -lprotobuf-c

$(BUILD)/generated/%.pb-c.c $(BUILD)/generated/%.pb-c.h: lib/%.proto
	$(call show,PROTO)
	$(QUIET)$(PROTOC_C) --proto_path=lib --c_out=$(BUILD)/generated $<
