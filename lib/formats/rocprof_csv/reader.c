/* The CSV files of rocprofv3: one of them, or a folder that holds those of a run. */
#include <dirent.h>
#include <unistd.h>

#include "base/sort.h"
#include "base/task.h"
#include "formats/rocprof_csv/file.h"

/* rocprofv3 adds one of these to the prefix of a process. */
static const char *const file_names[] = {
    "agent_info",       "kernel_trace",        "memory_copy_trace",
    "hip_api_trace",    "hsa_api_trace",       "rccl_api_trace",
    "marker_api_trace", "rocdecode_api_trace", "rocjpeg_api_trace",
};

typedef struct {
    tl_text path;
    tl_csv_kind kind;
} found_file;

typedef struct {
    TL_VECTOR(found_file) files;
    TL_VECTOR(tl_text) folders;
    size_t event_file_count;
    tl_arena arena;
} listing;

static void free_listing(listing *list) {
    TL_RELEASE(list->files);
    TL_RELEASE(list->folders);
    tl_arena_free(&list->arena);
}

/* The whole path, if the file has been renamed. */
static tl_text prefix_of(tl_text path) {
    tl_text stem = tl_plain_name(path);
    stem.size -= strlen(".csv");
    for (size_t i = 0; i < TL_COUNT_OF(file_names); i++)
        if (tl_text_ends(stem, file_names[i]))
            return tl_text_first(stem, stem.size - strlen(file_names[i]));
    return path;
}

/* A file that cannot be opened is kept if its name is rocprofv3's, so that reading it says why. */
static tl_csv_kind kind_of_file(tl_text path) {
    tl_input input;
    tl_error ignored = {0};
    tl_csv_kind kind = prefix_of(path).size < path.size ? TL_CSV_KERNELS : TL_CSV_OTHER;
    if (tl_input_open(&input, path.data, &ignored))
        kind = tl_csv_kind_of(tl_input_peek(&input, TL_HEAD_BYTES));
    tl_input_close(&input);
    return kind;
}

/* A file that lies beside its compressed copy would count twice. */
static bool has_plain_twin(listing *list, tl_text path) {
    tl_text plain = tl_plain_name(path);
    return plain.size < path.size && access(tl_arena_copy(&list->arena, plain).data, F_OK) == 0;
}

static void list_folder(listing *list, const char *folder) {
    DIR *entries = opendir(folder);
    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (entry->d_name[0] == '.')
            continue;
        tl_text path = tl_arena_format(&list->arena, "%s/%s", folder, entry->d_name);
        if (tl_is_folder(path.data)) {
            TL_PUSH(list->folders, path);
        } else if (tl_text_ends(tl_plain_name(path), ".csv") && !has_plain_twin(list, path)) {
            tl_csv_kind kind = kind_of_file(path);
            if (kind != TL_CSV_OTHER)
                TL_PUSH(list->files, (found_file){path, kind});
            list->event_file_count += kind != TL_CSV_OTHER && kind != TL_CSV_AGENTS;
        }
    }
    closedir(entries);
}

/* By default rocprofv3 puts its files one level down, in a folder named for the host. */
static listing list_run(const char *folder) {
    listing list = {0};
    list_folder(&list, folder);
    size_t count = list.event_file_count ? 0 : list.folders.count;
    for (size_t i = 0; i < count; i++)
        list_folder(&list, list.folders.items[i].data);
    return list;
}

static int by_kind_and_path(const void *context, uint32_t a, uint32_t b) {
    const found_file *files = context;
    int order = TL_COMPARE(files[a].kind, files[b].kind);
    return order ? order : tl_text_compare(files[a].path, files[b].path);
}

static bool lie_apart(tl_interval a, tl_interval b) {
    enum { LONGEST_GAP_NS = 1000000000 };
    return a.start_ns <= a.end_ns && b.start_ns <= b.end_ns &&
           TL_MAX(a.start_ns, b.start_ns) - TL_MIN(a.end_ns, b.end_ns) > LONGEST_GAP_NS;
}

/* A second run under one prefix replaces only the kinds of file that it writes. */
static void check_no_stale_file(const tl_csv_run *run, const char *folder, tl_error *error) {
    for (tl_id i = 0; i < run->processes.count; i++)
        if (lie_apart(run->processes.items[i].calls, run->processes.items[i].work))
            tl_fail(error,
                    "%s: the folder holds more than one run: the HIP calls and the GPU work of "
                    "%.*s* are of different times; remove the older files",
                    folder, TL_SPELL(tl_string(&run->origins, i)));
}

static int by_start(const void *context, uint32_t a, uint32_t b) {
    const tl_csv_process *processes = context;
    return TL_COMPARE(processes[a].span.start_ns, processes[b].span.start_ns);
}

/* The processes of one run live at the same time. Nothing else in the files tells runs apart. */
static void check_one_run(const tl_csv_run *run, const char *folder, tl_error *error) {
    const tl_csv_process *processes = run->processes.items;
    uint32_t *order = tl_identity(run->processes.count);
    tl_sort(order, run->processes.count, by_start, processes);
    for (size_t i = 1, last = 0; i < run->processes.count && !error->failed; i++) {
        tl_interval span = processes[order[i]].span;
        int64_t earlier_end_ns = processes[order[last]].span.end_ns;
        if (lie_apart(processes[order[last]].span, span))
            tl_fail(error,
                    "%s: the folder holds more than one run: %.*s* begins %.1f s after %.*s* ends; "
                    "give each run a folder of its own, or name the files",
                    folder, TL_SPELL(tl_string(&run->origins, order[i])),
                    (double)(span.start_ns - earlier_end_ns) / 1e9,
                    TL_SPELL(tl_string(&run->origins, order[last])));
        if (span.end_ns > earlier_end_ns)
            last = i;
    }
    tl_free(order);
}

static void read_folder(tl_csv_run *run, const char *folder, tl_error *error) {
    listing list = list_run(folder);
    uint32_t *order = tl_identity(list.files.count);
    tl_sort(order, list.files.count, by_kind_and_path, list.files.items);
    for (size_t i = 0; i < list.files.count && !error->failed; i++) {
        tl_text path = list.files.items[order[i]].path;
        tl_input input;
        if (tl_input_open(&input, path.data, error)) {
            tl_input_peek(&input, 1);
            if (tl_may_use_threads(run->recorder.source->settings->threads))
                tl_input_read_ahead(&input);
            tl_csv_read_file(run, &input, prefix_of(path), error);
        }
        tl_input_close(&input);
    }
    check_no_stale_file(run, folder, error);
    check_one_run(run, folder, error);
    tl_free(order);
    free_listing(&list);
}

static bool read_source(tl_source *source, tl_error *error) {
    tl_csv_run run = {0};
    tl_recorder_open(&run.recorder, source);
    if (source->input)
        tl_csv_read_file(&run, source->input, TL_TEXT(""), error);
    else
        read_folder(&run, source->path, error);
    tl_csv_run_close(&run);
    return !error->failed;
}

static tl_claim claim(tl_source *source, tl_text head) {
    if (source->input)
        return tl_csv_kind_of(head) == TL_CSV_OTHER ? TL_CLAIM_NONE : TL_CLAIM_SURE;
    listing list = list_run(source->path);
    bool ours = list.event_file_count > 0;
    free_listing(&list);
    return ours ? TL_CLAIM_SURE : TL_CLAIM_NONE;
}

const tl_format tl_format_rocprof_csv = {"rocprof-csv", claim, read_source};
