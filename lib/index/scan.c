#include "index/scan.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>

#include "base/number.h"
#include "render/spell.h"

/* Patterns for names in lower case, without .gz or .zst. */
static const char *const known_suffixes[] = {
    "*.json", "*.json.zip", "*.pftrace", "*.xplane.pb", "*.rpd", "*.db",
    "*.xlsx", "*.sqlite",   "*.sqlite3", "*.nsys-rep",  "*.tl",  NULL,
};
static const char *const telling_words[] = {"*trace*", "*profile*", "*rocprof*", NULL};
static const char *const derived[] = {
    "*.csv", "*.tsv", "*.log", "*.jsonl", "*.md",   "*.txt",  "*.html",    "*.svg",
    "*.png", "*.py",  "*.pyc", "*.sh",    "*.task", "*.done", "*-journal", NULL,
};
static const char *const hidden[] = {".*", "~$*", NULL};
/* A folder with one of these is an entry itself: a saved report, or the output of rocprofv3. */
static const char *const key_sheets[] = {
    "gpu_timeline.csv",         "ops_summary*.csv",  "kernel_summary.csv",
    "unified_perf_summary.csv", "*kernel_trace.csv", NULL,
};
/* The last three hold parts of another trace, or what was made from it. */
static const char *const skipped_folders[] = {
    ".git", "__pycache__", "node_modules", "*gap_analysis*", "*capture_traces*", "*graph_capture*",
    NULL,
};

typedef struct {
    tl_candidates *found;
    struct stat database;
    tl_buffer name;
} scanner;

static tl_text plain_name(scanner *scan, const FTSENT *entry) {
    scan->name.size = 0;
    for (const char *at = entry->fts_name; *at; at++)
        tl_put_char(&scan->name, tl_lower(*at));
    return tl_plain_name(tl_buffer_text(&scan->name));
}

static void include_file(tl_candidate *candidate, const struct stat *status) {
    int64_t modified_ns = (int64_t)((uint64_t)status->st_mtim.tv_sec * 1000000000U +
                                    (uint64_t)status->st_mtim.tv_nsec);
    candidate->size_bytes = tl_add(candidate->size_bytes, status->st_size);
    candidate->modified_ns = TL_MAX(candidate->modified_ns, modified_ns);
}

static void add(tl_candidates *found, const FTSENT *entry, tl_candidate candidate) {
    tl_id id = tl_intern(&found->paths, (tl_text){entry->fts_path, entry->fts_pathlen});
    candidate.path = tl_string(&found->paths, id).data;
    if (id == found->count)
        TL_PUSH(*found, candidate);
}

static void visit_file(scanner *scan, const FTSENT *file) {
    const struct stat *status = file->fts_statp;
    tl_text name = plain_name(scan, file);
    bool suits = tl_matches_any(name, known_suffixes) ||
                 (tl_matches_any(name, telling_words) && !tl_matches_any(name, derived));
    bool is_index =
        status->st_dev == scan->database.st_dev && status->st_ino == scan->database.st_ino;
    if (is_index || (file->fts_level && (!suits || tl_matches_any(name, hidden))))
        return;
    tl_candidate candidate = {0};
    include_file(&candidate, status);
    add(scan->found, file, candidate);
}

static void visit_folder(scanner *scan, FTS *walk, FTSENT *folder) {
    if (folder->fts_level && tl_matches_any(plain_name(scan, folder), skipped_folders)) {
        fts_set(walk, folder, FTS_SKIP);
        return;
    }
    tl_candidate candidate = {0};
    for (const FTSENT *child = fts_children(walk, 0); child; child = child->fts_link) {
        tl_text name = plain_name(scan, child);
        if (child->fts_info != FTS_F || !tl_text_ends(name, ".csv"))
            continue;
        include_file(&candidate, child->fts_statp);
        candidate.is_folder |= tl_matches_any(name, key_sheets);
    }
    if (candidate.is_folder)
        add(scan->found, folder, candidate);
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

static void walk_from(scanner *scan, char *root, tl_error *error) {
    FTS *walk = fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, by_name);
    if (!walk)
        tl_out_of_memory();
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_F)
            visit_file(scan, entry);
        else if (entry->fts_info == FTS_D)
            visit_folder(scan, walk, entry);
        else if (entry->fts_errno)
            tl_message("%s: skipped: %s", entry->fts_path, strerror(entry->fts_errno));
        else if (entry->fts_info == FTS_DEFAULT && !entry->fts_level)
            tl_fail(error, "%s: an index needs a file or folder that stays; save it first", root);
    }
    fts_close(walk);
}

bool tl_find_candidates(tl_candidates *found, tl_words paths, const char *database,
                        tl_error *error) {
    scanner scan = {found};
    stat(database, &scan.database);
    for (size_t i = 0; i < paths.count && !error->failed; i++) {
        char *root = realpath(paths.items[i], NULL);
        if (root)
            walk_from(&scan, root, error);
        else
            tl_fail(error, "%s: cannot read: %s", paths.items[i], strerror(errno));
        tl_free(root);
    }
    tl_buffer_free(&scan.name);
    return !error->failed;
}

void tl_candidates_free(tl_candidates *found) {
    TL_RELEASE(*found);
    tl_strings_free(&found->paths);
}
