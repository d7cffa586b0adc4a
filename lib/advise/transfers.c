/* Copies and communication that no computation hides. */
#include "advise/rules.h"
#include "formats/vendor.h"
#include "report/job/findings.h"

const char tl_free_communication[] = "class:communication=0";

/* By stream: whether more of its time goes to computing than a tenth. */
static bool *find_compute_streams(const tl_evidence *seen) {
    size_t count = seen->account->streams.count;
    double *excess_ns = TL_NEW(double, count);
    bool *computes = TL_NEW(bool, count);
    TL_EACH(event, seen->events) {
        uint32_t stream = seen->account->events[*event].stream;
        bool is_compute = seen->account->events[*event].gpu_class == TL_CLASS_COMPUTE;
        excess_ns[stream] += (is_compute ? 0.9 : -0.1) * (double)tl_own_ns(seen, *event);
        computes[stream] = excess_ns[stream] > 0;
    }
    tl_free(excess_ns);
    return computes;
}

/* Whether most of a finding's time is on streams that carry little else. */
static bool has_own_stream(const tl_evidence *seen, const tl_finding *finding) {
    if (!finding->savings.count)
        return false;
    bool *computes = find_compute_streams(seen);
    double own_ns = 0;
    TL_EACH(saving, finding->savings)
        own_ns += computes[seen->account->events[saving->event].stream] ? 0 : saving->saved_ns;
    tl_free(computes);
    return 2 * own_ns > (double)finding->time_ns;
}

static const char *copy_remedy(tl_direction direction, bool pageable, bool own_stream) {
    if (direction == TL_HOST_TO_DEVICE)
        return pageable ? "Pin memory and copy asynchronously (in PyTorch, non_blocking=True), or "
                          "make these tensors on the GPU."
               : own_stream
                   ? "Start the copies a step ahead, or send a narrower type and widen it on the "
                     "GPU."
                   : "Copy the next batch on another stream while this one is computed, or "
                     "send fewer bytes.";
    if (direction == TL_DEVICE_TO_HOST)
        return pageable
                   ? "Reduce on the GPU and read less, or read asynchronously into pinned memory."
                   : "Reduce on the GPU and read less, or read while the next step is computed.";
    if (direction == TL_DIRECTION_OTHER)
        return "Start the copies earlier, so that computation hides them, or move fewer bytes.";
    return "Write results in place: look for clones, contiguous() and copies into a graph's "
           "inputs.";
}

/* In a cold run, what is copied before the first kernel is the model. The caller releases them. */
static tl_indices list_copies(const tl_advice *advice) {
    const tl_evidence *seen = &advice->seen;
    bool loading = advice->is_cold;
    tl_indices copies = {0};
    TL_EACH(event, seen->events) {
        loading = loading && !tl_is_matrix_work(tl_event_node(seen->account, *event)->work);
        if (!loading && tl_event_kind(seen, *event) == TL_WORK_COPY)
            TL_PUSH(copies, *event);
    }
    return copies;
}

void tl_find_copies(tl_advice *advice) {
    static const char *const names[] = {[TL_HOST_TO_DEVICE] = "host-to-device",
                                        [TL_DEVICE_TO_HOST] = "device-to-host",
                                        [TL_DEVICE_TO_DEVICE] = "device-to-device",
                                        [TL_DIRECTION_OTHER] = "other"};
    const tl_evidence *seen = &advice->seen;
    if (tl_step_percent(seen, seen->wall_ns[TL_WORK_COPY]) < TL_LEAST_GAIN)
        return;
    tl_indices copies = list_copies(advice);
    for (tl_direction direction = 0; direction <= TL_DIRECTION_OTHER; direction++) {
        tl_finding *finding = tl_propose(advice, names[direction]);
        double bytes = 0;
        double pageable_ns = 0;
        TL_EACH(event, copies) {
            uint32_t node = seen->trace->gpu.items[*event];
            tl_text name = tl_node_name(seen->trace, node);
            if (tl_copy_direction(name, tl_node_tags(seen->trace, node)) != direction)
                continue;
            tl_add_saving(advice, finding, *event, (double)tl_own_ns(seen, *event));
            bytes += (double)TL_MAX(tl_copy_bytes(tl_node_tags(seen->trace, node)), 0);
            pageable_ns += tl_copy_is_pageable(name) ? (double)tl_own_ns(seen, *event) : 0;
        }
        double time_ns = (double)finding->time_ns;
        double size = bytes / (double)finding->count;
        tl_scale_savings(advice, finding);
        finding->title =
            tl_phrase(advice, "The GPU spends %s on %s%scopies", tl_spell_share(advice, time_ns),
                      direction == TL_DIRECTION_OTHER ? "" : names[direction],
                      direction == TL_DIRECTION_OTHER ? "" : " ");
        tl_say(advice, "%s, in %s", tl_spell_per_step(advice, time_ns),
               tl_spell_count(advice, finding->count, "transfer"));
        if (bytes > 0 && time_ns > 0)
            tl_say(advice, " of %.*f %s on average, at %.*f GB/s", size >= 1e4,
                   size / (size >= 1e6   ? 1e6
                           : size >= 1e4 ? 1e3
                                         : 1),
                   size >= 1e6   ? "MB"
                   : size >= 1e4 ? "kB"
                                 : "bytes",
                   bytes < time_ns ? 3 : 1, bytes / time_ns);
        if (100 * pageable_ns > time_ns)
            tl_say(advice, "; %.0f%% of the time is with pageable memory",
                   100 * pageable_ns / time_ns);
        tl_say(advice, ".");
        finding->evidence = tl_take_sentence(advice);
        finding->remedy =
            copy_remedy(direction, 2 * pageable_ns > time_ns, has_own_stream(seen, finding));
    }
    TL_RELEASE(copies);
}

static tl_collective_kind collective_of(const tl_evidence *seen, uint32_t event) {
    tl_text label = tl_event_label(seen, TL_LABEL_COLLECTIVE, event);
    tl_collective_kind kind = TL_COLLECTIVE_KINDS - 1;
    while (kind && !tl_text_is(label, tl_collective_kind_name(kind)))
        kind--;
    return kind;
}

/* Proposes that the sends and receives, or all other communication, take no time. Gives the time of
 * each kind, and the kind that has most. */
static tl_finding *free_communication(tl_advice *advice, bool of_stages, tl_collective_kind *most) {
    const tl_evidence *seen = &advice->seen;
    tl_finding *finding = tl_propose(advice, NULL);
    int64_t times_ns[TL_COLLECTIVE_KINDS] = {0};
    bool is_all = true;
    TL_EACH(event, seen->communication) {
        tl_collective_kind kind = collective_of(seen, *event);
        is_all &= (kind == TL_COLLECTIVE_SEND_RECV) == of_stages;
        if ((kind == TL_COLLECTIVE_SEND_RECV) == of_stages) {
            tl_add_saving(advice, finding, *event, (double)tl_own_ns(seen, *event));
            times_ns[kind] = tl_add(times_ns[kind], tl_own_ns(seen, *event));
        }
    }
    *most = 0;
    for (tl_collective_kind kind = 0; kind < TL_COLLECTIVE_KINDS; kind++) {
        *most = times_ns[kind] > times_ns[*most] ? kind : *most;
        if (times_ns[kind] && !is_all && !times_ns[TL_COLLECTIVE_UNKNOWN])
            tl_scale_pattern(advice, finding, "collective", tl_collective_kind_name(kind), 0);
    }
    if (is_all && finding->count)
        TL_PUSH(finding->scales, tl_free_communication);
    else if (times_ns[TL_COLLECTIVE_UNKNOWN])
        tl_scale_savings(advice, finding);
    finding->evidence = tl_phrase(advice, "%s, in %s. Of all communication, %s is exposed.",
                                  tl_spell_per_step(advice, (double)finding->time_ns),
                                  tl_spell_count(advice, finding->count, "transfer"),
                                  tl_spell_time(advice, (double)seen->budget.exposed_comm_ns));
    return finding;
}

void tl_find_bubble(tl_advice *advice) {
    tl_collective_kind most;
    tl_finding *finding = free_communication(advice, true, &most);
    finding->title = tl_phrase(advice, "Pipeline bubble: sends and receives take %s",
                               tl_spell_share(advice, (double)finding->time_ns));
    finding->remedy = "If this is a pipeline stage, use more micro-batches or an interleaved "
                      "schedule, and balance the stages. tl-nccl on all ranks shows who waits.";
}

void tl_find_communication(tl_advice *advice) {
    const tl_evidence *seen = &advice->seen;
    tl_collective_kind most;
    tl_finding *finding = free_communication(advice, false, &most);
    double exposed_ns = fmin((double)finding->time_ns,
                             (double)seen->budget.exposed_comm_ns * (double)seen->step_count);
    finding->title =
        tl_phrase(advice, "Exposed communication%s%s%s takes %s", most ? ", most of it " : "",
                  most ? tl_collective_kinds[most].label : "", most ? "," : "",
                  tl_spell_share(advice, exposed_ns));
    const char *remedy =
        has_own_stream(seen, finding)
            ? "Start the collectives earlier (bucket sizes, prefetching), or send a narrower type."
            : "Overlap the collectives with another micro-batch, or split the model over fewer "
              "GPUs.";
    if (seen->account->gpus.count > 1)
        finding->cause =
            "The GPUs of this trace are simulated together. For any others, the gain is a ceiling.";
    if (advice->job.rank_count < 2 || !finding->scales.count ||
        finding->scales.items[0] != tl_free_communication) {
        finding->remedy = tl_phrase(advice, "%s" TL_ASK_ALL_RANKS, remedy);
        return;
    }
    bool waits = advice->job.gain < tl_step_percent(seen, exposed_ns) / 2;
    finding->is_of_job = true;
    finding->impact = fmax(advice->job.gain, 0);
    finding->command = tl_spell_command(advice, "tl-whatif", finding);
    finding->cause = tl_phrase(
        advice, "The gain is that of %zu ranks together%s.", advice->job.rank_count,
        waits ? ": a faster network would leave this rank waiting for another, or for its host"
              : "");
    finding->remedy =
        waits ? "Find the late rank with tl-nccl, and start with that rank's findings." : remedy;
}
