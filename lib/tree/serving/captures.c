#include "tree/serving/captures.h"

#include <dirent.h>
#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "base/input.h"
#include "base/sort.h"
#include "formats/rank.h"
#include "json/value.h"

enum { LARGEST_INDEX = 64 << 20 };

void tl_captures_free(tl_captures *captures) {
    TL_EACH(capture, captures->entries)
        tl_graphs_free(&capture->graphs);
    TL_RELEASE(captures->entries);
    tl_arena_free(&captures->arena);
}

static const char *path_in(tl_captures *captures, const char *folder, tl_text name) {
    return tl_arena_format(&captures->arena, "%s/%.*s", folder, TL_SPELL(name)).data;
}

static void add_listed(tl_captures *captures, const char *folder, tl_json entry) {
    tl_text file = tl_json_text(tl_json_member(entry, "file"), &captures->arena);
    tl_text mode = tl_json_text(tl_json_member(entry, "mode"), &captures->arena);
    tl_capture capture = {path_in(captures, folder, file),
                          tl_json_integer(tl_json_member(entry, "batch_size"), TL_MISSING),
                          tl_capture_mode_named(mode)};
    /* The list came with the trace, so it may name no file outside its folder. */
    bool leaves = tl_text_starts(file, "../") || tl_text_has(file, "/../");
    if (!file.size || leaves || access(capture.path, F_OK) != 0)
        capture.state = TL_CAPTURE_LOST;
    TL_PUSH(captures->entries, capture);
}

static bool read_index(tl_captures *captures, const char *folder, const char *path,
                       tl_error *error) {
    tl_buffer text = {0};
    tl_json_document document = {0};
    if (tl_read_file(path, LARGEST_INDEX, &text, error)) {
        tl_json list = tl_json_parse(&document, tl_buffer_text(&text));
        if (tl_json_type_of(list) != TL_JSON_ARRAY)
            tl_fail(error,
                    "%s: this is no JSON list of {\"file\", \"batch_size\", \"mode\"}; mend it, or "
                    "remove it so that the traces are classified by content",
                    path);
        else
            TL_JSON_EACH(entry, list)
                add_listed(captures, folder, entry);
    }
    tl_json_free(&document);
    tl_buffer_free(&text);
    return !error->failed;
}

static int is_trace(const struct dirent *entry) {
    tl_text name = tl_text_of(entry->d_name);
    return tl_text_ends(name, ".json") || tl_text_ends(name, ".json.gz");
}

static int by_name(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool list_traces(tl_captures *captures, const char *folder, tl_error *error) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_trace, by_name);
    if (count < 0)
        return tl_fail(error, "%s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        TL_PUSH(captures->entries,
                (tl_capture){path_in(captures, folder, tl_text_of(entries[i]->d_name))});
        tl_free(entries[i]);
    }
    tl_free(entries);
    return true;
}

bool tl_captures_open(tl_captures *captures, const char *folder, tl_error *error) {
    if (!tl_is_folder(folder))
        return tl_fail(error,
                       "%s: this is not a folder; give the one that holds the capture traces, "
                       "usually capture_traces beside the trace",
                       folder);
    const char *index = path_in(captures, folder, TL_TEXT("execution_details.json"));
    captures->has_index = access(index, F_OK) == 0;
    if (!(captures->has_index ? read_index(captures, folder, index, error)
                              : list_traces(captures, folder, error)))
        return false;
    return captures->entries.count ||
           tl_fail(error,
                   "%s: the folder has no capture trace (*.json or *.json.gz)%s; record the "
                   "engine's graph capture into it, or do without it",
                   folder, captures->has_index ? " in its execution_details.json" : "");
}

static int by_size(const void *entries, uint32_t a, uint32_t b) {
    const tl_capture *captures = entries;
    return TL_COMPARE(captures[a].batch_size, captures[b].batch_size);
}

/* A missing file stays, since a step of its size replayed it and no other. */
static void classify(tl_captures *captures, tl_capture_mismatches *mismatches) {
    tl_indices usable = {0};
    TL_EACH(capture, captures->entries) {
        bool known = (captures->has_index || tl_capture_classify(capture)) &&
                     capture->batch_size != TL_MISSING && capture->mode != TL_MODE_OTHER;
        if (known)
            TL_PUSH(usable, (uint32_t)(capture - captures->entries.items));
        if (!known || capture->state == TL_CAPTURE_LOST)
            tl_capture_mismatch_add(
                mismatches, TL_CAPTURE_SKIPPED,
                tl_arena_format(&mismatches->arena, "first: %.*s",
                                TL_SPELL(tl_base_name(tl_text_of(capture->path)))));
    }
    tl_capture *listed = captures->entries.items;
    tl_sort(usable.items, usable.count, by_size, listed);
    captures->entries = (__typeof__(captures->entries)){0};
    TL_EACH(place, usable)
        TL_PUSH(captures->entries, listed[*place]);
    captures->classified = true;
    tl_free(listed);
    TL_RELEASE(usable);
}

/* Among the entries of the least size that is large enough: one that exists, then one of the
 * wanted mode, then one of the same rank, then the last. */
static tl_capture *find(tl_captures *captures, int64_t batch_size, tl_capture_mode mode) {
    tl_capture *best = NULL;
    int best_merit = 0;
    TL_EACH(capture, captures->entries) {
        if (best && capture->batch_size > best->batch_size)
            break;
        int merit = 4 * (capture->state != TL_CAPTURE_LOST) + 2 * (capture->mode == mode) +
                    (tl_rank_in_path(capture->path) == captures->rank);
        if (capture->batch_size >= batch_size && merit >= best_merit) {
            best = capture;
            best_merit = merit;
        }
    }
    return best;
}

/* A capture that cannot be read spoils only the steps that replay it. */
static void load(const tl_captures *captures, tl_capture *capture) {
    tl_error error = {0};
    bool read = tl_graphs_read(&capture->graphs, capture->path, captures->memory_limit, &error);
    capture->state = read ? TL_CAPTURE_READ : TL_CAPTURE_LOST;
    if (error.text[0])
        tl_message("%s", error.text);
}

const tl_capture *tl_captures_choose(tl_captures *captures, const tl_step_label *label,
                                     size_t launch_count, tl_capture_mismatches *mismatches) {
    if (!captures->classified)
        classify(captures, mismatches);
    bool by_requests = captures->entries.count && captures->entries.items->counts_requests &&
                       !label->context.requests;
    int64_t batch_size = by_requests ? label->generation.requests : label->batch_size;
    tl_capture *capture =
        find(captures, batch_size, launch_count == 1 ? TL_MODE_FULL : TL_MODE_PIECEWISE);
    if (capture && capture->state == TL_CAPTURE_UNREAD)
        load(captures, capture);
    if (capture && capture->state == TL_CAPTURE_READ)
        return capture;
    tl_text file = capture ? tl_base_name(tl_text_of(capture->path)) : TL_ABSENT;
    tl_capture_mismatch_add(mismatches, capture ? TL_CAPTURE_NO_FILE : TL_CAPTURE_NO_SIZE,
                            tl_arena_format(&mismatches->arena, "first: batch size %lld%s%.*s",
                                            (long long)batch_size, capture ? ", " : "",
                                            TL_SPELL(file)));
    return NULL;
}
