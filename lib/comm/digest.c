#include "comm/digest.h"

#include "account/budget.h"
#include "account/collectives.h"
#include "account/kernel_names.h"
#include "account/op_names.h"
#include "account/sums.h"
#include "comm/describe.h"
#include "tree/lineage.h"

/* Of a rank's parts, only the longest keep their range. */
enum { MOST_RANGES = 48 };

typedef struct {
    tl_account *account;
    tl_digest digest;
    tl_op_names op_names;
    tl_map communicates; /* by the name of an op */
    tl_known_kernels kernel_names;
    uint32_t *rank_of_gpu; /* TL_NONE for a GPU that is no rank */
} digester;

static bool is_collective_op(const tl_trace *trace, uint32_t node, void *context) {
    digester *self = context;
    const tl_node *op = tl_node_at(trace, node);
    if (op->kind != TL_KIND_OP)
        return false;
    if (tl_map_get(&self->communicates, op->name) == TL_NONE)
        tl_map_set(&self->communicates, op->name,
                   tl_work_of_op(&self->op_names, tl_node_name(trace, node)).work ==
                       TL_WORK_COMMUNICATION);
    return tl_map_get(&self->communicates, op->name);
}

/* By node: the outermost collective op above it, or TL_NONE. */
static uint32_t *outermost_collective_ops(digester *self) {
    const tl_trace *trace = self->account->trace;
    uint32_t *ops = tl_nearest(trace, is_collective_op, self);
    for (uint32_t node = 0; node < trace->nodes.count; node++)
        if (ops[node] != TL_NONE && ops[ops[node]] != TL_NONE)
            ops[node] = ops[ops[node]];
    return ops;
}

/* Whether it is a collective itself, and not only something that a collective op launches. */
static bool is_collective_kernel(digester *self, uint32_t event) {
    const tl_trace *trace = self->account->trace;
    uint32_t node = trace->gpu.items[event];
    return tl_node_at(trace, node)->kind == TL_KIND_KERNEL &&
           (tl_known_work(&self->kernel_names, tl_node_name(trace, node)) ==
                TL_WORK_COMMUNICATION ||
            tl_collective_name(tl_node_tags(trace, node)).data);
}

static tl_digest_kernel kernel_of(const tl_account *account, uint32_t event, bool is_loose) {
    const tl_node *node = tl_event_node(account, event);
    return (tl_digest_kernel){.uid = node->uid,
                              .event = event,
                              .start_ns = node->start_ns,
                              .dur_ns = node->dur_ns,
                              .is_loose = is_loose};
}

static void widen(tl_digest_kernel *all, tl_digest_kernel next) {
    int64_t end_ns = all->start_ns + all->dur_ns;
    all->event = next.start_ns + next.dur_ns > end_ns ? next.event : all->event;
    all->start_ns = TL_MIN(all->start_ns, next.start_ns);
    all->dur_ns = TL_MAX(end_ns, next.start_ns + next.dur_ns) - all->start_ns;
}

/* The copies and fills of an op that has a collective kernel only serve it. Those of an op that has
 * none are the collective, as with copy engines. The events of an op are neighbours. */
static void list_kernels(digester *self) {
    const tl_account *account = self->account;
    uint32_t *ops = NULL;
    uint32_t last_op = TL_NONE;
    bool last_is_helper = false;
    for (uint32_t event = 0; event < account->trace->gpu.count; event++) {
        if (account->events[event].gpu_class != TL_CLASS_COMM)
            continue;
        ops = ops ? ops : outermost_collective_ops(self);
        uint32_t op = ops[account->trace->gpu.items[event]];
        bool is_helper = op != TL_NONE && !is_collective_kernel(self, event);
        bool goes_on = op != TL_NONE && op == last_op;
        last_op = op;
        if (goes_on && is_helper) {
            if (last_is_helper)
                widen(&TL_LAST(self->digest.kernels), kernel_of(account, event, true));
            continue;
        }
        self->digest.kernels.count -= goes_on && last_is_helper;
        last_is_helper = is_helper;
        TL_PUSH(self->digest.kernels, kernel_of(account, event, is_helper));
    }
    tl_free(ops);
}

static void add_rank(digester *self, uint32_t gpu, uint32_t number) {
    const tl_account *account = self->account;
    const tl_gpu_account *of = &account->gpus.items[gpu];
    tl_budget budget = tl_steady_budget(account, of);
    self->rank_of_gpu[gpu] = number;
    TL_PUSH(self->digest.ranks,
            (tl_digest_rank){number, account->window.start_ns, account->window.end_ns,
                             (int64_t)of->steady_count, account->has_idle ? budget.total_ns : 0,
                             budget.compute_ns, account->trace->kind_counts[TL_KIND_API] > 0,
                             tl_cell_parse(of->id)});
}

/* A JAX profile's kernels name their own rank. */
static void find_ranks(digester *self, uint32_t source_rank) {
    const tl_account *account = self->account;
    size_t gpu_count = account->gpus.count;
    size_t *counts = TL_NEW(size_t, gpu_count);
    int64_t *stated = TL_NEW(int64_t, gpu_count);
    size_t active = 0;
    uint32_t busiest = 0;
    TL_EACH(kernel, self->digest.kernels) {
        uint32_t gpu = tl_event_gpu(account, kernel->event);
        if (!counts[gpu]++) {
            active++;
            stated[gpu] = tl_tag_integer(
                tl_node_tags(account->trace, account->trace->gpu.items[kernel->event]), "gpu_rank",
                -1);
        }
        busiest = counts[gpu] > counts[busiest] ? gpu : busiest;
    }
    bool is_one =
        !active || tl_value_integer(tl_facts_meta(&account->trace->facts, "world_size"), 1) > 1;
    uint64_t next = (uint64_t)source_rank * active;
    for (uint32_t gpu = 0; gpu < gpu_count; gpu++) {
        self->rank_of_gpu[gpu] = TL_NONE;
        if (is_one && gpu == busiest)
            add_rank(self, gpu, source_rank);
        else if (!is_one && counts[gpu])
            add_rank(self, gpu,
                     (uint32_t)((stated[gpu] >= 0 ? (uint64_t)stated[gpu] : next++) % TL_ROOT));
    }
    tl_free(stated);
    tl_free(counts);
}

static void describe_kernels(digester *self, tl_costs *costs, tl_digest_settings settings) {
    tl_account *account = self->account;
    tl_call_describer describer = {
        tl_labeller_open(account, costs, 0), {account}, settings.own_args};
    int64_t world_size = tl_value_integer(tl_facts_meta(&account->trace->facts, "world_size"), 0);
    if (settings.has_replicas && world_size > 0)
        describer.first_rank = settings.rank - settings.rank % world_size;
    TL_VECTOR(tl_digest_kernel) known = {0};
    tl_map place_of_kernel = {0}; /* by name and tags */
    TL_EACH(kernel, self->digest.kernels) {
        const tl_node *node = tl_event_node(account, kernel->event);
        uint32_t place = tl_map_get(&place_of_kernel, tl_pair(node->name, node->tags));
        tl_digest_kernel like;
        if (place < known.count) {
            like = known.items[place];
        } else {
            tl_call_description call = tl_describe_call(&describer, kernel->event);
            like = (tl_digest_kernel){.call = tl_intern(&self->digest.calls, call.tags),
                                      .sequence = call.sequence,
                                      .is_loose = call.is_loose};
            if (call.is_own) {
                tl_map_set(&place_of_kernel, tl_pair(node->name, node->tags),
                           (uint32_t)known.count);
                TL_PUSH(known, like);
            }
        }
        uint32_t rank = self->rank_of_gpu[tl_event_gpu(account, kernel->event)];
        kernel->rank = rank == TL_NONE ? settings.rank : rank;
        kernel->call = like.call;
        kernel->sequence = like.sequence;
        kernel->is_loose |= like.is_loose;
    }
    TL_RELEASE(known);
    tl_map_free(&place_of_kernel);
    tl_call_describer_free(&describer);
}

static void add_part(digester *self, tl_digest_part part, size_t first) {
    tl_digest *digest = &self->digest;
    part.range = digest->parts.count - first < MOST_RANGES ? part.range : TL_ABSENT;
    for (size_t i = first; i < digest->parts.count; i++) {
        tl_digest_part *known = &digest->parts.items[i];
        if (tl_text_equal(known->work, part.work) && tl_text_equal(known->range, part.range)) {
            known->time_ns = tl_add(known->time_ns, part.time_ns);
            return;
        }
    }
    part.work = tl_arena_copy(&digest->arena, part.work);
    part.range = tl_arena_copy(&digest->arena, part.range);
    TL_PUSH(digest->parts, part);
}

/* Wall time, since work that other work hides makes no rank late. */
static void list_parts(digester *self, tl_costs *costs) {
    enum { GPU, WORK, RANGE, WAIT };
    tl_sums sums = {.per_step = true};
    tl_sums_add_keys(&sums, "gpu,work,range,wait", &(tl_error){0});
    tl_sums_add(&sums, self->account, costs);
    tl_sums_finish(&sums);
    size_t gpu = 0;
    size_t first = 0;
    TL_EACH(row, sums.rows) {
        while (gpu + 1 < self->account->gpus.count &&
               !tl_text_equal(self->account->gpus.items[gpu].id, row->labels[GPU])) {
            gpu++;
            first = self->digest.parts.count;
        }
        bool is_host = tl_text_is(row->labels[WAIT], TL_HOST_WORK);
        if (self->rank_of_gpu[gpu] != TL_NONE &&
            (is_host || (row->kernel_ns > 0 && row->wall_ns > 0 &&
                         tl_work_named(row->labels[WORK]) != TL_WORK_COMMUNICATION)))
            add_part(self,
                     (tl_digest_part){self->rank_of_gpu[gpu],
                                      is_host ? TL_TEXT(TL_HOST_WORK) : row->labels[WORK],
                                      row->labels[RANGE], row->wall_ns},
                     first);
    }
    tl_sums_free(&sums);
}

tl_digest tl_digest_of(tl_account *account, tl_costs *costs, tl_digest_settings settings) {
    digester self = {account, .op_names = tl_op_names_new(),
                     .rank_of_gpu = TL_NEW(uint32_t, account->gpus.count)};
    list_kernels(&self);
    find_ranks(&self, settings.rank);
    if (self.digest.kernels.count)
        describe_kernels(&self, costs, settings);
    if (self.digest.kernels.count && !settings.no_parts)
        list_parts(&self, costs);
    tl_op_names_free(&self.op_names);
    tl_map_free(&self.communicates);
    tl_known_kernels_free(&self.kernel_names);
    tl_free(self.rank_of_gpu);
    return self.digest;
}

void tl_digest_free(tl_digest *digest) {
    TL_RELEASE(digest->ranks);
    TL_RELEASE(digest->kernels);
    TL_RELEASE(digest->parts);
    tl_strings_free(&digest->calls);
    tl_arena_free(&digest->arena);
}
