#include "account/sums.h"

#include "account/budget.h"
#include "account/flops.h"
#include "base/map.h"
#include "base/sort.h"

/* The GPUs that some rows are a mean over: those of one value of `gpu` and `rank`, as far as those
 * are keys. */
struct tl_sum_scope {
    size_t gpu_count;
    double wall_ns;
};

/* One source while it is added. */
typedef struct {
    tl_sums *sums;
    tl_account *account;
    tl_labeller *labeller;
    tl_strings tuples; /* of the ids of labels, which are this source's own */
    tl_map pairs;      /* the same, for short tuples */
    tl_indices row_of_tuple;
    tl_buffer key;
    /* Of the GPU in hand. */
    uint32_t scope;
    bool only_steady;
    double weight;
} adder;

bool tl_sums_add_keys(tl_sums *sums, const char *list, tl_error *error) {
    tl_text rest = tl_text_of(list);
    for (tl_text name; tl_text_split(&rest, ',', &name);) {
        tl_label key = tl_label_named(tl_text_trim(name));
        bool is_new = key != TL_LABEL_COUNT;
        TL_EACH(earlier, sums->keys)
            is_new &= *earlier != key;
        if (is_new)
            TL_PUSH(sums->keys, key);
        if (key != TL_LABEL_COUNT)
            continue;
        tl_buffer known = {0};
        for (key = 0; key < TL_LABEL_COUNT; key++)
            tl_put_format(&known, "%s%s", key ? ", " : "", tl_label_name(key));
        tl_fail_usage(error, "there is no label '%.*s'; the labels are %s", TL_BRIEF(name),
                      tl_buffer_string(&known));
        tl_buffer_free(&known);
        return false;
    }
    return true;
}

static void put_key_part(tl_buffer *key, tl_text text) {
    tl_put(key, TL_BYTES_OF(text.size));
    tl_put(key, text);
}

/* Numbers the tuples in order of first appearance. Most sums have one or two keys. */
static tl_id number_tuple(adder *add, const tl_id *labels, size_t count) {
    if (count > 2)
        return tl_intern(&add->tuples, (tl_text){(const char *)labels, count * sizeof *labels});
    uint64_t pair = count ? tl_pair(labels[0], labels[count - 1]) : 0;
    tl_id tuple = tl_map_get(&add->pairs, pair);
    if (tuple == TL_NONE)
        tl_map_set(&add->pairs, pair, tuple = (tl_id)add->pairs.count);
    return tuple;
}

static tl_sum *row_for(adder *add, const tl_id *labels) {
    tl_sums *sums = add->sums;
    size_t count = sums->keys.count;
    tl_id tuple = number_tuple(add, labels, count);
    if (tuple < add->row_of_tuple.count)
        return &sums->rows.items[add->row_of_tuple.items[tuple]];
    add->key.size = 0;
    for (size_t i = 0; i < count; i++)
        put_key_part(&add->key, tl_string(&add->account->labels, labels[i]));
    tl_id row = tl_intern(&sums->row_keys, tl_buffer_text(&add->key));
    TL_PUSH(add->row_of_tuple, row);
    if (row == sums->rows.count) {
        tl_text *texts = TL_ARENA_NEW(&sums->arena, tl_text, count);
        for (size_t i = 0; i < count; i++)
            texts[i] = tl_arena_copy(&sums->arena, tl_string(&add->account->labels, labels[i]));
        TL_PUSH(sums->rows, (tl_sum){texts, .flops = NAN, .bytes = NAN, .scope = add->scope});
    }
    return &sums->rows.items[row];
}

static void add_wall(adder *add, tl_sum *row, double wall_ns) {
    row->exact_wall_ns += add->weight * wall_ns;
    add->sums->scopes.items[add->scope].wall_ns += add->weight * wall_ns;
}

static void add_figure(double *sum, double *sum_ns, double figure, double time_ns) {
    if (isnan(figure))
        return;
    *sum = isnan(*sum) ? figure : *sum + figure;
    *sum_ns += time_ns;
}

/* An event may run in a later step than its own. It counts with the step that launched it, and its
 * time on the clock with the step in which that passed. */
static void add_event(adder *add, uint32_t event, tl_share share, tl_flops_bytes work) {
    const tl_step *step = tl_event_step(add->account, event);
    bool counts = !add->only_steady || (step && step->steady);
    double wall_ns = add->only_steady ? share.steady_ns : share.wall_ns;
    if (!counts && wall_ns <= 0)
        return;
    tl_id labels[TL_LABEL_COUNT];
    for (size_t i = 0; i < add->sums->keys.count; i++)
        labels[i] = tl_label_of(add->labeller, add->sums->keys.items[i], event);
    tl_sum *row = row_for(add, labels);
    add_wall(add, row, wall_ns);
    if (!counts)
        return;
    double time_ns = add->weight * (double)tl_event_dur_ns(add->account, event);
    row->calls += add->weight;
    row->kernel_ns += time_ns;
    add_figure(&row->flops, &row->flops_ns, add->weight * work.flops, time_ns);
    add_figure(&row->bytes, &row->bytes_ns, add->weight * work.bytes, time_ns);
}

static void add_idle(adder *add, const tl_idle_time *idle) {
    tl_id labels[TL_LABEL_COUNT];
    for (size_t i = 0; i < add->sums->keys.count; i++)
        labels[i] = tl_idle_label_of(add->labeller, add->sums->keys.items[i], idle);
    add_wall(add, row_for(add, labels), (double)(idle->time.end_ns - idle->time.start_ns));
}

static void add_idle_part(void *context, const tl_idle_time *idle) {
    adder *add = context;
    if (!add->only_steady || (idle->step && idle->step->steady))
        add_idle(add, idle);
}

static void add_idle_time(adder *add, uint32_t gpu) {
    bool divides = false;
    TL_EACH(key, add->sums->keys)
        divides |= tl_label_divides_idle(*key);
    if (divides) {
        tl_each_idle(add->account, gpu, add_idle_part, add);
        return;
    }
    const tl_gpu_account *its = &add->account->gpus.items[gpu];
    int64_t idle_ns = add->only_steady ? 0 : tl_idle_ns(add->account, its);
    TL_EACH(step, its->steps)
        idle_ns += add->only_steady && step->steady ? step->budget.idle_ns : 0;
    if (idle_ns > 0)
        add_idle(add, &(tl_idle_time){{0, idle_ns}, .gpu = gpu});
}

static void enter_gpu(adder *add, const tl_gpu_account *gpu) {
    tl_sums *sums = add->sums;
    add->key.size = 0;
    TL_EACH(key, sums->keys) {
        if (*key == TL_LABEL_GPU)
            put_key_part(&add->key, gpu->id);
        else if (*key == TL_LABEL_RANK)
            tl_put(&add->key, TL_BYTES_OF(add->account->trace->rank));
    }
    add->scope = tl_intern(&sums->scope_keys, tl_buffer_text(&add->key));
    if (add->scope == sums->scopes.count)
        TL_PUSH(sums->scopes, (struct tl_sum_scope){0});
    sums->scopes.items[add->scope].gpu_count++;
    add->only_steady = sums->per_step && gpu->steps.count;
    add->weight = add->only_steady ? 1 / (double)gpu->steady_count : 1;
}

void tl_sums_add(tl_sums *sums, tl_account *account, tl_costs *costs) {
    if (!account->trace->gpu.count)
        return;
    adder add = {sums, account, tl_labeller_open(account, costs, sums->depth)};
    const tl_share *shares = tl_shares_of(account);
    const tl_event_cost *work = tl_flops_of_events(account, costs);
    bool reads_nodes = false;
    TL_EACH(key, sums->keys)
        reads_nodes |= *key == TL_LABEL_KERNEL || *key == TL_LABEL_OP;
    for (uint32_t gpu = 0; gpu < account->gpus.count; gpu++) {
        enter_gpu(&add, &account->gpus.items[gpu]);
        tl_span events = tl_gpu_events(&account->gpus.items[gpu]);
        for (size_t i = 0; i < events.count; i++) {
            uint32_t later = events.items[TL_MIN(i + TL_FETCH_AHEAD, events.count - 1)];
            TL_FETCH(&account->events[later]);
            if (reads_nodes)
                TL_FETCH(tl_event_node(account, later));
            TL_FETCH(&shares[later]);
            TL_FETCH(&work[later]);
            add_event(&add, events.items[i], shares[events.items[i]], work[events.items[i]].work);
        }
        if (account->has_idle)
            add_idle_time(&add, gpu);
    }
    tl_labeller_close(add.labeller);
    tl_strings_free(&add.tuples);
    tl_map_free(&add.pairs);
    TL_RELEASE(add.row_of_tuple);
    tl_buffer_free(&add.key);
}

static int by_scope_and_time(const void *context, uint32_t a, uint32_t b) {
    const tl_sum *left = (const tl_sum *)context + a;
    const tl_sum *right = (const tl_sum *)context + b;
    int order = TL_COMPARE(left->scope, right->scope);
    order = order ? order : TL_COMPARE(right->exact_wall_ns, left->exact_wall_ns);
    return order ? order : TL_COMPARE(right->kernel_ns, left->kernel_ns);
}

void tl_sums_finish(tl_sums *sums) {
    size_t count = sums->rows.count;
    uint32_t *order = tl_identity(count);
    tl_sum *sorted = TL_NEW(tl_sum, count);
    tl_sort(order, count, by_scope_and_time, sums->rows.items);
    double running_ns = 0;
    for (size_t i = 0; i < count; i++) {
        tl_sum *row = &sorted[i];
        *row = sums->rows.items[order[i]];
        const struct tl_sum_scope *scope = &sums->scopes.items[row->scope];
        double *means[] = {&row->calls, &row->kernel_ns, &row->flops,
                           &row->bytes, &row->flops_ns,  &row->bytes_ns};
        for (size_t figure = 0; figure < TL_COUNT_OF(means); figure++)
            *means[figure] /= (double)scope->gpu_count;
        row->percent = 100 * tl_ratio(row->exact_wall_ns, scope->wall_ns);
        /* Rounding the running total, and not each row, keeps the sum. */
        double before_ns = i && row[-1].scope == row->scope ? running_ns : 0;
        running_ns = before_ns + row->exact_wall_ns / (double)scope->gpu_count;
        row->wall_ns = llround(running_ns) - llround(before_ns);
    }
    tl_free(order);
    tl_free(sums->rows.items);
    sums->rows.items = sorted;
    sums->rows.capacity = count;
}

void tl_sums_free(tl_sums *sums) {
    TL_RELEASE(sums->keys);
    TL_RELEASE(sums->rows);
    tl_strings_free(&sums->row_keys);
    tl_strings_free(&sums->scope_keys);
    TL_RELEASE(sums->scopes);
    tl_arena_free(&sums->arena);
}
