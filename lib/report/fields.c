#include "report/fields.h"

#include "report/stack.h"
#include "table/literal.h"
#include "tree/names.h"

enum { ARG_COUNT = 4 };

static const char *const arg_tags[ARG_COUNT] = {"dims", "types", "strides", "values"};

/* The cells of the fields from TL_OF_DIMS on, each spelled when it is first asked for. */
struct tl_args {
    tl_cell cells[2 * ARG_COUNT];
    bool known[2 * ARG_COUNT];
};

static tl_cell arg_field(tl_instance_reader *reader, uint32_t node, int which) {
    const tl_trace *trace = reader->report->trace;
    uint32_t place = tl_map_get(&reader->args_of_tags, tl_node_at(trace, node)->tags);
    if (place == TL_NONE) {
        place = (uint32_t)reader->args.count;
        tl_map_set(&reader->args_of_tags, tl_node_at(trace, node)->tags, place);
        TL_PUSH(reader->args, TL_ARENA_NEW(&reader->arena, struct tl_args, 1));
    }
    struct tl_args *args = reader->args.items[place];
    if (!args->known[which]) {
        tl_text json = tl_tag_find(tl_node_tags(trace, node), arg_tags[which % ARG_COUNT]);
        tl_cell cell =
            tl_cell_from_json(json, which < ARG_COUNT ? TL_AS_TUPLES : TL_AS_LISTS, &reader->text);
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

static tl_cell module_field(tl_instance_reader *reader, uint32_t node, int field) {
    uint32_t module = tl_report_nearest_module(reader->report, node);
    reader->text.size = 0;
    if (field == TL_OF_MODULE_STACK)
        tl_put_module_stack(&reader->text, reader->report, node);
    else if (module != TL_NONE)
        tl_put_without_indices(&reader->text, tl_node_name(reader->report->trace, module));
    else
        tl_put_string(&reader->text, "NA");
    return tl_text_cell(tl_buffer_text(&reader->text));
}

static tl_cell tiling_field(const tl_instance_reader *reader, const tl_priced *priced, int field) {
    tl_tiling tiling;
    if (!tl_gemm_tiling(&priced->cost, priced->op.kernel, reader->units, &tiling))
        return TL_EMPTY;
    switch (field) {
    case TL_OF_TILE_M: return tl_integer_cell(tiling.tile_m);
    case TL_OF_TILE_N: return tl_integer_cell(tiling.tile_n);
    case TL_OF_TILES: return tl_integer_cell(tiling.tiles);
    case TL_OF_TILE_EFFICIENCY: return tl_number_cell(tiling.tile_efficiency);
    case TL_OF_WAVE_EFFICIENCY: return tl_number_cell(tiling.wave_efficiency);
    default: return tl_number_cell(tiling.tile_efficiency * tiling.wave_efficiency);
    }
}

static double simulated_us(tl_report *report, const tl_instance *instance) {
    return tl_costs_simulate(&report->costs, instance->priced, instance->backward);
}

static tl_cell tera_rate(double amount, double time_us) {
    return tl_number_cell(tl_ratio(amount, time_us) / 1e6);
}

tl_cell tl_instance_model_field(tl_report *report, const tl_instance *instance, int field) {
    const tl_priced *priced = instance->priced;
    const tl_roofline *roofline = tl_instance_roofline(instance);
    tl_flops_bytes work = tl_instance_work(instance);
    double time_us = tl_microseconds(instance->time_ns);
    switch (field) {
    case TL_OF_PARAMETERS: return tl_literal_cell(priced->parameters);
    case TL_OF_INFERRED: return tl_flag_cell(priced->cost.inferred);
    case TL_OF_SPEC: return tl_text_cell(priced->cost.spec);
    case TL_OF_GFLOPS: return tl_number_cell(work.flops / 1e9);
    case TL_OF_MEGABYTES: return tl_number_cell(work.bytes / (1 << 20));
    case TL_OF_INTENSITY: return tl_number_cell(tl_ratio(work.flops, work.bytes));
    case TL_OF_TFLOPS_RATE: return tera_rate(work.flops, time_us);
    case TL_OF_TERABYTE_RATE: return tera_rate(work.bytes, time_us);
    case TL_OF_ROOFLINE_TIME: return roofline ? tl_number_cell(roofline->time_us) : TL_EMPTY;
    case TL_OF_ROOFLINE_BOUND:
        return tl_string_cell(!roofline                 ? NULL
                              : roofline->compute_bound ? "COMPUTE_BOUND"
                                                        : "MEMORY_BOUND");
    case TL_OF_ROOFLINE_SHARE:
        return roofline ? tl_number_cell(100 * tl_ratio(roofline->time_us, time_us)) : TL_EMPTY;
    case TL_OF_SIMULATED_TIME: return tl_number_cell(simulated_us(report, instance));
    case TL_OF_SIMULATED_TFLOPS_RATE: return tera_rate(work.flops, simulated_us(report, instance));
    case TL_OF_SIMULATED_TERABYTE_RATE:
        return tera_rate(work.bytes, simulated_us(report, instance));
    default: return tl_number_cell(100 * tl_ratio(simulated_us(report, instance), time_us));
    }
}

static tl_cell evaluated_field(const tl_instance_reader *reader, const tl_instance *instance,
                               int field) {
    if (field < TL_OF_TILE_M)
        return tl_instance_model_field(reader->report, instance, field);
    if (field < TL_OF_PARAMETER)
        return tiling_field(reader, instance->priced, field);
    tl_text name = tl_string(&reader->parameter_names, (tl_id)(field - TL_OF_PARAMETER));
    return tl_cost_parameter(&instance->priced->cost, name.data);
}

static tl_cell of_item(void *context, uint32_t item, int field) {
    tl_instance_reader *reader = context;
    tl_report *report = reader->report;
    const tl_instance *instance = &reader->list->items[item];
    const tl_node *host = tl_node_at(report->trace, instance->host);
    const tl_thread *thread = tl_node_thread(report->trace, instance->host);
    switch (field) {
    case TL_OF_NAME: return tl_text_cell(tl_report_label(report, instance->name));
    case TL_OF_CATEGORY: return tl_text_cell(tl_report_label(report, instance->category));
    case TL_OF_PROCESS: return name_or_unknown(thread->process_name);
    case TL_OF_PROCESS_LABEL: return name_or_unknown(thread->process_label);
    case TL_OF_THREAD: return name_or_unknown(thread->name);
    case TL_OF_UID: return tl_integer_cell(instance->uid);
    case TL_OF_RECOMPUTE: return tl_flag_cell(host->flags & TL_NODE_RECOMPUTE);
    case TL_OF_BACKWARD: return tl_flag_cell(instance->backward);
    case TL_OF_KERNEL_COUNT: return tl_integer_cell(instance->event_count);
    case TL_OF_MODULE:
    case TL_OF_MODULE_STACK: return module_field(reader, instance->host, field);
    case TL_OF_START:
        return tl_time_cell(host->start_ns -
                            tl_node_at(report->trace, reader->list->items[0].host)->start_ns);
    case TL_OF_DURATION:
        return host->flags & TL_NODE_UNTIMED ? TL_EMPTY : tl_time_cell(host->dur_ns);
    case TL_OF_TIME: return tl_time_cell(instance->time_ns);
    case TL_OF_SUBTREE_TIME:
        return tl_time_cell(tl_node_gpu(report->trace, instance->host).count ==
                                    instance->event_count
                                ? instance->time_ns
                                : tl_report_subtree_ns(report, instance->host));
    case TL_OF_HAS_MODEL: return tl_flag_cell(instance->priced != NULL);
    case TL_OF_COMPANION_NAMES:
    case TL_OF_OVERLAP: return tl_instance_overlap_field(reader, instance, field);
    default: break;
    }
    if (field <= TL_OF_VALUES_LIST)
        return arg_field(reader, instance->host, field - TL_OF_DIMS);
    return tl_instance_evaluated(instance) ? evaluated_field(reader, instance, field) : TL_EMPTY;
}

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
    const tl_cost *cost = &instance->priced->cost;
    for (size_t i = 0; i < cost->parameter_count; i++)
        tl_intern(&reader->parameter_names, cost->parameters[i].name);
    bool tiled = tiling_field(reader, instance->priced, TL_OF_TILES).kind != TL_CELL_EMPTY;
    return TL_IF_MODELLED | (cost->inferred ? TL_IF_INFERRED : 0) |
           (tl_instance_roofline(instance) ? TL_IF_ROOFLINE : 0) |
           (isnan(simulated_us(reader->report, instance)) ? 0 : TL_IF_SIMULATED) |
           (tiled && reader->report->costs.op_set == TL_OPS_ALL ? TL_IF_TILED : 0);
}

void tl_instance_reader_open(tl_instance_reader *reader, tl_report *report,
                             const tl_instances *list) {
    *reader = (tl_instance_reader){
        .fields = {reader, of_item, tl_instance_group_field,
                   features_of_settings(report) | TL_IF_NOT_TWIN},
        .report = report,
        .list = list,
        .units = tl_gpu_units(report->gpu, &report->trace->facts),
        .slots = {report->trace},
    };
    tl_map noted = {0};
    TL_EACH(instance, *list)
        if (tl_instance_evaluated(instance) &&
            tl_map_set(&noted, (uintptr_t)instance->priced + instance->backward, 0) == TL_NONE)
            reader->fields.features |= note_model(reader, instance);
    tl_map_free(&noted);
}

void tl_instance_reader_close(tl_instance_reader *reader) {
    tl_strings_free(&reader->parameter_names);
    tl_map_free(&reader->args_of_tags);
    TL_RELEASE(reader->args);
    tl_slots_free(&reader->slots);
    TL_RELEASE(reader->events);
    tl_buffer_free(&reader->text);
    tl_arena_free(&reader->arena);
}
