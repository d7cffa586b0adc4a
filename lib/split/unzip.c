#include "split/unzip.h"

#include <minizip/unzip.h>
#include <unistd.h>

#include "base/file.h"

enum { CHUNK_BYTES = 1 << 16 };

/* macOS adds a file of attributes for each real one, under the same name. */
static bool find_json(unzFile archive, tl_buffer *scratch) {
    char *room = tl_buffer_reserve(scratch, UINT16_MAX);
    unz_file_info64 info;
    for (int status = unzGoToFirstFile(archive); status == UNZ_OK;
         status = unzGoToNextFile(archive)) {
        if (unzGetCurrentFileInfo64(archive, &info, room, UINT16_MAX, NULL, 0, NULL, 0) != UNZ_OK)
            return false;
        tl_text name = {room, info.size_filename};
        if ((tl_text_ends(name, ".json") || tl_text_ends(name, ".json.gz")) &&
            !tl_text_starts(name, "__MACOSX/"))
            return true;
    }
    return false;
}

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

int tl_unzip_trace(const char *path, tl_error *error) {
    unzFile archive = unzOpen64(path);
    tl_buffer scratch = {0};
    int descriptor = -1;
    if (!archive)
        tl_fail(error, "%s: this is no readable zip archive; check the name, or copy it again",
                path);
    else if (!find_json(archive, &scratch))
        tl_fail(error, "%s: the archive holds no .json file; give the trace itself", path);
    else
        descriptor = tl_temporary_open(error);
    if (descriptor >= 0 && !copy_member(archive, path, descriptor, &scratch, error)) {
        close(descriptor);
        descriptor = -1;
    }
    if (archive)
        unzClose(archive);
    tl_buffer_free(&scratch);
    return descriptor;
}
