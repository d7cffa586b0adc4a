#include "base/suffix.h"

#include "base/buffer.h"

static const tl_file_type file_types[] = {
    {TL_FILE_STREAM, "stream", TL_LIST(".tl")},
    {TL_FILE_WORKBOOK, "xlsx", TL_LIST(".xlsx"), TL_LIST("tl-xlsx")},
    {TL_FILE_PAGE, "html", TL_LIST(".html", ".htm"), TL_LIST("tl-html")},
    {TL_FILE_MARKDOWN, "markdown", TL_LIST(".md", ".markdown"), TL_LIST("tl-show", "--markdown")},
    {TL_FILE_CSV, "csv", TL_LIST(".csv"), TL_LIST("tl-csv")},
    {TL_FILE_TSV, "tsv", TL_LIST(".tsv")},
    {TL_FILE_JSON, "json", TL_LIST(".json"), TL_LIST("tl-json")},
    {TL_FILE_JSON_LINES, "jsonl", TL_LIST(".jsonl", ".ndjson"), TL_LIST("tl-json")},
    {TL_FILE_PYTHON, "python", TL_LIST(".py")},
    {TL_FILE_TEXT, "text", TL_LIST(".txt")},
    {TL_FILE_FOREIGN, "foreign",
     TL_LIST(".parquet", ".pq", ".arrow", ".feather", ".orc", ".avro", ".h5", ".hdf5", ".npy",
             ".npz", ".pkl", ".pickle", ".yaml", ".yml", ".toml", ".xml", ".ipynb", ".sql", ".db",
             ".sqlite", ".sqlite3", ".duckdb", ".xls", ".xlsm", ".xlsb", ".ods", ".numbers", ".pdf",
             ".doc", ".docx", ".odt", ".rtf", ".ppt", ".pptx", ".tex", ".rst", ".svg", ".png",
             ".jpg", ".jpeg", ".gif", ".webp", ".pb", ".pftrace", ".perfetto-trace", ".rpd",
             ".nsys-rep", ".qdrep", ".zip", ".tar", ".tgz", ".7z", ".zst", ".zstd", ".xz", ".bz2",
             ".lz4")},
    {0, "plain"},
};

static bool ends_any_case(tl_text text, const char *suffix) {
    return tl_text_is_any_case(tl_text_after(text, text.size - TL_MIN(text.size, strlen(suffix))),
                               suffix);
}

bool tl_is_gzip_name(const char *path) {
    return ends_any_case(tl_text_of(path), ".gz");
}

const tl_file_type *tl_file_type_of(const char *path) {
    tl_text name = tl_text_of(path);
    name.size -= tl_is_gzip_name(path) ? strlen(".gz") : 0;
    const tl_file_type *type = file_types;
    while (type->bit && !tl_fits_any(name, type->suffixes, ends_any_case))
        type++;
    return type;
}

bool tl_check_suffix(const char *path, unsigned types, tl_error *error) {
    unsigned promised = tl_file_type_of(path)->bit;
    if (!promised || promised & types || (promised == TL_FILE_TEXT && types != TL_FILE_WORKBOOK))
        return true;
    tl_buffer list = {0};
    for (const tl_file_type *type = file_types; type->bit; type++) {
        if (!(types & type->bit))
            continue;
        types &= ~type->bit;
        tl_put_format(&list, "%s%s", !list.size ? "" : types ? ", " : " or ", type->suffixes[0]);
    }
    tl_fail_usage(error, "%s: the name promises a format that is not written here; end it in %s",
                  path, tl_buffer_string(&list));
    tl_buffer_free(&list);
    return false;
}

const char *const tl_trace_suffixes[] = {".xplane.pb", ".sqlite",  ".db", ".json",
                                         ".json.zip",  ".pftrace", ".tl", NULL};

bool tl_is_trace_name(const char *path) {
    return tl_fits_any(tl_plain_name(tl_text_of(path)), tl_trace_suffixes, tl_text_ends);
}
