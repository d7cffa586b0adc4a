#include "base/folder.h"

#include <signal.h>

enum { LONGEST_FILE_STEM = 200 };

bool tl_folder_open(tl_folder *folder, const char *path, tl_error *error) {
    *folder = (tl_folder){.path = path, .namer = {"/\\", '.', LONGEST_FILE_STEM}};
    return tl_make_folder(path, error);
}

bool tl_folder_begin_file(tl_folder *folder, tl_text name, const char *suffix, tl_output *output,
                          tl_error *error) {
    folder->file_path.size = 0;
    tl_put_format(&folder->file_path, "%s/%s%s", folder->path, tl_namer_next(&folder->namer, name),
                  suffix);
    return tl_output_open(output, tl_buffer_string(&folder->file_path), error);
}

bool tl_folder_end_file(tl_folder *folder, tl_output *output, tl_error *error) {
    if (!error->failed && tl_output_flush(output, error) && tl_draft_seal(output->draft, error)) {
        TL_PUSH(folder->drafts, output->draft);
        output->draft = NULL;
    }
    return tl_output_close(output, error);
}

bool tl_folder_close(tl_folder *folder, tl_error *error) {
    /* A signal must not leave a mixture of two reports. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    /* The newest draft is the cheapest to close. */
    while (folder->drafts.count)
        tl_draft_close(folder->drafts.items[--folder->drafts.count], error);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    TL_RELEASE(folder->drafts);
    tl_namer_free(&folder->namer);
    tl_buffer_free(&folder->file_path);
    return !error->failed;
}
