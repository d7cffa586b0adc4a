#include "base/guard.h"

#include <fts.h>
#include <glob.h>
#include <limits.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/input.h"
#include "base/suffix.h"

enum { HEAD_BYTES = 1 << 16, JSON_HEAD_BYTES = 1 << 24, MAGIC_BYTES = 32, CSV_HEADER_LINES = 8 };

/* Of Chrome's format, Kineto, rocprofv3 and PyTorch's execution traces. */
static const char *const json_trace_keys[] = {
    "\"traceEvents\"",          "\"schemaVersion\"",   "\"deviceProperties\"",
    "\"distributedInfo\"",      "\"displayTimeUnit\"", "\"ph\"",
    "\"rocprofiler-sdk-tool\"", "\"nodes\"",           NULL,
};

static const char *const csv_trace_titles[] = {
    "Start_Timestamp", "End_Timestamp", "Agent_Type", "Counter_Name", "TotalDurationNs", NULL,
};

static const char *const workbook_parts[] = {"xl/", "[Content_Types].xml", "docProps/", NULL};

/* SQLite, protobuf and archives. Text has no NUL, and begins with no control character. */
static bool is_binary(tl_text head) {
    for (size_t i = 0; i < TL_MIN(head.size, MAGIC_BYTES); i++)
        if ((unsigned char)head.data[i] < ' ' && !tl_is_blank(head.data[i]) && head.data[i] != 033)
            return true;
    return tl_text_find_byte(head, '\0') || tl_text_starts(head, "BZh");
}

/* A fused trace of version 0.1.0 has no mark, but gives a rank to the element on its next line. */
static bool is_own_trace(tl_text head) {
    tl_text first = TL_ABSENT;
    tl_text second = TL_ABSENT;
    tl_text_split(&head, '\n', &first);
    tl_text_split(&head, '\n', &second);
    return tl_text_starts(first, TL_OWN_TRACE_START) ||
           (tl_text_is(first, "{\"traceEvents\":[") && tl_text_has(second, "\"rank\":"));
}

/* The header is the first line of several columns. */
static bool is_csv_trace(tl_text head) {
    tl_text line;
    for (int i = 0; i < CSV_HEADER_LINES && tl_text_split(&head, '\n', &line); i++)
        if (tl_mentions(line, csv_trace_titles))
            return tl_text_has(line, ",") || tl_text_has(line, ";") || tl_text_has(line, "\t");
    return false;
}

static bool holds_trace(tl_input *input) {
    tl_text head = tl_text_first(tl_input_peek(input, HEAD_BYTES), HEAD_BYTES);
    tl_text text = tl_text_trim(head);
    if (!head.size)
        return tl_input_damage(input) || !tl_input_check(input, &(tl_error){0});
    if (tl_text_starts(head, "#tl\t") || is_own_trace(head))
        return false;
    if (tl_text_starts(head, "PK\x03\x04"))
        return !tl_fits_any(head, workbook_parts, tl_text_has);
    if (is_binary(head))
        return true;
    if (!tl_text_starts(text, "{") && !tl_text_starts(text, "["))
        return is_csv_trace(head) || tl_text_has(head, "\"traceEvents\"");
    return tl_fits_any(head, json_trace_keys, tl_text_has) ||
           tl_fits_any(tl_input_peek(input, JSON_HEAD_BYTES), json_trace_keys, tl_text_has);
}

static bool is_foreign_trace(const char *path) {
    tl_input input = {0};
    bool foreign =
        tl_is_file(path) && tl_input_open(&input, path, &(tl_error){0}) && holds_trace(&input);
    tl_input_close(&input);
    return foreign;
}

bool tl_guard_trace(const char *path, tl_error *error) {
    return !is_foreign_trace(path) ||
           tl_fail(error,
                   "%s: this is a trace or other data that tl did not write, so it is not "
                   "replaced; give the output another name, or remove the file first",
                   path);
}

static bool is_same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* Whether `fits` holds for a file at most `depth` folders down. Hidden ones are passed over. */
static bool any_below(const char *folder, int depth,
                      bool (*fits)(const char *file, const char *target), const char *target) {
    FTS *walk = fts_open((char *[]){(char *)folder, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    bool found = false;
    for (FTSENT *entry; walk && !found && (entry = fts_read(walk));) {
        bool hidden = entry->fts_level > 0 && entry->fts_name[0] == '.';
        if (hidden || entry->fts_level > depth)
            fts_set(walk, entry, FTS_SKIP);
        found = !hidden && entry->fts_level > 0 && fits(entry->fts_path, target);
    }
    if (walk)
        fts_close(walk);
    return found;
}

/* Any such file fits a `target` of NULL. */
static bool is_trace_named(const char *file, const char *target) {
    return tl_is_trace_name(file) && (!target || is_same_file(file, target));
}

/* A search goes into subfolders only if the folder itself has no trace. */
static bool search_finds(const char *folder, const char *target) {
    int depth = any_below(folder, 0, is_trace_named, NULL) ? 0 : INT_MAX;
    return any_below(folder, depth, is_trace_named, target);
}

/* What follows a ** is taken to match every trace below. */
static bool pattern_finds(const char *pattern, const char *target) {
    const char *stars = strstr(pattern, "**/");
    tl_buffer fixed = {0};
    tl_put(&fixed, stars ? tl_text_between(pattern, stars) : tl_text_of(pattern));
    glob_t matches = {0};
    glob(fixed.size ? tl_buffer_string(&fixed) : ".", GLOB_NOSORT, NULL, &matches);
    bool found = false;
    for (size_t i = 0; i < matches.gl_pathc && !found; i++)
        found = stars ? any_below(matches.gl_pathv[i], INT_MAX, is_trace_named, target)
                      : is_same_file(matches.gl_pathv[i], target);
    globfree(&matches);
    tl_buffer_free(&fixed);
    return found;
}

static bool is_profiler_csv(const char *file, const char *target) {
    (void)target;
    return tl_file_type_of(file)->bit == TL_FILE_CSV && is_foreign_trace(file);
}

/* A folder is read as a report unless it holds a run of rocprofv3. */
static bool is_sheet_of(const char *folder, const char *target) {
    if (tl_file_type_of(target)->bit != TL_FILE_CSV)
        return false;
    tl_strings sheets = tl_earlier_results(folder, TL_FOLDER_SHEETS);
    bool found = false;
    TL_EACH(sheet, sheets.texts)
        found |= is_same_file(sheet->data, target);
    tl_strings_free(&sheets);
    return found && !any_below(folder, 1, is_profiler_csv, NULL);
}

/* A report's folder is read for its sheets, and not for a stream that was saved there. */
static bool is_beside_sheets(const char *folder, const char *target) {
    tl_strings sheets = tl_earlier_results(folder, TL_FOLDER_SHEETS);
    bool is_report = sheets.texts.count > 0;
    tl_strings_free(&sheets);
    return is_report && tl_file_type_of(target)->bit == TL_FILE_STREAM;
}

static bool is_read(const char *path, const tl_guarded_input *input) {
    if (!tl_is_folder(input->path))
        return is_same_file(path, input->path) ||
               (input->searched && pattern_finds(input->path, path));
    return is_sheet_of(input->path, path) || (input->searched && search_finds(input->path, path) &&
                                              !is_beside_sheets(input->path, path));
}

bool tl_guard_file(const char *path, const tl_guarded_inputs *inputs, tl_error *error) {
    if (!tl_is_file(path))
        return true;
    TL_EACH(input, *inputs)
        if (is_read(path, input))
            return tl_fail(
                error, "%s: this is an input too, so it is not replaced; write elsewhere", path);
    return true;
}

bool tl_guard_folder(const char *folder, tl_folder_kind kind, const tl_guarded_inputs *inputs,
                     tl_error *error) {
    tl_strings earlier = tl_earlier_results(folder, kind);
    for (size_t i = 0; i < earlier.texts.count && !error->failed; i++)
        tl_guard_file(earlier.texts.items[i].data, inputs, error);
    tl_strings_free(&earlier);
    return !error->failed;
}
