/* The commands that read an index. */
#include "index/commands.h"
#include "index/terms.h"

/* As in TL_INDEX_ORDERS. The statement of list tells them apart by these numbers. */
enum { BY_PATH, BY_TIME, BY_IDLE, BY_COMM, BY_SHARE };

/* Every question takes the same parameters, and may be narrowed to the same traces. */
#define WITH_CHOSEN_TRACES                                                                         \
    "WITH shares AS (SELECT trace_id, sum(percent) AS share FROM op_category_rows"                 \
    "  WHERE instr(lower(category), lower(?2)) GROUP BY trace_id),"                                \
    " chosen AS (SELECT * FROM traces JOIN trace_summary ON trace_summary.trace_id = id"           \
    "  LEFT JOIN shares USING (trace_id)"                                                          \
    "  WHERE (?1 IS NULL OR instr(lower(gpu), lower(?1))) AND (?2 IS NULL OR share NOT NULL)"      \
    "  AND (?3 IS NULL OR idle_percent >= ?3) AND (?4 IS NULL OR idle_percent <= ?4)"              \
    "  AND (?5 IS NULL OR share >= ?5)) "

/* `choice` is ?6. */
static bool ask(const tl_index_file *index, const char *sql, tl_words terms, tl_cell choice,
                const tl_index_settings *settings, tl_sheet *result, tl_error *error) {
    if (!isnan(settings->min_share) && !settings->category)
        return tl_fail_usage(error, "--min-share needs the category; name it with --category");
    tl_index_define_terms(index, &terms);
    return tl_index_query(
        index, sql,
        TL_VALUES(tl_string_cell(settings->gpu), tl_string_cell(settings->category),
                  tl_number_cell(settings->min_idle), tl_number_cell(settings->max_idle),
                  tl_number_cell(settings->min_share), choice),
        result, error);
}

static int order_for(const tl_index_settings *settings) {
    if (settings->order >= 0)
        return settings->order;
    return settings->category ? BY_SHARE : isnan(settings->min_idle) ? BY_PATH : BY_IDLE;
}

bool tl_index_list(const tl_index_file *index, tl_words words, const tl_index_settings *settings,
                   tl_sheet *result, tl_error *error) {
    static const char sql[] = WITH_CHOSEN_TRACES
        "SELECT path, gpu, total_time_us / 1e3 AS \"time ms\", share AS \"category (%)\","
        " idle_percent AS \"idle (%)\", exposed_comm_percent AS \"exposed comm (%)\","
        " top_categories AS \"top categories\", max_gemm_tflops AS \"best GEMM TFLOPS/s\","
        " max_sdpa_tflops AS \"best SDPA TFLOPS/s\", format, rank, world_size, captured_at,"
        " warnings, id FROM chosen"
        " ORDER BY CASE ?6 WHEN 1 THEN total_time_us WHEN 2 THEN idle_percent"
        " WHEN 3 THEN exposed_comm_percent WHEN 4 THEN share END DESC, path";
    if (settings->failed)
        return tl_index_query(
            index, "SELECT path, error AS reason FROM traces WHERE error NOT NULL ORDER BY path",
            (tl_values){0}, result, error);
    if (ask(index, sql, words, tl_integer_cell(order_for(settings)), settings, result, error) &&
        !settings->category)
        tl_sheet_remove_column(result, tl_sheet_find(result, "category (%)"));
    return !error->failed;
}

bool tl_index_search(const tl_index_file *index, tl_words words, const tl_index_settings *settings,
                     tl_sheet *result, tl_error *error) {
    static const char sql[] = WITH_CHOSEN_TRACES
        "SELECT path, kind, hit.name, time_us / 1e3 AS \"time ms\", count, category, gpu"
        " FROM search_rows AS hit JOIN chosen USING (trace_id)"
        " WHERE ?6 IN ('any', kind) AND has_terms(hit.name, category, context)"
        " ORDER BY has_terms(hit.name) DESC, time_us DESC, path, kind, hit.name";
    tl_text kinds = TL_TEXT(TL_INDEX_KINDS);
    tl_text kind = TL_ABSENT;
    for (int place = 0; place <= settings->kind; place++)
        tl_text_split(&kinds, '|', &kind);
    return ask(index, sql, words, tl_text_cell(kind), settings, result, error);
}

bool tl_index_best(const tl_index_file *index, tl_words words, const tl_index_settings *settings,
                   tl_sheet *result, tl_error *error) {
    static const char sql[] = WITH_CHOSEN_TRACES
        "SELECT name, input_dims AS \"Input Dims\", tflops_mean AS \"TFLOPS/s\","
        " tbps_mean AS \"TB/s\", mean_us, gpu, path, seen AS \"times seen\","
        " worst AS \"worst TFLOPS/s\", input_types AS \"Input type\", params FROM"
        " (SELECT op.*, gpu, path, row_number() OVER best AS place, count(*) OVER shape AS seen,"
        "   min(tflops_mean) OVER shape AS worst"
        "  FROM unified_perf_rows AS op JOIN chosen USING (trace_id)"
        "  WHERE (tflops_mean > 0 OR tbps_mean > 0)"
        "   AND has_shape(op.name, category, input_types, input_dims, params)"
        "  WINDOW shape AS (PARTITION BY op.name, input_dims, input_types, gpu),"
        "   best AS (shape ORDER BY tflops_mean DESC, tbps_mean DESC, path))"
        " WHERE place = 1 ORDER BY tflops_mean DESC, tbps_mean DESC, name, input_dims, path";
    return ask(index, sql, words, TL_EMPTY, settings, result, error);
}

bool tl_index_duplicates(const tl_index_file *index, tl_words words,
                         const tl_index_settings *settings, tl_sheet *result, tl_error *error) {
    static const char sql[] = WITH_CHOSEN_TRACES
        "SELECT path, original AS \"same as\", size_bytes FROM"
        " (SELECT path, size_bytes, min(path) OVER (PARTITION BY size_bytes, checksum) AS original"
        "  FROM chosen WHERE checksum NOT NULL)"
        " WHERE path != original ORDER BY original, path";
    return ask(index, sql, words, TL_EMPTY, settings, result, error);
}

/* A connection that only queries could still attach other files, or set itself free. */
static int allow_reading(void *context, int action, const char *subject, const char *detail,
                         const char *database, const char *trigger) {
    (void)context;
    (void)database;
    (void)trigger;
    bool describes =
        action == SQLITE_PRAGMA && (tl_text_matches(tl_text_of(subject), "table_*") ||
                                    (!detail && tl_text_is(tl_text_of(subject), "user_version")));
    bool refused = action == SQLITE_ATTACH || action == SQLITE_TRANSACTION ||
                   action == SQLITE_SAVEPOINT || (action == SQLITE_PRAGMA && !describes);
    return refused ? SQLITE_DENY : SQLITE_OK;
}

static bool is_blank_sql(sqlite3 *connection, const char *sql) {
    sqlite3_stmt *statement = NULL;
    bool blank =
        sqlite3_prepare_v2(connection, sql, -1, &statement, NULL) == SQLITE_OK && !statement;
    sqlite3_finalize(statement);
    return blank;
}

bool tl_index_sql(const tl_index_file *index, tl_words words, const tl_index_settings *settings,
                  tl_sheet *result, tl_error *error) {
    (void)settings;
    sqlite3_set_authorizer(index->connection, allow_reading, NULL);
    sqlite3_stmt *statement = NULL;
    const char *rest = NULL;
    int status = sqlite3_prepare_v2(index->connection, words.items[0], -1, &statement, &rest);
    if (status == SQLITE_AUTH || (statement && !sqlite3_stmt_readonly(statement)))
        tl_fail(error, "sql only reads the index; give a SELECT");
    else if (status != SQLITE_OK)
        tl_fail(error, "%s; tl-index(1) lists the tables", sqlite3_errmsg(index->connection));
    else if (!statement || !is_blank_sql(index->connection, rest))
        tl_fail(error, "sql takes exactly one statement");
    tl_index_run(index, statement, (tl_values){0}, result, error);
    sqlite3_finalize(statement);
    return !error->failed;
}
