/* The sheets that list kernels, whatever they were matched with. */
#include "comm/analysis.h"
#include "comm/sheets.h"

TL_GETTER(index_of, tl_integer_cell(((const tl_comm_kernel *)at->item)->index))

/* clang-format off */
static const tl_field kernel_fields[] = {
    {"collective_id", TL_KEY, TL_KERNEL_COLLECTIVE_ID},
    {"index_in_group", TL_KEY, TL_GET(index_of), TL_IS_ID, TL_NO_UNIT, "its place among the collectives of its group"},
    {"rank", TL_KEY, TL_KERNEL_RANK},
    {TL_INCLUDE(tl_group_fields)},
    {"In msg nelems", TL_KEY, TL_CALL_IN_ELEMENTS},
    {"In msg size (MB)", TL_KEY, TL_KERNEL_IN_MIB},
    {"Out msg nelems", TL_KEY, TL_CALL_OUT_ELEMENTS},
    {"Out msg size (MB)", TL_KEY, TL_KERNEL_OUT_MIB},
    {"In split size", TL_KEY, TL_CALL_IN_SPLITS},
    {"Out split size", TL_KEY, TL_CALL_OUT_SPLITS},
    {"stream", TL_KEY, TL_CALL_STREAM},
    {"ts", TL_KEY, TL_KERNEL_START},
    {"dur", TL_KEY, TL_KERNEL_DURATION},
    {"node_id", TL_KEY, TL_KERNEL_NODE, TL_WITH_NODES},
    {"node_span", TL_KEY, TL_KERNEL_NODE_SPAN, TL_WITH_NODES},
    {0},
};
/* clang-format on */

static tl_sheet *make(const tl_sheet_def *def, void *context) {
    tl_comm_report *report = context;
    tl_kernel_reader reader = {&report->job};
    tl_items kernels = {TL_ITEMS(&reader, report->job.kernels)};
    if (def->fields == kernel_fields)
        tl_write_items(report, def, kernels);
    else
        tl_write_groups(report, def, kernels, tl_call_summary_rows(&kernels));
    tl_kernel_reader_free(&reader);
    return NULL;
}

const tl_sheet_def tl_comm_kernels_def = {"nccl_long",
                                          "Every collective kernel of every rank.",
                                          kernel_fields,
                                          make,
                                          .ranked = true,
                                          .even_if_empty = true,
                                          .needs = TL_WITH_DETAILS};
const tl_sheet_def tl_comm_kernel_summary_def = {
    "nccl_summary_long",    "Collective kernels by rank and call.",
    tl_call_summary_fields, make,
    .ranked = true,         .even_if_empty = true};
