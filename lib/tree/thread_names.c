#include "tree/thread_names.h"

/* What the facts say of each process, under an absent tid, and of each thread. */
typedef struct {
    tl_threads keys;
    TL_VECTOR(tl_thread) entries;
} directory;

static tl_thread *entry_for(directory *known, tl_text pid, tl_text tid) {
    uint32_t number = tl_thread_number(&known->keys, !tid.data, pid, tid);
    if (number == known->entries.count)
        TL_PUSH(known->entries, (tl_thread){0});
    return &known->entries.items[number];
}

static void overwrite(tl_text *field, tl_text value) {
    if (value.data)
        *field = value;
}

void tl_trace_name_threads(tl_trace *trace, const tl_threads *numbered) {
    tl_arena *arena = &trace->arena;
    directory known = {0};
    TL_EACH(fact, trace->facts) {
        if (fact->kind != TL_FACT_PROCESS && fact->kind != TL_FACT_THREAD)
            continue;
        bool of_thread = fact->kind == TL_FACT_THREAD;
        tl_text tid = of_thread ? tl_tag_text(fact->tags, "tid", arena) : TL_ABSENT;
        tl_thread *entry = entry_for(&known, tl_tag_text(fact->tags, "pid", arena), tid);
        overwrite(of_thread ? &entry->name : &entry->process_name,
                  tl_tag_text(fact->tags, "name", arena));
        overwrite(&entry->process_label, tl_tag_text(fact->tags, "label", arena));
    }
    for (uint32_t number = 0; number < tl_threads_count(numbered); number++) {
        tl_text pid = tl_arena_copy(arena, tl_thread_pid(numbered, number));
        tl_text tid = tl_arena_copy(arena, tl_thread_tid(numbered, number));
        tl_thread process = *entry_for(&known, pid, TL_ABSENT);
        tl_text name = entry_for(&known, pid, tid)->name;
        TL_PUSH(trace->threads,
                (tl_thread){pid, tid, process.process_name, process.process_label, name});
    }
    tl_threads_free(&known.keys);
    TL_RELEASE(known.entries);
}
