#include "formats/xplane/writer.h"

#include "base/task.h"
#include "formats/xplane/facts.h"
#include "formats/xplane/tpu.h"

static bool put_thread_event(tl_xwriter *writer, const tl_xbatch *batch,
                             const tl_batched_xevent *next, tl_error *error) {
    const tl_xevent *event = &next->event;
    uint32_t uid = writer->uid + next->place;
    tl_kind kind = event->prototype->kind;
    if (kind == TL_KIND_OP && event->correlation != TL_MISSING) {
        kind = TL_KIND_API;
        tl_launch launch = {event->correlation,
                            event->start_ns,
                            event->dur_ns,
                            (uint32_t)writer->thread.tid,
                            uid & TL_LAUNCH_UID_LIMIT,
                            event->prototype->launches_graph};
        TL_PUSH(writer->launches, launch);
    }
    if (!tl_source_wants(writer->source, kind))
        return true;
    tl_buffer *buffer = &writer->source->tags;
    tl_event made = tl_xwriter_begin_event(writer, event, kind, uid, TL_NONE);
    tl_put(buffer, tl_xevent_numbers(&batch->numbers, next));
    /* The CPU backend runs its instructions on the host's threads. */
    if (kind == TL_KIND_OP && !writer->has_gpus)
        tl_put(buffer, event->prototype->hlo_tags);
    return tl_source_put_like(writer->source, &made, next->pattern, error);
}

static bool put_thread(tl_xwriter *writer, const tl_xline *line, tl_error *error) {
    tl_xbatches *batches = tl_xbatches_open(&writer->prototypes, line, writer->may_use_threads);
    for (const tl_xbatch *batch; !error->failed && (batch = tl_xbatches_next(batches));) {
        writer->sound_events += batch->events.count;
        TL_EACH(next, batch->events)
            if (!put_thread_event(writer, batch, next, error))
                break;
    }
    tl_xbatches_close(batches);
    return !error->failed;
}

static bool put_plane(tl_xwriter *writer, tl_hlo_programs *programs, const tl_xplane *plane,
                      tl_error *error) {
    int64_t first_rank = (int64_t)programs->space->gpu_count * writer->source->rank;
    writer->prototypes = (tl_prototypes){plane, programs, tl_add(first_rank, plane->id),
                                         .pattern_count = writer->prototypes.pattern_count};
    /* ROCm's collector leaves registers and static shared memory uninitialised. */
    const Xplane__Stat *vendor =
        tl_xplane_stat(plane, "device_vendor", &writer->prototypes.unpacker);
    writer->prototypes.trusts_registers = !tl_text_is(tl_xstat_text(plane, vendor), "AMD");
    TL_EACH(line, plane->lines) {
        tl_set_thread(&writer->thread, plane->pid, line->tid);
        if (!(!line->is_stream              ? put_thread
              : plane->role == TL_PLANE_TPU ? tl_xwriter_put_tpu_ops
                                            : tl_xwriter_put_stream)(writer, line, error))
            break;
        writer->uid += (uint32_t)line->event_count;
    }
    tl_prototypes_free(&writer->prototypes);
    return !error->failed;
}

static bool put_planes(tl_xwriter *writer, tl_hlo_programs *programs, bool of_host,
                       tl_error *error) {
    TL_EACH(plane, programs->space->planes)
        if ((plane->role == TL_PLANE_HOST) == of_host && !put_plane(writer, programs, plane, error))
            return false;
    return true;
}

static size_t count_events(const tl_xspace *space, bool of_host) {
    size_t count = 0;
    TL_EACH(plane, space->planes)
        if ((plane->role == TL_PLANE_HOST) == of_host)
            TL_EACH(line, plane->lines)
                count += line->event_count;
    return count;
}

static bool put_events(tl_xwriter *writer, tl_hlo_programs *programs, tl_error *error) {
    tl_source *source = writer->source;
    size_t device_events = count_events(programs->space, false);
    size_t uid_count = 2 * device_events + count_events(programs->space, true);
    if (uid_count >= TL_LAUNCH_UID_LIMIT)
        return tl_fail(error, "%s: it has over a billion events; record a shorter window",
                       source->name);
    source->next_uid = (uint32_t)uid_count;
    writer->op_uid_offset = (uint32_t)device_events;
    writer->uid = 2 * writer->op_uid_offset;
    if (!tl_source_wants_only_gpu(source) && !put_planes(writer, programs, true, error))
        return false;
    tl_launches_index(&writer->launches);
    writer->uid = 0;
    return put_planes(writer, programs, false, error);
}

bool tl_xspace_write(tl_source *source, tl_text file, tl_error *error) {
    tl_xspace space;
    tl_hlo_programs programs;
    tl_xwriter writer = {.source = source,
                         .may_use_threads = tl_may_use_threads(source->settings->threads)};
    tl_xspace_read(&space, file, source->input, &source->faults);
    tl_hlo_programs_read(&programs, &space, &source->faults);
    writer.has_gpus = space.gpu_count > 0;
    tl_source_begin(source, -1);
    tl_xspace_put_facts(source, &space);
    if (put_events(&writer, &programs, error) && space.damaged && !writer.sound_events)
        tl_fail(error,
                "%s:byte %zu: the profile is truncated or corrupt from here, and no event is "
                "complete; copy or record it again",
                source->name, space.damage_offset);
    tl_launches_free(&writer.launches);
    tl_buffer_free(&writer.numbers);
    tl_hlo_programs_free(&programs);
    tl_xspace_free(&space);
    return !error->failed;
}
