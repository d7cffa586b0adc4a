#include "comm/files.h"

#include <fts.h>
#include <glob.h>
#include <unistd.h>

#include "base/file.h"

typedef struct {
    tl_words *files;
    tl_arena *arena;
} finder;

static bool is_named_like_a_trace(tl_text name) {
    return tl_fits_any(tl_plain_name(name), TL_LIST(".json", ".json.zip", ".tl", ".xplane.pb"),
                       tl_text_ends);
}

/* Adds the files that a glob matches. */
static void add_matches(finder *found, const char *pattern, bool only_traces) {
    glob_t matches = {0};
    glob(pattern, GLOB_NOSORT, NULL, &matches);
    for (size_t i = 0; i < matches.gl_pathc; i++) {
        tl_text path = tl_text_of(matches.gl_pathv[i]);
        if ((!only_traces || is_named_like_a_trace(path)) && !tl_is_folder(path.data))
            TL_PUSH(*found->files, tl_arena_copy(found->arena, path).data);
    }
    globfree(&matches);
}

/* The same, for a pattern within a folder whose own name is no pattern. */
static void add_matches_in(finder *found, const char *folder, const char *pattern,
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

/* The same, within a folder and all below it that are not hidden. */
static void add_matches_below(finder *found, const char *folder, const char *pattern,
                              bool only_traces) {
    char *roots[] = {(char *)folder, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, NULL);
    if (!walk)
        return;
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info != FTS_D)
            continue;
        if (entry->fts_level > 0 && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else
            add_matches_in(found, entry->fts_path, pattern, only_traces);
    }
    fts_close(walk);
}

static void add_pattern(finder *found, const char *pattern) {
    const char *stars = strstr(pattern, "**/");
    if (!stars || (stars > pattern && stars[-1] != '/')) {
        add_matches(found, pattern, false);
        return;
    }
    tl_text above = stars > pattern ? tl_text_between(pattern, stars) : TL_TEXT(".");
    glob_t folders = {0};
    glob(tl_arena_copy(found->arena, above).data, GLOB_NOSORT, NULL, &folders);
    for (size_t i = 0; i < folders.gl_pathc; i++)
        add_matches_below(found, folders.gl_pathv[i], stars + strlen("**/"), false);
    globfree(&folders);
}

static int by_version(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static bool add_operand(finder *found, const char *operand, tl_error *error) {
    tl_words *files = found->files;
    size_t first = files->count;
    if (tl_is_folder(operand)) {
        add_matches_in(found, operand, "*", true);
        if (files->count == first)
            add_matches_below(found, operand, "*", true);
        if (files->count == first)
            return tl_fail(error,
                           "%s: the folder has no .json, .xplane.pb or .tl file, plain or "
                           "compressed; name the traces themselves",
                           operand);
    } else if (strpbrk(operand, "*?[") && access(operand, F_OK) != 0) {
        add_pattern(found, operand);
        if (files->count == first)
            return tl_fail(error, "%s: no file matches; check the pattern", operand);
    } else {
        TL_PUSH(*files, operand);
    }
    qsort((void *)(files->items + first), files->count - first, sizeof(char *), by_version);
    return true;
}

bool tl_find_traces(tl_words operands, tl_words *files, tl_arena *arena, tl_error *error) {
    TL_EACH(operand, operands)
        if (!add_operand(&(finder){files, arena}, *operand, error))
            return false;
    return true;
}
