#include "formats/slice.h"

enum { LENGTH = TL_RECORD_FIELD_COUNT, KERNEL_NAME, UNUSED };

/* Of several spellings of one field, the first here wins. */
static const struct {
    tl_text name;
    int field;
} arguments[] = {
    [TL_ARGUMENT_FOREIGN] = {{0}, UNUSED},
    {TL_STATIC_TEXT("begin_ns"), TL_RECORD_START_NS},
    {TL_STATIC_TEXT("end_ns"), TL_RECORD_END_NS},
    {TL_STATIC_TEXT("delta_ns"), LENGTH},
    {TL_STATIC_TEXT("tid"), TL_RECORD_THREAD},
    {TL_STATIC_TEXT("kind"), UNUSED},
    {TL_STATIC_TEXT("operation"), TL_RECORD_OPERATION},
    {TL_STATIC_TEXT("corr_id"), TL_RECORD_CORRELATION},
    {TL_STATIC_TEXT("ancestor_id"), UNUSED},
    {TL_STATIC_TEXT("stream_ID"), TL_RECORD_STREAM},
    {TL_STATIC_TEXT("stream_id"), TL_RECORD_STREAM},
    {TL_STATIC_TEXT("agent"), TL_RECORD_AGENT},
    {TL_STATIC_TEXT("agent_type"), UNUSED},
    {TL_STATIC_TEXT("queue"), TL_RECORD_QUEUE},
    {TL_STATIC_TEXT("kernel_id"), UNUSED},
    {TL_STATIC_TEXT("workgroup_size"), TL_RECORD_BLOCK_X},
    {TL_STATIC_TEXT("grid_size"), TL_RECORD_WORK_X},
    {TL_STATIC_TEXT("Scratch_Size"), TL_RECORD_SCRATCH_BYTES},
    {TL_STATIC_TEXT("private_segment_size"), TL_RECORD_SCRATCH_BYTES},
    {TL_STATIC_TEXT("LDS_Block_Size"), TL_RECORD_SHARED_BYTES},
    {TL_STATIC_TEXT("group_segment_size"), TL_RECORD_SHARED_BYTES},
    {TL_STATIC_TEXT("VGPR_Count"), TL_RECORD_REGISTERS},
    {TL_STATIC_TEXT("Accum_VGPR_Count"), TL_RECORD_ACCUMULATION_REGISTERS},
    {TL_STATIC_TEXT("SGPR_Count"), TL_RECORD_SCALAR_REGISTERS},
    {TL_STATIC_TEXT("src_agent"), TL_RECORD_SOURCE_AGENT},
    {TL_STATIC_TEXT("dst_agent"), TL_RECORD_TARGET_AGENT},
    {TL_STATIC_TEXT("copy_bytes"), TL_RECORD_BYTES},
    {TL_STATIC_TEXT("correlation_id"), TL_RECORD_CORRELATION},
    {TL_STATIC_TEXT("correlationId"), TL_RECORD_CORRELATION},
    {TL_STATIC_TEXT("CorrId"), TL_RECORD_CORRELATION},
    {TL_STATIC_TEXT("device_id"), TL_RECORD_DEVICE},
    {TL_STATIC_TEXT("deviceId"), TL_RECORD_DEVICE},
    {TL_STATIC_TEXT("dev_id"), TL_RECORD_DEVICE},
    {TL_STATIC_TEXT("DevId"), TL_RECORD_DEVICE},
    {TL_STATIC_TEXT("gpu_id"), TL_RECORD_DEVICE},
    {TL_STATIC_TEXT("gpuId"), TL_RECORD_DEVICE},
    {TL_STATIC_TEXT("kernel_name"), KERNEL_NAME},
    {TL_STATIC_TEXT("KernelName"), KERNEL_NAME},
    {TL_STATIC_TEXT("symbol"), KERNEL_NAME},
    {TL_STATIC_TEXT("symbol_name"), KERNEL_NAME},
    {TL_STATIC_TEXT("funcName"), KERNEL_NAME},
};

tl_argument tl_argument_named(tl_text name) {
    for (size_t argument = TL_ARGUMENT_FOREIGN + 1; argument < TL_COUNT_OF(arguments); argument++)
        if (tl_text_equal(name, arguments[argument].name))
            return (tl_argument)argument;
    return TL_ARGUMENT_FOREIGN;
}

void tl_slice_free(tl_slice *slice) {
    tl_buffer_free(&slice->tags);
    tl_buffer_free(&slice->kernel_name);
    tl_buffer_free(&slice->category);
}

void tl_slice_start(tl_slice *slice) {
    tl_record_clear(&slice->record, TL_KIND_RANGE);
    slice->tags.size = slice->kernel_name.size = 0;
    slice->length_ns = TL_MISSING;
    memset(slice->given_by, TL_ARGUMENT_FOREIGN, sizeof slice->given_by);
}

/* False if a spelling of higher priority has set the field already. */
static bool take_field(tl_slice *slice, tl_argument argument) {
    tl_argument *given_by = &slice->given_by[arguments[argument].field];
    if (*given_by != TL_ARGUMENT_FOREIGN && *given_by < argument)
        return false;
    *given_by = argument;
    return true;
}

void tl_slice_set_integer(tl_slice *slice, tl_argument argument, int64_t value) {
    int field = arguments[argument].field;
    if (field > LENGTH || value == TL_MISSING || !take_field(slice, argument))
        return;
    *(field == LENGTH ? &slice->length_ns : &slice->record.values[field]) = value;
}

/* "512 (x=256, y=2, z=1)". False if the text has another form. */
static bool read_axes(tl_text text, int64_t *axes) {
    tl_text part;
    if (!tl_text_ends(text, ")"))
        return false;
    text.size--;
    int64_t found[3];
    for (size_t axis = 0; axis < TL_COUNT_OF(found); axis++) {
        if (!tl_text_split(&text, ',', &part) ||
            (found[axis] = tl_agent_number(part)) == TL_MISSING)
            return false;
    }
    memcpy(axes, found, sizeof found);
    return true;
}

/* Also 1500.0 and 1.5e3, which a program that holds numbers as doubles writes. */
static int64_t integer_in(tl_text text) {
    int64_t integer;
    double number;
    if (tl_parse_integer(text, &integer))
        return integer;
    bool fits = tl_parse_double(text, &number) && number > -0x1p62 && number < 0x1p62;
    return fits ? (int64_t)number : TL_MISSING;
}

void tl_slice_set_text(tl_slice *slice, tl_argument argument, tl_text value) {
    int field = arguments[argument].field;
    switch (field) {
    case UNUSED: return;
    case KERNEL_NAME:
        if (value.size && take_field(slice, argument)) {
            slice->kernel_name.size = 0;
            tl_put(&slice->kernel_name, value);
        }
        return;
    case TL_RECORD_AGENT:
        /* Even an agent with no number marks a kernel. */
        tl_slice_set_integer(slice, argument, TL_MAX(tl_agent_number(value), 0));
        return;
    case TL_RECORD_SOURCE_AGENT:
    case TL_RECORD_TARGET_AGENT:
        tl_slice_set_integer(slice, argument, tl_agent_number(value));
        return;
    case TL_RECORD_BLOCK_X:
    case TL_RECORD_WORK_X:
        if (read_axes(value, &slice->record.values[field]))
            return;
        break;
    default: break;
    }
    tl_slice_set_integer(slice, argument, integer_in(value));
}

static void learn_category(tl_slice *slice, tl_text category) {
    slice->category.size = 0;
    tl_put(&slice->category, category);
    tl_buffer_reserve(&slice->category, 0);
    tl_record probe;
    tl_record_set_domain(&probe, category);
    if (tl_text_has_any_case(category, "memory_copy"))
        probe = (tl_record){.kind = TL_KIND_MEMCPY};
    else if (tl_text_has_any_case(category, "kernel") ||
             tl_text_has_any_case(category, "gpu_activity"))
        probe = (tl_record){.kind = TL_KIND_KERNEL};
    slice->category_kind = probe.kind;
    slice->category_domain = probe.domain;
    /* Allocations name an agent too. */
    slice->may_be_kernel = probe.kind == TL_KIND_RANGE && !tl_text_has_any_case(category, "memory");
}

static void classify(tl_slice *slice, const tl_slice_place *place) {
    tl_record *record = &slice->record;
    if (!slice->category.data || !tl_text_equal(place->category, tl_buffer_text(&slice->category)))
        learn_category(slice, place->category);
    record->kind = slice->category_kind;
    record->domain = slice->category_domain;
    record->name = place->name;
    if (slice->may_be_kernel &&
        (record->values[TL_RECORD_AGENT] != TL_MISSING || tl_text_ends(place->name, ".kd")))
        record->kind = TL_KIND_KERNEL;
    if (record->kind == TL_KIND_KERNEL && slice->kernel_name.size)
        record->name = tl_buffer_text(&slice->kernel_name);
    if (record->kind != TL_KIND_API)
        record->values[TL_RECORD_OPERATION] = TL_MISSING;
}

void tl_slice_finish(tl_slice *slice, const tl_slice_place *place) {
    int64_t *values = slice->record.values;
    classify(slice, place);
    slice->record.tags = tl_buffer_text(&slice->tags);
    values[TL_RECORD_PROCESS] = place->process;
    if (values[TL_RECORD_THREAD] == TL_MISSING)
        values[TL_RECORD_THREAD] = place->thread;
    if (values[TL_RECORD_START_NS] == TL_MISSING) {
        values[TL_RECORD_START_NS] = place->start_ns;
        values[TL_RECORD_END_NS] = TL_MISSING;
    }
    int64_t length_ns = slice->length_ns;
    if (length_ns == TL_MISSING && values[TL_RECORD_END_NS] == TL_MISSING)
        length_ns = place->length_ns;
    if (length_ns != TL_MISSING)
        values[TL_RECORD_END_NS] = tl_add(values[TL_RECORD_START_NS], length_ns);
}
