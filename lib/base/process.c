#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/signals.h"

enum { PIPE_BYTES = 1 << 20 };

void tl_widen_pipe(int descriptor) {
    fcntl(descriptor, F_SETPIPE_SZ, PIPE_BYTES);
}

bool tl_open_pipe(int ends[2], tl_error *error) {
    if (pipe2(ends, O_CLOEXEC) != 0)
        return tl_fail(error, "cannot make a pipe: %s", strerror(errno));
    tl_widen_pipe(ends[0]);
    return true;
}

/* The path of a program in this executable's folder, or else just its name. */
static const char *locate(const char *name, tl_buffer *path) {
    char *self = strchr(name, '/') ? NULL : realpath("/proc/self/exe", NULL);
    if (!self)
        return name;
    tl_put(path, tl_text_between(self, strrchr(self, '/') + 1));
    tl_put_string(path, name);
    tl_free(self);
    return access(tl_buffer_string(path), X_OK) == 0 ? path->data : name;
}

static pid_t spawn(const char *const *argv, const posix_spawnattr_t *attributes, int input,
                   int output, tl_error *error) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (input != STDIN_FILENO)
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (output != STDOUT_FILENO)
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    tl_buffer path = {0};
    pid_t child = 0;
    int cause = posix_spawnp(&child, locate(argv[0], &path), &actions, attributes,
                             (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    tl_buffer_free(&path);
    if (!cause)
        return child;
    tl_fail(error, "cannot run %s: %s; it must be beside this program or on PATH", argv[0],
            strerror(cause));
    return 0;
}

pid_t tl_start_program(const char *const *argv, int input, int output, tl_error *error) {
    return spawn(argv, NULL, input, output, error);
}

/* The process group to end if the program dies. A signal handler can reach only a global. */
static volatile pid_t task;

static void end_task(void) {
    if (task)
        kill(-task, SIGTERM);
}

pid_t tl_start_task(const char *const *argv, int input, int output, tl_error *error) {
    sigset_t before = tl_hold_signals(end_task);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &before);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    task = spawn(argv, &attributes, input, output, error);
    posix_spawnattr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return task;
}

void tl_end_program(pid_t child) {
    kill(child, SIGTERM);
}

bool tl_await_program(pid_t child, const char *name, tl_error *error) {
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    task = task == child ? 0 : task;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE)
        return tl_stop(error, TL_EXIT_FAILURE);
    if (WIFSIGNALED(status))
        return tl_fail(error, "%s was ended by a signal (%s)", name, strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) == 0 || tl_stop(error, WEXITSTATUS(status));
}
