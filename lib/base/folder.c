#include "base/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

enum { LONGEST_FILE_STEM = 200 };

bool tl_folder_open(tl_folder *folder, const char *path, tl_folder_kind kind, tl_error *error) {
    *folder = (tl_folder){path, kind, {"/\\", '.', LONGEST_FILE_STEM}};
    return tl_make_folder(path, error);
}

static const char *parent_of(tl_folder *folder, const char *path) {
    return tl_arena_copy(&folder->arena, tl_text_between(path, strrchr(path, '/'))).data;
}

bool tl_folder_begin_path(tl_folder *folder, const char *path, tl_output *output, tl_error *error) {
    *output = (tl_output){0};
    tl_id id = tl_intern(&folder->paths, tl_text_of(path));
    return !error->failed && tl_make_folder(parent_of(folder, path), error) &&
           tl_output_open_unguarded(output, tl_string(&folder->paths, id).data, error);
}

bool tl_folder_begin_file(tl_folder *folder, tl_text name, const char *suffix, tl_output *output,
                          tl_error *error) {
    tl_text path = tl_arena_format(&folder->arena, "%s/%s%s", folder->path,
                                   tl_namer_next(&folder->namer, name), suffix);
    return tl_folder_begin_path(folder, path.data, output, error);
}

bool tl_folder_end_file(tl_folder *folder, tl_output *output, tl_error *error) {
    tl_draft *draft = tl_output_seal(output, error);
    if (draft)
        TL_PUSH(folder->drafts, draft);
    return !error->failed;
}

static void check_owners(const tl_folder *folder, const tl_strings *earlier, tl_error *error) {
    for (tl_id id = 0; id < folder->drafts.count; id++) {
        tl_text path = tl_string(&folder->paths, id);
        const char *draft = tl_draft_path(folder->drafts.items[id]);
        if (draft && tl_is_file(path.data) && tl_strings_find(earlier, path) == TL_NONE &&
            !tl_is_same_sheet(path.data, draft))
            tl_fail(error,
                    "%s: tl did not write this file, so it is not replaced; move it, or name "
                    "another folder",
                    path.data);
    }
}

static void add_manifest(tl_folder *folder, const char *path, tl_error *error) {
    tl_output output;
    tl_folder_begin_path(folder, path, &output, error);
    for (tl_id id = 0; id < folder->drafts.count; id++) {
        tl_text name = tl_text_after(tl_string(&folder->paths, id), strlen(folder->path) + 1);
        const char *draft = tl_draft_path(folder->drafts.items[id]);
        if (draft)
            tl_put_manifest_line(&output.buffer, name, draft);
    }
    tl_folder_end_file(folder, &output, error);
}

static void remove_stale(tl_folder *folder, const tl_strings *earlier, tl_error *error) {
    TL_EACH(path, earlier->texts) {
        if (error->failed || tl_strings_find(&folder->paths, *path) != TL_NONE)
            continue;
        if (unlink(path->data) != 0 && errno != ENOENT)
            tl_fail(error, "%s: cannot remove this earlier result: %s", path->data,
                    strerror(errno));
        const char *parent = parent_of(folder, path->data);
        if (strcmp(parent, folder->path) != 0)
            rmdir(parent); /* which leaves one that is not empty */
    }
}

bool tl_folder_close(tl_folder *folder, tl_error *error) {
    tl_strings earlier = {0};
    int lock = -1;
    if (folder->path && !error->failed) {
        /* Some network file systems have no locks, which is no reason to write nothing. */
        lock = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        flock(lock, LOCK_EX);
        earlier = tl_earlier_results(folder->path, folder->kind);
        check_owners(folder, &earlier, error);
        const char *manifest = tl_manifest_path(folder->path, folder->kind, &folder->arena);
        if (folder->drafts.count)
            add_manifest(folder, manifest, error);
        else
            tl_intern(&earlier, tl_text_of(manifest));
    }
    /* A signal must not leave a mixture of two runs. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    /* These go first: where case is ignored, a new file may be the same as a stale one. */
    remove_stale(folder, &earlier, error);
    /* The newest draft is the cheapest to close. */
    while (folder->drafts.count)
        tl_draft_close(folder->drafts.items[--folder->drafts.count], error);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (lock >= 0)
        close(lock);
    TL_RELEASE(folder->drafts);
    tl_strings_free(&earlier);
    tl_strings_free(&folder->paths);
    tl_namer_free(&folder->namer);
    tl_arena_free(&folder->arena);
    return !error->failed;
}
