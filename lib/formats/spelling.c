#include "formats/spelling.h"

#include "base/intern.h"

/* At either limit, all spellings are forgotten. */
enum { MOST_SPELLINGS = 1 << 14, MOST_BYTES = 16 << 20 };

/* A tab, a key and its equals sign. */
#define KEY(name) TL_STATIC_TEXT("\t" name "=")

enum { AXES = 3 };

/* Where PyTorch's profiler has a name for a value, that is its tag. */
static const tl_text tag_keys[TL_RECORD_FIELD_COUNT] = {
    [TL_RECORD_PROCESS] = KEY("process"),
    [TL_RECORD_THREAD] = KEY("thread"),
    [TL_RECORD_DEVICE] = KEY("device"),
    [TL_RECORD_STREAM] = KEY("stream"),
    [TL_RECORD_QUEUE] = KEY("queue"),
    [TL_RECORD_OPERATION] = KEY("operation"),
    [TL_RECORD_GRAPH] = KEY("graph id"),
    [TL_RECORD_BYTES] = KEY("bytes"),
    [TL_RECORD_SOURCE_AGENT] = KEY("src_agent"),
    [TL_RECORD_TARGET_AGENT] = KEY("dst_agent"),
    [TL_RECORD_SHARED_BYTES] = KEY("shared memory"),
    [TL_RECORD_SCRATCH_BYTES] = KEY("scratch"),
    [TL_RECORD_REGISTERS] = KEY("registers per thread"),
    [TL_RECORD_ACCUMULATION_REGISTERS] = KEY("agprs"),
    [TL_RECORD_SCALAR_REGISTERS] = KEY("sgprs"),
};

/* What some formats add to the name of a kernel, after the symbol of its descriptor. */
#define DESCRIPTOR ".kd"
#define CLONE " [clone " DESCRIPTOR "]"

void tl_spellings_free(tl_spellings *spellings) {
    TL_RELEASE(spellings->known);
    tl_map_free(&spellings->place_of_hash);
    tl_arena_free(&spellings->arena);
    tl_buffer_free(&spellings->tags);
    tl_predictor_free(&spellings->order);
}

/* A copy is drawn on the GPU that it reads, or from the host on the GPU that it writes. */
static int64_t device_of(const tl_record *record) {
    const int64_t *values = record->values;
    int64_t device = tl_known_or(values[TL_RECORD_DEVICE], values[TL_RECORD_AGENT]);
    if (device != TL_MISSING)
        return device;
    bool from_host = tl_text_has(record->name, "HOST_TO");
    return tl_known_or(values[from_host ? TL_RECORD_TARGET_AGENT : TL_RECORD_SOURCE_AGENT], 0);
}

/* Without streams, kernels are drawn by queue, and copies, which have none, beside the queues. */
static int64_t lane_of(const tl_record *record) {
    int64_t queue =
        tl_known_or(record->values[TL_RECORD_QUEUE], record->kind == TL_KIND_KERNEL ? 0 : -1);
    return tl_known_or(record->values[TL_RECORD_STREAM], queue);
}

static void put_axes(tl_buffer *out, tl_text opening, const int64_t *axes) {
    if (axes[0] == TL_MISSING)
        return;
    tl_put(out, opening);
    for (size_t axis = 0; axis < AXES; axis++) {
        tl_put_integer(out, tl_known_or(axes[axis], 1));
        tl_put_char(out, axis + 1 < AXES ? ',' : ']');
    }
}

/* `grid` is always in blocks. Work-items are given too if they do not fill the last block. */
static void put_geometry(tl_buffer *out, const int64_t *values) {
    const int64_t *block = values + TL_RECORD_BLOCK_X;
    const int64_t *work = values + TL_RECORD_WORK_X;
    int64_t grid[AXES];
    memcpy(grid, values + TL_RECORD_GRID_X, sizeof grid);
    bool whole = true;
    for (size_t axis = 0; axis < AXES; axis++) {
        if (work[axis] == TL_MISSING)
            continue;
        bool partial = block[axis] <= 0 || work[axis] % block[axis] != 0;
        if (block[axis] > 0)
            grid[axis] = work[axis] / block[axis] + partial;
        whole = whole && !partial;
    }
    put_axes(out, TL_TEXT("\tgrid=["), grid);
    put_axes(out, TL_TEXT("\tblock=["), block);
    if (!whole)
        put_axes(out, TL_TEXT("\twork_items=["), work);
}

/* A kernel has one name in all formats; what this one added to it stays in a tag. */
static tl_text kernel_name(tl_text name, tl_buffer *tags) {
    if (name.size > strlen(CLONE) && tl_text_ends(name, CLONE)) {
        name.size -= strlen(CLONE);
        tl_put(tags, TL_TEXT("\tsuffix=\"" CLONE "\""));
    } else if (name.size > strlen(DESCRIPTOR) && tl_text_ends(name, DESCRIPTOR)) {
        name.size -= strlen(DESCRIPTOR);
        tl_put(tags, TL_TEXT("\tsuffix=\"" DESCRIPTOR "\""));
    }
    return name;
}

static bool lies_on_gpu(tl_kind kind) {
    return tl_kind_is_gpu(kind) || kind == TL_KIND_SYNC;
}

static void put_description(const tl_record *record, tl_buffer *out) {
    const int64_t *values = record->values;
    if (record->domain)
        tl_put_tag(out, "domain", tl_text_of(record->domain));
    put_geometry(out, values);
    size_t first = lies_on_gpu(record->kind) ? TL_RECORD_PROCESS : TL_RECORD_DEVICE;
    for (size_t field = first; field < TL_RECORD_FIELD_COUNT; field++)
        tl_put_known_tag(out, tag_keys[field], values[field]);
    if (record->short_name.size && !tl_text_equal(record->short_name, record->name))
        tl_put_tag_text(out, "short_name", record->short_name);
}

static void spell(tl_spellings *spellings, tl_spelling *made) {
    const tl_record *record = &made->record;
    tl_buffer *tags = &spellings->tags;
    if (lies_on_gpu(record->kind))
        tl_set_thread(&made->thread, device_of(record), lane_of(record));
    else
        tl_set_thread(&made->thread, tl_known_or(record->values[TL_RECORD_PROCESS], 0),
                      tl_known_or(record->values[TL_RECORD_THREAD], 0));
    tags->size = 0;
    made->name =
        record->kind == TL_KIND_KERNEL ? kernel_name(made->range.name, tags) : made->range.name;
    if (made->range.kind == TL_KIND_OP)
        tl_put_emitted_dims(tags, made->range.sizes);
    tl_put(tags, record->tags);
    if (record->kind != TL_KIND_RANGE && record->kind != TL_KIND_OP)
        put_description(record, tags);
    made->tags = tl_arena_copy(&spellings->arena, tl_buffer_text(tags));
    made->pattern = ++spellings->pattern_count;
}

static uint32_t add(tl_spellings *spellings, const tl_record *record, const tl_emitted_range *range,
                    bool has_ids) {
    if (spellings->known.count == MOST_SPELLINGS || spellings->arena.total > MOST_BYTES)
        tl_spellings_free(spellings);
    tl_arena *arena = &spellings->arena;
    tl_spelling made = {.record = *record, .range.kind = range->kind, .has_ids = has_ids};
    made.record.name = made.range.name = tl_arena_copy(arena, range->name);
    made.range.sizes = tl_arena_copy(arena, range->sizes);
    made.record.short_name = tl_arena_copy(arena, record->short_name);
    made.record.tags = tl_arena_copy(arena, record->tags);
    spell(spellings, &made);
    TL_PUSH(spellings->known, made);
    return (uint32_t)spellings->known.count - 1;
}

static tl_text shared_values(const tl_record *record) {
    return tl_text_after(TL_BYTES_OF(record->values), TL_RECORD_AGENT * sizeof *record->values);
}

static bool fits(const tl_spelling *known, const tl_record *record, const tl_emitted_range *range,
                 bool has_ids) {
    return tl_text_equal(known->range.name, range->name) &&
           tl_text_equal(shared_values(&known->record), shared_values(record)) &&
           known->record.kind == record->kind && known->range.kind == range->kind &&
           known->record.domain == record->domain && known->has_ids == has_ids &&
           tl_text_equal(known->range.sizes, range->sizes) &&
           tl_text_equal(known->record.short_name, record->short_name) &&
           tl_text_equal(known->record.tags, record->tags);
}

/* Records that differ only in what this leaves out are rare, and take each other's place. */
static uint64_t hash_of(const tl_record *record, const tl_emitted_range *range, bool has_ids) {
    return tl_hash_words((const uint64_t *)record->values + TL_RECORD_AGENT,
                         TL_RECORD_FIELD_COUNT - TL_RECORD_AGENT) +
           tl_text_hash(range->name) + (range->sizes.size ? 5 * tl_text_hash(range->sizes) : 0) +
           (record->tags.size ? 7 * tl_text_hash(record->tags) : 0) +
           (record->short_name.size << 8 | range->kind << 2 | (record->domain ? 2U : 0) | has_ids);
}

/* Records come in the same order again and again, so the one that is expected is tried first. */
const tl_spelling *tl_spell_record(tl_spellings *spellings, const tl_record *record,
                                   const tl_emitted_range *range, bool has_ids, bool *is_new) {
    uint32_t place = spellings->known.count ? tl_predict(&spellings->order, 0) : TL_NONE;
    *is_new = false;
    if (place == TL_NONE || !fits(&spellings->known.items[place], record, range, has_ids)) {
        uint64_t hash = hash_of(record, range, has_ids);
        place = tl_map_get(&spellings->place_of_hash, hash);
        *is_new = place == TL_NONE || !fits(&spellings->known.items[place], record, range, has_ids);
        if (*is_new) {
            place = add(spellings, record, range, has_ids);
            tl_map_set(&spellings->place_of_hash, hash, place);
        }
    }
    tl_predictor_add(&spellings->order, (uint16_t)place);
    return &spellings->known.items[place];
}
