#include "formats/pftrace/tracks.h"

#include "formats/metadata.h"
#include "formats/wire.h"

/* Parents may form a loop. Linux numbers threads up to 2^22. */
enum { MOST_ANCESTORS = 64, FIRST_INVENTED_THREAD = 10000000 };

typedef struct tl_track {
    int64_t process, thread; /* TL_MISSING until known */
    uint32_t parent;
    tl_text name;
    bool named; /* its process or thread has its fact */
} track;

void tl_tracks_free(tl_tracks *tracks) {
    tl_map_free(&tracks->place_of_uuid);
    TL_RELEASE(tracks->tracks);
    tl_arena_free(&tracks->arena);
}

uint32_t tl_track_for(tl_tracks *tracks, uint64_t uuid) {
    uint32_t number = tl_map_get(&tracks->place_of_uuid, uuid);
    if (number != TL_NONE)
        return number;
    number = (uint32_t)tracks->tracks.count;
    tl_map_set(&tracks->place_of_uuid, uuid, number);
    TL_PUSH(tracks->tracks, (track){TL_MISSING, TL_MISSING, TL_NONE});
    return number;
}

static void put_name(tl_recorder *recorder, track *owner, int64_t thread, tl_text name) {
    if (!owner->named)
        tl_recorder_put_name(recorder, owner->process, thread, name);
    owner->named = owner->named || name.size;
}

void tl_tracks_describe(tl_tracks *tracks, tl_recorder *recorder,
                        const Tl__Pftrace__TrackDescriptor *descriptor) {
    uint32_t parent =
        descriptor->has_parent_uuid ? tl_track_for(tracks, descriptor->parent_uuid) : TL_NONE;
    uint32_t number = tl_track_for(tracks, descriptor->uuid);
    track *described = &tracks->tracks.items[number];
    if (parent != TL_NONE)
        described->parent = parent;
    tl_text name = tl_wire_text(descriptor->has_name ? descriptor->name : descriptor->static_name);
    if (descriptor->process && !recorder->source->settings->all_metadata)
        name = tl_program_name(name);
    if (name.size && !described->name.size)
        described->name = tl_arena_copy(&tracks->arena, name);

    const Tl__Pftrace__TrackDescriptor__ProcessDescriptor *process = descriptor->process;
    if (process && process->has_pid) {
        described->process = tracks->latest_process = process->pid;
        bool by_command = !process->has_process_name && process->n_cmdline;
        put_name(recorder, described, TL_MISSING,
                 tl_wire_text(by_command ? process->cmdline[0] : process->process_name));
    }
    const Tl__Pftrace__TrackDescriptor__ThreadDescriptor *thread = descriptor->thread;
    if (thread && thread->has_pid)
        described->process = tracks->latest_process = thread->pid;
    if (thread && thread->has_tid) {
        described->thread = thread->tid;
        put_name(recorder, described, thread->tid, tl_wire_text(thread->thread_name));
    }
}

int64_t tl_track_process(tl_tracks *tracks, uint32_t number) {
    for (size_t step = 0; number != TL_NONE && step < MOST_ANCESTORS; step++) {
        const track *above = &tracks->tracks.items[number];
        if (above->process != TL_MISSING)
            return above->process;
        number = above->parent;
    }
    return tracks->latest_process;
}

int64_t tl_track_thread(tl_tracks *tracks, tl_recorder *recorder, uint32_t number) {
    track *used = &tracks->tracks.items[number];
    if (used->thread == TL_MISSING) {
        used->thread = FIRST_INVENTED_THREAD + (int64_t)number;
        tl_recorder_put_name(recorder, tl_track_process(tracks, number), used->thread, used->name);
    }
    return used->thread;
}
