#include "formats/xplane/facts.h"

#include <math.h>

typedef struct {
    const char *stat, *key;
} fact_row;

/* The keys are those of a PyTorch trace, where it has one. Of a repeated key, the last wins. */
static const fact_row device_rows[] = {
    {"device_type_string", "name"},
    {"gpu_device_name", "name"},
    {"device_vendor", "vendor"},
    {"memory_size", "totalGlobalMem"},
    {"compute_cap_major", "computeMajor"},
    {"compute_cap_minor", "computeMinor"},
    {"core_count", "numSms"},
    {"clock_rate", "clock_khz"},
    {"memory_bandwidth", "memory_bytes_per_second"},
    {"peak_teraflops_per_second", "peak_tflops"},
    {"peak_hbm_bw_gigabytes_per_second", "peak_gbps"},
    {0},
};

static const fact_row version_rows[] = {
    {"jax_version", "jax_version"},
    {"jaxlib_version", "jaxlib_version"},
    {0},
};

static const fact_row clock_rows[] = {{"profile_start_time", "base_time"}, {0}};

enum { LONGEST_COMPLAINT = 200 };

static const tl_warning_type complaint = {
    "profiler", "the profiler reported a problem", "message",
    "if it dropped events, record a shorter window or raise its limits"};

static void put_rows(tl_buffer *buffer, const tl_xplane *plane, const fact_row *rows) {
    tl_unpacker unpacker = {0};
    for (const fact_row *row = rows; row->stat; row++) {
        tl_unpacker_reset(&unpacker);
        const Xplane__Stat *stat = tl_xplane_stat(plane, row->stat, &unpacker);
        if (tl_xstat_text(plane, stat).size)
            tl_put_tag_text(buffer, row->key, tl_xstat_text(plane, stat));
        else if (tl_xstat_integer(stat) != TL_MISSING)
            tl_put_tag_integer(buffer, row->key, tl_xstat_integer(stat));
        else if (stat && stat->has_double_value && isfinite(stat->double_value))
            tl_put_tag_double(buffer, row->key, stat->double_value);
    }
    tl_unpacker_free(&unpacker);
}

static void put_meta(tl_source *source, const tl_xplane *plane, const fact_row *rows) {
    size_t before = source->feed.text.buffer.size;
    tl_buffer *buffer = tl_source_begin_fact(source, TL_FACT_META);
    size_t bare = buffer->size;
    put_rows(buffer, plane, rows);
    if (buffer->size == bare)
        buffer->size = before;
    else
        tl_put_char(buffer, '\n');
}

/* Times count from the start of profiling, though the schema also lets them count from 1970. */
static bool counts_from_start(const tl_xspace *space) {
    const int64_t year_2001_ns = INT64_C(1000000000) * 1000000000;
    TL_EACH(plane, space->planes)
        TL_EACH(line, plane->lines)
            if (line->timestamp_ns > year_2001_ns)
                return false;
    return true;
}

/* JAX names the file after the host. */
static tl_text host_of(tl_source *source) {
    tl_text name = tl_plain_name(tl_base_name(tl_text_of(source->path)));
    return tl_text_without(tl_text_without(name, ".xplane.pb"), ".trace.json");
}

/* XLA names a thread POOL/ID, and drives each GPU from another one. Reports group ops by the name
 * of their thread, so the id would split each row by GPU, and differ from run to run. */
static tl_text pool_of(tl_text thread) {
    const char *slash = tl_text_find_last(thread, "/");
    int64_t id;
    return slash && tl_parse_integer(tl_text_between(slash + 1, tl_text_end(thread)), &id)
               ? tl_text_between(thread.data, slash)
               : thread;
}

static void put_process(tl_source *source, const tl_xplane *plane) {
    tl_buffer name = {0};
    if (source->path) {
        tl_put(&name, host_of(source));
        tl_put_char(&name, ' ');
    }
    tl_put(&name, plane->name);
    tl_buffer *buffer = tl_source_begin_fact(source, TL_FACT_PROCESS);
    tl_put_tag_integer(buffer, "pid", plane->pid);
    tl_put_tag_text(buffer, "name", tl_buffer_text(&name));
    tl_put_char(buffer, '\n');
    tl_buffer_free(&name);
    TL_EACH(line, plane->lines) {
        tl_source_begin_fact(source, TL_FACT_THREAD);
        tl_put_tag_integer(buffer, "pid", plane->pid);
        tl_put_tag_integer(buffer, "tid", line->tid);
        tl_put_tag_text(buffer, "name", pool_of(line->name));
        tl_put_char(buffer, '\n');
    }
}

static void put_device(tl_source *source, const tl_xplane *plane) {
    tl_buffer *buffer = tl_source_begin_fact(source, TL_FACT_DEVICE);
    tl_put_tag_integer(buffer, "id", plane->id);
    put_rows(buffer, plane, device_rows);
    tl_put_char(buffer, '\n');
}

static void put_complaints(tl_source *source, const tl_xspace *space) {
    tl_warning warning = {.type = &complaint};
    tl_text rest = space->file;
    for (tl_wire_field field; tl_wire_next(&rest, &field) == TL_WIRE_TAKEN;)
        if ((field.number == TL_XSPACE_ERROR || field.number == TL_XSPACE_WARNING) &&
            field.bytes.size && !warning.count++)
            warning.detail = tl_text_characters(field.bytes, LONGEST_COMPLAINT);
    if (warning.count)
        tl_source_warn(source, &warning);
}

void tl_xspace_put_facts(tl_source *source, const tl_xspace *space) {
    bool has_base = counts_from_start(space);
    TL_EACH(plane, space->planes) {
        if (plane->role == TL_PLANE_PROGRAMS)
            put_meta(source, plane, version_rows);
        else if (plane->role == TL_PLANE_TASK && has_base)
            put_meta(source, plane, clock_rows);
        else if (plane->role == TL_PLANE_GPU || plane->role == TL_PLANE_TPU)
            put_device(source, plane);
        if (plane->lines.count)
            put_process(source, plane);
    }
    put_complaints(source, space);
}
