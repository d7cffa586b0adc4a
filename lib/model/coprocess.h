/* A child process that answers each line with a line. All zeros is one that is not started. */
#ifndef TL_MODEL_COPROCESS_H
#define TL_MODEL_COPROCESS_H

#include <sys/types.h>

#include "base/buffer.h"

typedef struct {
    pid_t child;
    int questions, answers; /* descriptors */
    tl_buffer received;
    size_t answered; /* how much of that has been handed out */
} tl_coprocess;

bool tl_coprocess_start(tl_coprocess *coprocess, const char *const *argv, tl_error *error);

/* `question` ends with a newline. The answer has none, and lasts until the next question. */
bool tl_coprocess_ask(tl_coprocess *coprocess, tl_text question, int64_t timeout_s, tl_text *answer,
                      tl_error *error);

/* Closes the child's input, and ends the child unless it then leaves promptly. */
void tl_coprocess_end(tl_coprocess *coprocess);

#endif
