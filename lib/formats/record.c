#include "formats/record.h"

#include "formats/metadata.h"
#include "formats/spelling.h"

/* Correlation ids are unique only within a process, but one source links by them alone. So those
 * of a source's Nth process are raised by N times this. */
#define CORRELATION_STRIDE INT64_C(1000000000000)

/* The first word that a domain's name holds decides. */
static const struct {
    const char *word;
    tl_kind kind;
    const char *domain;
} domains[] = {
    {"hip_", TL_KIND_API, NULL},       {"hsa_", TL_KIND_API, "hsa"},
    {"rccl_", TL_KIND_API, "rccl"},    {"marker", TL_KIND_RANGE, NULL},
    {"cuda_api", TL_KIND_API, "cuda"}, {"cupti", TL_KIND_API, "cuda"},
    {"_api", TL_KIND_API, "other"},
};

void tl_record_clear(tl_record *record, tl_kind kind) {
    record->kind = kind;
#pragma GCC unroll 32
    for (size_t field = 0; field < TL_RECORD_FIELD_COUNT; field++)
        record->values[field] = TL_MISSING;
    record->name = TL_ABSENT;
    record->short_name = TL_ABSENT;
    record->tags = TL_ABSENT;
    record->domain = NULL;
}

void tl_record_set_domain(tl_record *record, tl_text domain) {
    record->kind = TL_KIND_RANGE;
    record->domain = NULL;
    for (size_t i = 0; i < TL_COUNT_OF(domains); i++) {
        if (tl_text_has_any_case(domain, domains[i].word)) {
            record->kind = domains[i].kind;
            record->domain = domains[i].domain;
            return;
        }
    }
}

void tl_symbols_add(tl_symbols *table, uint64_t id, tl_symbol symbol) {
    tl_map_set(&table->place_of_id, id, (uint32_t)table->symbols.count);
    TL_PUSH(table->symbols, symbol);
}

void tl_symbols_free(tl_symbols *table) {
    tl_map_free(&table->place_of_id);
    TL_RELEASE(table->symbols);
}

void tl_record_set_symbol(tl_record *record, const tl_symbols *table, uint64_t id) {
    uint32_t place = tl_map_get(&table->place_of_id, id);
    if (place == TL_NONE)
        return;
    const tl_symbol *symbol = &table->symbols.items[place];
    record->name = symbol->name;
    record->short_name = symbol->short_name;
    record->values[TL_RECORD_REGISTERS] = symbol->registers;
    record->values[TL_RECORD_ACCUMULATION_REGISTERS] = symbol->accumulation_registers;
    record->values[TL_RECORD_SCALAR_REGISTERS] = symbol->scalar_registers;
}

int64_t tl_agent_number(tl_text text) {
    size_t start = text.size;
    while (start && tl_is_digit(text.data[start - 1]))
        start--;
    int64_t number;
    return tl_parse_integer(tl_text_after(text, start), &number) ? number : TL_MISSING;
}

/* Numbers keys in order of first appearance. True if this one is new. */
static bool enrol(tl_map *map, uint64_t key, uint32_t *place) {
    *place = tl_map_get(map, key);
    if (*place != TL_NONE)
        return false;
    *place = (uint32_t)map->count;
    tl_map_set(map, key, *place);
    return true;
}

static void put_known(tl_buffer *out, const char *key, int64_t value) {
    if (value != TL_MISSING)
        tl_put_tag_integer(out, key, value);
}

void tl_recorder_open(tl_recorder *recorder, tl_source *source) {
    *recorder = (tl_recorder){source, .spellings = TL_NEW(tl_spellings, 1)};
    tl_source_begin(source, -1);
    /* These profilers record GPU work whether or not they trace the calls that launch it. */
    tl_put_string(tl_source_begin_fact(recorder->source, TL_FACT_META), "\tcount_unlinked=true\n");
}

void tl_recorder_close(tl_recorder *recorder) {
    tl_map_free(&recorder->origins);
    tl_map_free(&recorder->described);
    tl_map_free(&recorder->devices);
    tl_map_free(&recorder->streams);
    tl_spellings_free(recorder->spellings);
    tl_free(recorder->spellings);
}

bool tl_recorder_stop(tl_recorder *recorder, tl_fault why, uint64_t offset, tl_error *error) {
    tl_source *source = recorder->source;
    if (!source->next_uid)
        return tl_fail(error,
                       "%s:byte %llu: the file is %s before its first event; copy or record it "
                       "again",
                       source->name, (unsigned long long)offset,
                       why == TL_FAULT_TRUNCATED ? "truncated" : "corrupt");
    tl_note_fault(&source->faults, why, 1, 0, "everything from byte %llu on",
                  (unsigned long long)offset);
    return true;
}

bool tl_recorder_end_json(tl_recorder *recorder, const tl_json_cursor *cursor,
                          tl_json_result result, tl_error *error) {
    if (!tl_input_check(cursor->input, error))
        return false;
    if (cursor->repairs)
        tl_note_fault(&recorder->source->faults, TL_FAULT_REPAIRED, (int64_t)cursor->repairs, 0,
                      "first: byte %llu", (unsigned long long)cursor->first_repair);
    uint64_t offset = tl_input_offset(cursor->input);
    if (cursor->truncated || result == TL_JSON_CUT)
        return tl_recorder_stop(recorder, TL_FAULT_TRUNCATED, offset, error);
    if (result == TL_JSON_GARBLED)
        return tl_recorder_stop(recorder, TL_FAULT_GARBLED, offset, error);
    return result == TL_JSON_READ || tl_json_fail(cursor, result, error);
}

void tl_recorder_put_meta(tl_recorder *recorder, const char *key, int64_t value) {
    if (value == TL_MISSING)
        return;
    tl_buffer *out = tl_source_begin_fact(recorder->source, TL_FACT_META);
    tl_put_tag_integer(out, key, value);
    tl_put_char(out, '\n');
}

void tl_recorder_put_device(tl_recorder *recorder, const tl_device *device) {
    uint32_t place;
    if (!enrol(&recorder->described, (uint64_t)device->id, &place))
        return;
    tl_buffer *out = tl_source_begin_fact(recorder->source, TL_FACT_DEVICE);
    put_known(out, "id", device->id);
    tl_text name = device->name.size ? device->name : device->architecture;
    if (name.size)
        tl_put_tag_text(out, "name", name);
    put_known(out, "totalGlobalMem", device->memory_bytes);
    put_known(out, "numSms", device->compute_units);
    if (device->architecture.size)
        tl_put_tag_text(out, "architecture", device->architecture);
    put_known(out, "handle", device->handle);
    tl_put_char(out, '\n');
}

void tl_recorder_put_name(tl_recorder *recorder, int64_t process, int64_t thread, tl_text name) {
    if (thread == TL_MISSING && !recorder->source->settings->all_metadata)
        name = tl_program_name(name);
    if (!name.size)
        return;
    tl_buffer *out = tl_source_begin_fact(recorder->source,
                                          thread == TL_MISSING ? TL_FACT_PROCESS : TL_FACT_THREAD);
    tl_put_tag_integer(out, "pid", tl_known_or(process, 0));
    put_known(out, "tid", thread);
    tl_put_tag_text(out, "name", name);
    tl_put_char(out, '\n');
}

/* Names each GPU and stream once, for viewers. */
static void introduce(tl_recorder *recorder, const tl_record *record, int64_t device,
                      int64_t lane) {
    uint32_t place;
    if (!enrol(&recorder->streams, tl_pair((uint32_t)device, (uint32_t)lane), &place))
        return;
    if (enrol(&recorder->devices, (uint64_t)device, &place))
        tl_put_format(tl_source_begin_fact(recorder->source, TL_FACT_PROCESS),
                      "\tpid=%lld\tname=\"GPU %lld\"\tlabel=\"GPU %lld\"\n", (long long)device,
                      (long long)device, (long long)device);
    tl_buffer *out = tl_source_begin_fact(recorder->source, TL_FACT_THREAD);
    tl_put_format(out, "\tpid=%lld\ttid=%lld\tname=", (long long)device, (long long)lane);
    bool has_stream = record->values[TL_RECORD_STREAM] != TL_MISSING;
    if (!has_stream && lane < 0)
        tl_put_string(out, "\"copies\"\n");
    else
        tl_put_format(out, "\"%s %lld\"\n", has_stream ? "stream" : "queue", (long long)lane);
}

int64_t tl_recorder_correlation(tl_recorder *recorder, const tl_record *record, int64_t id) {
    const int64_t *values = record->values;
    uint32_t place;
    int64_t raise;
    int64_t origin = tl_known_or(values[TL_RECORD_ORIGIN], values[TL_RECORD_PROCESS]);
    if (!recorder->origins.count)
        recorder->first_origin = origin;
    else if (origin == recorder->first_origin)
        return id;
    enrol(&recorder->origins, (uint64_t)origin, &place);
    if (id == TL_MISSING || __builtin_mul_overflow(CORRELATION_STRIDE, place, &raise))
        return TL_MISSING;
    return tl_add(id, raise);
}

/* They go before the other tags, which like events then have in common (tree/tags.h). */
static void put_ids(tl_recorder *recorder, const tl_record *record, const tl_emitted_range *range,
                    tl_buffer *out) {
    const int64_t *values = record->values;
    if (record->kind == TL_KIND_RANGE || record->kind == TL_KIND_OP) {
        if (range->kind == TL_KIND_OP)
            tl_put_emitted_sequence(out, range->sequence);
        return;
    }
    tl_put_known_tag(out, TL_TEXT("\tcorr="),
                     tl_recorder_correlation(recorder, record, values[TL_RECORD_CORRELATION]));
    tl_put_known_tag(out, TL_TEXT("\tdispatch="), values[TL_RECORD_DISPATCH]);
}

static bool has_sound_times(tl_source *source, const tl_record *record) {
    int64_t start_ns = record->values[TL_RECORD_START_NS];
    int64_t end_ns = record->values[TL_RECORD_END_NS];
    bool placed = start_ns > -TL_TIME_LIMIT_NS && start_ns < TL_TIME_LIMIT_NS;
    if (placed && end_ns >= start_ns && end_ns < TL_TIME_LIMIT_NS &&
        end_ns - start_ns < TL_TIME_LIMIT_NS)
        return true;
    tl_note_fault(&source->faults, placed ? TL_FAULT_BAD_DURATION : TL_FAULT_NO_TIMESTAMP, 1, 0,
                  "first: %.*s", TL_BRIEF(record->name));
    return false;
}

bool tl_recorder_put(tl_recorder *recorder, const tl_record *record, tl_error *error) {
    tl_source *source = recorder->source;
    const int64_t *values = record->values;
    if (source->next_uid == TL_ROOT - 1)
        return tl_fail(error, "%s: too many events to number; record a shorter window",
                       source->name);
    uint32_t uid = source->next_uid++;
    tl_emitted_range range = record->kind == TL_KIND_RANGE
                                 ? tl_read_emitted_range(record->name)
                                 : (tl_emitted_range){record->kind, record->name};
    if (!has_sound_times(source, record) || !tl_source_wants(source, range.kind))
        return true;
    tl_buffer *tags = &source->tags;
    put_ids(recorder, record, &range, tags);
    bool is_new;
    const tl_spelling *like =
        tl_spell_record(recorder->spellings, record, &range, tags->size > 0, &is_new);
    if (is_new && tl_kind_is_gpu(record->kind))
        introduce(recorder, record, like->thread.pid, like->thread.tid);
    tl_event event = {range.kind,
                      source->rank,
                      uid,
                      TL_NONE,
                      .start_ns = values[TL_RECORD_START_NS],
                      .dur_ns = values[TL_RECORD_END_NS] - values[TL_RECORD_START_NS],
                      .name = like->name};
    tl_put_on_thread(&event, &like->thread);
    tl_put(tags, like->tags);
    return tl_source_put_like(source, &event, like->pattern, error);
}
