/* Writes an XSpace of about the given number of bytes: 8 GPUs that each run one program of 200
 * instructions again and again, with a launch for every kernel, as JAX 0.8 on ROCm records them. */
#include <stdio.h>

#include "formats/xplane/space.h"

enum { GPUS = 8, INSTRUCTIONS = 200, BYTES_PER_KERNEL = 109, F32 = 11 };
enum { CORRELATION = 1, DETAILS, OP, MODULE, PROGRAM, OP_NAME, HLO, DETAILS_TEXT, MODULE_TEXT };
/* The names of instruction i are these plus i. */
enum { OP_TEXT = 100, OP_NAME_TEXT = OP_TEXT + INSTRUCTIONS };

static const char *const stat_names[] = {
    [CORRELATION] = "correlation_id",
    [DETAILS] = "kernel_details",
    [OP] = "hlo_op",
    [MODULE] = "hlo_module",
    [PROGRAM] = "program_id",
    [OP_NAME] = "name",
    [HLO] = "Hlo Proto",
    [DETAILS_TEXT] = " grid:3072,1,1 block:256,1,1 private_mem:0 group_mem:32768 occ_pct:0",
    [MODULE_TEXT] = "jit_train_step",
};

/* Appends `inner` as a field, and frees it. */
static void nest(tl_buffer *outer, uint32_t number, tl_buffer *inner) {
    tl_put_wire_bytes(outer, number, tl_buffer_text(inner));
    tl_buffer_free(inner);
}

static void put_numbered(tl_buffer *message, uint32_t number, const char *prefix, uint64_t index) {
    tl_buffer text = {0};
    tl_put_format(&text, "%s%u", prefix, (unsigned)index);
    nest(message, number, &text);
}

/* `name` gets the index after it unless that is negative. */
static void put_entry(tl_buffer *plane, uint32_t table, uint64_t id, const char *name, int index,
                      tl_buffer metadata) {
    tl_buffer entry = {0};
    if (index < 0)
        tl_put_wire_bytes(&metadata, TL_XMETADATA_NAME, tl_text_of(name));
    else
        put_numbered(&metadata, TL_XMETADATA_NAME, name, (uint64_t)index);
    tl_put_wire_number(&entry, TL_XENTRY_KEY, id);
    nest(&entry, TL_XENTRY_VALUE, &metadata);
    nest(plane, table, &entry);
}

static void write_plane(tl_buffer *plane, const char *event_name) {
    tl_buffer none = {0};
    for (uint64_t id = CORRELATION; id < TL_COUNT_OF(stat_names); id++)
        put_entry(plane, TL_XPLANE_STAT_METADATA, id, stat_names[id], -1, none);
    for (unsigned i = 0; i < INSTRUCTIONS; i++) {
        put_entry(plane, TL_XPLANE_STAT_METADATA, OP_TEXT + i, "fusion.", (int)i, none);
        put_entry(plane, TL_XPLANE_STAT_METADATA, OP_NAME_TEXT + i, "jit(step)/mul_", (int)i, none);
        put_entry(plane, TL_XPLANE_EVENT_METADATA, i + 1, event_name, (int)i, none);
    }
    tl_buffer space = {0};
    nest(&space, TL_XSPACE_PLANE, plane);
    fwrite(space.data, 1, space.size, stdout);
    tl_buffer_free(&space);
}

static void put_line(tl_buffer *plane, uint64_t gpu, uint64_t count, bool of_host) {
    tl_buffer line = {0};
    tl_buffer event = {0};
    tl_buffer stat = {0};
    tl_put_wire_number(&line, TL_XLINE_ID, gpu + 1);
    put_numbered(&line, TL_XLINE_NAME, of_host ? "Host Threads/" : "Stream #", gpu + 1);
    for (uint64_t n = 0; n < count; n++) {
        uint64_t i = n % INSTRUCTIONS;
        const uint64_t stats[][3] = {
            {CORRELATION, TL_XSTAT_UINT64, 3 * (n * GPUS + gpu) + 1},
            {PROGRAM, TL_XSTAT_UINT64, 7},
            {OP, TL_XSTAT_REF, OP_TEXT + i},
            {OP_NAME, TL_XSTAT_REF, OP_NAME_TEXT + i},
            {MODULE, TL_XSTAT_REF, MODULE_TEXT},
            {DETAILS, TL_XSTAT_REF, DETAILS_TEXT},
        };
        event.size = 0;
        tl_put_wire_number(&event, TL_XEVENT_METADATA, i + 1);
        tl_put_wire_number(&event, TL_XEVENT_OFFSET, n * 20000000 + (of_host ? 0 : 9000000));
        tl_put_wire_number(&event, TL_XEVENT_DURATION, 4000000 + n % 997 * 1000);
        for (size_t s = 0; s < TL_COUNT_OF(stats) - of_host; s++) {
            stat.size = 0;
            tl_put_wire_number(&stat, TL_XSTAT_METADATA, stats[s][0]);
            tl_put_wire_number(&stat, (uint32_t)stats[s][1], stats[s][2]);
            tl_put_wire_bytes(&event, TL_XEVENT_STAT, tl_buffer_text(&stat));
        }
        tl_put_wire_bytes(&line, TL_XLINE_EVENT, tl_buffer_text(&event));
    }
    nest(plane, TL_XPLANE_LINE, &line);
    tl_buffer_free(&event);
    tl_buffer_free(&stat);
}

/* Each instruction multiplies the one before it by itself. The field numbers are XLA's. */
static void write_program(void) {
    tl_buffer computation = {0};
    for (uint64_t i = 0; i < INSTRUCTIONS; i++) {
        tl_buffer instruction = {0};
        tl_buffer shape = {0};
        put_numbered(&instruction, 1, "fusion.", i);
        tl_put_wire_bytes(&instruction, 2, TL_TEXT("multiply"));
        tl_put_wire_number(&shape, 2, F32);
        tl_put_wire_number(&shape, 3, 4096);
        tl_put_wire_number(&shape, 3, 1024);
        nest(&instruction, 3, &shape);
        tl_put_wire_number(&instruction, 35, i + 1);
        tl_put_wire_number(&instruction, 36, TL_MAX(i, 1));
        tl_put_wire_number(&instruction, 36, TL_MAX(i, 1));
        nest(&computation, 2, &instruction);
    }
    tl_buffer module = {0};
    tl_buffer program = {0};
    tl_buffer stat = {0};
    tl_buffer metadata = {0};
    tl_buffer plane = {0};
    nest(&module, 3, &computation);
    nest(&program, 1, &module);
    tl_put_wire_number(&stat, TL_XSTAT_METADATA, HLO);
    nest(&stat, TL_XSTAT_BYTES, &program);
    nest(&metadata, TL_XMETADATA_STAT, &stat);
    tl_put_wire_bytes(&plane, TL_XPLANE_NAME, TL_TEXT("/host:metadata"));
    put_entry(&plane, TL_XPLANE_EVENT_METADATA, 0, "jit_train_step(7)", -1, metadata);
    write_plane(&plane, "unused_");
}

int main(int argc, char **argv) {
    int64_t bytes;
    if (argc != 2 || !tl_parse_integer(tl_text_of(argv[1]), &bytes) || bytes < 0) {
        fputs("usage: xplane-generate BYTES >FILE\n", stderr);
        return TL_EXIT_USAGE;
    }
    uint64_t count = (uint64_t)bytes / BYTES_PER_KERNEL / GPUS;
    write_program();
    tl_buffer plane = {0};
    for (uint64_t gpu = 0; gpu < GPUS; gpu++) {
        tl_put_wire_number(&plane, TL_XPLANE_ID, gpu);
        put_numbered(&plane, TL_XPLANE_NAME, "/device:GPU:", gpu);
        put_line(&plane, gpu, count, false);
        write_plane(&plane, "loop_multiply_fusion_");
    }
    tl_put_wire_bytes(&plane, TL_XPLANE_NAME, TL_TEXT("/host:CPU"));
    for (uint64_t gpu = 0; gpu < GPUS; gpu++)
        put_line(&plane, gpu, count, true);
    write_plane(&plane, "hipModuleLaunchKernel_");
    return fflush(stdout) != 0 || ferror(stdout);
}
