#include "account/evidence.h"

#include "formats/vendor.h"

tl_own_evidence tl_own_evidence_of(const tl_kernel_names *names, tl_kind kind, tl_text name,
                                   tl_text tags) {
    tl_kernel_work by_name = tl_work_of_kernel(names, name);
    bool copies = kind == TL_KIND_MEMCPY || by_name.work == TL_WORK_COPY;
    tl_direction direction = copies ? tl_copy_direction(name, tags) : TL_DIRECTION_OTHER;
    return (tl_own_evidence){kind, direction == TL_HOST_TO_DEVICE || direction == TL_DEVICE_TO_HOST,
                             tl_collective_name(tags).data != NULL, by_name};
}

tl_op_work tl_op_work_within(tl_op_work around, tl_op_work inner) {
    bool inner_communicates = inner.work == TL_WORK_COMMUNICATION;
    return around.covers_nested && (around.work == TL_WORK_COMMUNICATION || !inner_communicates)
               ? around
               : inner;
}

tl_kernel_work tl_weigh(tl_own_evidence own, tl_op_work op) {
    if (own.is_host_copy)
        return (tl_kernel_work){TL_WORK_COPY, "copy to or from the host"};
    if (own.has_collective_args)
        return (tl_kernel_work){TL_WORK_COMMUNICATION, "collective args"};
    if (op.work == TL_WORK_COMMUNICATION)
        return (tl_kernel_work){op.work, "collective op"};
    if (own.kind == TL_KIND_MEMCPY)
        return (tl_kernel_work){TL_WORK_COPY, "memcpy"};
    if (own.kind == TL_KIND_MEMSET)
        return (tl_kernel_work){TL_WORK_ELEMENTWISE, "memset"};
    bool moves_data = own.name.work == TL_WORK_COMMUNICATION || own.name.work == TL_WORK_COPY;
    return moves_data || op.work == TL_WORK_OTHER ? own.name : (tl_kernel_work){op.work, "op"};
}
