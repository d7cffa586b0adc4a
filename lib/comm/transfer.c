#include "comm/transfer.h"

#include "comm/align.h"
#include "comm/groups.h"

/* How many recvs on either side of a send's end are tried, which keeps the work linear. */
enum { REACH = 64, MOST_CANDIDATES = 4 };

static const tl_warning_type unpaired_transfers = {
    "unpaired-transfers", "some sends and recvs have no partner in these traces", "kernel",
    "they are only in the two long sheets; give the traces of both ends, over the same steps"};

typedef struct {
    tl_job *job;
    tl_span kernels;       /* the sends and recvs of one process group */
    uint32_t *peers;       /* by kernel: the rank at the other end, or TL_NONE if it is not told */
    uint32_t *partners;    /* by kernel */
    tl_strings signatures; /* of dtype and size */
    tl_timings sends, receives;
    tl_integers numbers;
    tl_transfers pairs;
} pairer;

tl_call_arg tl_transfer_elements(const tl_job *job, uint32_t kernel) {
    bool has_input = tl_call_integer(&job->calls, tl_job_call(job, kernel), TL_ARG_IN_ELEMENTS) > 0;
    return has_input ? TL_ARG_IN_ELEMENTS : TL_ARG_OUT_ELEMENTS;
}

static bool is_send(const pairer *self, uint32_t kernel) {
    return tl_job_call(self->job, kernel)->type == TL_SEND;
}

static bool is_exchange(const pairer *self, uint32_t kernel) {
    return tl_job_call(self->job, kernel)->type == TL_EXCHANGE;
}

static uint32_t rank_number(const pairer *self, uint32_t kernel) {
    return tl_job_rank(self->job, kernel)->number;
}

static bool has_number(const tl_integers *numbers, int64_t wanted) {
    TL_EACH(number, *numbers)
        if (*number == wanted)
            return true;
    return false;
}

static uint32_t find_peer(pairer *self, uint32_t kernel) {
    const tl_calls *table = &self->job->calls;
    const tl_comm_call *call = tl_job_call(self->job, kernel);
    const tl_integers *members = &self->numbers;
    int64_t peer = tl_call_integer(
        table, call, is_send(self, kernel) ? TL_ARG_DESTINATION_RANK : TL_ARG_SOURCE_RANK);
    if (tl_call_list(table, call, TL_ARG_GROUP_RANKS, &self->numbers)) {
        if (members->count == 2)
            peer = members->items[members->items[0] == rank_number(self, kernel)];
        /* PyTorch gives the peer's global rank. One that is no member is a place in the group. */
        else if (peer >= 0 && peer < (int64_t)members->count && !has_number(members, peer))
            peer = members->items[peer];
    }
    return peer >= 0 && peer < TL_NONE ? (uint32_t)peer : TL_NONE;
}

static uint32_t signature_of(pairer *self, uint32_t kernel) {
    const tl_id *args = tl_job_call(self->job, kernel)->args;
    tl_id key[] = {args[TL_ARG_DTYPE], args[tl_transfer_elements(self->job, kernel)]};
    return tl_intern(&self->signatures, TL_BYTES_OF(key));
}

/* The timings of those of these sends and recvs that have no partner yet. */
static void make_timings(pairer *self, tl_span kernels) {
    self->sends.count = self->receives.count = 0;
    TL_EACH(kernel, kernels) {
        if (self->partners[*kernel] != TL_NONE || is_exchange(self, *kernel))
            continue;
        const tl_comm_kernel *at = tl_job_kernel(self->job, *kernel);
        tl_timings *timings = is_send(self, *kernel) ? &self->sends : &self->receives;
        TL_PUSH(*timings, (tl_timing){at->start_ns, at->start_ns + at->dur_ns,
                                      signature_of(self, *kernel), *kernel});
    }
    tl_timings_sort(&self->sends);
    tl_timings_sort(&self->receives);
}

static void pair(pairer *self, uint32_t send, uint32_t receive, bool by_time) {
    self->partners[send] = receive;
    self->partners[receive] = send;
    TL_PUSH(self->pairs, (tl_transfer){send, receive, by_time});
}

/* The sender's rank or, with an argument, the receiver's. */
static tl_cell end_of(const tl_at *at) {
    pairer *self = at->context;
    bool is_own = is_send(self, at->index) == !at->argument;
    return tl_integer_cell(is_own ? rank_number(self, at->index) : self->peers[at->index]);
}

/* Pairs the transfers from one rank to another. */
static void pair_channel(pairer *self, tl_span kernels) {
    make_timings(self, kernels);
    if (!self->sends.count || !self->receives.count)
        return;
    tl_alignment alignment = tl_align(&self->receives, &self->sends, 0);
    for (size_t i = 0; i < self->sends.count; i++) {
        const tl_timing *send = &self->sends.items[i];
        uint32_t partner = alignment.partners.items[i];
        if (partner != TL_NONE && send->signature == self->receives.items[partner].signature)
            pair(self, send->item, self->receives.items[partner].item, !alignment.in_order);
    }
    TL_RELEASE(alignment.partners);
}

static bool may_talk_to(const pairer *self, uint32_t kernel, uint32_t other) {
    return self->peers[kernel] == TL_NONE ? rank_number(self, kernel) != rank_number(self, other)
                                          : self->peers[kernel] == rank_number(self, other);
}

/* The free recv near `middle` that fits a send and ends closest to it; or NULL. */
static const tl_timing *nearest_receive(const pairer *self, const tl_timing *send, size_t middle) {
    const tl_timing *best = NULL;
    size_t end = TL_MIN(middle + REACH, self->receives.count);
    for (size_t i = middle - TL_MIN(middle, REACH); i < end; i++) {
        const tl_timing *receive = &self->receives.items[i];
        if (self->partners[receive->item] == TL_NONE && receive->signature == send->signature &&
            may_talk_to(self, send->item, receive->item) &&
            may_talk_to(self, receive->item, send->item) &&
            tl_timings_meet(send, receive, 0, TL_CLOCK_SLACK_NS) &&
            (!best || llabs(receive->end_ns - send->end_ns) < llabs(best->end_ns - send->end_ns)))
            best = receive;
    }
    return best;
}

static void pair_the_rest(pairer *self) {
    make_timings(self, self->kernels);
    size_t middle = 0;
    TL_EACH(send, self->sends) {
        while (middle < self->receives.count && self->receives.items[middle].end_ns < send->end_ns)
            middle++;
        const tl_timing *receive = nearest_receive(self, send, middle);
        if (receive)
            pair(self, send->item, receive->item, true);
    }
}

typedef struct {
    uint32_t first, second; /* kernels */
    int64_t distance_ns;    /* between their ends */
    uint32_t rank_distance;
} candidate;

static int by_distance(const void *a, const void *b) {
    const candidate *left = a;
    const candidate *right = b;
    int order = TL_COMPARE(left->distance_ns, right->distance_ns);
    order = order ? order : TL_COMPARE(left->rank_distance, right->rank_distance);
    return order ? order
                 : TL_COMPARE(tl_pair(left->first, left->second),
                              tl_pair(right->first, right->second));
}

static void pair_exchange(pairer *self, uint32_t first, uint32_t second) {
    bool first_sends =
        is_send(self, first) || (!is_exchange(self, second) && !is_send(self, second));
    if (is_exchange(self, first) && is_exchange(self, second))
        first_sends =
            tl_job_kernel(self->job, first)->start_ns >= tl_job_kernel(self->job, second)->start_ns;
    pair(self, first_sends ? first : second, first_sends ? second : first, true);
}

/* The nearest ends pair first. A kernel that is then left joins an exchange that has a partner. */
static void pair_exchanges(pairer *self) {
    tl_timings *left = &self->sends;
    left->count = 0;
    TL_EACH(kernel, self->kernels)
        if (self->partners[*kernel] == TL_NONE)
            TL_PUSH(*left, (tl_timing){tl_job_kernel(self->job, *kernel)->start_ns,
                                       tl_job_end_ns(self->job, *kernel), 0, *kernel, true});
    tl_timings_sort(left);
    TL_VECTOR(candidate) candidates = {0};
    for (size_t i = 0; i < left->count; i++) {
        const tl_timing *first = &left->items[i];
        size_t found = 0;
        for (size_t j = i + 1; j < TL_MIN(i + REACH, left->count) && found < MOST_CANDIDATES; j++) {
            const tl_timing *second = &left->items[j];
            if ((!is_exchange(self, first->item) && !is_exchange(self, second->item)) ||
                !may_talk_to(self, first->item, second->item) ||
                !may_talk_to(self, second->item, first->item) ||
                !tl_timings_meet(first, second, 0, 0))
                continue;
            found++;
            TL_PUSH(candidates,
                    (candidate){first->item, second->item, second->end_ns - first->end_ns,
                                (uint32_t)llabs((int64_t)rank_number(self, first->item) -
                                                rank_number(self, second->item))});
        }
    }
    if (candidates.count)
        qsort(candidates.items, candidates.count, sizeof(candidate), by_distance);
    for (int shares = 0; shares < 2; shares++) {
        TL_EACH(next, candidates) {
            bool first_is_free = self->partners[next->first] == TL_NONE;
            bool second_is_free = self->partners[next->second] == TL_NONE;
            if ((first_is_free &&
                 (second_is_free || (shares && is_exchange(self, next->second)))) ||
                (second_is_free && shares && is_exchange(self, next->first)))
                pair_exchange(self, next->first, next->second);
        }
    }
    TL_RELEASE(candidates);
}

static void pair_group(pairer *self) {
    static const tl_field ends[] = {
        {"", TL_KEY, TL_GET(end_of)}, {"", TL_KEY, TL_GET(end_of, true)}, {0}};
    TL_EACH(kernel, self->kernels) {
        self->partners[*kernel] = TL_NONE;
        self->peers[*kernel] = find_peer(self, *kernel);
    }
    tl_groups channels =
        tl_group_items(ends, &(tl_items){self, .count = self->kernels.count, self->kernels.items});
    for (size_t channel = 0; channel < channels.count; channel++)
        pair_channel(self, tl_group_span(&channels, channel));
    tl_groups_free(&channels);
    pair_the_rest(self);
    pair_exchanges(self);
}

static int by_send(const void *a, const void *b) {
    const tl_transfer *left = a;
    const tl_transfer *right = b;
    return TL_COMPARE(tl_pair(left->send, left->receive), tl_pair(right->send, right->receive));
}

tl_transfers tl_pair_transfers(tl_job *job, const tl_groups *process_groups) {
    pairer self = {job, .peers = TL_NEW(uint32_t, job->kernels.count),
                   .partners = TL_NEW(uint32_t, job->kernels.count)};
    int64_t unpaired = 0;
    for (size_t group = 0; group < process_groups->count; group++) {
        self.kernels = tl_transfers_of(job, tl_group_span(process_groups, group));
        if (self.kernels.count)
            pair_group(&self);
        TL_EACH(kernel, self.kernels)
            unpaired += self.partners[*kernel] == TL_NONE;
    }
    if (unpaired)
        tl_job_warn(job, &unpaired_transfers, unpaired, TL_ABSENT);
    if (self.pairs.count)
        qsort(self.pairs.items, self.pairs.count, sizeof(tl_transfer), by_send);
    tl_free(self.peers);
    tl_free(self.partners);
    tl_strings_free(&self.signatures);
    TL_RELEASE(self.sends);
    TL_RELEASE(self.receives);
    TL_RELEASE(self.numbers);
    return self.pairs;
}
