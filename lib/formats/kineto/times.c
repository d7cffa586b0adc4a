#include "formats/kineto/kineto.h"

#include "json/quote.h"

int64_t tl_kineto_time(tl_kineto *reader, tl_text value) {
    int64_t time_ns;
    if (tl_parse_time(value, &time_ns))
        return time_ns;
    tl_text quoted = tl_text_trim(tl_json_unquote(value, &reader->scratch));
    return tl_parse_time(quoted, &time_ns) ? time_ns : TL_MISSING;
}

tl_fault tl_kineto_time_fault(const tl_event *event) {
    if (event->start_ns == TL_MISSING ||
        (tl_kind_is_gpu(event->kind) && !event->start_ns && !event->dur_ns))
        return TL_FAULT_NO_TIMESTAMP;
    return event->dur_ns < 0 || event->start_ns + event->dur_ns >= TL_TIME_LIMIT_NS
               ? TL_FAULT_BAD_DURATION
               : TL_FAULT_COUNT;
}

bool tl_kineto_check_times(tl_kineto *reader, const tl_event *event) {
    tl_fault fault = tl_kineto_time_fault(event);
    if (fault != TL_FAULT_COUNT)
        tl_note_fault(&reader->source->faults, fault, 1, 0, "first: event %u, %.*s", event->uid,
                      TL_BRIEF(event->name));
    return fault == TL_FAULT_COUNT;
}
