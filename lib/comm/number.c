#include "comm/number.h"

#include "base/map.h"
#include "base/sort.h"

/* An offset that rests on fewer pairs is not trusted in other groups. */
enum { FEWEST_TELLING_PAIRS = 3 };

bool tl_take_rank(const tl_job *job, tl_span *rest, tl_span *taken) {
    *taken = (tl_span){rest->items, 0};
    while (taken->count < rest->count && tl_job_kernel(job, rest->items[taken->count])->rank ==
                                             tl_job_kernel(job, rest->items[0])->rank)
        taken->count++;
    *rest = (tl_span){rest->items + taken->count, rest->count - taken->count};
    return taken->count > 0;
}

void tl_make_timings(const tl_job *job, tl_span kernels, const uint32_t *signatures,
                     tl_timings *timings) {
    timings->count = 0;
    TL_EACH(kernel, kernels) {
        const tl_comm_kernel *at = tl_job_kernel(job, *kernel);
        TL_PUSH(*timings, (tl_timing){at->start_ns, at->start_ns + at->dur_ns, signatures[at->call],
                                      *kernel, tl_job_synchronises(job, *kernel) && !at->is_loose});
    }
    tl_timings_sort(timings);
}

static bool all_have_sequences(const tl_job *job, tl_span kernels) {
    TL_EACH(kernel, kernels)
        if (tl_job_kernel(job, *kernel)->sequence == TL_MISSING)
            return false;
    return true;
}

static int by_sequence(const void *job, uint32_t a, uint32_t b) {
    return TL_COMPARE(tl_job_kernel(job, a)->sequence, tl_job_kernel(job, b)->sequence);
}

/* A call that launches several kernels gives them one sequence number, and each its own index. */
static uint32_t number_by_sequence(tl_job *job, tl_span kernels) {
    uint32_t *order = TL_NEW(uint32_t, kernels.count);
    memcpy(order, kernels.items, kernels.count * sizeof *order);
    tl_sort(order, kernels.count, by_sequence, job);
    uint32_t count = 0;
    uint32_t first_index = 0;
    const tl_comm_kernel *last = NULL;
    for (size_t i = 0; i < kernels.count; i++) {
        tl_comm_kernel *kernel = &job->kernels.items[order[i]];
        bool same_call = last && last->sequence == kernel->sequence;
        first_index = same_call ? first_index : count;
        kernel->index = same_call && last->rank == kernel->rank ? last->index + 1 : first_index;
        count = TL_MAX(count, kernel->index + 1);
        last = kernel;
    }
    tl_free(order);
    return count;
}

/* A kernel with no partner in the reference, and how far its clock is ahead of that one's. */
typedef struct {
    tl_timing timing;
    double offset_ns;
} unpaired_kernel;

/* The member with the most kernels is the reference. Each of its kernels defines a collective, and
 * the unpaired kernels of the other members define the rest. Until all are known, a kernel's index
 * is the place of its collective in `starts_ns`. */
typedef struct {
    tl_job *job;
    const uint32_t *signatures;
    tl_offset_link *clocks;
    tl_span reference;
    tl_timings reference_timings, timings;
    tl_doubles starts_ns; /* on the reference's clock, from its first kernel */
    TL_VECTOR(unpaired_kernel) unpaired;
} numberer;

static double since_first_ns(const numberer *self, int64_t time_ns) {
    return (double)(time_ns - tl_job_kernel(self->job, self->reference.items[0])->start_ns);
}

static void number_in_order(tl_job *job, tl_span kernels) {
    for (uint32_t index = 0; index < kernels.count; index++)
        job->kernels.items[kernels.items[index]].index = index;
}

static void number_member(numberer *self, tl_span member) {
    tl_comm_kernel *kernels = self->job->kernels.items;
    uint32_t reference_rank = kernels[self->reference.items[0]].rank;
    uint32_t rank = kernels[member.items[0]].rank;
    tl_make_timings(self->job, member, self->signatures, &self->timings);
    tl_alignment alignment = tl_align(&self->reference_timings, &self->timings,
                                      tl_offsets_between(self->clocks, reference_rank, rank));
    size_t telling_pairs = 0;
    for (size_t i = 0; i < member.count; i++) {
        const tl_timing *timing = &self->timings.items[i];
        uint32_t partner = alignment.partners.items[i];
        if (partner == TL_NONE) {
            TL_PUSH(self->unpaired, (unpaired_kernel){*timing, alignment.offset_ns});
            continue;
        }
        kernels[timing->item].index = kernels[self->reference_timings.items[partner].item].index;
        telling_pairs += timing->meets;
    }
    if (alignment.in_order)
        number_in_order(self->job, member);
    if (telling_pairs >= FEWEST_TELLING_PAIRS)
        tl_offsets_learn(self->clocks, reference_rank, rank, alignment.offset_ns);
    TL_RELEASE(alignment.partners);
}

static int by_true_end(const void *context, uint32_t a, uint32_t b) {
    const unpaired_kernel *unpaired = context;
    return TL_COMPARE((double)(unpaired[a].timing.end_ns - unpaired[b].timing.end_ns),
                      unpaired[a].offset_ns - unpaired[b].offset_ns);
}

/* Unpaired kernels that end one after another, are alike and run together are one collective. */
static void gather_unpaired(numberer *self) {
    uint32_t *order = tl_identity(self->unpaired.count);
    tl_sort(order, self->unpaired.count, by_true_end, self->unpaired.items);
    tl_map last_of_rank = {0};
    const unpaired_kernel *first = NULL;
    for (size_t i = 0; i < self->unpaired.count; i++) {
        const unpaired_kernel *next = &self->unpaired.items[order[i]];
        tl_comm_kernel *kernel = &self->job->kernels.items[next->timing.item];
        if (!first || first->timing.signature != next->timing.signature ||
            tl_map_get(&last_of_rank, kernel->rank) == self->starts_ns.count - 1 ||
            !tl_timings_meet(&first->timing, &next->timing, next->offset_ns - first->offset_ns,
                             0)) {
            first = next;
            TL_PUSH(self->starts_ns, since_first_ns(self, kernel->start_ns) - next->offset_ns);
        }
        kernel->index = (uint32_t)self->starts_ns.count - 1;
        tl_map_set(&last_of_rank, kernel->rank, kernel->index);
    }
    tl_map_free(&last_of_rank);
    tl_free(order);
}

static int earliest_first(const void *context, uint32_t a, uint32_t b) {
    const double *times_ns = context;
    return TL_COMPARE(times_ns[a], times_ns[b]);
}

static void renumber_by_start(numberer *self, tl_span kernels) {
    size_t count = self->starts_ns.count;
    uint32_t *order = tl_identity(count);
    tl_sort(order, count, earliest_first, self->starts_ns.items);
    uint32_t *index_of = TL_NEW(uint32_t, count);
    for (uint32_t index = 0; index < count; index++)
        index_of[order[index]] = index;
    TL_EACH(kernel, kernels)
        self->job->kernels.items[*kernel].index =
            index_of[tl_job_kernel(self->job, *kernel)->index];
    tl_free(index_of);
    tl_free(order);
}

uint32_t tl_number_group(tl_job *job, tl_span kernels, const uint32_t *signatures,
                         bool trusts_sequences, tl_offset_link *clocks) {
    if (trusts_sequences && all_have_sequences(job, kernels))
        return number_by_sequence(job, kernels);
    numberer self = {job, signatures, clocks};
    for (tl_span rest = kernels, member; tl_take_rank(job, &rest, &member);)
        if (member.count > self.reference.count)
            self.reference = member;
    number_in_order(job, self.reference);
    TL_EACH(kernel, self.reference)
        TL_PUSH(self.starts_ns, since_first_ns(&self, tl_job_kernel(job, *kernel)->start_ns));
    tl_make_timings(job, self.reference, signatures, &self.reference_timings);
    for (tl_span rest = kernels, member; tl_take_rank(job, &rest, &member);)
        if (member.items != self.reference.items)
            number_member(&self, member);
    gather_unpaired(&self);
    renumber_by_start(&self, kernels);
    uint32_t count = (uint32_t)self.starts_ns.count;
    TL_RELEASE(self.reference_timings);
    TL_RELEASE(self.timings);
    TL_RELEASE(self.starts_ns);
    TL_RELEASE(self.unpaired);
    return count;
}
