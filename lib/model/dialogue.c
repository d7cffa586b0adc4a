#include "model/dialogue.h"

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
bool tl_dialogue_start(tl_dialogue *dialogue, const char *const *argv, tl_error *error) {
    int questions[2];
    int answers[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, questions) != 0)
        return tl_fail(error, "cannot make a socket pair: %s", strerror(errno));
    if (tl_open_pipe(answers, error)) {
        dialogue->child = tl_start_program(argv, questions[0], answers[1], error);
        dialogue->questions = questions[1];
        dialogue->answers = answers[0];
        close(answers[1]);
        if (!dialogue->child)
            close(answers[0]);
    }
    close(questions[0]);
    if (!dialogue->child)
        close(questions[1]);
    return dialogue->child != 0;
}

static bool receive(tl_dialogue *dialogue, int64_t timeout_s, tl_error *error) {
    struct pollfd answers = {dialogue->answers, POLLIN};
    int ready = poll(&answers, 1, (int)TL_MIN(timeout_s, LONGEST_TIMEOUT_S) * 1000);
    if (ready < 0)
        return errno == EINTR || tl_fail(error, "%s", strerror(errno));
    if (!ready)
        return tl_fail(error, "no answer in %lld s", (long long)timeout_s);
    char *room = tl_buffer_reserve(&dialogue->received, LONGEST_ANSWER);
    ssize_t size = read(dialogue->answers, room, LONGEST_ANSWER);
    if (size <= 0)
        return tl_fail(error, "it ended without an answer");
    dialogue->received.size += (size_t)size;
    return true;
}

bool tl_dialogue_ask(tl_dialogue *dialogue, tl_text question, int64_t timeout_s, tl_text *answer,
                     tl_error *error) {
    tl_buffer *received = &dialogue->received;
    if (dialogue->answered) {
        received->size -= dialogue->answered;
        memmove(received->data, received->data + dialogue->answered, received->size);
    }
    /* A child that has ended may have left its reason as an answer, so this may fail. */
    send(dialogue->questions, question.data, question.size, MSG_NOSIGNAL | MSG_DONTWAIT);
    const char *newline;
    while (!(newline = tl_text_find(tl_buffer_text(received), "\n"))) {
        if (received->size > LONGEST_ANSWER)
            return tl_fail(error, "an answer of over %d bytes", LONGEST_ANSWER);
        if (!receive(dialogue, timeout_s, error))
            return false;
    }
    *answer = tl_text_between(received->data, newline);
    dialogue->answered = answer->size + 1;
    return true;
}

void tl_dialogue_end(tl_dialogue *dialogue) {
    if (dialogue->child) {
        close(dialogue->questions);
        close(dialogue->answers);
        for (int waited_ms = 0; waitpid(dialogue->child, NULL, WNOHANG) == 0; waited_ms += NAP_MS) {
            if (waited_ms >= FAREWELL_MS)
                kill(dialogue->child, SIGKILL);
            poll(NULL, 0, NAP_MS);
        }
    }
    tl_buffer_free(&dialogue->received);
    *dialogue = (tl_dialogue){0};
}
