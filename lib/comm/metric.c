#include "comm/metric.h"

#include "base/statistics.h"

static tl_cell variance_of(const tl_doubles *values) {
    double deviation = tl_describe(values->items, values->count).deviation;
    return tl_number_cell(deviation * deviation);
}

static tl_cell count_of(const tl_doubles *values) {
    return tl_integer_cell((int64_t)values->count);
}

static const tl_statistic known[] = {
    {"mean", TL_MEAN}, {"median", TL_MEDIAN},
    {"min", TL_LEAST}, {"max", TL_GREATEST},
    {"std", TL_STD},   {"var", TL_VALUE, variance_of},
    {"sum", TL_SUM},   {"count", TL_VALUE, count_of},
};

static bool fail_no_metric(tl_text name, tl_error *error) {
    tl_buffer names = {0};
    for (size_t i = 0; i < TL_COUNT_OF(known); i++)
        tl_put_format(&names, "%s%s", i ? ", " : "", known[i].name);
    tl_fail_usage(error, "there is no metric \"%.*s\"; choose from %s", TL_BRIEF(name),
                  tl_buffer_string(&names));
    tl_buffer_free(&names);
    return false;
}

bool tl_metrics_add(tl_metrics *metrics, const char *list, tl_error *error) {
    tl_text rest = tl_text_of(list);
    for (tl_text name; tl_text_split(&rest, ',', &name);) {
        size_t place = 0;
        while (place < TL_COUNT_OF(known) && !tl_text_is(name, known[place].name))
            place++;
        if (place == TL_COUNT_OF(known))
            return fail_no_metric(name, error);
        TL_PUSH(*metrics, known[place]);
    }
    return true;
}
