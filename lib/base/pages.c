#include "base/pages.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/error.h"
#include "base/thread.h"

enum { SMALLEST_PAGE = 1 << 12, HUGE_PAGE = 1 << 21, USUAL_LIMIT_MB = 256 };
enum { WATCH_US = 250, IDLE_US = 20000, MOST_SYSTEM_SHARE = 2 };

/* The pages of files are let go when the last two are both passed. */
typedef struct {
    size_t unfiled;  /* for the blocks that are in no file */
    size_t resident; /* for the process */
    size_t of_files; /* for the part of it that maps files */
} budget;

/* In parts of the limit. On a busy machine pages may be let go some milliseconds late, and with
 * large files that takes most of it. */
enum { PARTS = 16 };
static const budget at_first = {9, 11, 2}, once_large = {2, 7, 2};

typedef struct mapping {
    char *start;
    size_t size, discarded;
    int file; /* -1 for none */
    struct mapping *next;
} mapping;

static struct {
    pthread_mutex_t lock;
    mapping *first;
    bool is_watched, is_large;
} blocks = {PTHREAD_MUTEX_INITIALIZER};

static size_t limit;
static pthread_once_t limit_is_read = PTHREAD_ONCE_INIT;

const char *tl_temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static void read_limit(void) {
    const char *stated = getenv("TL_MEMORY_MB");
    char *end = NULL;
    long long mb = stated && *stated ? strtoll(stated, &end, 10) : USUAL_LIMIT_MB;
    if (mb <= 0 || (end && *end)) {
        mb = USUAL_LIMIT_MB;
        tl_message("TL_MEMORY_MB must be a whole number of megabytes, such as 4096; using %lld",
                   mb);
    }
    limit = (unsigned long long)mb > SIZE_MAX >> 22 ? SIZE_MAX / 4 : (size_t)mb << 20;
}

/* These four need the lock. */
static size_t bytes_in(bool files) {
    size_t sum = 0;
    for (const mapping *each = blocks.first; each; each = each->next)
        sum += (each->file >= 0) == files ? each->size - each->discarded : 0;
    return sum;
}

static budget budget_now(void) {
    budget parts = blocks.is_large ? once_large : at_first;
    size_t part = limit / PARTS;
    return (budget){parts.unfiled * part, parts.resident * part, parts.of_files * part};
}

/* A sparse pass over a large file would map all its huge pages before any could be let go. */
static void note_size(const mapping *block) {
    size_t filed = block->file < 0 ? 0 : block->size;
    blocks.is_large |= filed > limit / 2 || bytes_in(true) > limit;
    madvise(block->start, block->size, filed > limit / 4 ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
}

static mapping **link_to(const void *block) {
    mapping **link = &blocks.first;
    while (*link && (*link)->start != block)
        link = &(*link)->next;
    return link;
}

typedef struct {
    size_t resident, of_files;
} usage;

static usage usage_now(int statm) {
    char text[128] = {0};
    char *rest = pread(statm, text, sizeof text - 1, 0) > 0 ? strchr(text, ' ') : NULL;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t resident = rest ? strtoul(rest, &rest, 10) * page : 0;
    return (usage){resident, rest ? strtoul(rest, NULL, 10) * page : 0};
}

/* Events in no order of time are read at random, and then nearly every read would fault. */
static bool faults_cost_too_much(void) {
    struct rusage used;
    return getrusage(RUSAGE_SELF, &used) == 0 &&
           used.ru_stime.tv_sec > MOST_SYSTEM_SHARE * (used.ru_utime.tv_sec + 1);
}

/* The kernel keeps a file's pages while it has room, so one that is used again only faults. */
static void *watch(void *unused) {
    int statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    bool has_given_up = false;
    for (bool goes_on = true; goes_on; usleep(has_given_up ? IDLE_US : WATCH_US)) {
        usage used = usage_now(statm);
        pthread_mutex_lock(&blocks.lock);
        budget most = budget_now();
        bool is_over = used.resident > most.resident && used.of_files > most.of_files;
        has_given_up = has_given_up || (is_over && faults_cost_too_much());
        for (const mapping *each = blocks.first; each && is_over && !has_given_up;
             each = each->next)
            if (each->file >= 0)
                madvise(each->start, each->size, MADV_DONTNEED);
        goes_on = blocks.is_watched = bytes_in(true) > 0;
        pthread_mutex_unlock(&blocks.lock);
    }
    close(statm);
    return unused;
}

/* A full disk, or a limit on the size of files, would otherwise end the program with a signal. Some
 * room is left for the temporary files that cannot do without it. */
static bool reserve(int file, size_t size) {
    struct rlimit most;
    struct statvfs disk;
    return getrlimit(RLIMIT_FSIZE, &most) == 0 && size <= most.rlim_cur &&
           fstatvfs(file, &disk) == 0 &&
           (uint64_t)disk.f_bavail * disk.f_frsize / 2 > size + limit &&
           fallocate(file, 0, 0, (off_t)size) == 0;
}

/* -1 if there is no room for it, and the block then stays in memory. */
static int open_file(size_t size) {
    int file = open(tl_temporary_folder(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
    if (file < 0 || reserve(file, size))
        return file;
    close(file);
    return -1;
}

static void release(mapping *block) {
    if (block->start != MAP_FAILED)
        munmap(block->start, block->size);
    if (block->file >= 0)
        close(block->file);
    free(block);
}

/* It takes the file. */
static char *add(size_t size, int file) {
    mapping *block = malloc(sizeof *block);
    if (!block)
        return NULL;
    int flags = file < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
    *block = (mapping){mmap(NULL, size, PROT_READ | PROT_WRITE, flags, file, 0), size, 0, file};
    if (block->start == MAP_FAILED) {
        release(block);
        return NULL;
    }
    pthread_mutex_lock(&blocks.lock);
    block->next = blocks.first;
    blocks.first = block;
    note_size(block);
    pthread_t watcher;
    if (file >= 0 && !blocks.is_watched && tl_start_thread(&watcher, watch, NULL))
        blocks.is_watched = pthread_detach(watcher) == 0;
    pthread_mutex_unlock(&blocks.lock);
    return block->start;
}

static char *remap(mapping *block, size_t size) {
    pthread_mutex_lock(&blocks.lock);
    char *start = mremap(block->start, block->size, size, MREMAP_MAYMOVE);
    if (start != MAP_FAILED) {
        *block = (mapping){start, size, 0, block->file, block->next};
        note_size(block);
    }
    pthread_mutex_unlock(&blocks.lock);
    return start == MAP_FAILED ? NULL : start;
}

/* The old pages go as they are copied, so the block is never in memory twice. */
static char *move(mapping *block, char *to) {
    for (size_t at = 0; to && at < block->size; at += HUGE_PAGE) {
        memcpy(to + at, block->start + at, HUGE_PAGE);
        madvise(block->start + at, HUGE_PAGE, MADV_DONTNEED);
    }
    if (to)
        tl_pages_free(block->start);
    return to;
}

static void say_how_to_be_faster(void) {
    if (isatty(STDERR_FILENO))
        tl_message("the trace needs more than %zu MB, so its tables lie in %s; to be two or three "
                   "times as fast, raise TL_MEMORY_MB",
                   limit >> 20, tl_temporary_folder());
}

void *tl_pages_resize(void *block, size_t size) {
    static pthread_once_t is_said = PTHREAD_ONCE_INIT;
    if (tl_pages_need_a_cpu())
        pthread_once(&is_said, say_how_to_be_faster);
    if (size > SIZE_MAX / 2)
        return NULL;
    pthread_once(&limit_is_read, read_limit);
    size = (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    pthread_mutex_lock(&blocks.lock);
    mapping *old = block ? *link_to(block) : NULL;
    size_t old_size = old ? old->size : 0;
    bool fits = bytes_in(false) + size <= budget_now().unfiled + old_size;
    pthread_mutex_unlock(&blocks.lock);
    if (size <= old_size)
        return block;
    if (old && old->file >= 0)
        return reserve(old->file, size) ? remap(old, size) : move(old, add(size, -1));
    int file = fits ? -1 : open_file(size);
    return !old ? add(size, file) : file < 0 ? remap(old, size) : move(old, add(size, file));
}

bool tl_pages_hold(const void *block) {
    if (!block || (uintptr_t)block % SMALLEST_PAGE)
        return false;
    pthread_mutex_lock(&blocks.lock);
    bool is_held = *link_to(block) != NULL;
    pthread_mutex_unlock(&blocks.lock);
    return is_held;
}

bool tl_pages_need_a_cpu(void) {
    pthread_mutex_lock(&blocks.lock);
    bool is_large = blocks.is_large;
    pthread_mutex_unlock(&blocks.lock);
    return is_large;
}

void tl_pages_free(void *block) {
    pthread_mutex_lock(&blocks.lock);
    mapping **link = link_to(block);
    mapping *gone = *link;
    *link = gone->next;
    blocks.is_large &= bytes_in(true) > 0;
    pthread_mutex_unlock(&blocks.lock);
    release(gone);
}

void tl_discard(void *part, size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t skipped = -(uintptr_t)part % page;
    if (size <= skipped)
        return;
    size = (size - skipped) / page * page;
    int advice = MADV_DONTNEED;
    pthread_mutex_lock(&blocks.lock);
    for (mapping *each = blocks.first; each; each = each->next) {
        if ((uintptr_t)part - (uintptr_t)each->start >= each->size)
            continue;
        each->discarded += size;
        advice = each->file < 0 ? advice : MADV_REMOVE;
    }
    pthread_mutex_unlock(&blocks.lock);
    madvise((char *)part + skipped, size, advice);
}
