#include "render/xlsx/archive.h"

#include <minizip/unzip.h>

#include "base/output.h"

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
