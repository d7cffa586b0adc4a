#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/signals.h"

struct tl_draft {
    char *name;      /* as the user gave it */
    char *target;    /* with links followed */
    char *temporary; /* NULL if the target is written directly */
    int descriptor;
    tl_draft *next;
};

/* The drafts to remove if the program dies. A signal handler can reach only a global. */
static tl_draft *volatile unfinished;

static void remove_unfinished(void) {
    for (const tl_draft *draft = unfinished; draft; draft = draft->next)
        unlink(draft->temporary);
}

static char *copy_string(const char *string) {
    size_t size = strlen(string) + 1;
    return memcpy(tl_allocate(size, 1), string, size);
}

static void create_temporary(tl_draft *draft, const struct stat *existing) {
    enum { ATTEMPTS = 100 };
    tl_text target = tl_text_of(draft->target);
    tl_text folder = tl_text_first(target, target.size - tl_base_name(target).size);
    sigset_t before = tl_hold_signals(remove_unfinished);
    tl_buffer name = {0};
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        name.size = 0;
        tl_put_format(&name, "%.*s.tl-%ld-%lx-%d", TL_SPELL(folder), (long)getpid(),
                      (unsigned long)(tl_text_hash(target) >> 32), attempt);
        draft->descriptor =
            open(tl_buffer_string(&name), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (draft->descriptor >= 0 || errno != EEXIST)
            break;
    }
    if (draft->descriptor >= 0) {
        if (existing)
            fchmod(draft->descriptor, existing->st_mode & 0777);
        draft->temporary = name.data;
        draft->next = unfinished;
        unfinished = draft;
    } else {
        tl_buffer_free(&name);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

bool tl_is_descriptor_name(const char *path) {
    return tl_text_starts(tl_text_of(path), "/dev/fd/") || strcmp(path, "/dev/stdout") == 0;
}

tl_draft *tl_draft_open(const char *path, tl_error *error) {
    struct stat status;
    bool exists = stat(path, &status) == 0;
    bool direct = (exists && !S_ISREG(status.st_mode)) || tl_is_descriptor_name(path);
    char *resolved = exists && !direct ? realpath(path, NULL) : NULL;
    tl_draft *draft = TL_NEW(tl_draft, 1);
    *draft = (tl_draft){copy_string(path), resolved ? resolved : copy_string(path), NULL, -1, NULL};
    if (direct) /* /dev/stdout opens afresh, at the start of a file that the shell appends to */
        draft->descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    else if (!exists || access(path, W_OK) == 0)
        create_temporary(draft, exists ? &status : NULL);
    if (draft->descriptor >= 0)
        return draft;
    tl_fail(error, "%s: cannot write: %s", path, strerror(errno));
    tl_draft_close(draft, error);
    return NULL;
}

int tl_draft_descriptor(const tl_draft *draft) {
    return draft->descriptor;
}

const char *tl_draft_path(const tl_draft *draft) {
    return draft->temporary;
}

bool tl_draft_seal(tl_draft *draft, tl_error *error) {
    bool closed = draft->descriptor < 0 || close(draft->descriptor) == 0;
    draft->descriptor = -1;
    return closed || tl_fail_write(error, draft->name);
}

bool tl_draft_close(tl_draft *draft, tl_error *error) {
    tl_draft_seal(draft, error);
    if (draft->temporary) {
        sigset_t before = tl_hold_signals(remove_unfinished);
        if (!error->failed && rename(draft->temporary, draft->target) != 0)
            tl_fail_write(error, draft->name);
        if (error->failed)
            unlink(draft->temporary);
        tl_draft *volatile *link = &unfinished;
        while (*link != draft)
            link = &(*link)->next;
        *link = draft->next;
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    }
    tl_free(draft->name);
    tl_free(draft->target);
    tl_free(draft->temporary);
    tl_free(draft);
    return !error->failed;
}

int tl_temporary_open(tl_error *error) {
    tl_buffer name = {0};
    tl_put_format(&name, "%s/tl-XXXXXX", tl_temporary_folder());
    tl_buffer_string(&name);
    sigset_t before = tl_hold_signals(remove_unfinished);
    int descriptor = mkostemp(name.data, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(name.data);
    else
        tl_fail(error, "%s: cannot make a temporary file: %s; set TMPDIR to a writable folder",
                tl_temporary_folder(), strerror(errno));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    tl_buffer_free(&name);
    return descriptor;
}

bool tl_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool tl_is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool tl_make_folder(const char *path, tl_error *error) {
    char *part = copy_string(path);
    for (char *slash = strchr(part, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(part, 0777);
        *slash = '/';
    }
    tl_free(part);
    if (mkdir(path, 0777) == 0)
        return true;
    int cause = errno;
    return tl_is_folder(path) ||
           tl_fail(error, "%s: cannot make the folder: %s", path, strerror(cause));
}

bool tl_write_all(int descriptor, tl_text bytes) {
    while (bytes.size) {
        ssize_t written = write(descriptor, bytes.data, bytes.size);
        if (written < 0 && errno != EINTR)
            return false;
        bytes = tl_text_after(bytes, (size_t)TL_MAX(written, 0));
    }
    return true;
}

bool tl_fail_write(tl_error *error, const char *name) {
    if (errno == EPIPE)
        return tl_stop(error, 128 + SIGPIPE);
    bool full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
    return tl_fail(error, "%s: cannot write: %s%s", name, strerror(errno),
                   full ? "; free some space, or write elsewhere" : "");
}
