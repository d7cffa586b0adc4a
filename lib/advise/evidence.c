#include "advise/evidence.h"

/* A queued kernel starts within this time of the one before it. */
enum { LONGEST_START_NS = 30000 };

enum { DEEPEST_OP = 16 };

const tl_gpu_account *tl_slowest_gpu(const tl_account *account) {
    const tl_gpu_account *slowest = account->gpus.items;
    tl_budget most = {0};
    for (size_t i = 0; account->gpus.count > 1 && i < account->gpus.count; i++) {
        tl_budget its = tl_steady_budget(account, &account->gpus.items[i]);
        if (its.total_ns != most.total_ns ? its.total_ns > most.total_ns
                                          : its.busy_ns > most.busy_ns) {
            slowest = &account->gpus.items[i];
            most = its;
        }
    }
    return slowest;
}

/* Without a peak for its type, the memory roof still holds for work that has too few FLOPs a byte
 * to reach the 16-bit peak: no narrower type is slower. */
static tl_roofline roofline_of(const tl_gpu *gpu, const tl_instance *instance) {
    const tl_roofline *known = tl_instance_roofline(instance);
    tl_flops_bytes work = tl_instance_work(instance);
    tl_roofline roofline;
    if (known)
        return *known;
    work.flops = work.flops == 0 ? 1 : work.flops;
    return tl_gpu_roofline(gpu, TL_TEXT("matrix_fp16"), work, &roofline) && !roofline.compute_bound
               ? roofline
               : (tl_roofline){NAN};
}

/* By event: the instance that owns it and has a model, plus one; or 0. */
static uint32_t *find_owners(const tl_trace *trace, const tl_instances *instances) {
    uint32_t *owners = TL_NEW(uint32_t, trace->gpu.count);
    for (uint32_t i = 0; instances && i < instances->count; i++) {
        tl_span events = tl_instance_events(instances, &instances->items[i]);
        TL_EACH(event, events)
            if (instances->items[i].model &&
                tl_node_at(trace, *event)->gpu_class == TL_CLASS_COMPUTE)
                owners[tl_node_at(trace, *event)->first_gpu] = i + 1;
    }
    return owners;
}

static void find_rows(tl_evidence *seen) {
    const tl_instances *instances =
        tl_report_has_ops(seen->report) ? tl_report_unified(seen->report) : NULL;
    uint32_t *owners = find_owners(seen->trace, instances);
    bool *counted = TL_NEW(bool, instances ? instances->count : 0);
    tl_map rows[2] = {0}; /* by kernel; by model, whose address is even, and direction */
    TL_EACH(event, seen->events) {
        const tl_instance *owner =
            instances && owners[*event] ? &instances->items[owners[*event] - 1] : NULL;
        uint64_t key = owner ? (uintptr_t)owner->model + owner->backward
                             : tl_pair(tl_event_node(seen->account, *event)->name,
                                       tl_event_kind(seen, *event));
        uint32_t place = tl_map_get(&rows[owner != NULL], key);
        if (place == TL_NONE) {
            place = (uint32_t)seen->rows.count;
            tl_map_set(&rows[owner != NULL], key, place);
            TL_PUSH(seen->rows,
                    (tl_call_row){owner, *event,
                                  .roofline = owner ? roofline_of(seen->report->gpu, owner)
                                                    : (tl_roofline){NAN}});
        }
        tl_call_row *row = &seen->rows.items[seen->row_of[*event] = place];
        row->event = tl_own_ns(seen, *event) > tl_own_ns(seen, row->event) ? *event : row->event;
        row->time_ns = tl_add(row->time_ns, tl_own_ns(seen, *event));
        row->kernels++;
        row->calls += !owner || !counted[owners[*event] - 1];
        if (owner)
            counted[owners[*event] - 1] = true;
    }
    tl_map_free(&rows[0]);
    tl_map_free(&rows[1]);
    tl_free(counted);
    tl_free(owners);
}

static void find_threads(tl_evidence *seen) {
    const tl_host *host = tl_host_of(seen->account);
    seen->feeds_gpu = TL_NEW(bool, seen->trace->threads.count);
    TL_EACH(event, seen->gpu->events) {
        uint32_t thread = tl_launching_thread(host, *event);
        if (thread != TL_NONE && !seen->feeds_gpu[thread])
            seen->feeds_gpu[thread] = seen->feeds_gpu[tl_leading_thread(host, thread)] = true;
    }
}

/* With these, a rule can tell from the names that it need not go through the nodes. */
static void find_names(tl_evidence *seen) {
    enum { ON_GPU = 1, ON_HOST = 2 };
    const tl_trace *trace = seen->trace;
    uint8_t *met = TL_NEW(uint8_t, tl_strings_count(&trace->strings));
    for (uint32_t node = 0; node < trace->nodes.count; node++) {
        const tl_node *at = tl_node_at(trace, node);
        uint8_t place = tl_kind_is_gpu(at->kind)       ? ON_GPU
                        : tl_is_feeding_work(seen, at) ? ON_HOST
                                                       : 0;
        if ((met[at->name] & place) == place)
            continue;
        met[at->name] |= place;
        if (place == ON_GPU)
            TL_PUSH(seen->names, at->name);
        else
            TL_PUSH(seen->host_examples, node);
    }
    tl_free(met);
}

static void find_events(tl_evidence *seen) {
    const tl_share *shares = tl_shares_of(seen->account);
    seen->kind_count = tl_strings_count(&seen->account->labels);
    seen->wall_ns = TL_NEW(double, seen->kind_count);
    seen->kind_ns = TL_NEW(double, seen->kind_count);
    seen->kernel_ns = TL_NEW(double, tl_strings_count(&seen->trace->strings));
    TL_EACH(event, seen->gpu->events) {
        seen->wall_ns[tl_event_kind(seen, *event)] +=
            seen->gpu->steps.count ? shares[*event].steady_ns : shares[*event].wall_ns;
        if (!tl_is_judged(seen, *event))
            continue;
        TL_PUSH(seen->events, *event);
        if (seen->account->events[*event].gpu_class == TL_CLASS_COMM)
            TL_PUSH(seen->communication, *event);
        seen->kind_ns[tl_event_kind(seen, *event)] += (double)tl_own_ns(seen, *event);
        seen->kernel_ns[tl_event_node(seen->account, *event)->name] +=
            (double)tl_own_ns(seen, *event);
    }
}

typedef struct {
    tl_evidence *seen;
    bool lost_work;
} idle_reader;

static void note_idle(void *context, const tl_idle_time *idle) {
    const idle_reader *reader = context;
    tl_evidence *seen = reader->seen;
    int64_t time_ns = tl_length_ns(idle->time);
    if (seen->gpu->steps.count && !(idle->step && idle->step->steady))
        return;
    bool follows_host = seen->host_gaps.count && TL_LAST(seen->host_gaps).after == idle->after &&
                        TL_LAST(seen->host_gaps).time.end_ns == idle->time.start_ns;
    if (idle->step ? idle->step->host->lost_work : reader->lost_work) {
        seen->lost_ns += time_ns;
    } else if (idle->cause == TL_IDLE_BLOCKED) {
        seen->blocked_ns += time_ns;
    } else if (idle->cause == TL_IDLE_QUEUED) {
        seen->queued_ns += time_ns > LONGEST_START_NS ? time_ns : 0;
        seen->latency_ns += time_ns <= LONGEST_START_NS && follows_host ? time_ns : 0;
    } else {
        seen->host_ns += time_ns;
        if (follows_host)
            TL_LAST(seen->host_gaps).time.end_ns = idle->time.end_ns;
        else
            TL_PUSH(seen->host_gaps, (tl_idle_gap){idle->time, idle->after});
    }
}

tl_evidence tl_evidence_of(tl_report *report) {
    tl_account *account = report->account;
    const tl_gpu_account *gpu = tl_slowest_gpu(account);
    tl_evidence seen = {report,
                        report->trace,
                        account,
                        .gpu = gpu,
                        .budget = tl_steady_budget(account, gpu),
                        .step_count = (int64_t)TL_MAX(gpu->steady_count, 1),
                        .row_of = TL_NEW(uint32_t, report->trace->gpu.count)};
    seen.traits = TL_NEW(uint16_t, tl_strings_count(&report->trace->strings));
    seen.scratch_ns = TL_NEW(double, tl_strings_count(&report->trace->strings));
    find_threads(&seen);
    find_names(&seen);
    find_events(&seen);
    find_rows(&seen);
    seen.labeller = tl_labeller_open(account, &report->costs, 0);
    if (account->has_idle && gpu->events.count)
        tl_each_idle(
            account, (uint32_t)(gpu - account->gpus.items), note_idle,
            &(idle_reader){&seen, tl_facts_have_fault(&report->trace->facts, TL_FAULT_LOST_WORK)});
    return seen;
}

void tl_evidence_free(tl_evidence *seen) {
    tl_labeller_close(seen->labeller);
    TL_RELEASE(seen->events);
    TL_RELEASE(seen->communication);
    TL_RELEASE(seen->names);
    TL_RELEASE(seen->host_examples);
    tl_free(seen->feeds_gpu);
    TL_RELEASE(seen->rows);
    TL_RELEASE(seen->host_gaps);
    tl_free(seen->row_of);
    tl_free(seen->wall_ns);
    tl_free(seen->kind_ns);
    tl_free(seen->kernel_ns);
    tl_free(seen->scratch_ns);
    tl_free(seen->traits);
}

bool tl_kernel_name_is(const tl_evidence *seen, tl_id name, tl_kernel_trait trait) {
    enum { ASKED = 1, HOLDS = 2 };
    uint16_t *bits = &seen->traits[name];
    if (!(*bits >> 2 * trait & ASKED))
        *bits |=
            (uint16_t)((tl_kernel_is(tl_string(&seen->trace->strings, name), trait) ? ASKED | HOLDS
                                                                                    : ASKED)
                       << 2 * trait);
    return *bits >> 2 * trait & HOLDS;
}

bool tl_any_kernel_is(const tl_evidence *seen, tl_kernel_trait trait) {
    TL_EACH(name, seen->names)
        if (tl_kernel_name_is(seen, *name, trait))
            return true;
    return false;
}

uint32_t tl_outer_op(const tl_trace *trace, uint32_t node, size_t most_events) {
    for (size_t depth = 0; depth < DEEPEST_OP; depth++) {
        uint32_t parent = tl_node_at(trace, node)->parent;
        if (parent == TL_NONE || tl_node_at(trace, parent)->kind != TL_KIND_OP ||
            tl_node_gpu(trace, parent).count > most_events || tl_is_step(trace, parent))
            break;
        node = parent;
    }
    return node;
}

bool tl_is_steady_at(const tl_evidence *seen, int64_t time_ns) {
    uint32_t step = tl_step_at(seen->gpu, time_ns);
    return !seen->gpu->steps.count || (step != TL_NONE && seen->gpu->steps.items[step].steady);
}

int64_t tl_host_idle_in(const tl_evidence *seen, tl_interval time) {
    const tl_idle_gaps *gaps = &seen->host_gaps;
    size_t low = 0;
    for (size_t high = gaps->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (gaps->items[middle].time.end_ns <= time.start_ns)
            low = middle + 1;
        else
            high = middle;
    }
    int64_t shared_ns = 0;
    for (; low < gaps->count && gaps->items[low].time.start_ns < time.end_ns; low++)
        shared_ns += tl_shared_ns(gaps->items[low].time, time);
    return shared_ns;
}

int64_t tl_explain_idle(tl_evidence *seen, tl_intervals *times) {
    tl_idle_gaps left = {0};
    int64_t taken_ns = 0;
    size_t next = 0;
    tl_intervals_merge(times);
    TL_EACH(gap, seen->host_gaps) {
        tl_idle_gap rest = *gap;
        for (; next < times->count && times->items[next].start_ns < rest.time.end_ns; next++) {
            tl_interval cut = times->items[next];
            taken_ns += TL_MAX(tl_shared_ns(cut, rest.time), 0);
            if (cut.start_ns > rest.time.start_ns)
                TL_PUSH(left, (tl_idle_gap){{rest.time.start_ns, cut.start_ns}, rest.after});
            rest.time.start_ns = TL_MAX(rest.time.start_ns, cut.end_ns);
            if (cut.end_ns > rest.time.end_ns)
                break;
        }
        if (tl_length_ns(rest.time) > 0)
            TL_PUSH(left, rest);
    }
    TL_RELEASE(seen->host_gaps);
    seen->host_gaps = left;
    seen->host_ns -= taken_ns;
    return taken_ns;
}
