#include "formats/operands.h"

#include <fts.h>
#include <glob.h>
#include <unistd.h>

#include "base/file.h"
#include "base/suffix.h"
#include "formats/source.h"

/* Those of vLLM and of SGLang. */
static const char *const capture_folders[] = {"capture_traces", "graph_capture_profile", NULL};

/* Adds the files that a glob matches. */
static void add_matches(tl_operands *found, const char *pattern, bool only_traces) {
    glob_t matches = {0};
    glob(pattern, GLOB_NOSORT, NULL, &matches);
    for (size_t i = 0; i < matches.gl_pathc; i++) {
        tl_text path = tl_text_of(matches.gl_pathv[i]);
        if ((!only_traces || tl_is_trace_name(path.data)) && !tl_is_folder(path.data))
            TL_PUSH(*found, (tl_operand){tl_arena_copy(&found->arena, path).data, true, -1});
    }
    globfree(&matches);
}

/* The same, for a pattern within a folder whose own name is no pattern. */
static void add_matches_in(tl_operands *found, const char *folder, const char *pattern,
                           bool only_traces) {
    tl_buffer whole = {0};
    for (const char *at = folder; *at; at++) {
        if (strchr("*?[\\", *at))
            tl_put_char(&whole, '\\');
        tl_put_char(&whole, *at);
    }
    tl_put_format(&whole, "%s%s", tl_text_ends(tl_text_of(folder), "/") ? "" : "/", pattern);
    add_matches(found, tl_buffer_string(&whole), only_traces);
    tl_buffer_free(&whole);
}

/* The same, within a folder and all below it that are not hidden and hold no captures. */
static void add_matches_below(tl_operands *found, const char *folder, const char *pattern,
                              bool only_traces) {
    char *roots[] = {(char *)folder, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    if (!walk)
        return;
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info != FTS_D)
            continue;
        if (entry->fts_level > 0 &&
            (entry->fts_name[0] == '.' ||
             tl_fits_any(tl_text_of(entry->fts_name), capture_folders, tl_text_is)))
            fts_set(walk, entry, FTS_SKIP);
        else
            add_matches_in(found, entry->fts_path, pattern, only_traces);
    }
    fts_close(walk);
}

static void add_pattern(tl_operands *found, const char *pattern) {
    const char *stars = strstr(pattern, "**/");
    if (!stars || (stars > pattern && stars[-1] != '/')) {
        add_matches(found, pattern, false);
        return;
    }
    tl_text above = stars > pattern ? tl_text_between(pattern, stars) : TL_TEXT(".");
    glob_t folders = {0};
    glob(tl_arena_copy(&found->arena, above).data, GLOB_NOSORT, NULL, &folders);
    for (size_t i = 0; i < folders.gl_pathc; i++)
        add_matches_below(found, folders.gl_pathv[i], stars + strlen("**/"), false);
    globfree(&folders);
}

static int by_version(const void *a, const void *b) {
    return strverscmp(((const tl_operand *)a)->path, ((const tl_operand *)b)->path);
}

/* A report's folder is one unless it also holds a profiler's trace. */
static bool add_folder(tl_operands *found, const char *folder, tl_error *error) {
    size_t first = found->count;
    tl_claim claim = tl_claim_format(&(tl_source){.path = folder, .name = folder});
    if (claim != TL_CLAIM_SURE)
        add_matches_in(found, folder, "*", true);
    bool has_trace = false;
    for (size_t i = first; i < found->count; i++)
        has_trace |= tl_file_type_of(found->items[i].path)->bit != TL_FILE_STREAM;
    if (!has_trace && claim != TL_CLAIM_NONE) {
        found->count = first;
        TL_PUSH(*found, (tl_operand){folder, .rank = -1});
    }
    if (found->count == first)
        add_matches_below(found, folder, "*", true);
    return found->count > first ||
           tl_fail(error,
                   "%s: this is a folder with no trace (.json, .xplane.pb, .sqlite, .db, .pftrace "
                   "or .tl, "
                   "plain or compressed) and no CSV of rocprofv3 or of a report; name the traces "
                   "themselves",
                   folder);
}

static bool add_operand(tl_operands *found, const char *word, tl_error *error) {
    size_t first = found->count;
    if (strcmp(word, "-") != 0 && tl_is_folder(word)) {
        if (!add_folder(found, word, error))
            return false;
    } else if (strpbrk(word, "*?[") && access(word, F_OK) != 0) {
        add_pattern(found, word);
        if (found->count == first)
            return tl_fail(error, "%s: no file matches; check the pattern", word);
    } else {
        TL_PUSH(*found, (tl_operand){word, .rank = -1});
    }
    qsort(found->items + first, found->count - first, sizeof(tl_operand), by_version);
    return true;
}

bool tl_expand_operands(tl_words words, tl_operands *operands, tl_error *error) {
    TL_EACH(word, words)
        if (!add_operand(operands, *word, error))
            return false;
    return words.count || add_operand(operands, "-", error);
}

void tl_operands_free(tl_operands *operands) {
    TL_RELEASE(*operands);
    tl_arena_free(&operands->arena);
}

const char *tl_captures_beside(const char *path, tl_arena *arena) {
    tl_text trace = tl_text_of(path);
    tl_text above = tl_text_first(trace, trace.size - tl_base_name(trace).size);
    if (tl_text_is(trace, "-") || !tl_is_file(path))
        return NULL;
    for (const char *const *name = capture_folders; *name; name++) {
        const char *folder = tl_arena_format(arena, "%.*s%s", TL_SPELL(above), *name).data;
        tl_operands inside = {0};
        add_matches_in(&inside, folder, "*.json", false);
        add_matches_in(&inside, folder, "*.json.gz", false);
        bool has_traces = inside.count > 0;
        tl_operands_free(&inside);
        if (has_traces)
            return folder;
    }
    return NULL;
}
