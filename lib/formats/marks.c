#include "formats/marks.h"

#include "base/sort.h"

enum { BATCH_MARKS = 1 << 15 };

typedef struct tl_mark {
    tl_record record; /* an end mark has only its time, as the start */
    uint32_t track;
    uint32_t outer; /* the begin mark that was open when this one came, or TL_NONE */
    bool begins, paired;
} mark;

typedef struct tl_mark_track {
    TL_VECTOR(bool) written; /* for each open begin mark, in file order */
    uint32_t innermost;
} mark_track;

static mark_track *track_at(tl_marks *marks, uint32_t track) {
    while (marks->tracks.count <= track)
        TL_PUSH(marks->tracks, (mark_track){0});
    return &marks->tracks.items[track];
}

static int by_time(const void *context, uint32_t a, uint32_t b) {
    const mark *waiting = context;
    return TL_COMPARE(waiting[a].record.values[TL_RECORD_START_NS],
                      waiting[b].record.values[TL_RECORD_START_NS]);
}

static void write_pairs(tl_marks *marks, tl_recorder *recorder, tl_error *error) {
    mark *waiting = marks->waiting.items;
    uint32_t *order = tl_identity(marks->waiting.count);
    tl_sort(order, marks->waiting.count, by_time, waiting);
    TL_EACH(each, marks->waiting)
        marks->tracks.items[each->track].innermost = TL_NONE;
    for (size_t i = 0; i < marks->waiting.count && !error->failed; i++) {
        mark *next = &waiting[order[i]];
        uint32_t *innermost = &marks->tracks.items[next->track].innermost;
        if (next->begins) {
            next->outer = *innermost;
            *innermost = order[i];
        } else if (*innermost != TL_NONE) {
            mark *begin = &waiting[*innermost];
            *innermost = begin->outer;
            begin->paired = next->paired = true;
            begin->record.values[TL_RECORD_END_NS] = next->record.values[TL_RECORD_START_NS];
            tl_recorder_put(recorder, &begin->record, error);
        }
    }
    tl_free(order);
}

static void keep_texts(tl_arena *arena, tl_record *record) {
    record->name = tl_arena_copy(arena, record->name);
    record->tags = tl_arena_copy(arena, record->tags);
}

static void drop_pairs(tl_marks *marks) {
    tl_arena arena = {0};
    size_t kept = 0;
    TL_EACH(each, marks->waiting) {
        if (!each->paired) {
            keep_texts(&arena, &each->record);
            marks->waiting.items[kept++] = *each;
        }
    }
    marks->waiting.count = marks->left_over = kept;
    tl_arena_free(&marks->arena);
    marks->arena = arena;
}

/* A batch is at least twice what the last one left over, which keeps the work linear. */
static bool hold(tl_marks *marks, tl_recorder *recorder, const mark *added, tl_error *error) {
    TL_PUSH(marks->waiting, *added);
    keep_texts(&marks->arena, &TL_LAST(marks->waiting).record);
    if (marks->waiting.count >= TL_MAX(BATCH_MARKS, 2 * marks->left_over)) {
        write_pairs(marks, recorder, error);
        drop_pairs(marks);
    }
    return !error->failed;
}

bool tl_marks_begin(tl_marks *marks, tl_recorder *recorder, uint32_t track, const tl_record *record,
                    tl_error *error) {
    bool whole = record->values[TL_RECORD_END_NS] != TL_MISSING;
    mark_track *open = track_at(marks, track);
    TL_PUSH(open->written, whole);
    return whole ? tl_recorder_put(recorder, record, error)
                 : hold(marks, recorder, &(mark){*record, track, .begins = true}, error);
}

bool tl_marks_end(tl_marks *marks, tl_recorder *recorder, uint32_t track, int64_t time_ns,
                  tl_error *error) {
    mark_track *open = track_at(marks, track);
    if (open->written.count && open->written.items[--open->written.count])
        return true;
    return hold(marks, recorder,
                &(mark){.record.values[TL_RECORD_START_NS] = time_ns, .track = track}, error);
}

bool tl_marks_close(tl_marks *marks, tl_recorder *recorder, tl_error *error) {
    write_pairs(marks, recorder, error);
    TL_EACH(each, marks->waiting) {
        /* An end mark may have come before a begin mark that was written without it. */
        size_t *open_count = &marks->tracks.items[each->track].written.count;
        bool early = !each->paired && !each->begins && *open_count &&
                     marks->tracks.items[each->track].written.items[--*open_count];
        if (each->paired || early)
            continue;
        tl_text name = each->begins ? each->record.name : TL_TEXT("an end mark");
        tl_note_fault(&recorder->source->faults, TL_FAULT_UNPAIRED, 1, 0, "first: %.*s",
                      TL_BRIEF(name));
    }
    TL_EACH(track, marks->tracks)
        TL_RELEASE(track->written);
    TL_RELEASE(marks->tracks);
    TL_RELEASE(marks->waiting);
    tl_arena_free(&marks->arena);
    return !error->failed;
}
