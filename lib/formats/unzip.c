#include "formats/unzip.h"

#include <minizip/unzip.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"

enum { CHUNK_BYTES = 1 << 16 };

static const char *const trace_marks[] = {"\"traceEvents\"", "\"ph\"", "\"deviceProperties\"",
                                          "\"rocprofiler-sdk-tool\"", NULL};

/* Moves on to a JSON file and gives its name, or absent. `status` is that of the last move. macOS
 * adds a file of attributes for each real one, under the same name. */
static tl_text find_json(unzFile archive, int status, tl_buffer *scratch) {
    char *room = tl_buffer_reserve(scratch, UINT16_MAX);
    unz_file_info64 info;
    for (; status == UNZ_OK; status = unzGoToNextFile(archive)) {
        if (unzGetCurrentFileInfo64(archive, &info, room, UINT16_MAX, NULL, 0, NULL, 0) != UNZ_OK)
            break;
        tl_text name = {room, info.size_filename};
        if (tl_text_ends(tl_plain_name(name), ".json") && !tl_text_starts(name, "__MACOSX/"))
            return name;
    }
    return TL_ABSENT;
}

#define EACH_JSON(name, archive, scratch)                                                          \
    for (tl_text name = find_json(archive, unzGoToFirstFile(archive), scratch); (name).data;       \
         (name) = find_json(archive, unzGoToNextFile(archive), scratch))

static bool copy_member(unzFile archive, const char *path, int descriptor, tl_buffer *scratch,
                        tl_error *error) {
    char *room = tl_buffer_reserve(scratch, CHUNK_BYTES);
    int size = unzOpenCurrentFile(archive) == UNZ_OK ? 1 : -1;
    while (size > 0 && (size = unzReadCurrentFile(archive, room, CHUNK_BYTES)) > 0)
        if (!tl_write_all(descriptor, (tl_text){room, (size_t)size}))
            return tl_fail_write(error, tl_temporary_folder());
    return (size == 0 && unzCloseCurrentFile(archive) == UNZ_OK &&
            lseek(descriptor, 0, SEEK_SET) == 0) ||
           tl_fail(error, "%s: the archive is damaged or encrypted; copy it again, or unpack it",
                   path);
}

static void parse_members(unzFile archive, const tl_source *whole,
                          bool (*parse)(tl_source *, tl_error *), tl_error *error) {
    tl_buffer scratch = {0};
    tl_arena arena = {0};
    size_t json_count = 0;
    size_t trace_count = 0;
    EACH_JSON(name, archive, &scratch)
    json_count++;
    EACH_JSON(name, archive, &scratch) {
        tl_input input;
        tl_source member = *whole;
        member.name = member.path =
            tl_arena_format(&arena, "%s/%.*s", whole->name, TL_SPELL(name)).data;
        member.place += trace_count;
        member.input = &input;
        int descriptor = tl_temporary_open(error);
        if (descriptor < 0)
            break;
        bool copied = copy_member(archive, whole->name, descriptor, &scratch, error);
        tl_input_adopt(&input, descriptor, member.name);
        /* Traces are packed with their job's configuration. An archive within is not opened. */
        tl_text head = copied ? tl_source_head(&member) : TL_ABSENT;
        if (copied && !tl_text_starts(head, "PK") &&
            (json_count == 1 || tl_fits_any(head, trace_marks, tl_text_has)))
            trace_count += parse(&member, error);
        tl_input_close(&input);
        if (error->failed)
            break;
    }
    if (!trace_count)
        tl_fail(error,
                "%s: this is a zip archive with no .json trace; unpack it with unzip, and give the "
                "trace inside",
                whole->name);
    tl_arena_free(&arena);
    tl_buffer_free(&scratch);
}

bool tl_unzip_traces(const tl_source *archive, bool (*parse)(tl_source *, tl_error *),
                     tl_error *error) {
    int descriptor = tl_input_whole_file(archive->input, error);
    if (descriptor < 0)
        return false;
    char path[sizeof "/dev/fd/2147483647"];
    snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    unzFile opened = unzOpen64(path);
    if (!opened)
        return tl_fail(error, "%s: the zip archive is truncated or damaged; copy it again",
                       archive->name);
    parse_members(opened, archive, parse, error);
    unzClose(opened);
    return !error->failed;
}
