/* The sheets of JAX collectives: by kernel, replica group, slice, instruction and type. */
#include "base/statistics.h"
#include "comm/sheets.h"
#include "table/literal.h"

enum {
    /* Of a kernel; for a measurement or a slice, of its fastest. */
    NODE,
    GPU_RANK,
    PID,
    START,
    DURATION,
    CALL,
    NAME,
    MODULE,
    TYPE,
    CORRELATION,
    REPLICA_STRING,
    REPLICA_GROUPS,
    DATA_BYTES,
    PROCESS_NAME,
    INDEX,
    COLLECTIVE_ID,
    /* Of a measurement. A slice has the two bandwidths, as means. */
    SLICE,
    GROUP,
    GROUP_RANKS,
    PRESENT_RANKS,
    GROUP_SIZE,
    PRESENT,
    FULL_BYTES,
    BUS_FACTOR,
    BANDWIDTH,
    BUS_BANDWIDTH,
    /* Of several slices. A statistic is added to the bandwidth that it is of. */
    CALL_COUNT,
    MEAN_CALL_MIB,
    DEVIATION = 1 << 8,
    LOWER_QUARTILE = 1 << 9,
    UPPER_QUARTILE = 1 << 10,
};

static const tl_column kernel_columns[] = {
    {"node", TL_KEY, NODE},
    {"gpu_rank", TL_KEY, GPU_RANK},
    {"pid", TL_KEY, PID},
    {"ts", TL_KEY, START},
    {"dur", TL_KEY, DURATION},
    {"collective_name", TL_KEY, NAME},
    {"hlo_module", TL_KEY, MODULE},
    {"correlation_id", TL_KEY, CORRELATION},
    {"replica_string", TL_KEY, REPLICA_STRING},
    {"replica_groups", TL_KEY, REPLICA_GROUPS},
    {"data(bytes)", TL_KEY, DATA_BYTES},
    {"process_name", TL_KEY, PROCESS_NAME},
    {"index_in_group", TL_KEY, INDEX},
    {"collective_id", TL_KEY, COLLECTIVE_ID},
    {"type", TL_KEY, TYPE},
    {0},
};

static const tl_column group_columns[] = {
    {"collective_id", TL_KEY, COLLECTIVE_ID},
    {"group_idx", TL_KEY, GROUP},
    {"gpu_group", TL_KEY, GROUP_RANKS},
    {"gpus_in_data", TL_KEY, PRESENT_RANKS},
    {"algorithmic_bandwidth_gbps", TL_KEY, BANDWIDTH},
    {"bus_bandwidth_gbps", TL_KEY, BUS_BANDWIDTH},
    {"bus_bandwidth_scaler", TL_KEY, BUS_FACTOR},
    {"duration_us", TL_KEY, DURATION},
    {"fastest_gpu_rank", TL_KEY, GPU_RANK},
    {"algorithmic_bytes", TL_KEY, FULL_BYTES},
    {"group_data_size_bytes", TL_KEY, DATA_BYTES},
    {"actual_group_size", TL_KEY, GROUP_SIZE},
    {"participants_in_data", TL_KEY, PRESENT},
    {"hlo_module", TL_KEY, MODULE},
    {0},
};

static const tl_column slice_columns[] = {
    {"", TL_KEY, SLICE},
    {"collective_id", TL_FIRST, COLLECTIVE_ID},
    {"num_groups", TL_COUNT},
    {"slice_avg_bandwidth", TL_MEAN, BANDWIDTH},
    {"slice_min_bandwidth", TL_LEAST, BANDWIDTH},
    {"slice_max_bandwidth", TL_GREATEST, BANDWIDTH},
    {"slice_avg_bus_bandwidth", TL_MEAN, BUS_BANDWIDTH},
    {"slice_min_bus_bandwidth", TL_LEAST, BUS_BANDWIDTH},
    {"slice_max_bus_bandwidth", TL_GREATEST, BUS_BANDWIDTH},
    {"hlo_module", TL_FIRST, MODULE},
    {0},
};

static const tl_column instruction_columns[] = {
    {"", TL_KEY, CALL},
    {"collective_name", TL_FIRST, NAME},
    {"hlo_module", TL_FIRST, MODULE},
    {"type", TL_FIRST, TYPE},
    {"avg_bandwidth", TL_MEAN, BANDWIDTH},
    {"avg_bus_bandwidth", TL_MEAN, BUS_BANDWIDTH},
    {"num_slices", TL_COUNT},
    {"data_size_bytes", TL_FIRST, DATA_BYTES},
    {0},
};

static const tl_column type_columns[] = {
    {"type", TL_KEY, TYPE},
    {"num_operations", TL_CUSTOM, CALL_COUNT},
    {"total_slices", TL_COUNT},
    {"total_measurements", TL_COUNT},
    {"avg_bandwidth_gbps", TL_MEAN, BANDWIDTH},
    {"median_bandwidth_gbps", TL_MEDIAN, BANDWIDTH},
    {"min_bandwidth_gbps", TL_LEAST, BANDWIDTH},
    {"max_bandwidth_gbps", TL_GREATEST, BANDWIDTH},
    {"std_bandwidth_gbps", TL_CUSTOM, BANDWIDTH + DEVIATION},
    {"p25_bandwidth_gbps", TL_CUSTOM, BANDWIDTH + LOWER_QUARTILE},
    {"p75_bandwidth_gbps", TL_CUSTOM, BANDWIDTH + UPPER_QUARTILE},
    {"avg_bus_bandwidth_gbps", TL_MEAN, BUS_BANDWIDTH},
    {"median_bus_bandwidth_gbps", TL_MEDIAN, BUS_BANDWIDTH},
    {"min_bus_bandwidth_gbps", TL_LEAST, BUS_BANDWIDTH},
    {"max_bus_bandwidth_gbps", TL_GREATEST, BUS_BANDWIDTH},
    {"std_bus_bandwidth_gbps", TL_CUSTOM, BUS_BANDWIDTH + DEVIATION},
    {"p25_bus_bandwidth_gbps", TL_CUSTOM, BUS_BANDWIDTH + LOWER_QUARTILE},
    {"p75_bus_bandwidth_gbps", TL_CUSTOM, BUS_BANDWIDTH + UPPER_QUARTILE},
    {"avg_data_size_mb", TL_CUSTOM, MEAN_CALL_MIB},
    {0},
};

typedef struct {
    const tl_hlo_collectives *table;
    tl_groups slices; /* of measurements */
    tl_buffer text;
} hlo_reader;

static tl_cell count_cell(double count) {
    return count < 0x1p63 ? tl_integer_cell((int64_t)count) : tl_number_cell(count);
}

static tl_cell kernel_cell(void *context, uint32_t item, int field) {
    hlo_reader *reader = context;
    const tl_hlo_kernel *kernel = &reader->table->kernels.items[item];
    const tl_hlo_call *call = &reader->table->calls.items[kernel->call];
    switch (field) {
    case NODE: return tl_integer_cell(kernel->node);
    case GPU_RANK: return tl_integer_cell(kernel->gpu_rank);
    case PID: return tl_cell_parse(tl_string(&reader->table->texts, kernel->pid));
    case START: return tl_time_cell(kernel->start_ns);
    case DURATION: return tl_time_cell(kernel->dur_ns);
    case CALL: return tl_integer_cell(kernel->call);
    case NAME: return tl_text_cell(call->name);
    case MODULE: return tl_text_cell(call->module);
    case TYPE: return tl_string_cell(tl_collective_kinds[call->kind].opcode);
    case CORRELATION: return tl_integer_cell(kernel->correlation);
    case REPLICA_STRING: return tl_text_cell(call->replica_string);
    case REPLICA_GROUPS: return tl_literal_cell(call->replica_groups);
    case DATA_BYTES: return call->data_bytes >= 0 ? count_cell(call->data_bytes) : TL_EMPTY;
    case PROCESS_NAME: return tl_text_cell(tl_string(&reader->table->texts, kernel->process_name));
    case INDEX: return tl_integer_cell(kernel->index);
    default: break;
    }
    reader->text.size = 0;
    tl_put(&reader->text, call->name);
    tl_put_char(&reader->text, '_');
    tl_put_integer(&reader->text, kernel->index);
    return tl_text_cell(tl_buffer_text(&reader->text));
}

static tl_cell ranks_cell(hlo_reader *reader, const tl_hlo_measurement *found, bool only_present) {
    const tl_hlo_collectives *table = reader->table;
    const tl_hlo_call *call = &table->calls.items[table->kernels.items[found->fastest].call];
    tl_span ranks = tl_hlo_group_ranks(call, found->group);
    reader->text.size = 0;
    tl_put_char(&reader->text, '[');
    TL_EACH(rank, ranks) {
        if (only_present && tl_hlo_slice_kernel(table, found->slice, *rank) == TL_NONE)
            continue;
        tl_put_python_comma(&reader->text);
        tl_put_integer(&reader->text, *rank);
    }
    tl_put_char(&reader->text, ']');
    return tl_literal_cell(tl_buffer_text(&reader->text));
}

static tl_cell measurement_cell(void *context, uint32_t item, int field) {
    hlo_reader *reader = context;
    const tl_hlo_measurement *found = &reader->table->measurements.items[item];
    switch (field) {
    case SLICE: return tl_integer_cell(found->slice);
    case GROUP: return tl_integer_cell(found->group);
    case GROUP_RANKS: return ranks_cell(reader, found, false);
    case PRESENT_RANKS: return ranks_cell(reader, found, true);
    case GROUP_SIZE: return tl_integer_cell(found->members);
    case PRESENT: return tl_integer_cell(found->present);
    case FULL_BYTES: return found->bytes >= 0 ? count_cell(found->bytes) : TL_EMPTY;
    case BUS_FACTOR: return tl_number_cell(found->bus_factor);
    case BANDWIDTH: return tl_number_cell(found->bandwidth);
    case BUS_BANDWIDTH: return tl_number_cell(found->bandwidth * found->bus_factor);
    default: return kernel_cell(reader, found->fastest, field);
    }
}

static tl_cell slice_cell(void *context, uint32_t item, int field) {
    hlo_reader *reader = context;
    tl_span measurements = tl_group_span(&reader->slices, item);
    if (field != BANDWIDTH && field != BUS_BANDWIDTH)
        return measurement_cell(reader, measurements.items[0], field);
    double sum = 0;
    TL_EACH(measurement, measurements)
        sum += tl_cell_number(measurement_cell(reader, *measurement, field));
    return tl_number_cell(sum / (double)measurements.count);
}

static tl_cell calls_cell(hlo_reader *reader, const uint32_t *slices, size_t count, int field) {
    tl_groups calls =
        tl_group(instruction_columns, &(tl_fields){reader, slice_cell}, slices, count);
    double bytes = 0;
    for (size_t call = 0; call < calls.count; call++)
        bytes += tl_cell_number(slice_cell(reader, calls.items[calls.starts[call]], DATA_BYTES));
    tl_cell cell = field == CALL_COUNT ? tl_integer_cell((int64_t)calls.count)
                                       : tl_number_cell(tl_mebibytes(bytes) / (double)calls.count);
    tl_groups_free(&calls);
    return cell;
}

static int ascending(const void *a, const void *b) {
    return TL_COMPARE(*(const double *)a, *(const double *)b);
}

/* Interpolates between the two nearest values. Reorders them. */
static double quantile(double *values, size_t count, double part) {
    qsort(values, count, sizeof *values, ascending);
    double place = part * (double)(count - 1);
    size_t below = (size_t)place;
    size_t above = TL_MIN(below + 1, count - 1);
    return values[below] + (values[above] - values[below]) * (place - (double)below);
}

static tl_cell slices_cell(void *context, const uint32_t *slices, size_t count, int field) {
    if (field < DEVIATION)
        return calls_cell(context, slices, count, field);
    double *values = TL_NEW(double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = tl_cell_number(slice_cell(context, slices[i], field % DEVIATION));
    double result = field & DEVIATION
                        ? tl_describe(values, count).population_deviation
                        : quantile(values, count, field & LOWER_QUARTILE ? 0.25 : 0.75);
    free(values);
    return tl_number_cell(result);
}

typedef enum { BY_KERNEL, BY_GROUP, BY_SLICE, BY_INSTRUCTION, BY_TYPE } level;

/* Nothing is written for a job that has no kernel of JAX's. */
static void write_level(tl_comm_report *report, const char *name, level rows_by) {
    tl_hlo_collectives *table = &report->job.hlo;
    if (!table->kernels.count)
        return;
    tl_hlo_measure(table);
    hlo_reader reader = {.table = table};
    tl_fields measurements = {&reader, measurement_cell};
    tl_fields slices = {&reader, slice_cell, slices_cell};
    size_t count = table->measurements.count;
    if (rows_by >= BY_INSTRUCTION)
        reader.slices = tl_group(slice_columns, &measurements, NULL, count);
    if (rows_by == BY_KERNEL) {
        tl_write_rows(report, name, kernel_columns, (tl_fields){&reader, kernel_cell},
                      tl_row_for_each(NULL, table->kernels.count));
    } else if (rows_by == BY_GROUP) {
        tl_write_rows(report, name, group_columns, measurements, tl_row_for_each(NULL, count));
    } else if (rows_by == BY_SLICE) {
        tl_write_rows(report, name, slice_columns, measurements,
                      tl_group(slice_columns, &measurements, NULL, count));
    } else {
        bool by_type = rows_by == BY_TYPE;
        tl_sheet *sheet = tl_summarize(name, by_type ? type_columns : instruction_columns, &slices,
                                       NULL, reader.slices.count);
        tl_sheet_sort(sheet, (tl_sort_key[]){{"avg_bandwidth_gbps", true}, {0}});
        tl_sheet_keep_first(sheet, report->top);
        tl_sheet_write(sheet, report->output, report->error);
        tl_sheet_free(sheet);
    }
    tl_groups_free(&reader.slices);
    tl_buffer_free(&reader.text);
}

void tl_write_hlo_kernels(tl_comm_report *report, const char *name) {
    write_level(report, name, BY_KERNEL);
}

void tl_write_hlo_groups(tl_comm_report *report, const char *name) {
    write_level(report, name, BY_GROUP);
}

void tl_write_hlo_slices(tl_comm_report *report, const char *name) {
    write_level(report, name, BY_SLICE);
}

void tl_write_hlo_instructions(tl_comm_report *report, const char *name) {
    write_level(report, name, BY_INSTRUCTION);
}

void tl_write_hlo_types(tl_comm_report *report, const char *name) {
    write_level(report, name, BY_TYPE);
}
