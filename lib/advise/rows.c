/* The rows that the compute tier scores, each in its category. */
#include "advise/advice.h"
#include "base/statistics.h"
#include "diff/comparison.h"
#include "report/sheets.h"

static const double least_row_score = 0.01;
static const tl_score guessed_parts = {0.15, 0.30, 0.45};

static const char *const *const collective_words =
    TL_LIST("all_reduce", "collective", "ncclkernel", "rccl", "broadcast", "allgather");

static tl_id category_named(tl_advice *advice, tl_text label) {
    tl_buffer *name = &advice->text;
    for (size_t i = 0; i < label.size; i++) {
        char c = label.data[i];
        tl_put_char(name, (char)(c == ' ' || c == '/' ? '_' : tl_lower(c)));
    }
    tl_id id =
        tl_intern(&advice->category_names, name->size ? tl_buffer_text(name) : TL_TEXT("other"));
    name->size = 0;
    if (id == advice->categories.count)
        TL_PUSH(advice->categories, (tl_category){tl_string(&advice->category_names, id)});
    return id;
}

static void measure_row(tl_advice *advice, tl_row *row, tl_doubles *times_ns) {
    double roofline_sum = 0;
    double roofline_count = 0;
    times_ns->count = 0;
    TL_EACH(item, row->instances) {
        const tl_instance *instance = &advice->instances->items[*item];
        const tl_roofline *roofline = tl_instance_roofline(instance);
        row->time_ns = tl_add(row->time_ns, instance->time_ns);
        row->host_ns = tl_add(row->host_ns, tl_node_at(advice->trace, instance->host)->dur_ns);
        TL_PUSH(*times_ns, (double)instance->time_ns);
        if (roofline && instance->time_ns) {
            roofline_sum += 100 * roofline->time_us / tl_microseconds(instance->time_ns);
            roofline_count++;
        }
        tl_span events = tl_instance_events(advice->instances, instance);
        TL_EACH(event, events)
            row->traits |= tl_traits_of(&advice->traits, *event);
    }
    tl_statistics statistics = tl_describe(times_ns->items, times_ns->count);
    row->spread = tl_ratio(statistics.deviation, statistics.mean);
    row->roofline = tl_ratio(roofline_sum, roofline_count);
}

static void compare_row(tl_advice *advice, tl_row *row) {
    tl_cell delta_us =
        tl_row_cell(&advice->reader, row->instances, tl_get_comparison, TL_COMPARISON_DELTA);
    row->second_ns = (double)row->time_ns + 1e3 * tl_cell_number(delta_us);
    row->efficiency = 100 * row->second_ns / (double)row->time_ns;
    row->quantified = !isnan(row->efficiency);
    row->capped = row->efficiency < TL_MIN(row->roofline, 100) && !isnan(row->roofline);
    row->efficiency = row->capped ? row->roofline : row->efficiency;
}

static void score_row(tl_advice *advice, tl_row *row) {
    double share = tl_share_of_total(advice, (double)row->time_ns);
    if (advice->report->comparison) {
        compare_row(advice, row);
    } else {
        row->quantified = row->roofline <= TL_MOST_EFFICIENCY;
        row->efficiency = row->quantified ? row->roofline : NAN;
    }
    double high = share * (1 - row->efficiency / 100);
    if (row->quantified && high >= least_row_score)
        row->score = tl_score_up_to(high);
    else if (!row->quantified && !advice->report->comparison)
        row->score = (tl_score){guessed_parts.low * share, guessed_parts.mid * share,
                                guessed_parts.high * share};
}

static bool is_collective(const tl_advice *advice, tl_id category, tl_text name) {
    return tl_text_is(advice->categories.items[category].name, "other") &&
           tl_mentions(name, collective_words);
}

static void add_second_times(tl_advice *advice) {
    const tl_report *first = advice->report;
    tl_report *second = &advice->second;
    *second = (tl_report){first->settings, first->second, first->second_account,
                          .costs = {first->second, first->costs.op_set}};
    const tl_instances *instances = tl_report_unified(second);
    TL_EACH(instance, *instances) {
        tl_id id = category_named(advice, tl_report_label(second, instance->category));
        tl_category *category = &advice->categories.items[id];
        if (!is_collective(advice, id, tl_report_label(second, instance->name)))
            category->second_ns = tl_add(category->second_ns, instance->time_ns);
    }
}

void tl_list_rows(tl_advice *advice) {
    const tl_groups *groups = &advice->row_groups;
    advice->row_groups = tl_op_sheet_rows(&tl_unified_sheet, &advice->reader);
    tl_doubles times_ns = {0};
    for (size_t i = 0; i < groups->count; i++) {
        tl_row row = {tl_group_span(groups, i), .second_ns = NAN};
        row.first = &advice->instances->items[row.instances.items[0]];
        row.category = category_named(advice, tl_report_label(advice->report, row.first->category));
        measure_row(advice, &row, &times_ns);
        if (!row.time_ns || is_collective(advice, row.category, tl_row_name(advice, &row)))
            continue;
        score_row(advice, &row);
        tl_category *category = &advice->categories.items[row.category];
        category->time_ns = tl_add(category->time_ns, row.time_ns);
        category->row_count++;
        TL_PUSH(advice->rows, row);
    }
    TL_RELEASE(times_ns);
    if (advice->report->second)
        add_second_times(advice);
}

tl_bound tl_row_bound(const tl_row *row) {
    const tl_roofline *roofline = tl_instance_roofline(row->first);
    if (!row->quantified)
        return TL_BOUND_UNMODELED;
    return !roofline                 ? TL_BOUND_UNKNOWN
           : roofline->compute_bound ? TL_BOUND_COMPUTE
                                     : TL_BOUND_MEMORY;
}

int64_t tl_row_time_with(tl_advice *advice, const tl_row *row, tl_traits trait) {
    int64_t time_ns = 0;
    for (size_t i = 0; i < row->instances.count && row->traits & trait; i++) {
        tl_span events = tl_instance_events(advice->instances,
                                            &advice->instances->items[row->instances.items[i]]);
        TL_EACH(event, events)
            if (tl_traits_of(&advice->traits, *event) & trait)
                time_ns = tl_add(time_ns, tl_node_at(advice->trace, *event)->dur_ns);
    }
    return time_ns;
}
