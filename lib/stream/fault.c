#include "stream/fault.h"

#include <stdarg.h>
#include <stdio.h>

const tl_warning_type tl_fault_warnings[TL_FAULT_COUNT] = {
    [TL_FAULT_TRUNCATED] = {"truncated", "the file is truncated, so later events are missing", NULL,
                            "copy it again, or let the profiler finish writing"},
    [TL_FAULT_REPAIRED] =
        {"repaired", "invalid JSON was repaired", "place",
         "check names and args that hold quotes or backslashes, or copy the file again"},
    [TL_FAULT_GARBLED] = {"garbled", "unreadable text was left out", "place",
                          "events there are missing, so copy or record the trace again"},
    [TL_FAULT_NO_TIMESTAMP] = {"no-timestamp", "events with no usable timestamp were left out",
                               "event",
                               "the profiler lost their times, so record a shorter window"},
    [TL_FAULT_BAD_DURATION] = {"bad-duration",
                               "events with a negative or unreadable duration were left out",
                               "event", "their time is missing, so record the trace again"},
    [TL_FAULT_UNPAIRED] = {"unpaired", "begin and end marks with no partner were left out", "event",
                           "start and stop the profiler outside any open range"},
    [TL_FAULT_NO_GPU] =
        {"no-gpu", "the trace has no GPU event", NULL,
         "run on a GPU, and record its activity (in PyTorch, ProfilerActivity.CUDA)"},
    [TL_FAULT_UNLINKED] =
        {"unlinked", "unlinked GPU events have no launch and belong to no op", "event",
         "they count in every budget; to link them, synchronise before recording starts"},
    [TL_FAULT_SHARED_CORRELATION] = {"shared-correlation",
                                     "several launches share a correlation id, so kernels were "
                                     "paired with them in order",
                                     "launch id",
                                     "give each process's own trace, or join them with tl-fuse"},
    [TL_FAULT_CROSSING] = {"crossing",
                           "ops that cross the end of another were left out of the tree", "op",
                           "kernels launched in them are credited to the op around them"},
    [TL_FAULT_NO_SHAPES] = {"no-shapes", "ops have no shapes, so there are no FLOPs or rooflines",
                            "op", "record with record_shapes=True"},
    [TL_FAULT_COVERING] =
        {"covering",
         "kernels that overlap two later events of their stream were ended where the next begins",
         "kernel", "the profiler lost their ends, so record again if they matter"},
    [TL_FAULT_EMPTY_STEPS] = {"empty-steps", "steps have no GPU event", "step",
                              "the profiler's buffer may have filled, so record fewer steps"},
    [TL_FAULT_STRAY] = {"stray-time",
                        "GPU events whose timestamps lie over a second before their launch, or "
                        "after a wait for them, were left out",
                        "event", "the profiler's clock slipped, so record again if they matter"},
    [TL_FAULT_LOST_WORK] =
        {"lost-work", "launches have no GPU event, so GPU time is too low and idle time too high",
         "launch",
         "the trace was cut or the profiler dropped records, so record fewer steps and synchronise "
         "before it stops"},
    [TL_FAULT_CAPTURE] =
        {"capture",
         "this is a graph capture, not a run: its launches went into a graph, so it has no budget",
         "launch", "record the replays, and give this trace's folder to --capture"},
    [TL_FAULT_GRAPHS] =
        {"graphs", "graph replays hide the ops and shapes behind most of the GPU time", "replay",
         "give --shapes-from a run with graphs off, or --capture the folder of the graph captures"},
    [TL_FAULT_PARTIAL] = {"partial", "the stream was cut off, so this result is incomplete", NULL,
                          "run the earlier stages again"},
};

bool tl_fact_is_fault(const tl_fact *fact, tl_fault what) {
    return fact->kind == TL_FACT_WARNING &&
           tl_text_is(tl_tag_find(fact->tags, "code"), tl_fault_warnings[what].code);
}

bool tl_facts_have_fault(const tl_facts *facts, tl_fault what) {
    TL_EACH(fact, *facts)
        if (tl_fact_is_fault(fact, what))
            return true;
    return false;
}

void tl_note_fault(tl_faults *faults, tl_fault what, int64_t count, int64_t time_ns,
                   const char *format, ...) {
    tl_warning *warning = &faults->warnings[what];
    if (!warning->type) {
        char detail[256];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(detail, sizeof detail, format, arguments);
        va_end(arguments);
        warning->type = &tl_fault_warnings[what];
        warning->detail = tl_arena_copy(&faults->arena, tl_text_of(detail));
    }
    warning->count += count;
    warning->time_ns = tl_add(warning->time_ns, time_ns);
}

void tl_faults_free(tl_faults *faults) {
    tl_arena_free(&faults->arena);
    *faults = (tl_faults){0};
}
