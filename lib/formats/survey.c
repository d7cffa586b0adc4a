#include "formats/survey.h"

#include "base/file.h"
#include "base/input.h"
#include "base/intern.h"
#include "base/map.h"
#include "base/suffix.h"
#include "formats/rank.h"
#include "stream/tags.h"

enum { HEAD_BYTES = 1 << 16, LONGEST_MARK = 32, MOST_NAMED = 3 };

#define RANK_KEY "\"distributedInfo\""

static const char *const event_marks[] = {"\"traceEvents\"", "\"ph\"", NULL};
static const char *const gpu_marks[] = {
    "\"kernel\"", "\"Kernel\"", "\"gpu_mem", "\"Memcpy\"", "\"mtia_ccp_events\"", "/device:", NULL};
static const char *const merged_marks[] = {"\"pid_raw\"", "\"[TP", NULL};

typedef enum { KEPT, NO_TRACE, FRONT_END, MERGED, COPY, VERDICT_COUNT } verdict;

static const char *const reasons[VERDICT_COUNT] = {
    [NO_TRACE] = "JSON that is no profiler trace",
    [FRONT_END] = "traces with no rank and no GPU event, such as a front end's",
    [MERGED] = "merged traces that lie beside their parts",
    [COPY] = "second copies of a trace",
};

typedef struct {
    bool is_json, is_whole, has_events, has_gpu, is_merged, is_execution_trace;
    bool rank_is_late;
    int64_t rank, world_size; /* as the content states them; else -1 */
    verdict verdict;
} content;

static int64_t number_after(tl_text text, const char *key) {
    const char *at = tl_text_find(text, key);
    if (!at)
        return -1;
    for (at += strlen(key); at < tl_text_end(text) && (*at == ':' || tl_is_blank(*at));)
        at++;
    const char *end = at;
    while (end < tl_text_end(text) && tl_is_digit(*end))
        end++;
    int64_t number = tl_value_integer(tl_text_between(at, end), -1);
    return number < INT32_MAX ? number : -1;
}

static void read_rank(tl_input *input, content *seen) {
    const char *key = tl_text_find(tl_input_window(input), RANK_KEY);
    if (!key)
        return;
    size_t offset = (size_t)(key - input->at);
    tl_text info = tl_text_after(tl_input_peek(input, offset + HEAD_BYTES), offset);
    const char *events = tl_text_find(info, event_marks[0]);
    info = events ? tl_text_between(info.data, events) : info;
    seen->rank = number_after(info, "\"rank\"");
    seen->world_size = number_after(info, "\"world_size\"");
    seen->rank_is_late =
        seen->has_events ||
        tl_fits_any(tl_text_first(tl_input_window(input), offset), event_marks, tl_text_has);
}

/* Most traces state their rank before their events, so only the others are read to the end. */
static void scan(tl_input *input, bool to_end, content *seen) {
    char last = 0;
    do {
        read_rank(input, seen);
        tl_text text = tl_input_window(input);
        seen->has_events = seen->has_events || tl_fits_any(text, event_marks, tl_text_has);
        seen->has_gpu = seen->has_gpu || tl_fits_any(text, gpu_marks, tl_text_has);
        if (seen->rank >= 0 || !to_end)
            return;
        if (tl_text_trim(text).size)
            last = tl_text_end(tl_text_trim(text))[-1];
        input->at = input->end - TL_MIN(text.size, LONGEST_MARK);
    } while (tl_input_more(input));
    seen->is_whole = (last == '}' || last == ']') && !tl_input_damage(input);
}

/* What cannot be read is kept, so that its reader says why. */
static content examine(const char *path, bool to_end) {
    content seen = {.rank = -1, .world_size = -1};
    tl_input input = {0};
    if (tl_text_ends(tl_plain_name(tl_text_of(path)), ".json") && tl_is_file(path) &&
        tl_input_open(&input, path, &(tl_error){0})) {
        tl_text head = tl_text_trim(tl_text_first(tl_input_peek(&input, HEAD_BYTES), HEAD_BYTES));
        seen.is_json = (tl_text_starts(head, "{") || tl_text_starts(head, "[")) &&
                       !tl_text_has(head, "\"rocprofiler-sdk-tool\"");
        seen.is_merged = seen.is_json && tl_fits_any(head, merged_marks, tl_text_has);
        seen.is_execution_trace = seen.is_json && tl_text_has(head, "\"schema\"") &&
                                  tl_text_has(head, "\"nodes\"") &&
                                  !tl_fits_any(head, event_marks, tl_text_has);
        if (seen.is_json && !seen.is_execution_trace)
            scan(&input, to_end && !seen.is_merged, &seen);
    }
    tl_input_close(&input);
    return seen;
}

/* Of one trace in several forms, the one that says most stays. */
static void find_copies(const tl_operands *files, content *seen) {
    tl_strings stems = {0};
    for (const char *const *suffix = tl_trace_suffixes; *suffix; suffix++) {
        for (size_t i = 0; i < files->count; i++) {
            tl_text name = tl_plain_name(tl_text_of(files->items[i].path));
            if (!files->items[i].was_found || seen[i].verdict || !tl_text_ends(name, *suffix))
                continue;
            size_t known = tl_strings_count(&stems);
            if (tl_intern(&stems, tl_text_without(tl_text_without(name, *suffix), ".trace")) <
                known)
                seen[i].verdict = COPY;
        }
    }
    tl_strings_free(&stems);
}

static bool lacks_gpu(const content *seen) {
    return seen->is_whole && !seen->has_gpu;
}

static void judge(const tl_operands *files, content *seen, bool are_job) {
    bool has_ranks = false;
    for (size_t i = 0; i < files->count; i++) {
        bool found = files->items[i].was_found;
        if ((seen[i].is_execution_trace && (found || are_job)) ||
            (found && seen[i].is_whole && !seen[i].has_events))
            seen[i].verdict = NO_TRACE;
        has_ranks |= !seen[i].verdict && !seen[i].is_merged && !lacks_gpu(&seen[i]);
    }
    for (size_t i = 0; i < files->count && has_ranks; i++) {
        if (seen[i].verdict || !(files->items[i].was_found || are_job))
            continue;
        if (seen[i].is_merged)
            seen[i].verdict = MERGED;
        else if (lacks_gpu(&seen[i]) && seen[i].has_events &&
                 tl_rank_in_path(files->items[i].path) < 0)
            seen[i].verdict = FRONT_END;
    }
    find_copies(files, seen);
}

static void name_passed_over(const tl_operands *files, const content *seen, verdict why) {
    tl_buffer names = {0};
    size_t count = 0;
    for (size_t i = 0; i < files->count; i++)
        if (seen[i].verdict == why && ++count <= MOST_NAMED)
            tl_put_format(&names, "%s%s", names.size ? ", " : "", files->items[i].path);
    if (count > MOST_NAMED)
        tl_put_format(&names, " and %zu more", count - MOST_NAMED);
    if (count)
        tl_message("passed over %s: %s", reasons[why], tl_buffer_string(&names));
    tl_buffer_free(&names);
}

static int64_t own_rank(const tl_operand *file, const content *seen) {
    return seen->verdict || seen->is_merged ? -1
           : seen->rank >= 0                ? seen->rank
                                            : tl_rank_in_path(file->path);
}

/* Replicas count from 0 if two of them have a rank in common. Each then gets a world of numbers. */
static void number_replicas(tl_operands *files, const content *seen) {
    tl_map replica_of_rank = {0};
    bool collide = false;
    int64_t world_size = 0;
    for (size_t i = 0; i < files->count; i++) {
        int64_t rank = own_rank(&files->items[i], &seen[i]);
        int64_t replica = tl_replica_in_path(files->items[i].path);
        if (rank < 0 || rank >= INT32_MAX || replica < 0)
            continue;
        uint32_t other = tl_map_set(&replica_of_rank, (uint64_t)rank, (uint32_t)replica);
        collide |= other != TL_NONE && other != replica;
        world_size = TL_MAX(world_size, TL_MAX(seen[i].world_size, rank + 1));
    }
    for (size_t i = 0; i < files->count && collide; i++) {
        int64_t rank = own_rank(&files->items[i], &seen[i]);
        int64_t replica = tl_replica_in_path(files->items[i].path);
        if (rank >= 0 && rank < INT32_MAX && replica >= 0)
            files->items[i].rank = replica * world_size + rank;
    }
    tl_map_free(&replica_of_rank);
}

void tl_survey_job(tl_operands *files, bool are_job) {
    if (files->count < 2)
        return;
    content *seen = TL_NEW(content, files->count);
    for (size_t i = 0; i < files->count; i++) {
        seen[i] = examine(files->items[i].path, are_job || files->items[i].was_found);
        if (seen[i].rank_is_late && !seen[i].is_merged)
            files->items[i].rank = seen[i].rank;
        files->items[i].own_rank = own_rank(&files->items[i], &seen[i]);
        files->items[i].states_rank = seen[i].is_json && files->items[i].own_rank >= 0 &&
                                      (seen[i].rank >= 0 || seen[i].is_whole);
    }
    judge(files, seen, are_job);
    number_replicas(files, seen);
    size_t kept = 0;
    for (size_t i = 0; i < files->count; i++)
        kept += !seen[i].verdict;
    /* If nothing is a trace, the reader of the first file says what it is. */
    if (kept) {
        for (verdict why = KEPT + 1; why < VERDICT_COUNT; why++)
            name_passed_over(files, seen, why);
        kept = 0;
        for (size_t i = 0; i < files->count; i++)
            if (!seen[i].verdict)
                files->items[kept++] = files->items[i];
        files->count = kept;
    }
    tl_free(seen);
}
