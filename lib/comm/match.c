#include "comm/match.h"

#include "base/sort.h"
#include "comm/groups.h"
#include "comm/missing.h"
#include "comm/number.h"

/* Whether all members of a collective that makes this call have the same value of an arg. */
static bool must_agree(const tl_calls *table, const tl_comm_call *call, tl_call_arg arg) {
    bool is_named = call->args[TL_ARG_GROUP_NAME] != TL_NONE;
    switch (arg) {
    case TL_ARG_COLLECTIVE:
    case TL_ARG_GROUP_SIZE:
    case TL_ARG_DTYPE: return is_named;
    case TL_ARG_IN_ELEMENTS:
    case TL_ARG_OUT_ELEMENTS:
        return is_named && (call->kind == TL_COLLECTIVE_ALL_REDUCE ||
                            (arg == tl_call_full_elements(table, call) &&
                             (call->kind == TL_COLLECTIVE_ALL_GATHER ||
                              call->kind == TL_COLLECTIVE_REDUCE_SCATTER)));
    default: return false;
    }
}

/* For each call, a number that is the same for calls that agree. Release with tl_free(). */
static uint32_t *sign_calls(const tl_calls *table) {
    uint32_t *signatures = TL_NEW(uint32_t, table->calls.count);
    tl_strings keys = {0};
    for (size_t i = 0; i < table->calls.count; i++) {
        const tl_comm_call *call = &table->calls.items[i];
        tl_id key[TL_ARG_COUNT];
        for (tl_call_arg arg = 0; arg < TL_ARG_COUNT; arg++)
            key[arg] = must_agree(table, call, arg) ? call->args[arg] : TL_NONE;
        key[TL_ARG_KIND] = call->kind;
        signatures[i] = tl_intern(&keys, TL_BYTES_OF(key));
    }
    tl_strings_free(&keys);
    return signatures;
}

static int by_size(const void *groups, uint32_t a, uint32_t b) {
    return TL_COMPARE(tl_group_span(groups, b).count, tl_group_span(groups, a).count);
}

/* Numbers the kernels, and gives the kernels of each collective one key. Keys
 * are less than the number of kernels. Large groups go first, as they say most about the clocks. */
static void number_groups(tl_job *job, const tl_groups *groups, const uint32_t *signatures,
                          uint32_t *keys) {
    tl_offset_link *clocks = tl_offsets_new(job->ranks.count);
    uint32_t *order = tl_identity(groups->count);
    tl_sort(order, groups->count, by_size, groups);
    tl_shortfall shortfall = {0};
    for (size_t i = 0; i < groups->count; i++) {
        tl_span kernels = tl_group_span(groups, order[i]);
        tl_span transfers = tl_transfers_of(job, kernels);
        kernels.count -= transfers.count;
        /* One backend counts sends in the same sequence, and members send unequally often. */
        uint32_t count = tl_number_group(job, kernels, signatures, !transfers.count, clocks);
        TL_EACH(kernel, kernels)
            keys[*kernel] = groups->starts[order[i]] + tl_job_kernel(job, *kernel)->index;
        for (tl_span member; tl_take_rank(job, &transfers, &member);)
            for (uint32_t place = 0; place < member.count; place++)
                job->kernels.items[member.items[place]].index = count + place;
        tl_note_shortfall(job, kernels, count, &shortfall);
    }
    tl_warn_of_shortfall(job, &shortfall);
    tl_free(order);
    tl_free(clocks);
}

static tl_groups gather_collectives(const tl_job *job, uint32_t *keys) {
    uint32_t *number_of_key = TL_NEW(uint32_t, job->kernels.count); /* from 1 */
    uint32_t *kernels = TL_NEW(uint32_t, job->kernels.count);
    uint32_t collective_count = 0;
    size_t count = 0;
    for (uint32_t kernel = 0; kernel < job->kernels.count; kernel++) {
        if (tl_call_is_transfer(tl_job_call(job, kernel)))
            continue;
        uint32_t *number = &number_of_key[keys[kernel]];
        *number = *number ? *number : ++collective_count;
        keys[count] = *number - 1;
        kernels[count++] = kernel;
    }
    tl_groups collectives = tl_group_by_number(keys, collective_count, kernels, count);
    tl_free(kernels);
    tl_free(number_of_key);
    return collectives;
}

static void put_arg_and_rank(tl_buffer *text, const tl_job *job, uint32_t kernel, tl_call_arg arg) {
    tl_cell value = tl_call_value(&job->calls, tl_job_call(job, kernel), arg);
    if (tl_cell_is_text(value))
        tl_put(text, tl_text_characters(tl_cell_text(value), 80));
    else
        tl_put_cell(text, value.kind == TL_CELL_EMPTY ? tl_string_cell("missing") : value);
    tl_put_format(text, " on rank %u", tl_job_rank(job, kernel)->number);
}

static bool fail_mismatch(const tl_job *job, uint32_t first, uint32_t other, tl_call_arg arg,
                          tl_error *error) {
    tl_buffer text = {0};
    tl_put_collective_id(&text, job, first);
    tl_put_format(&text, ": its \"%s\" is ", tl_call_arg_name(arg));
    put_arg_and_rank(&text, job, other, arg);
    tl_put_string(&text, " but ");
    put_arg_and_rank(&text, job, first, arg);
    tl_fail(error,
            "%s: mismatch in collective %s (%s); check that the traces come from one run and "
            "cover the same steps",
            tl_job_rank(job, other)->file.data, tl_buffer_string(&text),
            tl_job_rank(job, first)->file.data);
    tl_buffer_free(&text);
    return false;
}

static bool check_members(const tl_job *job, tl_span members, tl_error *error) {
    const tl_comm_call *first = tl_job_call(job, members.items[0]);
    TL_EACH(kernel, members) {
        const tl_comm_call *other = tl_job_call(job, *kernel);
        for (tl_call_arg arg = 0; arg < TL_ARG_COUNT && other != first; arg++)
            if (must_agree(&job->calls, first, arg) && other->args[arg] != first->args[arg])
                return fail_mismatch(job, members.items[0], *kernel, arg, error);
    }
    return true;
}

bool tl_match(tl_job *job, tl_matching *matching, tl_error *error) {
    tl_job_settle(job);
    tl_warn_of_missing_ranks(job);
    uint32_t *signatures = sign_calls(&job->calls);
    tl_groups groups = tl_find_process_groups(job, signatures);
    uint32_t *keys = TL_NEW(uint32_t, job->kernels.count);
    number_groups(job, &groups, signatures, keys);
    matching->collectives = gather_collectives(job, keys);
    tl_free(keys);
    tl_free(signatures);
    for (size_t i = 0; i < matching->collectives.count && !error->failed; i++)
        check_members(job, tl_group_span(&matching->collectives, i), error);
    if (!error->failed) {
        matching->clocks = tl_estimate_clocks(job, &matching->collectives);
        if (!job->recorded_clocks)
            tl_correct_clocks(job, matching->clocks);
        matching->transfers = tl_pair_transfers(job, &groups);
    }
    tl_groups_free(&groups);
    return !error->failed;
}

void tl_matching_free(tl_matching *matching) {
    tl_groups_free(&matching->collectives);
    TL_RELEASE(matching->transfers);
    tl_free(matching->clocks);
}
