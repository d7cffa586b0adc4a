/* The sheet of how much each rank sends each other in all_to_allv. */
#include "base/map.h"
#include "base/sort.h"
#include "comm/sheets.h"

enum { MOST_RANKS = 1024 };

static const tl_warning_type too_many_ranks = {
    "no-heatmap", "the all_to_allv heatmap is left out, as there are over 1024 ranks", NULL,
    "give the traces of one process group"};

static const tl_warning_type unreadable_splits = {
    "unreadable-splits",
    "the heatmap leaves out kernels whose list of splits or ranks is cut or does not fit the group",
    "kernel", "the profiler records no more than 30 entries of a list"};

typedef struct {
    uint32_t source, destination;
    double bytes;
    int64_t count;
} route;

typedef struct {
    const tl_job *job;
    TL_VECTOR(route) routes;
    tl_map route_of_pair;
    tl_integers splits, ranks;
} heatmap;

#define ROUTE ((const route *)at->item)

TL_GETTER(total_size, tl_number_cell(tl_mebibytes(ROUTE->bytes)))
TL_GETTER(mean_size, tl_number_cell(tl_mebibytes(ROUTE->bytes) / (double)ROUTE->count))

/* clang-format off */
static const tl_field fields[] = {
    {"src_rank", TL_VALUE, TL_MEMBER(route, source), TL_IS_SENDER, TL_NO_UNIT, "the rank that sends"},
    {"dst_rank", TL_VALUE, TL_MEMBER(route, destination), TL_IS_RECEIVER, TL_NO_UNIT, "the rank that receives"},
    {"total_sent_MB", TL_SUM, TL_GET(total_size), TL_IS_BYTES, TL_MIB, "in all its all_to_allv kernels"},
    {"avg_sent_MB", TL_MEAN, TL_GET(mean_size), TL_NO_ROLE, TL_MIB, "in one of them"},
    {"count", TL_COUNT, TL_MEMBER(route, count), TL_IS_COUNT, TL_NO_UNIT, "kernels"},
    {0},
};
/* clang-format on */

static void add_route(heatmap *map, route added) {
    uint64_t pair = tl_pair(added.source, added.destination);
    uint32_t known = tl_map_get(&map->route_of_pair, pair);
    if (known == TL_NONE) {
        tl_map_set(&map->route_of_pair, pair, (uint32_t)map->routes.count);
        TL_PUSH(map->routes, added);
    } else {
        map->routes.items[known].bytes += added.bytes;
        map->routes.items[known].count += added.count;
    }
}

/* Fills `ranks` and `splits` with an entry for each member of the call's group, if it can. */
static bool read_lists(heatmap *map, const tl_comm_call *call) {
    const tl_job *job = map->job;
    int64_t size = tl_call_integer(&job->calls, call, TL_ARG_GROUP_SIZE);
    if (!tl_call_list(&job->calls, call, TL_ARG_GROUP_RANKS, &map->ranks) || !map->ranks.count) {
        /* A group of all the job's ranks needs no list. */
        if (size != TL_MAX((int64_t)job->ranks.count, job->world_size) ||
            TL_LAST(job->ranks).number >= size || size > MOST_RANKS)
            return false;
        for (map->ranks.count = 0; map->ranks.count < (size_t)size;)
            TL_PUSH(map->ranks, (int64_t)map->ranks.count);
    }
    if (!tl_call_list(&job->calls, call, TL_ARG_IN_SPLITS, &map->splits))
        return false;
    if (!map->splits.count)
        while (map->splits.count < map->ranks.count)
            TL_PUSH(map->splits, 1);
    return map->splits.count == map->ranks.count;
}

/* Adds kernels of one rank that divide their data alike. Splits count rows, not elements. */
static bool add_kernels(heatmap *map, tl_span kernels) {
    const tl_comm_call *call = tl_job_call(map->job, kernels.items[0]);
    if (!read_lists(map, call))
        return false;
    double bytes = 0;
    TL_EACH(kernel, kernels)
        bytes +=
            tl_call_bytes(&map->job->calls, tl_job_call(map->job, *kernel), TL_ARG_IN_ELEMENTS);
    double rows = 0;
    TL_EACH(split, map->splits)
        rows += (double)*split;
    for (size_t i = 0; i < map->ranks.count; i++) {
        double sent = bytes * (double)map->splits.items[i] / fmax(rows, 1);
        add_route(map, (route){tl_job_rank(map->job, kernels.items[0])->number,
                               (uint32_t)map->ranks.items[i], sent, (int64_t)kernels.count});
    }
    return true;
}

TL_GETTER(rank_key, tl_integer_cell(tl_job_kernel(at->context, at->index)->rank))
TL_GETTER(arg_key, tl_integer_cell(tl_job_call(at->context, at->index)->args[at->argument]))

/* Returns the number of kernels that it leaves out. */
static int64_t add_all(heatmap *map, const tl_indices *kernels) {
    static const tl_field keys[] = {{"", TL_KEY, TL_GET(rank_key)},
                                    {"", TL_KEY, TL_GET(arg_key, TL_ARG_GROUP_RANKS)},
                                    {"", TL_KEY, TL_GET(arg_key, TL_ARG_GROUP_SIZE)},
                                    {"", TL_KEY, TL_GET(arg_key, TL_ARG_IN_SPLITS)},
                                    {0}};
    tl_groups alike = tl_group_items(
        keys, &(tl_items){(void *)map->job, .count = kernels->count, kernels->items});
    int64_t left_out = 0;
    for (size_t i = 0; i < alike.count; i++)
        if (!add_kernels(map, tl_group_span(&alike, i)))
            left_out += (int64_t)tl_group_span(&alike, i).count;
    tl_groups_free(&alike);
    return left_out;
}

static int by_ends(const void *context, uint32_t a, uint32_t b) {
    const route *routes = context;
    return TL_COMPARE(tl_pair(routes[a].source, routes[a].destination),
                      tl_pair(routes[b].source, routes[b].destination));
}

static tl_sheet *make(const tl_sheet_def *def, void *context) {
    tl_comm_report *report = context;
    tl_job *job = &report->job;
    tl_indices kernels = {0};
    for (uint32_t kernel = 0; kernel < job->kernels.count; kernel++)
        if (tl_job_call(job, kernel)->type == TL_ALLTOALLV)
            TL_PUSH(kernels, kernel);
    if (kernels.count && job->ranks.count > MOST_RANKS) {
        tl_job_warn(job, &too_many_ranks, 0, TL_ABSENT);
        kernels.count = 0;
    }
    heatmap map = {job};
    int64_t left_out = add_all(&map, &kernels);
    if (left_out)
        tl_job_warn(job, &unreadable_splits, left_out, TL_ABSENT);
    tl_map_free(&map.route_of_pair);
    uint32_t *order = tl_identity(map.routes.count);
    tl_sort(order, map.routes.count, by_ends, map.routes.items);
    tl_write_items(report, def, (tl_items){TL_ITEMS(NULL, map.routes), order});
    tl_free(order);
    TL_RELEASE(map.routes);
    TL_RELEASE(map.splits);
    TL_RELEASE(map.ranks);
    TL_RELEASE(kernels);
    return NULL;
}

const tl_sheet_def tl_heatmap_def = {"nccl_all2allv_heatmap",
                                     "How much each rank sends each other in all_to_allv.",
                                     fields,
                                     make,
                                     .ranked = true,
                                     .needs = TL_WITH_HEATMAP};
