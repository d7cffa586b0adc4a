#include "index/schema.h"

#define OF_TRACE "trace_id INTEGER NOT NULL REFERENCES traces ON DELETE CASCADE"

const char tl_index_schema[] =
    "CREATE TABLE traces (\n"
    "  id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, name TEXT, size_bytes INTEGER,\n"
    "  modified_ns INTEGER, checksum TEXT, error TEXT, format TEXT, rank INTEGER,\n"
    "  world_size INTEGER, gpu TEXT, gpu_count INTEGER, captured_at TEXT, warnings INTEGER,\n"
    "  indexed_at TEXT);\n"

    "CREATE TABLE trace_summary (" OF_TRACE " UNIQUE,\n"
    "  total_time_us REAL, compute_percent REAL, exposed_comm_percent REAL,\n"
    "  exposed_memcpy_percent REAL, idle_percent REAL, top_categories TEXT,\n"
    "  max_gemm_tflops REAL, max_sdpa_tflops REAL);\n"

    "CREATE TABLE gpu_timeline_rows (" OF_TRACE ",\n"
    "  type TEXT, time_ms REAL, percent REAL, row_json TEXT);\n"
    "CREATE INDEX timeline_of_trace ON gpu_timeline_rows (trace_id);\n"

    "CREATE TABLE op_category_rows (" OF_TRACE ",\n"
    "  category TEXT, time_us REAL, count INTEGER, percent REAL);\n"
    "CREATE INDEX categories_of_trace ON op_category_rows (trace_id);\n"

    "CREATE TABLE op_rows (" OF_TRACE ",\n"
    "  name TEXT, time_us REAL, count INTEGER, percent REAL);\n"
    "CREATE INDEX ops_of_trace ON op_rows (trace_id);\n"

    "CREATE TABLE unified_perf_rows (" OF_TRACE ",\n"
    "  name TEXT, category TEXT, input_dims TEXT, input_types TEXT, count INTEGER,\n"
    "  time_us REAL, mean_us REAL, median_us REAL, std_us REAL, min_us REAL, max_us REAL,\n"
    "  tflops_mean REAL, tflops_median REAL, tbps_mean REAL, tbps_median REAL, gflops REAL,\n"
    "  moved_mb REAL, flops_per_byte REAL, compute_spec TEXT, params TEXT, kernel_details TEXT,\n"
    "  row_json TEXT);\n"
    "CREATE INDEX shapes_of_trace ON unified_perf_rows (trace_id);\n"

    "CREATE TABLE kernel_summary (" OF_TRACE ",\n"
    "  name TEXT, parent_op TEXT, category TEXT, stream INTEGER, count INTEGER,\n"
    "  time_us REAL, mean_us REAL, min_us REAL, max_us REAL, row_json TEXT,\n"
    "  is_tensile INTEGER, is_transpose INTEGER, is_layout_conversion INTEGER);\n"
    "CREATE INDEX kernels_of_trace ON kernel_summary (trace_id);\n"

    "CREATE TABLE search_rows (" OF_TRACE ",\n"
    "  kind TEXT, name TEXT, category TEXT, time_us REAL, count INTEGER, context TEXT);\n"
    "CREATE INDEX names_of_trace ON search_rows (trace_id);\n";

/* The arguments of a GEMM or attention kernel name the layouts that it reads. */
#define MOVES_DATA "work NOT IN ('GEMM', 'attention') AND "

const char tl_index_upgrade[] =
    "ALTER TABLE kernel_summary DROP is_tensile;"
    "ALTER TABLE kernel_summary DROP is_transpose;"
    "ALTER TABLE kernel_summary DROP is_layout_conversion;"
    "ALTER TABLE kernel_summary ADD work TEXT;"
    "UPDATE kernel_summary SET work = kernel_work(name);"
    "ALTER TABLE kernel_summary ADD is_tensile INTEGER AS"
    " (work = 'GEMM' AND (name LIKE '%cijk%' OR name LIKE '%tensile%'));"
    "ALTER TABLE kernel_summary ADD is_transpose INTEGER AS"
    " (" MOVES_DATA "name LIKE '%transpose%');"
    "ALTER TABLE kernel_summary ADD is_layout_conversion INTEGER AS"
    " (" MOVES_DATA "(name LIKE '%layout%' OR name LIKE '%permute%'));";
