#include "model/coprocess.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/process.h"

enum { LONGEST_ANSWER = 1 << 12, LONGEST_TIMEOUT_S = 86400, FAREWELL_MS = 1000, NAP_MS = 2 };

/* Questions go over a socket, because writing to a pipe that a dead child has left raises SIGPIPE.
 */
bool tl_coprocess_start(tl_coprocess *coprocess, const char *const *argv, tl_error *error) {
    int questions[2];
    int answers[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, questions) != 0)
        return tl_fail(error, "cannot make a socket pair: %s", strerror(errno));
    if (tl_open_pipe(answers, error)) {
        coprocess->child = tl_start_program(argv, questions[0], answers[1], error);
        coprocess->questions = questions[1];
        coprocess->answers = answers[0];
        close(answers[1]);
        if (!coprocess->child)
            close(answers[0]);
    }
    close(questions[0]);
    if (!coprocess->child)
        close(questions[1]);
    return coprocess->child != 0;
}

static bool receive(tl_coprocess *coprocess, int64_t timeout_s, tl_error *error) {
    struct pollfd answers = {coprocess->answers, POLLIN};
    int ready = poll(&answers, 1, (int)TL_MIN(timeout_s, LONGEST_TIMEOUT_S) * 1000);
    if (ready < 0)
        return errno == EINTR || tl_fail(error, "%s", strerror(errno));
    if (!ready)
        return tl_fail(error, "no answer in %lld s", (long long)timeout_s);
    char *room = tl_buffer_reserve(&coprocess->received, LONGEST_ANSWER);
    ssize_t size = read(coprocess->answers, room, LONGEST_ANSWER);
    if (size <= 0)
        return tl_fail(error, "it ended without an answer");
    coprocess->received.size += (size_t)size;
    return true;
}

bool tl_coprocess_ask(tl_coprocess *coprocess, tl_text question, int64_t timeout_s, tl_text *answer,
                      tl_error *error) {
    tl_buffer *received = &coprocess->received;
    if (coprocess->answered) {
        received->size -= coprocess->answered;
        memmove(received->data, received->data + coprocess->answered, received->size);
    }
    /* A child that has ended may have left its reason as an answer, so this may fail. */
    send(coprocess->questions, question.data, question.size, MSG_NOSIGNAL | MSG_DONTWAIT);
    const char *newline;
    while (!(newline = tl_text_find(tl_buffer_text(received), "\n"))) {
        if (received->size > LONGEST_ANSWER)
            return tl_fail(error, "an answer of over %d bytes", LONGEST_ANSWER);
        if (!receive(coprocess, timeout_s, error))
            return false;
    }
    *answer = tl_text_between(received->data, newline);
    coprocess->answered = answer->size + 1;
    return true;
}

void tl_coprocess_end(tl_coprocess *coprocess) {
    if (coprocess->child) {
        close(coprocess->questions);
        close(coprocess->answers);
        for (int waited_ms = 0; waitpid(coprocess->child, NULL, WNOHANG) == 0;
             waited_ms += NAP_MS) {
            if (waited_ms >= FAREWELL_MS)
                kill(coprocess->child, SIGKILL);
            poll(NULL, 0, NAP_MS);
        }
    }
    tl_buffer_free(&coprocess->received);
    *coprocess = (tl_coprocess){0};
}
