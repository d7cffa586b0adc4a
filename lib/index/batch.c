#include "index/batch.h"

#include <unistd.h>

#include "base/arena.h"
#include "base/file.h"
#include "base/process.h"

/* Its arguments are this program, the index and the number of jobs. A shell can remove tl-batch's
 * folder however the run ends, and no task starts once the process that wants it is gone. */
static const char script[] =
    "exec >/dev/null 2>&1\n"
    "export TL_INDEX_PROGRAM=$1 TL_INDEX_FILE=$2 TL_INDEX_PARENT=$PPID PATH=${1%/*}:$PATH\n"
    "folder=$(mktemp -d) || exit\n"
    "trap 'rm -rf \"$folder\"' EXIT\n"
    "tl-batch --null --quiet --jobs \"$3\" --dir \"$folder\" 'kill -0 \"$TL_INDEX_PARENT\" &&\n"
    "    \"$TL_INDEX_PROGRAM\" --db \"$TL_INDEX_FILE\" add {}'\n";

void tl_index_in_batch(const char *database, tl_text paths, int64_t jobs) {
    tl_error ignored = {0};
    tl_arena arena = {0};
    char *self = realpath("/proc/self/exe", NULL);
    int list = tl_temporary_open(&ignored);
    if (self && list >= 0 && tl_write_all(list, paths) && lseek(list, 0, SEEK_SET) == 0) {
        const char *count = tl_arena_format(&arena, "%lld", (long long)jobs).data;
        const char *argv[] = {"bash", "-c", script, "tl-index", self, database, count, NULL};
        pid_t shell = tl_start_program(argv, list, STDOUT_FILENO, &ignored);
        if (shell)
            tl_await_program(shell, argv[0], &ignored);
    }
    if (list >= 0)
        close(list);
    tl_free(self);
    tl_arena_free(&arena);
}
