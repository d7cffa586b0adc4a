#include "index/store.h"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#include "index/analyse.h"
#include "index/rows.h"
#include "render/overview.h"
#include "render/spell.h"
#include "table/source.h"

/* A time before this, in 2014, counts from boot and is no date. */
static const double earliest_capture_s = 1.4e9;

/* Failures of the machine, not of the file: they are not stored, so the file is tried again. */
static const char *const transient_failures[] = {
    "",
    "*ended by a signal*",
    "*cannot run *",
    "*cannot start *",
    "*cannot make *",
    "*cannot open:*",
    "*cannot read:*",
    "*cannot write:*",
    "*out of memory*",
    NULL,
};

/* What is made from the rows of one trace, ?1. */
static const char *const derivations[] = {
    "UPDATE kernel_summary SET work = kernel_work(name) WHERE trace_id = ?1",

    "UPDATE trace_summary SET"
    " top_categories = (SELECT group_concat(printf('%s %.1f%%', category, percent), ', ') FROM"
    "  (SELECT * FROM op_category_rows WHERE trace_id = ?1 ORDER BY time_us DESC LIMIT 5)),"
    " max_gemm_tflops = (SELECT max(tflops_mean) FROM unified_perf_rows WHERE trace_id = ?1"
    "  AND category IN ('GEMM', 'op_gemm')),"
    " max_sdpa_tflops = (SELECT max(tflops_mean) FROM unified_perf_rows WHERE trace_id = ?1"
    "  AND (category LIKE 'SDPA%' OR category = 'op_te'))"
    " WHERE trace_id = ?1",

    /* An op may be in either table or both. Without kernel_summary, a search for a kernel's name
       finds its op. */
    "INSERT INTO search_rows SELECT ?1, 'op', name, group_concat(DISTINCT category),"
    " coalesce(sum(own_us), sum(shape_us)), coalesce(sum(own_count), sum(shape_count)),"
    " group_concat(kernels, ' ') FROM"
    " (SELECT name, NULL AS category, time_us AS own_us, count AS own_count, NULL AS shape_us,"
    "   NULL AS shape_count, NULL AS kernels FROM op_rows WHERE trace_id = ?1"
    "  UNION ALL SELECT name, category, NULL, NULL, time_us, count,"
    "   iif(EXISTS (SELECT 1 FROM kernel_summary WHERE trace_id = ?1), NULL, kernel_details)"
    "   FROM unified_perf_rows WHERE trace_id = ?1 AND name NOT LIKE '% (Synthetic Op)')"
    " GROUP BY name",

    "INSERT INTO search_rows SELECT ?1, 'kernel', name, group_concat(DISTINCT category),"
    " sum(time_us), sum(count), group_concat(DISTINCT parent_op)"
    " FROM kernel_summary WHERE trace_id = ?1 GROUP BY name",

    "INSERT INTO search_rows SELECT ?1, 'category', category, NULL, time_us, count, NULL"
    " FROM op_category_rows WHERE trace_id = ?1",

    "INSERT INTO search_rows SELECT ?1, 'trace', name, NULL, total_time_us, NULL,"
    " printf('%s %s %s', path, gpu, format)"
    " FROM traces JOIN trace_summary ON trace_id = id WHERE id = ?1",
};

static tl_cell checksum_of(const tl_candidate *file, tl_arena *arena) {
    int descriptor = file->is_folder ? -1 : open(file->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return TL_EMPTY;
    Bytef block[TL_OUTPUT_BATCH];
    uLong sum = crc32(0, NULL, 0);
    ssize_t size;
    while ((size = read(descriptor, block, sizeof block)) > 0)
        sum = crc32(sum, block, (uInt)size);
    close(descriptor);
    return size < 0 ? TL_EMPTY : tl_text_cell(tl_arena_format(arena, "%08lx", sum));
}

static tl_cell capture_time_s(const tl_facts *facts) {
    double start_us;
    if (!tl_parse_double(tl_facts_meta(facts, "start"), &start_us))
        return TL_EMPTY;
    double base_ns = (double)tl_value_integer(tl_facts_meta(facts, "base_time"), 0);
    double time_s = base_ns / 1e9 + start_us / 1e6;
    return time_s >= earliest_capture_s ? tl_number_cell(time_s) : TL_EMPTY;
}

static void store_facts(const tl_index_file *index, tl_cell id, const tl_facts *facts,
                        tl_error *error) {
    tl_sheet *source = tl_source_sheet(facts);
    int64_t warnings = 0;
    TL_EACH(fact, *facts)
        warnings += fact->kind == TL_FACT_WARNING;
    tl_cell gpu = tl_source_cell(source, "GPU", "value");
    tl_index_query(
        index,
        "UPDATE traces SET format = ?2, rank = ?3, world_size = ?4, gpu = ?5, gpu_count = ?6,"
        " captured_at = strftime('%Y-%m-%dT%H:%M:%SZ', ?7, 'unixepoch'), warnings = ?8"
        " WHERE id = ?1",
        TL_VALUES(id, tl_source_cell(source, "format", "value"),
                  tl_integer_cell(facts->count ? facts->items[0].rank : 0),
                  tl_source_cell(source, "world size", "value"), gpu,
                  tl_source_cell(source, "GPU", "count"), capture_time_s(facts),
                  tl_integer_cell(warnings)),
        NULL, error);
    tl_sheet_free(source);
}

/* Of several GPUs or ranks, the time is the longest and the shares are of all together. */
static void store_summary(const tl_index_file *index, tl_cell id, const tl_book *book,
                          tl_error *error) {
    tl_breakdown breakdown = tl_breakdown_of(book);
    tl_cell values[2 + TL_PART_COUNT] = {id};
    double longest_us = NAN;
    for (size_t part = 0; part < TL_PART_COUNT; part++) {
        double part_us = 0;
        double total_us = 0;
        TL_EACH(block, breakdown.blocks) {
            part_us += block->time_us[part];
            total_us += block->total_us;
            longest_us = fmax(longest_us, block->total_us);
        }
        values[2 + part] = tl_number_cell(100 * tl_ratio(part_us, total_us));
    }
    values[1] = tl_number_cell(longest_us);
    tl_index_query(index,
                   "INSERT INTO trace_summary (trace_id, total_time_us, compute_percent,"
                   " exposed_comm_percent, exposed_memcpy_percent, idle_percent)"
                   " VALUES (?, ?, ?, ?, ?, ?)",
                   (tl_values){values, TL_COUNT_OF(values)}, NULL, error);
    tl_breakdown_free(&breakdown);
}

/* `reason` is NULL for a good file. */
static bool replace_entry(const tl_index_file *index, const tl_candidate *file, const tl_book *book,
                          const char *reason, tl_error *error) {
    tl_arena arena = {0};
    tl_cell path = tl_string_cell(file->path);
    tl_cell checksum = reason ? TL_EMPTY : checksum_of(file, &arena);
    tl_transaction transaction = tl_index_begin(index, error);
    /* The entry keeps its id. Replacing it deletes its old rows, by cascade. */
    tl_index_query(index,
                   "REPLACE INTO traces (id, path, name, size_bytes, modified_ns, checksum, error,"
                   " indexed_at) VALUES ((SELECT id FROM traces WHERE path = ?1), ?1, ?2, ?3, ?4,"
                   " ?5, ?6, strftime('%Y-%m-%dT%H:%M:%SZ'))",
                   TL_VALUES(path, tl_text_cell(tl_base_name(tl_cell_text(path))),
                             tl_integer_cell(file->size_bytes), tl_integer_cell(file->modified_ns),
                             checksum, tl_string_cell(reason)),
                   NULL, error);
    tl_arena_free(&arena);
    tl_cell id = tl_integer_cell(sqlite3_last_insert_rowid(index->connection));
    if (!reason) {
        store_facts(index, id, &book->facts, error);
        store_summary(index, id, book, error);
        tl_index_store_rows(index, id, book, error);
        for (size_t i = 0; i < TL_COUNT_OF(derivations); i++)
            tl_index_query(index, derivations[i], TL_VALUES(id), NULL, error);
    }
    return tl_index_end(index, transaction, error);
}

bool tl_index_store(const tl_index_file *index, const tl_candidate *file, tl_error *transient,
                    tl_error *error) {
    tl_book book = {0};
    tl_error refusal = {0};
    tl_index_analyse(file->path, &book, &refusal);
    if (refusal.failed && tl_matches_any(tl_text_of(refusal.text), transient_failures))
        *transient = refusal;
    else
        replace_entry(index, file, &book, refusal.failed ? refusal.text : NULL, error);
    tl_book_free(&book);
    return !error->failed;
}
