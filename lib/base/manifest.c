#include "base/manifest.h"

#include <fts.h>
#include <zlib.h>

#include "base/file.h"
#include "base/input.h"
#include "base/suffix.h"
#include "base/unlisted.h"

enum { BEGINNING_BYTES = 1 << 12, LARGEST_MANIFEST = 1 << 30, CHECKSUM_DIGITS = 8 };

static const char *const kind_names[] = {
    [TL_FOLDER_PIECES] = "pieces", [TL_FOLDER_SHEETS] = "sheets", [TL_FOLDER_CHARTS] = "charts",
    [TL_FOLDER_ADVICE] = "advice", [TL_FOLDER_BUNDLE] = "bundle",
};

const char *tl_manifest_path(const char *folder, tl_folder_kind kind, tl_arena *arena) {
    return tl_arena_format(arena, "%s/.tl.%s", folder, kind_names[kind]).data;
}

/* A sheet is identified by its header, so that the sheet stays tl's when a cell is edited. */
static tl_text beginning_of(const char *path, bool is_sheet, tl_arena *arena) {
    tl_input input = {0};
    tl_text beginning = TL_TEXT("");
    if (tl_is_file(path) && tl_input_open(&input, path, &(tl_error){0})) {
        tl_text head = tl_text_first(tl_input_peek(&input, BEGINNING_BYTES), BEGINNING_BYTES);
        beginning = head.size ? tl_arena_copy(arena, head) : beginning;
    }
    tl_input_close(&input);
    return is_sheet ? tl_text_first(beginning, strcspn(beginning.data, "\r\n")) : beginning;
}

static bool is_sheet(const char *name) {
    return tl_file_type_of(name)->bit == TL_FILE_CSV;
}

bool tl_is_same_sheet(const char *path, const char *other) {
    tl_arena arena = {0};
    bool same = is_sheet(path) &&
                tl_text_equal(beginning_of(path, true, &arena), beginning_of(other, true, &arena));
    tl_arena_free(&arena);
    return same;
}

void tl_put_manifest_line(tl_buffer *manifest, tl_text name, const char *content) {
    tl_arena arena = {0};
    tl_text beginning = beginning_of(content, is_sheet(tl_arena_copy(&arena, name).data), &arena);
    tl_put_format(manifest, "%0*lx %.*s\n", CHECKSUM_DIGITS,
                  crc32(0, (const Bytef *)beginning.data, (uInt)beginning.size), TL_SPELL(name));
    tl_arena_free(&arena);
}

/* The list may come from anyone, so a name that could lead out of the folder is passed over. */
static void add_listed(tl_strings *results, const char *folder, tl_text manifest, tl_arena *arena) {
    tl_buffer actual = {0};
    for (tl_text line; tl_text_split(&manifest, '\n', &line);) {
        tl_text name = tl_text_after(line, CHECKSUM_DIGITS + 1);
        tl_text path = tl_arena_format(arena, "%s/%.*s", folder, TL_SPELL(name));
        if (tl_text_starts(name, ".") || tl_text_has(name, "/.") || !tl_is_file(path.data))
            continue;
        actual.size = 0;
        tl_put_manifest_line(&actual, name, path.data);
        if (tl_text_equal(tl_text_without(tl_buffer_text(&actual), "\n"), line))
            tl_intern(results, path);
    }
    tl_buffer_free(&actual);
}

static void add_unlisted(tl_strings *results, const char *folder, tl_folder_kind kind,
                         tl_arena *arena) {
    FTS *walk = fts_open((char *[]){(char *)folder, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (!entry->fts_level)
            continue;
        if (entry->fts_level > 1 || !tl_is_result_subfolder(kind, tl_text_of(entry->fts_name)))
            fts_set(walk, entry, FTS_SKIP);
        if (!tl_is_result_name(kind, tl_text_of(entry->fts_name)))
            continue;
        const char *name = entry->fts_name;
        tl_text path = entry->fts_level > 1 ? tl_arena_format(arena, "%s/%s/%s", folder,
                                                              entry->fts_parent->fts_name, name)
                                            : tl_arena_format(arena, "%s/%s", folder, name);
        if (tl_is_result(kind, tl_text_of(name), beginning_of(path.data, is_sheet(name), arena)))
            tl_intern(results, path);
    }
    if (walk)
        fts_close(walk);
}

tl_strings tl_earlier_results(const char *folder, tl_folder_kind kind) {
    tl_strings results = {0};
    tl_arena arena = {0};
    tl_buffer manifest = {0};
    const char *path = tl_manifest_path(folder, kind, &arena);
    if (tl_is_file(path) && tl_read_file(path, LARGEST_MANIFEST, &manifest, &(tl_error){0}))
        add_listed(&results, folder, tl_buffer_text(&manifest), &arena);
    else
        add_unlisted(&results, folder, kind, &arena);
    tl_buffer_free(&manifest);
    tl_arena_free(&arena);
    return results;
}
