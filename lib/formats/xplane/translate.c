#include "formats/xplane/translate.h"

#include <math.h>

#include "formats/xplane/describe.h"
#include "formats/xplane/tpu_work.h"
#include "stream/escape.h"
#include "json/quote.h"

/* An event with its metadata. Of a stat that both have, the event's own comes last and wins. */
typedef struct {
    tl_prototypes *prototypes;
    tl_text name;
    const Xplane__EventMetadata *metadata;
    const Xplane__Event *own;
    const Xplane__Stat *by_role[TL_STAT_ROLE_COUNT];
} unpacked;

void tl_put_xstat_integer(tl_buffer *buffer, uint64_t bits, bool is_signed) {
    if (is_signed || bits <= INT64_MAX) {
        tl_put_integer(buffer, (int64_t)bits);
    } else {
        tl_put_integer(buffer, (int64_t)(bits / 10));
        tl_put_char(buffer, (char)('0' + bits % 10));
    }
}

static size_t stat_count(const unpacked *event) {
    return event->metadata->n_stats + event->own->n_stats;
}

static const Xplane__Stat *stat_at(const unpacked *event, size_t index) {
    size_t shared = event->metadata->n_stats;
    return index < shared ? event->metadata->stats[index] : event->own->stats[index - shared];
}

static const tl_stat_name *name_of(const unpacked *event, const Xplane__Stat *stat) {
    return tl_xplane_stat_name(event->prototypes->plane, (uint64_t)stat->metadata_id);
}

static tl_text text_of(const unpacked *event, tl_stat_role role) {
    return tl_xstat_text(event->prototypes->plane, event->by_role[role]);
}

static bool unpack(unpacked *event, tl_text message) {
    tl_prototypes *prototypes = event->prototypes;
    tl_unpacker_reset(&prototypes->unpacker);
    event->own = tl_unpack(&prototypes->unpacker, &xplane__event__descriptor, message);
    uint32_t index = event->own ? tl_map_get(&prototypes->plane->event_metadata_by_id,
                                             (uint64_t)event->own->metadata_id)
                                : TL_NONE;
    if (index == TL_NONE)
        return false;
    event->metadata = tl_unpack(&prototypes->unpacker, &xplane__event_metadata__descriptor,
                                prototypes->plane->event_metadata.items[index]);
    if (!event->metadata)
        return false;
    event->name = tl_wire_text(event->metadata->display_name.len ? event->metadata->display_name
                                                                 : event->metadata->name);
    for (size_t i = 0; i < stat_count(event); i++) {
        const tl_stat_name *name = name_of(event, stat_at(event, i));
        if (name)
            event->by_role[name->role] = stat_at(event, i);
    }
    return true;
}

static bool starts_any_case(tl_text text, const char *prefix) {
    return tl_text_is_any_case(tl_text_first(text, strlen(prefix)), prefix);
}

/* A fusion may be named copy_fusion, but only a kernel has details. */
static tl_kind kind_on_stream(const unpacked *event) {
    if (event->by_role[TL_STAT_KERNEL_DETAILS])
        return TL_KIND_KERNEL;
    if (starts_any_case(event->name, "memset"))
        return TL_KIND_MEMSET;
    return starts_any_case(event->name, "memcpy") || starts_any_case(event->name, "copy")
               ? TL_KIND_MEMCPY
               : TL_KIND_KERNEL;
}

/* A launch is known by its correlation, which is no part of the prototype. */
static tl_kind kind_on_host(const unpacked *event) {
    if (tl_text_starts(event->name, "$"))
        return TL_KIND_FRAME;
    if (tl_text_is(event->name, "MemoryAllocation") ||
        tl_text_is(event->name, "MemoryDeallocation"))
        return TL_KIND_MEMORY;
    return tl_xstat_integer(event->by_role[TL_STAT_STEP]) >= 0 ? TL_KIND_RANGE : TL_KIND_OP;
}

/* Stats of bytes, and those with no value, make no tag. */
static void put_stat(tl_buffer *text, const unpacked *event, const Xplane__Stat *stat) {
    const tl_stat_name *name = stat ? name_of(event, stat) : NULL;
    if (!name || name->role == TL_STAT_HIDDEN || name->role == TL_STAT_CORRELATION)
        return;
    tl_text value = tl_xstat_text(event->prototypes->plane, stat);
    if (value.data) {
        tl_put(text, name->key);
        tl_put_json_string(text, value);
    } else if (stat->has_int64_value || stat->has_uint64_value) {
        tl_put(text, name->key);
        tl_put_xstat_integer(text, (uint64_t)tl_xstat_integer(stat), !stat->has_uint64_value);
    } else if (stat->has_double_value && isfinite(stat->double_value)) {
        tl_put(text, name->key);
        tl_put_double(text, stat->double_value);
    }
}

/* The value of `key`, which ends in a colon, among words split by blanks or newlines; or absent. */
static tl_text detail(tl_text details, const char *key) {
    for (tl_text line; tl_text_split(&details, '\n', &line);)
        for (tl_text word; tl_text_split(&line, ' ', &word);)
            if (tl_text_starts(word, key))
                return tl_text_after(word, strlen(key));
    return TL_ABSENT;
}

static void put_extent(tl_buffer *text, const char *key, tl_text value) {
    int64_t sizes[3];
    size_t count = 0;
    for (tl_text part; count < TL_COUNT_OF(sizes) && tl_text_split(&value, ',', &part);)
        if (!tl_parse_integer(part, &sizes[count++]))
            return;
    if (!count)
        return;
    tl_put_tag(text, key, TL_TEXT(""));
    tl_put_hlo_numbers(text, (tl_hlo_numbers){sizes, count}, "[]");
}

static void put_count(tl_buffer *text, const char *key, int64_t count) {
    if (count >= 0)
        tl_put_tag_integer(text, key, count);
}

static int64_t count_in(tl_text details, const char *key) {
    return tl_value_integer(detail(details, key), -1);
}

/* The tags that a PyTorch trace has for the same facts. */
static void put_details(tl_buffer *text, const unpacked *event) {
    tl_text kernel = text_of(event, TL_STAT_KERNEL_DETAILS);
    put_extent(text, "grid", detail(kernel, "grid:"));
    put_extent(text, "block", detail(kernel, "block:"));
    int64_t shared = TL_MAX(count_in(kernel, "group_mem:"), count_in(kernel, "shm:"));
    if (event->prototypes->trusts_registers) {
        put_count(text, "registers per thread", count_in(kernel, "regs:"));
        if (shared < 0)
            shared =
                tl_add(count_in(kernel, "static_shared:"), count_in(kernel, "dynamic_shared:"));
    }
    put_count(text, "shared memory", shared);
    put_count(text, "bytes", count_in(text_of(event, TL_STAT_COPY_DETAILS), "size:"));
}

/* An allocator is named GPU_3_bfc or gpu_host_bfc. The device types are PyTorch's. */
static void put_allocation(tl_buffer *text, const unpacked *event) {
    enum { HOST_TYPE, GPU_TYPE };
    int64_t bytes = tl_xstat_integer(event->by_role[TL_STAT_ALLOCATION]);
    if (bytes >= 0)
        tl_put_tag_integer(text, "Bytes",
                           tl_text_is(event->name, "MemoryAllocation") ? bytes : -bytes);
    tl_text allocator = text_of(event, TL_STAT_ALLOCATOR);
    tl_text number = TL_ABSENT;
    if (tl_text_starts(allocator, "GPU_")) {
        tl_text rest = tl_text_after(allocator, strlen("GPU_"));
        tl_text_split(&rest, '_', &number);
        tl_put_tag_integer(text, "Device Type", GPU_TYPE);
        put_count(text, "Device Id", tl_value_integer(number, -1));
    } else if (tl_text_has(allocator, "host") || tl_text_has(allocator, "cpu")) {
        tl_put_tag_integer(text, "Device Type", HOST_TYPE);
    }
}

static tl_text keep_text(tl_prototypes *prototypes) {
    tl_text kept = tl_arena_copy(&prototypes->arena, tl_buffer_text(&prototypes->text));
    prototypes->text.size = 0;
    return kept;
}

/* TL_MISSING if it is no step. The host only queues a TPU's steps, and by another clock, so the
 * device's own go first. Those are named by their number. */
static int64_t step_number(const unpacked *event, const tl_xline *line, tl_kind kind) {
    int64_t stated = tl_xstat_integer(event->by_role[TL_STAT_STEP]);
    if (line->has_steps)
        return TL_MAX(stated >= 0 ? stated : tl_value_integer(event->name, 0), 0);
    return kind == TL_KIND_RANGE && !event->prototypes->programs->space->has_device_steps
               ? stated
               : TL_MISSING;
}

static void spell_prototype(const unpacked *event, tl_prototype *prototype, const tl_xline *line) {
    tl_buffer *text = &event->prototypes->text;
    int64_t step = step_number(event, line, prototype->kind);
    if (step != TL_MISSING) {
        /* This is the name by which later stages know a step. */
        tl_put_string(text, "ProfilerStep#");
        tl_put_integer(text, step);
    } else {
        tl_put(text, event->name);
    }
    prototype->title = keep_text(event->prototypes);
    if (step != TL_MISSING)
        tl_put_tag_text(text, "step_name", event->name);
    if (line->is_stream) {
        tl_put_tag_integer(text, "device", event->prototypes->plane->id);
        tl_put_tag_integer(text, "gpu_rank", event->prototypes->gpu_rank);
        put_details(text, event);
    } else if (prototype->kind == TL_KIND_MEMORY) {
        put_allocation(text, event);
    }
    for (size_t i = 0; i < stat_count(event); i++)
        put_stat(text, event, stat_at(event, i));
    prototype->tags = keep_text(event->prototypes);
}

/* XLA numbers the instructions that share a name: cudnn-conv.1.0. */
static tl_text without_numbers(tl_text name) {
    for (size_t size = name.size; size > 1; size--) {
        char last = name.data[size - 1];
        if (last == '.' && size < name.size)
            name.size = size - 1;
        else if (!tl_is_digit(last))
            break;
    }
    return name;
}

static void add_instruction(const unpacked *event, tl_prototype *prototype, tl_text instruction) {
    tl_prototypes *prototypes = event->prototypes;
    uint64_t id = (uint64_t)tl_xstat_integer(event->by_role[TL_STAT_PROGRAM]);
    tl_hlo_program *program =
        tl_hlo_program_find(prototypes->programs, event->by_role[TL_STAT_PROGRAM] ? &id : NULL,
                            text_of(event, TL_STAT_MODULE));
    const tl_hlo_description *description =
        program ? tl_hlo_describe(prototypes->programs, program, instruction) : NULL;
    bool called = description && description->target.size;
    tl_text title = called ? description->target : without_numbers(instruction);
    tl_put(&prototypes->text, title);
    tl_put_tag(&prototypes->text, "cat", TL_TEXT("hlo"));
    static const tl_stat_role identity[] = {TL_STAT_INSTRUCTION, TL_STAT_MODULE, TL_STAT_PROGRAM};
    for (size_t i = 0; i < TL_COUNT_OF(identity); i++)
        put_stat(&prototypes->text, event, event->by_role[identity[i]]);
    prototype->instruction = tl_intern(&prototypes->names, tl_buffer_text(&prototypes->text));
    tl_text spelled = keep_text(prototypes);
    prototype->op_title = tl_text_first(spelled, title.size);
    prototype->op_tags = tl_text_after(spelled, title.size);
    if (!description)
        return;
    prototype->hlo_tags = description->tags;
    if (description->collective && tl_kind_is_gpu(prototype->kind)) {
        tl_put_hlo_membership(&prototypes->text, description->collective,
                              text_of(event, TL_STAT_MODULE), instruction, prototypes->gpu_rank);
        prototype->comm_tags = keep_text(prototypes);
    }
}

static const Xplane__Stat *stat_named(const unpacked *event, const char *wanted) {
    for (size_t i = stat_count(event); i-- > 0;) {
        const tl_stat_name *name = name_of(event, stat_at(event, i));
        if (name && tl_text_is(name->name, wanted))
            return stat_at(event, i);
    }
    return NULL;
}

/* A TPU's event is a run of an instruction, and its metadata's name is the instruction's text. */
static void spell_tpu_instruction(const unpacked *event, tl_prototype *prototype) {
    tl_prototypes *prototypes = event->prototypes;
    tl_buffer *text = &prototypes->text;
    const Xplane__Stat *breakdown = stat_named(event, "memory_access_breakdown");
    tl_tpu_instruction instruction = {
        event->name,
        tl_xstat_text(prototypes->plane, stat_named(event, "hlo_category")),
        tl_xstat_text(prototypes->plane, stat_named(event, "tf_op")),
        breakdown ? tl_wire_text(breakdown->bytes_value) : TL_ABSENT,
        tl_xstat_integer(stat_named(event, "flops")),
        tl_xstat_integer(stat_named(event, "bytes_accessed"))};
    tl_put(text, prototype->tags);
    tl_put_tpu_labels(text, &instruction);
    prototype->tags = keep_text(prototypes);
    prototype->op_title = without_numbers(prototype->title);
    tl_put_tag(text, "cat", TL_TEXT("hlo"));
    tl_put_tag_text(text, "hlo_op", event->name);
    put_stat(text, event, event->by_role[TL_STAT_PROGRAM]);
    tl_put_tag_text(text, "hlo_text", tl_wire_text(event->metadata->name));
    if (instruction.path.size)
        tl_put_tag_text(text, "op_name", instruction.path);
    if (instruction.category.size)
        tl_put_tag_text(text, "category", instruction.category);
    prototype->op_tags = keep_text(prototypes);
    tl_put_tpu_cost(text, &instruction);
    prototype->hlo_tags = keep_text(prototypes);
}

const tl_prototype *tl_xevent_translate(tl_prototypes *prototypes, const tl_xline *line,
                                        tl_text message) {
    unpacked event = {.prototypes = prototypes};
    if (!unpack(&event, message))
        return NULL;
    tl_prototype *prototype = TL_ARENA_NEW(&prototypes->arena, tl_prototype, 1);
    prototype->patterns = TL_ARENA_NEW(&prototypes->arena, tl_xpattern, 2);
    bool on_tpu = line->is_stream && prototypes->plane->role == TL_PLANE_TPU;
    prototype->kind = on_tpu                                     ? TL_KIND_KERNEL
                      : line->is_stream                          ? kind_on_stream(&event)
                      : line->has_steps                          ? TL_KIND_RANGE
                      : prototypes->plane->role == TL_PLANE_HOST ? kind_on_host(&event)
                                                                 : TL_KIND_GPU_RANGE;
    prototype->name = line->is_stream ? tl_intern(&prototypes->names, event.name) : TL_NONE;
    prototype->correlation = tl_value_integer(text_of(&event, TL_STAT_CORRELATION),
                                              tl_xstat_integer(event.by_role[TL_STAT_CORRELATION]));
    prototype->launches_graph =
        tl_text_has(event.name, "GraphLaunch") || tl_text_has(event.name, "CudaGraph");
    spell_prototype(&event, prototype, line);
    prototype->instruction = TL_NONE;
    tl_text instruction = text_of(&event, TL_STAT_INSTRUCTION);
    if (on_tpu)
        spell_tpu_instruction(&event, prototype);
    else if (instruction.size && prototype->kind != TL_KIND_GPU_RANGE)
        add_instruction(&event, prototype, instruction);
    return prototype;
}
