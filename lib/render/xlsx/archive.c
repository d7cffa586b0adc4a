#include "render/xlsx/archive.h"

#include <dlfcn.h>
#include <minizip/unzip.h>
#include <minizip/zip.h>

#include "base/output.h"

/* libxlsxwriter has no setting for the level of compression, and at its own level packing takes
 * two fifths of the program's time. The dynamic linker prefers this function to minizip's, which
 * it calls with the fastest level. Where that does not happen, workbooks are only slower. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int zipOpenNewFileInZip4_64(zipFile file, const char *name, const zip_fileinfo *info,
                            const void *local_extra, uInt local_size, const void *global_extra,
                            uInt global_size, const char *comment, int method, int level, int raw,
                            int window_bits, int memory_level, int strategy, const char *password,
                            uLong crc, uLong version, uLong flags, int zip64) {
    (void)level;
    union {
        void *address;
        __typeof__(zipOpenNewFileInZip4_64) *call;
    } original = {dlsym(RTLD_NEXT, __func__)};
    if (!original.address)
        return ZIP_INTERNALERROR;
    return original.call(file, name, info, local_extra, local_size, global_extra, global_size,
                         comment, method, Z_BEST_SPEED, raw, window_bits, memory_level, strategy,
                         password, crc, version, flags, zip64);
}

/* Whether the open part of the archive ends by closing the element that its second line opens. */
static bool part_is_whole(unzFile archive, tl_buffer *text) {
    enum { KEPT = 256 };
    tl_buffer ending = {0};
    text->size = 0;
    for (int size; (size = unzReadCurrentFile(archive, tl_buffer_reserve(text, TL_OUTPUT_BATCH),
                                              TL_OUTPUT_BATCH)) > 0;) {
        text->size += (size_t)size;
        const char *root = ending.size ? NULL : strstr(tl_buffer_string(text), "\n<");
        if (root)
            tl_put_format(&ending, "</%.*s>", (int)strcspn(root + 2, " >"), root + 2);
        if (text->size > KEPT) {
            memmove(text->data, text->data + text->size - KEPT, KEPT);
            text->size = KEPT;
        }
    }
    bool whole =
        ending.size && tl_text_ends(tl_text_trim(tl_buffer_text(text)), tl_buffer_string(&ending));
    tl_buffer_free(&ending);
    return whole;
}

bool tl_archive_is_whole(const char *path) {
    unzFile archive = unzOpen64(path);
    if (!archive)
        return false;
    tl_buffer text = {0};
    int status = unzGoToFirstFile(archive);
    while (status == UNZ_OK && unzOpenCurrentFile(archive) == UNZ_OK &&
           part_is_whole(archive, &text) && unzCloseCurrentFile(archive) == UNZ_OK)
        status = unzGoToNextFile(archive);
    tl_buffer_free(&text);
    unzClose(archive);
    return status == UNZ_END_OF_LIST_OF_FILE;
}
