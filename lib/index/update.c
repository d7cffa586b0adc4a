/* The commands that change an index. */
#include <errno.h>
#include <unistd.h>

#include "base/guard.h"
#include "base/process.h"
#include "base/thread.h"
#include "index/batch.h"
#include "index/commands.h"
#include "index/store.h"

enum { PATH, STATUS, REASON };

typedef enum { UNKNOWN, STALE, CURRENT } freshness;

/* If the entry is current and of a bad file, `refusal` gets the reason. */
static freshness look_up(const tl_index_file *index, const tl_candidate *file, tl_error *refusal,
                         tl_error *error) {
    tl_sheet *entry = tl_sheet_new(TL_TEXT("entry"));
    tl_index_query(
        index, "SELECT size_bytes IS ?2 AND modified_ns IS ?3, error FROM traces WHERE path = ?1",
        TL_VALUES(tl_string_cell(file->path), tl_integer_cell(file->size_bytes),
                  tl_integer_cell(file->modified_ns)),
        entry, error);
    freshness state = !entry->row_count                   ? UNKNOWN
                      : tl_sheet_get(entry, 0, 0).integer ? CURRENT
                                                          : STALE;
    if (state == CURRENT && tl_cell_is_text(tl_sheet_get(entry, 0, 1)))
        tl_fail(refusal, "%s", tl_sheet_get(entry, 0, 1).data);
    tl_sheet_free(entry);
    return state;
}

/* The old rows stay until new ones replace them. */
static void mark_stale(const tl_index_file *index, const tl_candidates *found, tl_error *error) {
    tl_transaction transaction = tl_index_begin(index, error);
    TL_EACH(file, *found)
        tl_index_query(index, "UPDATE traces SET modified_ns = NULL WHERE path = ?",
                       TL_VALUES(tl_string_cell(file->path)), NULL, error);
    tl_index_end(index, transaction, error);
}

/* To tl-batch a folder means the traces in it, so folders are left to the caller. */
static void add_in_batch(const tl_index_file *index, const tl_candidates *found,
                         const freshness *states, int64_t jobs) {
    tl_buffer paths = {0};
    size_t count = 0;
    for (size_t i = 0; i < found->count; i++) {
        if (states[i] == CURRENT || found->items[i].is_folder)
            continue;
        tl_put(&paths, (tl_text){found->items[i].path, strlen(found->items[i].path) + 1});
        count++;
    }
    if (count > 1 && isatty(STDERR_FILENO))
        tl_message("reading %zu files, %lld at a time", count, (long long)jobs);
    if (count > 1 && jobs > 1)
        tl_index_in_batch(index->path, tl_buffer_text(&paths), jobs);
    tl_buffer_free(&paths);
}

/* Adds the file unless that has been done, and gives it a row. False if it is skipped. */
static bool finish(const tl_index_file *index, const tl_candidate *file, freshness before,
                   tl_sheet *result, tl_error *error) {
    static const char *const statuses[] = {"added", "updated", "unchanged"};
    tl_error refusal = {0};
    if (look_up(index, file, &refusal, error) != CURRENT && !error->failed &&
        tl_index_store(index, file, &refusal, error))
        look_up(index, file, &refusal, error);
    bool is_news = refusal.failed && before != CURRENT;
    if (is_news)
        tl_message("%s: skipped: %s", file->path, refusal.text);
    size_t row = tl_sheet_add_row(result);
    tl_sheet_set(result, row, PATH, tl_string_cell(file->path));
    tl_sheet_set(result, row, STATUS,
                 tl_string_cell(refusal.failed ? "skipped" : statuses[before]));
    tl_sheet_set(result, row, REASON, tl_string_cell(refusal.failed ? refusal.text : NULL));
    return !refusal.failed;
}

static void tell_outcome(const tl_index_file *index, const tl_sheet *result, size_t fresh,
                         size_t good, tl_error *error) {
    if (!result->row_count)
        tl_fail(error, "found no trace or report there; tl-index(1) lists the names it looks for");
    else if (!good)
        tl_fail(error, "nothing could be indexed; for the reasons run: tl-index list --failed");
    else if (!error->failed && isatty(STDERR_FILENO))
        tl_message("%s: %zu indexed, %zu unchanged, %zu skipped", index->path, fresh, good - fresh,
                   result->row_count - good);
}

static bool guard_output(const char *path, const tl_candidates *found, tl_error *error) {
    tl_guarded_inputs inputs = {0};
    TL_EACH(file, *found)
        TL_PUSH(inputs, (tl_guarded_input){file->path});
    bool ok = !path || tl_guard_file(path, &inputs, error);
    TL_RELEASE(inputs);
    return ok;
}

bool tl_index_add(const tl_index_file *index, tl_words words, const tl_index_settings *settings,
                  tl_sheet *result, tl_error *error) {
    tl_sheet_column_for(result, TL_TEXT("path"));
    tl_sheet_column_for(result, TL_TEXT("status"));
    tl_sheet_column_for(result, TL_TEXT("reason"));
    tl_candidates found = {0};
    if (tl_find_candidates(&found, words, index->path, error) &&
        guard_output(settings->output, &found, error) && settings->force)
        mark_stale(index, &found, error);
    freshness *states = TL_NEW(freshness, found.count);
    for (size_t i = 0; i < found.count; i++)
        states[i] = look_up(index, &found.items[i], &(tl_error){0}, error);
    if (!error->failed)
        add_in_batch(index, &found, states, settings->jobs ? settings->jobs : tl_allowed_cpus());
    size_t fresh = 0;
    size_t good = 0;
    for (size_t i = 0; i < found.count && !error->failed; i++) {
        bool indexed = finish(index, &found.items[i], states[i], result, error);
        good += indexed;
        fresh += indexed && states[i] != CURRENT;
    }
    tell_outcome(index, result, fresh, good, error);
    tl_free(states);
    tl_candidates_free(&found);
    return !error->failed;
}

bool tl_index_prune(const tl_index_file *index, tl_words words, const tl_index_settings *settings,
                    tl_sheet *result, tl_error *error) {
    (void)words;
    (void)settings;
    tl_transaction transaction = tl_index_begin(index, error);
    tl_index_query(index, "SELECT path FROM traces ORDER BY path", (tl_values){0}, result, error);
    tl_indices gone = {0};
    for (uint32_t row = 0; row < result->row_count; row++) {
        tl_cell path = tl_sheet_get(result, row, PATH);
        if (access(path.data, F_OK) == 0 || (errno != ENOENT && errno != ENOTDIR))
            continue;
        tl_index_query(index, "DELETE FROM traces WHERE path = ?", TL_VALUES(path), NULL, error);
        TL_PUSH(gone, row);
    }
    tl_sheet_select(result, gone.items, gone.count);
    TL_RELEASE(gone);
    return tl_index_end(index, transaction, error);
}
