#include "formats/xplane/launches.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"

enum {
    HEAP_BUDGET_BYTES = 16 << 20,
    NEIGHBOUR_BITS = 6,
    LOOKAHEAD = 16,
    MOST_SLOTS_PER_LAUNCH = 4,
    USES_PER_RELEASE = 1 << 16
};

static void release(tl_launch_store *store) {
    if (store->spilled)
        munmap(store->bytes, store->capacity);
    else
        tl_free(store->bytes);
}

static void store_free(tl_launch_store *store) {
    release(store);
    if (store->spilled)
        close(store->descriptor);
    *store = (tl_launch_store){0};
}

/* Space is reserved first, since a full disk would otherwise end the program with a signal. */
static bool spill(tl_launch_store *store, size_t capacity, tl_error *error) {
    int descriptor = store->spilled ? store->descriptor : tl_temporary_open(error);
    if (descriptor < 0)
        return false;
    errno = posix_fallocate(descriptor, 0, (off_t)capacity);
    char *bytes = errno ? MAP_FAILED
                        : mmap(NULL, capacity, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (bytes == MAP_FAILED) {
        tl_fail_write(error, tl_temporary_folder());
        if (!store->spilled)
            close(descriptor);
        return false;
    }
    if (!store->spilled && store->capacity)
        memcpy(bytes, store->bytes, store->capacity);
    release(store);
    *store = (tl_launch_store){bytes, capacity, true, descriptor};
    return true;
}

static bool enlarge(tl_launch_store *store, size_t capacity, tl_error *error) {
    if (capacity > HEAP_BUDGET_BYTES)
        return spill(store, capacity, error);
    store->bytes = tl_resize(store->bytes, capacity, 1);
    store->capacity = capacity;
    return true;
}

void tl_launches_free(tl_launches *launches) {
    store_free(&launches->records);
    store_free(&launches->slots);
}

static tl_launch *records_of(const tl_launches *launches) {
    return (void *)launches->records.bytes;
}

/* Mapped pages that have been used count as memory, so from time to time they are let go. */
static void count_use(tl_launches *launches) {
    if (++launches->use_count % USES_PER_RELEASE)
        return;
    if (launches->records.spilled)
        tl_discard(launches->records.bytes, launches->records.capacity);
    if (launches->slots.spilled && launches->is_dense)
        tl_discard(launches->slots.bytes, launches->slots.capacity);
}

bool tl_launches_add(tl_launches *launches, tl_launch launch, tl_error *error) {
    size_t count = launches->count;
    if (count == launches->records.capacity / sizeof launch &&
        !enlarge(&launches->records, (count + count / 2 + 64) * sizeof launch, error))
        return false;
    records_of(launches)[launches->count++] = launch;
    launches->least = count ? TL_MIN(launches->least, launch.correlation) : launch.correlation;
    launches->most = count ? TL_MAX(launches->most, launch.correlation) : launch.correlation;
    count_use(launches);
    return true;
}

static uint32_t *slot_at(const tl_launches *launches, uint64_t place) {
    return (uint32_t *)(void *)launches->slots.bytes + (place & (launches->slot_count - 1));
}

/* Correlations come nearly in order, so neighbours get neighbouring slots. */
static uint64_t first_place(const tl_launches *launches, int64_t correlation) {
    if (launches->is_dense)
        return (uint64_t)correlation - (uint64_t)launches->least;
    uint64_t block = (uint64_t)correlation >> NEIGHBOUR_BITS;
    return ((block ^ block >> 32) * 0x9E3779B97F4A7C15U >> 32) + (uint64_t)correlation;
}

/* A slot holds a record's index plus one. The step is odd, to reach every slot, and long enough to
 * leave a block of neighbours. */
static uint32_t *slot_of(const tl_launches *launches, int64_t correlation) {
    for (uint64_t place = first_place(launches, correlation);;
         place += (1U << NEIGHBOUR_BITS) + 1) {
        uint32_t *slot = slot_at(launches, place);
        if (!*slot || records_of(launches)[*slot - 1].correlation == correlation)
            return slot;
    }
}

bool tl_launches_index(tl_launches *launches, tl_error *error) {
    uint64_t span = (uint64_t)launches->most - (uint64_t)launches->least;
    launches->is_dense = span / MOST_SLOTS_PER_LAUNCH < launches->count;
    launches->slot_count = 1;
    while (launches->slot_count <=
           (launches->is_dense ? span : launches->count + launches->count / 2))
        launches->slot_count *= 2;
    if (!enlarge(&launches->slots, launches->slot_count * sizeof(uint32_t), error))
        return false;
    if (!launches->slots.spilled)
        memset(launches->slots.bytes, 0, launches->slots.capacity);
    const tl_launch *records = records_of(launches);
    for (uint32_t i = 0; i < launches->count; i++) {
        if (i + LOOKAHEAD < launches->count)
            __builtin_prefetch(
                slot_at(launches, first_place(launches, records[i + LOOKAHEAD].correlation)));
        uint32_t *slot = slot_of(launches, records[i].correlation);
        launches->has_repeats |= *slot != 0;
        *slot = i + 1;
        count_use(launches);
    }
    return true;
}

/* One thread usually feeds a stream, so the next launch is tried first: it is in the cache. */
const tl_launch *tl_launches_find(tl_launches *launches, int64_t correlation) {
    const tl_launch *records = records_of(launches);
    if (correlation < launches->least || correlation > launches->most)
        return NULL;
    count_use(launches);
    if (launches->expected < launches->count && !launches->has_repeats &&
        records[launches->expected].correlation == correlation)
        return &records[launches->expected++];
    uint32_t slot = *slot_of(launches, correlation);
    if (!slot)
        return NULL;
    launches->expected = slot;
    return &records[slot - 1];
}
