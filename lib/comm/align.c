#include "comm/align.h"

#include <math.h>

#include "base/statistics.h"

enum {
    PROBES = 5,        /* places in the member from which an offset is sought */
    PROBE_LENGTH = 16, /* the timings whose rhythm a probe compares */
    DISTRUST_BITS = 3, /* the price of not believing the clocks */
    OVERRULE_BITS = 8, /* the gain needed to overrule pairing by count */
    FEWEST_SHIFTED = 3 /* the pairs that it takes to overrule equal counts */
};

typedef struct {
    const tl_timings *reference, *member;
    double expected_ns;
    double spacing_ns; /* the usual time between two ends */
    double unpaired_bits;
    uint32_t *partners;
    tl_doubles values;
} aligner;

/* How well one offset fits. */
typedef struct {
    double offset_ns, spread_ns;
    size_t pairs;
    double pair_bits; /* to describe the paired ends */
    double bits;      /* to describe all ends, and the offset */
} fit;

static int by_end(const void *a, const void *b) {
    const tl_timing *left = a;
    const tl_timing *right = b;
    int order = TL_COMPARE(left->end_ns, right->end_ns);
    return order ? order : TL_COMPARE(left->item, right->item);
}

void tl_timings_sort(tl_timings *timings) {
    for (size_t i = 1; i < timings->count; i++)
        if (by_end(&timings->items[i - 1], &timings->items[i]) > 0) {
            qsort(timings->items, timings->count, sizeof(tl_timing), by_end);
            return;
        }
}

bool tl_timings_meet(const tl_timing *first, const tl_timing *second, double offset_ns,
                     double slack_ns) {
    return (double)(second->start_ns - first->end_ns) - offset_ns <= slack_ns &&
           (double)(first->start_ns - second->end_ns) + offset_ns <= slack_ns;
}

static double bits_of(double time_ns) {
    return log2(1 + fabs(time_ns) / 1e3);
}

/* How much later a timing of the member ends than one of the reference. */
static double lag_ns(const aligner *self, size_t timing, size_t partner) {
    return (double)(self->member->items[timing].end_ns - self->reference->items[partner].end_ns);
}

static bool alike(const aligner *self, size_t timing, size_t partner) {
    return self->member->items[timing].signature == self->reference->items[partner].signature;
}

/* A wrong pair costs a little more than no pair. */
static double pair_bits(const aligner *self, size_t timing, size_t partner, double offset_ns) {
    double most = self->unpaired_bits + 2;
    return alike(self, timing, partner)
               ? fmin(bits_of(lag_ns(self, timing, partner) - offset_ns), most)
               : most;
}

static void measure_spacing(aligner *self) {
    const tl_timing *timings = self->reference->items;
    for (size_t i = 1; i < self->reference->count; i++)
        TL_PUSH(self->values, (double)(timings[i].end_ns - timings[i - 1].end_ns));
    self->spacing_ns = fmax(tl_median(self->values.items, self->values.count), 1e3);
    self->unpaired_bits = fmax(bits_of(self->spacing_ns / 8), 4);
}

/* Gives each timing the partner that ends nearest to it, if they are alike and none is nearer. */
static void pair_nearest(aligner *self, double offset_ns) {
    size_t partner = 0;
    uint32_t rival = TL_NONE;
    for (uint32_t timing = 0; timing < self->member->count; timing++) {
        while (partner + 1 < self->reference->count &&
               lag_ns(self, timing, partner) + lag_ns(self, timing, partner + 1) > 2 * offset_ns)
            partner++;
        self->partners[timing] = TL_NONE;
        if (!alike(self, timing, partner))
            continue;
        if (rival != TL_NONE && self->partners[rival] == partner) {
            if (fabs(lag_ns(self, rival, partner) - offset_ns) <=
                fabs(lag_ns(self, timing, partner) - offset_ns))
                continue;
            self->partners[rival] = TL_NONE;
        }
        self->partners[timing] = (uint32_t)partner;
        rival = timing;
    }
}

static void drop_pairs_apart(aligner *self, double offset_ns, double slack_ns) {
    for (size_t timing = 0; timing < self->member->count; timing++)
        if (self->partners[timing] != TL_NONE &&
            !tl_timings_meet(&self->reference->items[self->partners[timing]],
                             &self->member->items[timing], offset_ns, slack_ns))
            self->partners[timing] = TL_NONE;
}

/* The median lag of the pairs, or `fallback_ns`; and the median distance from that. */
static fit centre(aligner *self, double fallback_ns) {
    self->values.count = 0;
    for (size_t timing = 0; timing < self->member->count; timing++)
        if (self->partners[timing] != TL_NONE)
            TL_PUSH(self->values, lag_ns(self, timing, self->partners[timing]));
    if (!self->values.count)
        return (fit){fallback_ns};
    double offset_ns = tl_median(self->values.items, self->values.count);
    TL_EACH(value, self->values)
        *value = fabs(*value - offset_ns);
    return (fit){offset_ns, tl_median(self->values.items, self->values.count)};
}

/* Whether ends this far apart can be those of one collective, on clocks that agree. */
static bool is_small(const aligner *self, double distance_ns) {
    return fabs(distance_ns) <= fmax(self->spacing_ns / 4, TL_CLOCK_SLACK_NS);
}

static fit price(const aligner *self, fit result) {
    for (size_t timing = 0; timing < self->member->count; timing++)
        if (self->partners[timing] != TL_NONE) {
            result.pairs++;
            result.pair_bits += pair_bits(self, timing, self->partners[timing], result.offset_ns);
        }
    double surprise_ns = fabs(result.offset_ns - self->expected_ns);
    result.bits = result.pair_bits + bits_of(surprise_ns) +
                  (is_small(self, surprise_ns) ? 0 : DISTRUST_BITS) +
                  (double)(self->member->count - result.pairs) * self->unpaired_bits;
    return result;
}

/* Pairs the timings around a rough offset. The slack grows with the spread, which covers drift. */
static fit try_offset(aligner *self, double rough_ns) {
    pair_nearest(self, rough_ns);
    fit result = centre(self, rough_ns);
    pair_nearest(self, result.offset_ns);
    drop_pairs_apart(self, result.offset_ns, fmax(TL_CLOCK_SLACK_NS, 4 * result.spread_ns));
    return price(self, result);
}

static fit try_in_order(aligner *self) {
    for (uint32_t timing = 0; timing < self->member->count; timing++)
        self->partners[timing] = timing;
    return price(self, centre(self, self->expected_ns));
}

/* Whether the clocks are as expected, and most timings within the reference's time have a partner.
 */
static bool is_as_expected(const aligner *self, const fit *result) {
    size_t within = 0;
    for (size_t timing = 0; timing < self->member->count; timing++)
        within += lag_ns(self, timing, 0) >= self->expected_ns &&
                  lag_ns(self, timing, self->reference->count - 1) <= self->expected_ns;
    return result->pairs && 4 * result->pairs >= 3 * within &&
           fabs(result->offset_ns - self->expected_ns) + result->spread_ns <=
               fmin(TL_CLOCK_SLACK_NS, self->spacing_ns / 16);
}

/* The share of the member that lies past the reference's ends, if these two timings are a pair. */
static double overhang(const aligner *self, size_t timing, size_t partner) {
    double shift = (double)partner - (double)timing;
    double count = (double)self->member->count;
    return (fmax(-shift, 0) + fmax(shift + count - (double)self->reference->count, 0)) / count;
}

/* The offset at which the timings from `first` on best repeat a run of the reference. Where a
 * rhythm recurs, that is the run which leaves least of the member hanging over. */
static double probe(const aligner *self, size_t first) {
    size_t length = TL_MIN(self->member->count - first, PROBE_LENGTH);
    double best_ns = self->expected_ns;
    double least = INFINITY;
    for (size_t partner = 0; partner < self->reference->count; partner++) {
        if (!alike(self, first, partner))
            continue;
        double offset_ns = lag_ns(self, first, partner);
        double bits = bits_of(offset_ns - self->expected_ns) +
                      overhang(self, first, partner) * (double)length * self->unpaired_bits;
        for (size_t step = 1; step < length && bits < least; step++)
            bits += partner + step < self->reference->count
                        ? pair_bits(self, first + step, partner + step, offset_ns)
                        : self->unpaired_bits;
        if (bits < least) {
            least = bits;
            best_ns = offset_ns;
        }
    }
    return best_ns;
}

static fit search(aligner *self) {
    fit best = try_offset(self, self->expected_ns);
    if (is_as_expected(self, &best))
        return best;
    double best_rough_ns = self->expected_ns;
    for (size_t i = 0; i < PROBES; i++) {
        double rough_ns = probe(self, self->member->count * i / PROBES);
        fit other = try_offset(self, rough_ns);
        if (other.bits < best.bits) {
            best = other;
            best_rough_ns = rough_ns;
        }
    }
    if (best.bits < (double)self->member->count * self->unpaired_bits)
        return try_offset(self, best_rough_ns);
    /* No offset fits, so only kernels whose ends already coincide are paired. */
    pair_nearest(self, self->expected_ns);
    drop_pairs_apart(self, self->expected_ns, TL_CLOCK_SLACK_NS);
    for (size_t timing = 0; timing < self->member->count; timing++)
        if (self->partners[timing] != TL_NONE &&
            !is_small(self, lag_ns(self, timing, self->partners[timing]) - self->expected_ns))
            self->partners[timing] = TL_NONE;
    return price(self, (fit){self->expected_ns});
}

/* Whether the pairs are those of two equally long captures, one of which began later. */
static bool is_shift(const aligner *self, size_t pairs) {
    size_t count = self->member->count;
    size_t shift = count - pairs;
    bool member_is_early = self->partners[0] == TL_NONE;
    for (size_t i = 0; i < pairs; i++)
        if (member_is_early ? self->partners[i + shift] != i : self->partners[i] != i + shift)
            return false;
    return shift && pairs >= FEWEST_SHIFTED;
}

static bool overrules_counts(const aligner *self, const fit *timed, const fit *counted) {
    if (!is_shift(self, timed->pairs))
        return false;
    double saving =
        counted->pair_bits / (double)counted->pairs - timed->pair_bits / (double)timed->pairs;
    return saving >= 1.5 && saving * (double)timed->pairs >= OVERRULE_BITS;
}

/* Those from `first` to before `end` that need not meet their partners. */
static void list_loose(const tl_timings *timings, size_t first, size_t end, tl_indices *loose) {
    loose->count = 0;
    for (size_t i = first; i < end; i++)
        if (!timings->items[i].meets)
            TL_PUSH(*loose, (uint32_t)i);
}

/* Kernels that need not meet, such as a broadcast's, pair in order: between two sure pairs if they
 * are equally many, and else outwards from the first and the last. */
static void fill_gaps(aligner *self) {
    tl_indices own = {0};
    tl_indices others = {0};
    size_t first = 0;
    size_t first_partner = 0;
    for (size_t end = 0; end <= self->member->count; end++) {
        bool is_last = end == self->member->count;
        if (is_last ? !first : self->partners[end] == TL_NONE)
            continue;
        size_t end_partner = is_last ? self->reference->count : self->partners[end];
        list_loose(self->member, first, end, &own);
        list_loose(self->reference, first_partner, end_partner, &others);
        size_t count =
            !first || is_last || own.count == others.count ? TL_MIN(own.count, others.count) : 0;
        for (size_t i = 0; i < count; i++) {
            uint32_t timing = own.items[first ? i : own.count - 1 - i];
            uint32_t partner = others.items[first ? i : others.count - 1 - i];
            if (alike(self, timing, partner))
                self->partners[timing] = partner;
        }
        first = end + 1;
        first_partner = end_partner + 1;
    }
    TL_RELEASE(own);
    TL_RELEASE(others);
}

tl_alignment tl_align(const tl_timings *reference, const tl_timings *member, double expected_ns) {
    aligner self = {reference, member, expected_ns, .partners = TL_NEW(uint32_t, member->count)};
    measure_spacing(&self);
    bool in_order = reference->count == member->count;
    fit counted = in_order ? try_in_order(&self) : (fit){0};
    fit timed = {0};
    if (!in_order || !is_as_expected(&self, &counted)) {
        timed = search(&self);
        in_order = in_order && !overrules_counts(&self, &timed, &counted);
    }
    if (in_order)
        try_in_order(&self);
    else
        fill_gaps(&self);
    TL_RELEASE(self.values);
    return (tl_alignment){in_order,
                          in_order ? counted.offset_ns : timed.offset_ns,
                          {self.partners, member->count, member->count}};
}
