#include "report/fields.h"

#include "diff/comparison.h"
#include "report/stack.h"
#include "table/literal.h"
#include "tree/names.h"

enum { DIMS, TYPES, STRIDES, VALUES, ARG_COUNT, AS_LIST = ARG_COUNT };

static const char *const arg_tags[ARG_COUNT] = {"dims", "types", "strides", "values"};

/* An op's args as tuples and then as lists, each spelled when it is first asked for. */
struct tl_args {
    tl_cell cells[2 * ARG_COUNT];
    bool known[2 * ARG_COUNT];
};

#define READER ((tl_instance_reader *)at->context)
#define OP ((const tl_instance *)at->item)
#define TRACE (READER->report->trace)
#define HOST tl_node_at(TRACE, OP->host)
#define THREAD tl_node_thread(TRACE, OP->host)
#define COST (&OP->model->cost)
#define IF_MODELLED(cell) (tl_instance_evaluated(OP) ? (cell) : TL_EMPTY)
#define IF_ROOFLINE(cell) IF_MODELLED(tl_instance_roofline(OP) ? (cell) : TL_EMPTY)

static tl_cell arg(const tl_at *at) {
    tl_instance_reader *reader = READER;
    int which = at->argument;
    uint32_t place = tl_map_get(&reader->args_of_tags, HOST->tags);
    if (place == TL_NONE) {
        place = (uint32_t)reader->args.count;
        tl_map_set(&reader->args_of_tags, HOST->tags, place);
        TL_PUSH(reader->args, TL_ARENA_NEW(&reader->arena, struct tl_args, 1));
    }
    struct tl_args *args = reader->args.items[place];
    if (!args->known[which]) {
        tl_text json = tl_tag_find(tl_node_tags(TRACE, OP->host), arg_tags[which % ARG_COUNT]);
        tl_cell cell =
            tl_cell_from_json(json, which < AS_LIST ? TL_AS_TUPLES : TL_AS_LISTS, &reader->text);
        if (tl_cell_is_text(cell))
            cell.data = tl_arena_copy(&reader->arena, tl_cell_text(cell)).data;
        args->cells[which] = cell;
        args->known[which] = true;
    }
    return args->cells[which];
}

static tl_cell name_or_unknown(tl_text name) {
    return tl_text_cell(name.data ? name : TL_TEXT("Unknown"));
}

static tl_cell module(const tl_at *at) {
    uint32_t node = tl_report_nearest_module(READER->report, OP->host);
    READER->text.size = 0;
    tl_put_without_indices(&READER->text,
                           node == TL_NONE ? TL_TEXT("NA") : tl_node_name(TRACE, node));
    return tl_text_cell(tl_buffer_text(&READER->text));
}

static tl_cell module_stack(const tl_at *at) {
    READER->text.size = 0;
    tl_put_module_stack(&READER->text, READER->report, OP->host);
    return tl_text_cell(tl_buffer_text(&READER->text));
}

static tl_cell subtree_time(const tl_at *at) {
    return tl_time_cell(OP->owns_all ? OP->time_ns
                                     : tl_report_subtree_ns(READER->report, OP->host));
}

static tl_tiling tiling(const tl_at *at) {
    tl_tiling found;
    if (tl_instance_evaluated(OP) &&
        tl_gemm_tiling(COST, OP->model->op.kernel, READER->units, &found))
        return found;
    return (tl_tiling){.tile_m = TL_MISSING,
                       .tile_n = TL_MISSING,
                       .tiles = TL_MISSING,
                       .tile_efficiency = NAN,
                       .wave_efficiency = NAN};
}

static double time_us(const tl_at *at) {
    return tl_microseconds(OP->time_ns);
}

static double simulated_us(const tl_at *at) {
    tl_report *report = *(tl_report **)at->context;
    return tl_instance_evaluated(OP) ? tl_costs_simulate(&report->costs, OP->model, OP->backward)
                                     : NAN;
}

static tl_cell tera_rate(double amount, double per_us) {
    return tl_number_cell(tl_ratio(amount, per_us) / 1e6);
}

static tl_cell parameter_name(const tl_at *at) {
    const tl_strings *names = &READER->parameter_names;
    return at->repeat < tl_strings_count(names) ? tl_text_cell(tl_string(names, at->repeat))
                                                : TL_EMPTY;
}

/* clang-format off */
#define WORK tl_instance_work(OP)
tl_cell tl_get_gflops(const tl_at *at)    { return tl_number_cell(WORK.flops / 1e9); }
tl_cell tl_get_mebibytes(const tl_at *at) { return tl_number_cell(WORK.bytes / (1 << 20)); }
tl_cell tl_get_intensity(const tl_at *at) { return tl_number_cell(tl_ratio(WORK.flops, WORK.bytes)); }
tl_cell tl_get_flop_rate(const tl_at *at) { return tera_rate(WORK.flops, time_us(at)); }
tl_cell tl_get_byte_rate(const tl_at *at) { return tera_rate(WORK.bytes, time_us(at)); }

TL_GETTER(op_name,         tl_text_cell(tl_report_label(READER->report, OP->name)))
TL_GETTER(category,        tl_text_cell(tl_report_label(READER->report, OP->category)))
TL_GETTER(process,         name_or_unknown(THREAD->process_name))
TL_GETTER(process_label,   name_or_unknown(THREAD->process_label))
TL_GETTER(thread,          name_or_unknown(THREAD->name))
TL_GETTER(recompute,       tl_flag_cell(HOST->flags & TL_NODE_RECOMPUTE))
TL_GETTER(start,           tl_time_cell(HOST->start_ns - tl_node_at(TRACE, READER->list->items[0].host)->start_ns))
TL_GETTER(duration,        HOST->flags & TL_NODE_UNTIMED ? TL_EMPTY : tl_time_cell(HOST->dur_ns))
TL_GETTER(has_model,       tl_flag_cell(OP->model != NULL))
TL_GETTER(parameters,      IF_MODELLED(tl_literal_cell(OP->model->parameters)))
TL_GETTER(parameter,       IF_MODELLED(tl_cost_parameter(COST, parameter_name(at).data)))
TL_GETTER(inferred,        IF_MODELLED(tl_flag_cell(COST->inferred)))
TL_GETTER(precision,       IF_MODELLED(tl_text_cell(COST->spec)))
TL_GETTER(roofline_time,   IF_ROOFLINE(tl_number_cell(tl_instance_roofline(OP)->time_us)))
TL_GETTER(roofline_share,  IF_ROOFLINE(tl_number_cell(100 * tl_ratio(tl_instance_roofline(OP)->time_us, time_us(at)))))
TL_GETTER(bound,           IF_ROOFLINE(tl_string_cell(tl_instance_roofline(OP)->compute_bound ? "COMPUTE_BOUND" : "MEMORY_BOUND")))
TL_GETTER(simulated_time,  tl_number_cell(simulated_us(at)))
TL_GETTER(simulated_flops, tera_rate(WORK.flops, simulated_us(at)))
TL_GETTER(simulated_bytes, tera_rate(WORK.bytes, simulated_us(at)))
TL_GETTER(simulated_share, tl_number_cell(100 * tl_ratio(simulated_us(at), time_us(at))))
TL_GETTER(tile_m,          tl_integer_cell(tiling(at).tile_m))
TL_GETTER(tile_n,          tl_integer_cell(tiling(at).tile_n))
TL_GETTER(tiles,           tl_integer_cell(tiling(at).tiles))
TL_GETTER(tile_use,        tl_number_cell(tiling(at).tile_efficiency))
TL_GETTER(wave_use,        tl_number_cell(tiling(at).wave_efficiency))
TL_GETTER(shape_use,       tl_number_cell(tiling(at).tile_efficiency * tiling(at).wave_efficiency))

/* Values that several columns show: all of a field but its title and statistic. */
#define OF(member)     TL_MEMBER(tl_instance, member)
#define NAME           TL_GET(op_name), TL_IS_NAME, 0, "the op's name"
#define CATEGORY       TL_GET(category), TL_IS_CATEGORY, 0, "GEMM, SDPA_fwd, elementwise and so on"
#define CALLS          {0}, TL_IS_COUNT, 0, "calls, not kernels"
#define UID            OF(uid), TL_IS_UID, 0, "the first call's uid, for `tl-replay --uid`"
#define PROCESS        TL_GET(process), TL_IS_DETAIL, 0, "the host process"
#define PROCESS_LABEL  TL_GET(process_label), TL_IS_DETAIL, 0, "the host process"
#define THREAD_NAME    TL_GET(thread), TL_IS_DETAIL, 0, "the host thread"
#define ARG(which, as, role) TL_GET(arg, (which) + (as)), role, 0, "the op's arguments"
#define MODULE         TL_GET(module), 0, 0, "the nearest nn.Module, with `--group-by-parent-module`", TL_IF_MODULE
#define MODULE_STACK   TL_GET(module_stack), TL_IS_DETAIL, 0, "the modules above the op, with the same option", TL_IF_MODULE
#define RECOMPUTE      TL_GET(recompute), TL_IS_RECOMPUTE, 0, "with `--detect-recompute`", TL_IF_RECOMPUTE
#define KERNEL_COUNT   OF(event_count), 0, 0, "of one call, with `--group-by-num-kernels`", TL_IF_KERNEL_COUNT
#define DIRECT(unit)   OF(time_ns), TL_IS_GPU_TIME, unit, "busy time of the events that the op launches itself"
#define SUBTREE(unit)  TL_GET(subtree_time), TL_IS_SUBTREE_TIME, unit, "busy time of all events below it, communication included"
#define TIME           OF(time_ns), TL_IS_GPU_TIME, TL_US, "busy time of the events that the op owns"
#define DURATION       TL_GET(duration), TL_IS_HOST_TIME, TL_US, "the op's own time on the host"
#define GFLOPS         TL_GET(tl_get_gflops), TL_IS_FLOPS, TL_GFLOP, "the work of one call"
#define MEBIBYTES      TL_GET(tl_get_mebibytes), TL_IS_BYTES, TL_MIB, "the bytes of one call"
#define INTENSITY      TL_GET(tl_get_intensity), TL_IS_INTENSITY, TL_FLOP_PER_BYTE, "work over bytes"
#define FLOP_RATE      TL_GET(tl_get_flop_rate), TL_IS_FLOP_RATE, TL_TFLOP_PER_S, "work over kernel time"
#define BYTE_RATE      TL_GET(tl_get_byte_rate), TL_IS_BYTE_RATE, TL_TB_PER_S, "bytes over kernel time"
#define PRECISION      TL_GET(precision), TL_IS_PRECISION, 0, "the engine and type whose peak applies"
#define BOUND          TL_GET(bound), TL_IS_BOUND, 0, "which peak limits the op", TL_IF_ROOFLINE
#define INFERRED       TL_GET(inferred), 0, 0, "the figures rest on a type or shape that the trace does not state", TL_IF_INFERRED
#define KERNELS        TL_GET_ROW(tl_get_kernels), TL_IS_KERNELS, 0, "its kernels by rising total time"
#define BRIEF_KERNELS  TL_GET_ROW(tl_get_kernels, true), TL_IS_KERNELS, 0, "the same, with short names and only the mean"
#define BESIDE_NAMES   TL_GET(tl_get_overlapping_names), 0, 0, "the kernels that run beside it, in `_kl_overlap` sheets", TL_IF_OVERLAP
#define BESIDE(brief)  TL_GET_ROW(tl_get_overlapping_kernels, brief), TL_IS_DETAIL, 0, "the times of the kernels beside it", TL_IF_OVERLAP
#define OVERLAP        TL_GET(tl_get_overlap), TL_IS_OVERLAP, TL_FRACTION, "the part of its time with another event beside it", TL_IF_OVERLAP
#define COMPARED(column, unit, help) \
    TL_VALUE, TL_GET_ROW(tl_get_comparison, TL_COMPARISON_##column), 0, unit, help, TL_IF_COMPARED | TL_IF_PLAIN
#define LAUNCHER_TIMES(suffix, how) \
    {TL_DIRECT_TIME suffix, how, DIRECT(TL_US)}, {TL_SUBTREE_TIME suffix, how, SUBTREE(TL_US)}

static const tl_field call_keys[] = {
    {"process_name",    TL_KEY, PROCESS},
    {"process_label",   TL_KEY, PROCESS_LABEL},
    {"thread_name",     TL_KEY, THREAD_NAME},
    {"Input Dims",      TL_KEY, ARG(DIMS, 0, TL_IS_SHAPES)},
    {"Input type",      TL_KEY, ARG(TYPES, 0, TL_IS_TYPES)},
    {"Input Strides",   TL_KEY, ARG(STRIDES, 0, TL_IS_STRIDES)},
    {"Concrete Inputs", TL_KEY, ARG(VALUES, 0, TL_IS_VALUES)},
    {0},
};

static const tl_field kernel_lists[] = {
    {"kernel_details_summary",              TL_VALUE, KERNELS},
    {"trunc_kernel_details",                TL_VALUE, BRIEF_KERNELS},
    {"overlapping_kernels_details_summary", TL_VALUE, BESIDE(false)},
    {"trunc_overlapping_kernels_details",   TL_VALUE, BESIDE(true)},
    {"overlap_pct",                         TL_STATS, OVERLAP},
    {0},
};

static const tl_field roofline_figures[] = {
    {"Pct Roofline", TL_STATS, TL_GET(roofline_share), TL_IS_ROOFLINE_SHARE, TL_PERCENT, "roofline time over kernel time", TL_IF_ROOFLINE},
    {TL_INCLUDE(tl_simulator_fields)},
    {0},
};
#define ROOFLINE_TIME TL_GET(roofline_time), TL_IS_ROOFLINE_TIME, TL_US, "the least time that the GPU's peaks allow", TL_IF_ROOFLINE

const tl_field tl_work_fields[] = {
    {"GFLOPS_first",          TL_FIRST, GFLOPS},
    {"Data Moved (MB)_first", TL_FIRST, MEBIBYTES},
    {"FLOPS/Byte_first",      TL_FIRST, INTENSITY},
    {"TB/s",                  TL_STATS, BYTE_RATE},
    {"TFLOPS/s",              TL_STATS, FLOP_RATE},
    {0},
};

const tl_field tl_simulator_fields[] = {
    {"Origami Time (µs)_first", TL_FIRST, TL_GET(simulated_time),  0, TL_US,          "the simulator's time", TL_IF_SIMULATED},
    {"Origami TFLOPS/s_first",  TL_FIRST, TL_GET(simulated_flops), 0, TL_TFLOP_PER_S, "work over that time", TL_IF_SIMULATED},
    {"Origami TB/s",            TL_STATS, TL_GET(simulated_bytes), 0, TL_TB_PER_S,    "bytes over that time", TL_IF_SIMULATED},
    {"Pct Origami",             TL_STATS, TL_GET(simulated_share), 0, TL_PERCENT,     "that time over kernel time", TL_IF_SIMULATED},
    {0},
};

const tl_field tl_category_fields[] = {
    {"op category",        TL_KEY,   CATEGORY},
    {"parent_module",      TL_KEY,   MODULE},
    {"is_recompute",       TL_KEY,   RECOMPUTE},
    {"Count",              TL_COUNT, CALLS},
    {"call_stack_first",   TL_FIRST, MODULE_STACK},
    {TL_DIRECT_TIME "_ms", TL_SUM,   DIRECT(TL_MS)},
    {0},
};

const tl_field tl_op_name_fields[] = {
    {"name",                   TL_KEY,   NAME},
    {"parent_module",          TL_KEY,   MODULE},
    {"is_recompute",           TL_KEY,   RECOMPUTE},
    LAUNCHER_TIMES("_sum",     TL_SUM),
    {TL_SUBTREE_TIME "_count", TL_COUNT, {0}, TL_IS_DETAIL, 0, "calls, in the inference layout", TL_IF_SERVING},
    {TL_DIRECT_TIME "_ms",     TL_SUM,   DIRECT(TL_MS)},
    {TL_SUBTREE_TIME "_ms",    TL_SUM,   SUBTREE(TL_MS), TL_IF_NOT_SERVING},
    {"Count",                  TL_COUNT, CALLS},
    {"Categories",             TL_VALUE, TL_GET_ROW(tl_get_categories), TL_IS_CATEGORY, 0, "those of its calls"},
    {"call_stack_first",       TL_FIRST, MODULE_STACK},
    {0},
};

const tl_field tl_op_args_fields[] = {
    {"name",                     TL_KEY,   NAME},
    {"overlapping_kernel_names", TL_KEY,   BESIDE_NAMES},
    {"op category",              TL_KEY,   CATEGORY},
    {"parent_module",            TL_KEY,   MODULE},
    {TL_INCLUDE(call_keys)},
    {"num_kernels",              TL_KEY,   KERNEL_COUNT},
    {"is_recompute",             TL_KEY,   RECOMPUTE},
    {"operation_count",          TL_COUNT, CALLS},
    {"first_occurrence_time",    TL_LEAST, TL_GET(start), 0, TL_US, "since the first launcher, with `--include-first-occurrence-time`", TL_IF_FIRST_OCCURRENCE},
    LAUNCHER_TIMES("_mean",      TL_MEAN),
    LAUNCHER_TIMES("_median",    TL_MEDIAN),
    LAUNCHER_TIMES("_std",       TL_STD),
    LAUNCHER_TIMES("_min",       TL_LEAST),
    LAUNCHER_TIMES("_max",       TL_GREATEST),
    LAUNCHER_TIMES("_sum",       TL_SUM),
    {"ex_UID",                   TL_FIRST, UID},
    {"call_stack",               TL_FIRST, MODULE_STACK},
    {TL_INCLUDE(kernel_lists)},
    {0},
};

const tl_field tl_unified_fields[] = {
    {"name",                     TL_KEY,      NAME},
    {"overlapping_kernel_names", TL_KEY,      BESIDE_NAMES},
    {"op category",              TL_KEY,      CATEGORY},
    {TL_INCLUDE(call_keys)},
    {"is_recompute",             TL_KEY,      RECOMPUTE},
    {"ex_UID",                   TL_FIRST,    UID},
    {"operation_count",          TL_COUNT,    CALLS},
    {"total_duration_us",        TL_SUM,      DURATION},
    {"mean_duration_us",         TL_MEAN,     DURATION},
    {"std_duration_us",          TL_STD,      DURATION},
    {"GFLOPS",                   TL_FIRST,    GFLOPS, TL_IF_MODELLED},
    {"Data Moved (MB)",          TL_FIRST,    MEBIBYTES, TL_IF_MODELLED},
    {"FLOPS/Byte",               TL_FIRST,    INTENSITY, TL_IF_MODELLED},
    {"Compute Spec",             TL_FIRST,    PRECISION, TL_IF_MODELLED},
    {"Roofline Bound",           TL_FIRST,    BOUND},
    {"TB/s_mean",                TL_MEAN,     BYTE_RATE, TL_IF_MODELLED},
    {"TB/s_std",                 TL_STD,      BYTE_RATE, TL_IF_MODELLED},
    {"TFLOPS/s_mean",            TL_MEAN,     FLOP_RATE, TL_IF_MODELLED},
    {"TFLOPS/s_std",             TL_STD,      FLOP_RATE, TL_IF_MODELLED},
    {TL_KERNEL_TIME "_mean",     TL_MEAN,     TIME},
    {TL_KERNEL_TIME "_std",      TL_STD,      TIME},
    {TL_KERNEL_TIME "_sum",      TL_SUM,      TIME},
    {"speedup (trace2/trace1)",         COMPARED(SPEEDUP, 0, "with `--against`: its time in the second trace over the first")},
    {"delta_us (trace2 - trace1)",      COMPARED(DELTA, TL_US, "the difference of those times")},
    {"lca_count_trace2",                COMPARED(SECOND_COUNT, 0, "its matches that launch in the second trace")},
    {"lca_id",                          COMPARED(IDS, 0, "its matches, as in diff_stats")},
    {"lca_name",                        COMPARED(NAMES, 0, "its matches, as in diff_stats")},
    {"lca_total_kernel_time_trace1_us", COMPARED(FIRST_TIME, TL_US, "their busy time")},
    {"lca_total_kernel_time_trace2_us", COMPARED(SECOND_TIME, TL_US, "their busy time")},
    {"duration_us_median",       TL_MEDIAN,   DURATION},
    {"duration_us_min",          TL_LEAST,    DURATION},
    {"duration_us_max",          TL_GREATEST, DURATION},
    {"TB/s_median",              TL_MEDIAN,   BYTE_RATE, TL_IF_MODELLED},
    {"TB/s_min",                 TL_LEAST,    BYTE_RATE, TL_IF_MODELLED},
    {"TB/s_max",                 TL_GREATEST, BYTE_RATE, TL_IF_MODELLED},
    {"TFLOPS/s_median",          TL_MEDIAN,   FLOP_RATE, TL_IF_MODELLED},
    {"TFLOPS/s_min",             TL_LEAST,    FLOP_RATE, TL_IF_MODELLED},
    {"TFLOPS/s_max",             TL_GREATEST, FLOP_RATE, TL_IF_MODELLED},
    {"Roofline Time (µs)_first", TL_FIRST,    ROOFLINE_TIME},
    {TL_INCLUDE(roofline_figures)},
    {TL_KERNEL_TIME "_median",   TL_MEDIAN,   TIME},
    {TL_KERNEL_TIME "_min",      TL_LEAST,    TIME},
    {TL_KERNEL_TIME "_max",      TL_GREATEST, TIME},
    {TL_INCLUDE(kernel_lists)},
    {"perf_params",     TL_FIRST, TL_GET(parameters), TL_IS_PARAMETERS, 0, "the model's parameters"},
    {"has_perf_model",  TL_FIRST, TL_GET(has_model), 0, 0, "true even if the model failed"},
    {"inferred",        TL_FIRST, INFERRED},
    {"entry_point",     TL_VALUE, TL_GET_ROW(tl_get_entry_point), 0, 0, "the nearest frame of your code, with `--include-call-stack`", TL_IF_CALL_STACK | TL_IF_PLAIN},
    {"call_stack_full", TL_VALUE, TL_GET_ROW(tl_get_call_stack), 0, 0, "the chain down to each kernel, with the same option", TL_IF_CALL_STACK | TL_IF_PLAIN},
    {0},
};

const tl_field tl_roofline_fields[] = {
    {"name",                           TL_KEY,   NAME},
    {"overlapping_kernel_names_first", TL_KEY,   BESIDE_NAMES},
    {"",                               TL_KEY,   TL_GET(parameters)},
    {"",                               TL_KEY,   OF(backward)},
    {"param: *",                       TL_FIRST, TL_GET(parameter), TL_IS_PARAMETER, 0, "each parameter of the model", .names = parameter_name},
    {"num_kernels",                    TL_KEY,   KERNEL_COUNT},
    {"is_recompute",                   TL_KEY,   RECOMPUTE},
    {TL_INCLUDE(tl_work_fields)},
    {"process_name_first",             TL_FIRST, PROCESS},
    {"process_label_first",            TL_FIRST, PROCESS_LABEL},
    {"thread_name_first",              TL_FIRST, THREAD_NAME},
    {"Compute Spec",                   TL_FIRST, PRECISION},
    {"Roofline Time (µs)_first",       TL_FIRST, ROOFLINE_TIME},
    {"Roofline Bound_first",           TL_FIRST, BOUND},
    {TL_INCLUDE(roofline_figures)},
    {"kernel_details__summarize_kernel_stats",              TL_VALUE, KERNELS},
    {"trunc_kernel_details",                                TL_VALUE, BRIEF_KERNELS},
    {"overlapping_kernels_details__summarize_kernel_stats", TL_VALUE, BESIDE(false)},
    {"trunc_overlapping_kernels_details",                   TL_VALUE, BESIDE(true)},
    {"overlap_pct",           TL_STATS, OVERLAP},
    {"Input Dims_first",      TL_FIRST, ARG(DIMS, AS_LIST, TL_IS_SHAPES)},
    {"Input type_first",      TL_FIRST, ARG(TYPES, AS_LIST, TL_IS_TYPES)},
    {"Input Strides_first",   TL_FIRST, ARG(STRIDES, AS_LIST, TL_IS_STRIDES)},
    {"Concrete Inputs_first", TL_FIRST, ARG(VALUES, AS_LIST, TL_IS_VALUES)},
    {TL_KERNEL_TIME,          TL_STATS, TIME},
    {TL_KERNEL_TIME "_sum",   TL_SUM,   TIME},
    {"name_count",            TL_COUNT, CALLS},
    {"UID_first",             TL_FIRST, UID},
    {"mt_m",      TL_FIRST, TL_GET(tile_m),    0, 0,           "the tile that a GEMM kernel's name gives", TL_IF_TILED},
    {"mt_n",      TL_FIRST, TL_GET(tile_n),    0, 0,           "the tile that a GEMM kernel's name gives", TL_IF_TILED},
    {"num_tiles", TL_FIRST, TL_GET(tiles),     0, 0,           "tiles that cover the result", TL_IF_TILED},
    {"tile_eff",  TL_FIRST, TL_GET(tile_use),  0, 0,           "the part of them that is no padding", TL_IF_TILED},
    {"wq_eff",    TL_FIRST, TL_GET(wave_use),  0, 0,           "the part of the compute units that their waves fill", TL_IF_TILED},
    {"dim_eff",   TL_FIRST, TL_GET(shape_use), 0, 0,           "the product of the two", TL_IF_TILED},
    {"inferred",  TL_FIRST, INFERRED},
    {0},
};
/* clang-format on */

static unsigned features_of_settings(const tl_report *report) {
    const tl_report_settings *settings = report->settings;
    return (settings->recompute ? TL_IF_RECOMPUTE : 0) |
           (settings->by_kernel_count ? TL_IF_KERNEL_COUNT : 0) |
           (settings->by_module ? TL_IF_MODULE : 0) |
           (settings->first_occurrence ? TL_IF_FIRST_OCCURRENCE : 0) |
           (settings->call_stack ? TL_IF_CALL_STACK : 0) |
           (report->comparison ? TL_IF_COMPARED : 0) |
           (report->serving ? TL_IF_SERVING : TL_IF_NOT_SERVING);
}

/* Notes the parameters of a model's result, and returns the features that it brings. */
static unsigned note_model(tl_instance_reader *reader, const tl_instance *instance) {
    const tl_cost *cost = &instance->model->cost;
    for (size_t i = 0; i < cost->parameter_count; i++)
        tl_intern(&reader->parameter_names, cost->parameters[i].name);
    tl_at at = {reader, instance};
    bool tiled = tiling(&at).tiles != TL_MISSING;
    return TL_IF_MODELLED | (cost->inferred ? TL_IF_INFERRED : 0) |
           (tl_instance_roofline(instance) ? TL_IF_ROOFLINE : 0) |
           (isnan(simulated_us(&at)) ? 0 : TL_IF_SIMULATED) |
           (tiled && reader->report->costs.op_set == TL_OPS_ALL ? TL_IF_TILED : 0);
}

void tl_instance_reader_open(tl_instance_reader *reader, tl_report *report,
                             const tl_instances *list) {
    *reader = (tl_instance_reader){
        .report = report,
        .items = {TL_ITEMS(reader, *list), .features = features_of_settings(report) | TL_IF_PLAIN},
        .list = list,
        .units = tl_gpu_units(report->gpu, &report->trace->facts),
        .slots = {report->trace},
    };
    tl_map noted = {0};
    TL_EACH(instance, *list)
        if (tl_instance_evaluated(instance) &&
            tl_map_set(&noted, (uintptr_t)instance->model + instance->backward, 0) == TL_NONE)
            reader->items.features |= note_model(reader, instance);
    tl_map_free(&noted);
}

void tl_instance_reader_close(tl_instance_reader *reader) {
    tl_strings_free(&reader->parameter_names);
    tl_map_free(&reader->args_of_tags);
    TL_RELEASE(reader->args);
    tl_free(reader->row_of);
    tl_slots_free(&reader->slots);
    tl_groups_free(&reader->categories);
    TL_RELEASE(reader->events);
    tl_buffer_free(&reader->text);
    tl_arena_free(&reader->arena);
}
