#include "formats/kineto/kineto.h"

bool tl_kineto_check_times(tl_kineto *reader, const tl_event *event) {
    tl_fault fault = TL_FAULT_COUNT;
    if (event->start_ns == TL_MISSING ||
        (tl_kind_is_gpu(event->kind) && !event->start_ns && !event->dur_ns))
        fault = TL_FAULT_NO_TIMESTAMP;
    else if (event->dur_ns < 0 || event->start_ns + event->dur_ns >= TL_TIME_LIMIT_NS)
        fault = TL_FAULT_BAD_DURATION;
    if (fault != TL_FAULT_COUNT)
        tl_note_fault(&reader->source->faults, fault, 1, 0, "first: event %u, %.*s", event->uid,
                      TL_BRIEF(event->name));
    return fault == TL_FAULT_COUNT;
}
