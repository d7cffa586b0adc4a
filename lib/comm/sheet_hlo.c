/* The sheets of JAX collectives: by kernel, replica group, slice, instruction and type. */
#include "base/statistics.h"
#include "comm/sheets.h"
#include "table/literal.h"

typedef struct {
    const tl_hlo_collectives *table;
    enum { OF_KERNELS, OF_MEASUREMENTS, OF_SLICES } items;
    tl_groups slices; /* of measurements */
    tl_buffer text;
} hlo_reader;

enum { OF_BUS = 1, LOWER_QUARTILE = 2, UPPER_QUARTILE = 4 };

/* A slice has the fields of its first measurement, and that those of its fastest kernel. */
static tl_span measurements_at(const tl_at *at) {
    const hlo_reader *reader = at->context;
    return reader->items == OF_SLICES ? tl_group_span(&reader->slices, at->index)
                                      : (tl_span){&at->index, 1};
}

#define READER ((hlo_reader *)at->context)
#define TABLE (READER->table)
#define MEASUREMENT (TABLE->measurements.items + measurements_at(at).items[0])
#define KERNEL                                                                                     \
    (TABLE->kernels.items + (READER->items == OF_KERNELS ? at->index : MEASUREMENT->fastest))
#define INSTRUCTION (TABLE->calls.items + KERNEL->call)

static tl_cell bytes_cell(double count) {
    return count >= 0x1p63 ? tl_number_cell(count)
                           : tl_integer_cell(count >= 0 ? (int64_t)count : TL_MISSING);
}

TL_GETTER(node_of, tl_integer_cell(KERNEL->node))
TL_GETTER(gpu_rank, tl_integer_cell(KERNEL->gpu_rank))
TL_GETTER(pid, tl_cell_parse(tl_string(&TABLE->texts, KERNEL->pid)))
TL_GETTER(start, tl_time_cell(KERNEL->start_ns))
TL_GETTER(duration, tl_time_cell(KERNEL->dur_ns))
TL_GETTER(call_of, tl_integer_cell(KERNEL->call))
TL_GETTER(correlation, tl_integer_cell(KERNEL->correlation))
TL_GETTER(process_name, tl_text_cell(tl_string(&TABLE->texts, KERNEL->process_name)))
TL_GETTER(index_of, tl_integer_cell(KERNEL->index))
TL_GETTER(name_of, tl_text_cell(INSTRUCTION->name))
TL_GETTER(module_of, tl_text_cell(INSTRUCTION->module))
TL_GETTER(type_of, tl_string_cell(tl_collective_kinds[INSTRUCTION->kind].opcode))
TL_GETTER(replica_string, tl_text_cell(INSTRUCTION->replica_string))
TL_GETTER(replica_groups, tl_literal_cell(INSTRUCTION->replica_groups))
TL_GETTER(data_bytes, bytes_cell(INSTRUCTION->data_bytes))
TL_GETTER(slice_of, tl_integer_cell(MEASUREMENT->slice))
TL_GETTER(group_of, tl_integer_cell(MEASUREMENT->group))
TL_GETTER(group_size, tl_integer_cell(MEASUREMENT->members))
TL_GETTER(present, tl_integer_cell(MEASUREMENT->present))
TL_GETTER(full_bytes, bytes_cell(MEASUREMENT->bytes))
TL_GETTER(bus_factor, tl_number_cell(MEASUREMENT->bus_factor))

static tl_cell collective_id(const tl_at *at) {
    tl_buffer *text = &READER->text;
    text->size = 0;
    tl_put(text, INSTRUCTION->name);
    tl_put_char(text, '_');
    tl_put_integer(text, KERNEL->index);
    return tl_text_cell(tl_buffer_text(text));
}

/* With an argument, only those that have a kernel. */
static tl_cell ranks_of(const tl_at *at) {
    tl_span ranks = tl_hlo_group_ranks(INSTRUCTION, MEASUREMENT->group);
    tl_buffer *text = &READER->text;
    text->size = 0;
    tl_put_char(text, '[');
    TL_EACH(rank, ranks) {
        if (at->argument && tl_hlo_slice_kernel(TABLE, MEASUREMENT->slice, *rank) == TL_NONE)
            continue;
        tl_put_python_comma(text);
        tl_put_integer(text, *rank);
    }
    tl_put_char(text, ']');
    return tl_literal_cell(tl_buffer_text(text));
}

/* Of a slice, the mean. */
static tl_cell bandwidth(const tl_at *at) {
    tl_span measurements = measurements_at(at);
    double sum = 0;
    TL_EACH(each, measurements) {
        const tl_hlo_measurement *found = &TABLE->measurements.items[*each];
        sum += found->bandwidth * (at->argument & OF_BUS ? found->bus_factor : 1);
    }
    return tl_number_cell(sum / (double)measurements.count);
}

/* The number of the row's instructions or, with an argument, their mean size. */
static tl_cell of_calls(const tl_at *at) {
    tl_map seen = {0};
    double bytes = 0;
    TL_EACH(slice, at->group) {
        const tl_at each = {at->context, .index = *slice};
        if (tl_map_set(&seen, (uint64_t)call_of(&each).integer, 0) == TL_NONE)
            bytes += tl_cell_number(data_bytes(&each));
    }
    size_t count = seen.count;
    tl_map_free(&seen);
    return at->argument ? tl_number_cell(tl_mebibytes(bytes) / (double)count)
                        : tl_integer_cell((int64_t)count);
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

/* A quartile of the row's bandwidths, or else their deviation. */
static tl_cell spread(const tl_at *at) {
    size_t count = at->group.count;
    double *values = TL_NEW(double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = tl_cell_number(bandwidth(
            &(tl_at){at->context, .index = at->group.items[i], .argument = at->argument}));
    double result = at->argument <= OF_BUS
                        ? tl_describe(values, count).population_deviation
                        : quantile(values, count, at->argument & LOWER_QUARTILE ? 0.25 : 0.75);
    tl_free(values);
    return tl_number_cell(result);
}

#define GPU_RANK                                                                                   \
    TL_GET(gpu_rank), TL_IS_ID, TL_NO_UNIT, "the GPU of the kernel; of several, of the shortest"
#define DURATION                                                                                   \
    TL_GET(duration), TL_IS_GPU_TIME, TL_US, "the kernel's duration; of several, the shortest"
#define NAME TL_GET(name_of), TL_IS_NAME, TL_NO_UNIT, "the HLO instruction"
#define MODULE TL_GET(module_of), TL_IS_MODULE, TL_NO_UNIT, "its HLO module"
#define TYPE TL_GET(type_of), TL_IS_NAME, TL_NO_UNIT, "its opcode, or other"
#define DATA_BYTES TL_GET(data_bytes), TL_NO_ROLE, TL_BYTES, "one GPU's data"
#define COLLECTIVE_ID TL_GET(collective_id), TL_IS_ID, TL_NO_UNIT, "the instruction and its run"
#define BANDWIDTH                                                                                  \
    TL_GET(bandwidth), TL_IS_BYTE_RATE, TL_GIB_PER_S, "the size over the shortest kernel"
#define BUS_BANDWIDTH                                                                              \
    TL_GET(bandwidth, OF_BUS), TL_IS_BUS_RATE, TL_GIB_PER_S, "the bandwidth times the bus factor"

/* clang-format off */
static const tl_field kernel_fields[] = {
    {"node", TL_KEY, TL_GET(node_of), TL_IS_ID, TL_NO_UNIT, "the host's profile"},
    {"gpu_rank", TL_KEY, GPU_RANK},
    {"pid", TL_KEY, TL_GET(pid), TL_IS_ID, TL_NO_UNIT, "the GPU's process in the profile"},
    {"ts", TL_KEY, TL_GET(start), TL_IS_ID, TL_NO_UNIT, "the kernel's start"},
    {"dur", TL_KEY, DURATION},
    {"collective_name", TL_KEY, NAME},
    {"hlo_module", TL_KEY, MODULE},
    {"correlation_id", TL_KEY, TL_GET(correlation), TL_IS_ID, TL_NO_UNIT, "the id that links the kernel to its launch"},
    {"replica_string", TL_KEY, TL_GET(replica_string), TL_NO_ROLE, TL_NO_UNIT, "the replica groups, as the HLO spells them"},
    {"replica_groups", TL_KEY, TL_GET(replica_groups), TL_NO_ROLE, TL_NO_UNIT, "the ranks of each replica group"},
    {"data(bytes)", TL_KEY, DATA_BYTES},
    {"process_name", TL_KEY, TL_GET(process_name), TL_IS_DETAIL, TL_NO_UNIT, "the name of the GPU's process"},
    {"index_in_group", TL_KEY, TL_GET(index_of), TL_IS_ID, TL_NO_UNIT, "which run of the instruction it is"},
    {"collective_id", TL_KEY, COLLECTIVE_ID},
    {"type", TL_KEY, TYPE},
    {0},
};

static const tl_field group_fields[] = {
    {"collective_id", TL_KEY, COLLECTIVE_ID},
    {"group_idx", TL_KEY, TL_GET(group_of), TL_IS_ID, TL_NO_UNIT, "the replica group"},
    {"gpu_group", TL_KEY, TL_GET(ranks_of), TL_NO_ROLE, TL_NO_UNIT, "its ranks"},
    {"gpus_in_data", TL_KEY, TL_GET(ranks_of, true), TL_NO_ROLE, TL_NO_UNIT, "those that have a kernel"},
    {"algorithmic_bandwidth_gbps", TL_KEY, BANDWIDTH},
    {"bus_bandwidth_gbps", TL_KEY, BUS_BANDWIDTH},
    {"bus_bandwidth_scaler", TL_KEY, TL_GET(bus_factor), TL_NO_ROLE, TL_NO_UNIT, "the bus factor of nccl-tests"},
    {"duration_us", TL_KEY, DURATION},
    {"fastest_gpu_rank", TL_KEY, GPU_RANK},
    {"algorithmic_bytes", TL_KEY, TL_GET(full_bytes), TL_IS_BYTES, TL_BYTES, "the size that bandwidths are worked out from"},
    {"group_data_size_bytes", TL_KEY, DATA_BYTES},
    {"actual_group_size", TL_KEY, TL_GET(group_size), TL_IS_GROUP_SIZE, TL_NO_UNIT, "ranks in the group"},
    {"participants_in_data", TL_KEY, TL_GET(present), TL_NO_ROLE, TL_NO_UNIT, "ranks that have a kernel"},
    {"hlo_module", TL_KEY, MODULE},
    {0},
};
/* clang-format on */

static const tl_field slice_fields[] = {
    {"", TL_KEY, TL_GET(slice_of), TL_NO_ROLE, TL_NO_UNIT, "the run"},
    {"collective_id", TL_FIRST, COLLECTIVE_ID},
    {"num_groups", TL_COUNT, {0}, TL_IS_COUNT, TL_NO_UNIT, "how many the row stands for"},
    {"slice_avg_bandwidth", TL_MEAN, BANDWIDTH},
    {"slice_min_bandwidth", TL_LEAST, BANDWIDTH},
    {"slice_max_bandwidth", TL_GREATEST, BANDWIDTH},
    {"slice_avg_bus_bandwidth", TL_MEAN, BUS_BANDWIDTH},
    {"slice_min_bus_bandwidth", TL_LEAST, BUS_BANDWIDTH},
    {"slice_max_bus_bandwidth", TL_GREATEST, BUS_BANDWIDTH},
    {"hlo_module", TL_FIRST, MODULE},
    {0},
};

static const tl_field instruction_fields[] = {
    {"", TL_KEY, TL_GET(call_of), TL_NO_ROLE, TL_NO_UNIT, "the instruction"},
    {"collective_name", TL_FIRST, NAME},
    {"hlo_module", TL_FIRST, MODULE},
    {"type", TL_FIRST, TYPE},
    {"avg_bandwidth", TL_MEAN, BANDWIDTH},
    {"avg_bus_bandwidth", TL_MEAN, BUS_BANDWIDTH},
    {"num_slices", TL_COUNT, {0}, TL_IS_COUNT, TL_NO_UNIT, "how many the row stands for"},
    {"data_size_bytes", TL_FIRST, DATA_BYTES},
    {0},
};

/* clang-format off */
static const tl_field type_fields[] = {
    {"type", TL_KEY, TYPE},
    {"num_operations", TL_VALUE, TL_GET_ROW(of_calls), TL_NO_ROLE, TL_NO_UNIT, "instructions"},
    {"total_slices", TL_COUNT, {0}, TL_IS_COUNT, TL_NO_UNIT, "how many the row stands for"},
    {"total_measurements", TL_COUNT, {0}, TL_IS_COUNT, TL_NO_UNIT, "how many the row stands for"},
    {"avg_bandwidth_gbps", TL_MEAN, BANDWIDTH},
    {"median_bandwidth_gbps", TL_MEDIAN, BANDWIDTH},
    {"min_bandwidth_gbps", TL_LEAST, BANDWIDTH},
    {"max_bandwidth_gbps", TL_GREATEST, BANDWIDTH},
    {"std_bandwidth_gbps", TL_STD, TL_GET_ROW(spread), TL_NO_ROLE, TL_GIB_PER_S, "the standard deviation of the population"},
    {"p25_bandwidth_gbps", TL_VALUE, TL_GET_ROW(spread, LOWER_QUARTILE), TL_NO_ROLE, TL_GIB_PER_S, "the lower quartile"},
    {"p75_bandwidth_gbps", TL_VALUE, TL_GET_ROW(spread, UPPER_QUARTILE), TL_NO_ROLE, TL_GIB_PER_S, "the upper quartile"},
    {"avg_bus_bandwidth_gbps", TL_MEAN, BUS_BANDWIDTH},
    {"median_bus_bandwidth_gbps", TL_MEDIAN, BUS_BANDWIDTH},
    {"min_bus_bandwidth_gbps", TL_LEAST, BUS_BANDWIDTH},
    {"max_bus_bandwidth_gbps", TL_GREATEST, BUS_BANDWIDTH},
    {"std_bus_bandwidth_gbps", TL_STD, TL_GET_ROW(spread, OF_BUS), TL_NO_ROLE, TL_GIB_PER_S, "the standard deviation of the population"},
    {"p25_bus_bandwidth_gbps", TL_VALUE, TL_GET_ROW(spread, OF_BUS + LOWER_QUARTILE), TL_NO_ROLE, TL_GIB_PER_S, "the lower quartile"},
    {"p75_bus_bandwidth_gbps", TL_VALUE, TL_GET_ROW(spread, OF_BUS + UPPER_QUARTILE), TL_NO_ROLE, TL_GIB_PER_S, "the upper quartile"},
    {"avg_data_size_mb", TL_VALUE, TL_GET_ROW(of_calls, true), TL_NO_ROLE, TL_MIB, "the mean of the instructions' data"},
    {0},
};
/* clang-format on */

/* Nothing is written for a job that has no kernel of JAX's. */
static tl_sheet *make(const tl_sheet_def *def, void *context) {
    tl_comm_report *report = context;
    tl_hlo_collectives *table = &report->job.hlo;
    if (!table->kernels.count)
        return NULL;
    tl_hlo_measure(table);
    hlo_reader reader = {table, def->fields == kernel_fields ? OF_KERNELS : OF_MEASUREMENTS};
    tl_items items = {&reader, .count = reader.items == OF_KERNELS ? table->kernels.count
                                                                   : table->measurements.count};
    tl_sheet *sheet = NULL;
    if (def->fields == kernel_fields || def->fields == group_fields) {
        tl_write_items(report, def, items);
    } else if (def->fields == slice_fields) {
        tl_write_groups(report, def, items, tl_group_items(slice_fields, &items));
    } else {
        reader.slices = tl_group_items(slice_fields, &items);
        reader.items = OF_SLICES;
        sheet = tl_group_sheet(def, &(tl_items){&reader, .count = reader.slices.count});
    }
    tl_groups_free(&reader.slices);
    tl_buffer_free(&reader.text);
    return sheet;
}

const tl_sheet_def tl_hlo_kernels_def = {
    "jax_collectives_long",  "Every kernel of a JAX collective.",
    kernel_fields,           make,
    .ranked = true,          .even_if_empty = true,
    .needs = TL_WITH_DETAILS};
const tl_sheet_def tl_hlo_groups_def = {
    "jax_bandwidth_by_group",
    "The bandwidth of each replica group in each run of an instruction.",
    group_fields,
    make,
    .ranked = true,
    .even_if_empty = true,
    .needs = TL_WITH_DETAILS};
const tl_sheet_def tl_hlo_slices_def = {"jax_bandwidth_by_slice",
                                        "The bandwidth of each run of an instruction.",
                                        slice_fields,
                                        make,
                                        .ranked = true,
                                        .even_if_empty = true,
                                        .needs = TL_WITH_DETAILS};
const tl_sheet_def tl_hlo_instructions_def = {"jax_bandwidth_by_instruction",
                                              "The bandwidth of each collective instruction.",
                                              instruction_fields,
                                              make,
                                              .ranked = true,
                                              .even_if_empty = true};
const tl_sheet_def tl_hlo_types_def = {"jax_bandwidth_by_type",
                                       "The bandwidth of each kind of collective.",
                                       type_fields,
                                       make,
                                       .ranked = true,
                                       .even_if_empty = true,
                                       .order = "avg_bandwidth_gbps"};
