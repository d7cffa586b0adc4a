#include "formats/unknown.h"

#define WEB_PAGE                                                                                   \
    "an HTML page, not a trace: a download gave a login or viewer page; fetch the raw file"
#define NSIGHT_REPORT                                                                              \
    "an Nsight Systems .nsys-rep report, whose format is closed; convert it with: nsys export "    \
    "--type sqlite FILE"

#define NSIGHT_COMPUTE                                                                             \
    "a report of Nsight Compute, which has counters and no timeline; record with Nsight Systems"

#define ROCPROF_V1                                                                                 \
    "the output of the first rocprof, which tl does not read; record with rocprofv3 or "           \
    "rocmProfileData"

#define OWN_JSON                                                                                   \
    "JSON as tl-json writes it, which tl does not read; give the trace, or a stream saved as "     \
    "NAME.tl"

/* The offset of a word that may be anywhere in the head, in the case given. */
#define ANYWHERE SIZE_MAX

static const struct signature {
    size_t offset;
    const char *magic; /* in any case */
    const char *what;
} signatures[] = {
    {0, "PK\x05\x06", "an empty zip archive; give a trace"},
    {257, "ustar", "a tar archive; unpack it with tar -xf, and give the trace inside"},
    {0, "<!doctype html", WEB_PAGE},
    {0, "<html", WEB_PAGE},
    {0, "<head", WEB_PAGE},
    {0, "<!--", WEB_PAGE},
    {0, "<?xml", "an XML page, not a trace: a download gave an error page; fetch the file again"},
    {0, "version https://git-lfs",
     "a Git LFS pointer, not the trace itself; fetch that with: git lfs pull"},
    {0, "NVIDIA Tegra Profiler Report", NSIGHT_REPORT},
    {ANYWHERE, "\"CPU HIP API\"", ROCPROF_V1},
    {ANYWHERE, "\"CPU HSA API\"", ROCPROF_V1},
    {ANYWHERE, "\"DurationNs\"", ROCPROF_V1},
    {ANYWHERE, "BeginNs,EndNs", ROCPROF_V1},
    {ANYWHERE, "\"BeginNs\"", ROCPROF_V1},
    {ANYWHERE, "/stream:all Compute",
     "a timeline of TensorFlow 1, which tl does not read; record an .xplane.pb with tf.profiler"},
    {0, "{\"kind\":\"", OWN_JSON},
    {0, "{\"sheet\":\"", OWN_JSON},
    {0, "{\"fact\":\"", OWN_JSON},
    {ANYWHERE, "\"time (ns)\"",
     "a profile of Triton's Proton, which has sums and no timeline; record with torch.profiler"},
    {0, "NVR", NSIGHT_COMPUTE},
    {ANYWHERE, "\"Section Name\",\"Metric Name\"", NSIGHT_COMPUTE},
    {ANYWHERE, "Duration (ns),CorrId,",
     "a table of nsys stats; give the profile itself, from: nsys export --type sqlite FILE"},
    {0, "BZh", "compressed with bzip2; pipe it in through: bzip2 -dc FILE"},
    {0,
     "\xfd"
     "7zXZ",
     "compressed with xz; pipe it in through: xz -dc FILE"},
    {0, "\x04\x22\x4d\x18", "compressed with lz4; pipe it in through: lz4 -dc FILE"},
    {0, "7z\xbc\xaf", "a 7-Zip archive; unpack it, and give the trace inside"},
    {0, "\x80\x04\x95",
     "a Python pickle, such as a memory snapshot; give the JSON that export_chrome_trace() writes"},
};

static const struct signature *identify(tl_text head) {
    for (size_t i = 0; i < TL_COUNT_OF(signatures); i++) {
        const struct signature *row = &signatures[i];
        tl_text start = row->offset ? tl_text_after(head, row->offset) : tl_text_trim(head);
        if (row->offset == ANYWHERE
                ? tl_text_has(head, row->magic)
                : tl_text_is_any_case(tl_text_first(start, strlen(row->magic)), row->magic))
            return row;
    }
    return NULL;
}

bool tl_is_unsupported_format(tl_text head) {
    return identify(head) != NULL;
}

const char *tl_dialect_of(tl_text tags) {
    static const struct {
        const char *tag, *dialect;
    } marks[] = {
        {"Physic Stream Id=", "Huawei's Ascend profiler"},
        {"Task Type=", "Huawei's Ascend profiler"},
        {"cat=\"gpu_op\"", "Intel's unitrace"},
        {"ExecutionProvider\"", "ONNX Runtime"},
        {"cat=\"fee\"", "VizTracer"},
    };
    for (size_t i = 0; i < TL_COUNT_OF(marks); i++)
        if (tl_text_has(tags, marks[i].tag))
            return marks[i].dialect;
    return NULL;
}

bool tl_fail_unknown_format(const tl_source *source, tl_text head, tl_error *error) {
    const char *name = source->name;
    if (!tl_input_check(source->input, error))
        return false;
    const char *damage = tl_input_damage(source->input);
    const struct signature *known = identify(head);
    tl_text path = tl_text_of(source->path);
    if (known)
        return tl_fail(error, "%s: this is %s", name, known->what);
    if (tl_text_ends(path, ".nsys-rep") || tl_text_ends(path, ".qdrep"))
        return tl_fail(error, "%s: this is " NSIGHT_REPORT, name);
    if (damage)
        return tl_fail(error, "%s: the file is truncated before its first event: %s; copy it again",
                       name, damage);
    if (!tl_text_trim(head).size)
        return tl_fail(error, "%s: the file is empty; check that the profiler finished writing it",
                       name);
    return tl_fail(error,
                   "%s: this is not a trace in any known format (it begins '%.*s'); see "
                   "tl-parse --help for the formats",
                   name, TL_SPELL(tl_text_first(tl_text_trim(head), 16)));
}
