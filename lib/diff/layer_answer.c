/* Says in sentences how the layers of two runs differ. */
#include "base/sort.h"
#include "base/statistics.h"
#include "diff/answer.h"
#include "diff/layer_pairs.h"

/* A layer stands out if its change is further from the median than OUTLYING median deviations, and
 * than 1 / LEAST_SHARE of a layer's time. */
enum { MOST_NAMED = 3, OUTLYING = 5, LEAST_SHARE = 10 };

static double size_of_change(const tl_part_change *part, double from_ns) {
    return fabs((double)tl_delta_ns(part) - from_ns);
}

/* `shared` holds the layers that both sides have, and is reordered. */
static void put_outliers(tl_buffer *sentence, tl_part_changes shared) {
    double *values = TL_NEW(double, shared.count);
    double medians[3] = {0}; /* of the first side's time, of the change, and of its deviation */
    for (size_t which = 0; which < TL_COUNT_OF(medians); which++) {
        for (size_t i = 0; i < shared.count; i++)
            values[i] = which == 0   ? (double)shared.items[i].time_ns[0]
                        : which == 1 ? (double)tl_delta_ns(&shared.items[i])
                                     : size_of_change(&shared.items[i], medians[1]);
        medians[which] = tl_median(values, shared.count);
    }
    tl_free(values);
    tl_put_string(sentence, " The median layer takes ");
    tl_put_duration_ns(sentence, medians[0], TL_TWO_DECIMALS);
    tl_put_string(sentence, " in trace1, and changes by ");
    tl_put_duration_ns(sentence, medians[1], TL_WITH_SIGN);
    size_t named = 0;
    for (; named < MOST_NAMED && shared.count; named++) {
        tl_part_change *furthest = shared.items;
        TL_EACH(layer, shared)
            if (size_of_change(layer, medians[1]) > size_of_change(furthest, medians[1]))
                furthest = layer;
        if (size_of_change(furthest, medians[1]) <=
            fmax(OUTLYING * medians[2], medians[0] / LEAST_SHARE))
            break;
        tl_put_format(sentence, "%s layer %.*s ",
                      named ? "," : ". What stands out:", TL_BRIEF(furthest->name));
        tl_put_duration_ns(sentence, (double)tl_delta_ns(furthest), TL_WITH_SIGN);
        *furthest = shared.items[--shared.count];
    }
    tl_put_string(sentence, named ? "." : "; none stands out.");
}

static void put_lone_kernels(tl_buffer *sentence, const tl_layer_pairs *pairs, size_t side) {
    tl_parts lone = {0};
    TL_EACH(pair, pairs->kernels)
        if (!pair->kernels[!side].data)
            tl_parts_add(&lone,
                         (tl_part){pair->kernels[side], pair->change.work,
                                   (double)pair->change.time_ns[side], pair->change.calls[side]});
    for (size_t named = 0; named < MOST_NAMED && lone.count; named++) {
        tl_part *largest = lone.items;
        TL_EACH(kernel, lone)
            largest = kernel->time_ns > largest->time_ns ? kernel : largest;
        if (!named)
            tl_put_format(sentence, "Only %s runs", tl_side_names[side]);
        tl_put_format(sentence, "%s %g × ", named ? "," : "", tl_round(largest->calls, 1));
        tl_put_short_name(sentence, largest->name);
        tl_put_string(sentence, " (");
        tl_put_duration_ns(sentence, largest->time_ns, TL_TWO_DECIMALS);
        tl_put_char(sentence, ')');
        *largest = lone.items[--lone.count];
    }
    if (lone.count)
        tl_put_format(sentence, " and %zu more", lone.count);
    tl_put_string(sentence, sentence->size ? "." : "");
    tl_parts_free(&lone);
}

/* Pairs whose first kernels run one function, as a layer's expert GEMMs do, count as one. */
static void put_changed_pairs(tl_buffer *sentence, const tl_layer_pairs *pairs) {
    tl_strings functions = {0};
    TL_VECTOR(tl_part_change) sums = {0};
    TL_EACH(pair, pairs->kernels) {
        if (!pair->kernels[0].data || !pair->kernels[1].data)
            continue;
        tl_id id = tl_intern(&functions, pair->kernels[0]);
        if (id == sums.count)
            TL_PUSH(sums, (tl_part_change){pair->kernels[0], pair->change.work});
        for (size_t side = 0; side < TL_SIDES; side++)
            sums.items[id].time_ns[side] += pair->change.time_ns[side];
    }
    uint32_t *order = tl_identity(sums.count);
    tl_sort(order, sums.count, tl_by_size_of_change, sums.items);
    for (size_t i = 0; i < TL_MIN(sums.count, (size_t)MOST_NAMED); i++) {
        const tl_part_change *sum = &sums.items[order[i]];
        if (!tl_delta_ns(sum))
            break;
        tl_put_string(sentence, i ? ", " : "The kernels whose counterparts differ most: ");
        tl_put_short_name(sentence, sum->name);
        tl_put_format(sentence, " (%.*s) ", TL_BRIEF(sum->work));
        tl_put_duration_ns(sentence, (double)tl_delta_ns(sum), TL_WITH_SIGN);
    }
    tl_put_string(sentence, sentence->size ? "." : "");
    tl_free(order);
    TL_RELEASE(sums);
    tl_strings_free(&functions);
}

void tl_say_layers(tl_sheet *answer, const tl_layer_pairs *pairs) {
    tl_buffer sentence = {0};
    tl_part_changes shared = {0};
    double counts[TL_SIDES] = {0};
    TL_EACH(layer, pairs->layers) {
        counts[0] += layer->calls[0];
        counts[1] += layer->calls[1];
        if (layer->calls[0] > 0 && layer->calls[1] > 0)
            TL_PUSH(shared, *layer);
    }
    if (pairs->was_asked)
        tl_put_format(&sentence, "trace1 has %.0f layers and trace2 has %.0f.", counts[0],
                      counts[1]);
    if (shared.count)
        put_outliers(&sentence, shared);
    tl_add_sentence(answer, &sentence);
    put_changed_pairs(&sentence, pairs);
    tl_add_sentence(answer, &sentence);
    for (size_t side = 0; side < TL_SIDES; side++) {
        put_lone_kernels(&sentence, pairs, side);
        tl_add_sentence(answer, &sentence);
    }
    TL_RELEASE(shared);
    tl_buffer_free(&sentence);
}
