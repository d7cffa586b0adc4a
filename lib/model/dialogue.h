/* A child process that answers each line with a line. All zeros is one that is not started. */
#ifndef TL_MODEL_DIALOGUE_H
#define TL_MODEL_DIALOGUE_H

#include <sys/types.h>

#include "base/buffer.h"

typedef struct {
    pid_t child;
    int questions, answers; /* descriptors */
    tl_buffer received;
    size_t answered; /* how much of that has been handed out */
} tl_dialogue;

bool tl_dialogue_start(tl_dialogue *dialogue, const char *const *argv, tl_error *error);

/* `question` ends with a newline. The answer has none, and lasts until the next question. */
bool tl_dialogue_ask(tl_dialogue *dialogue, tl_text question, int64_t timeout_s, tl_text *answer,
                     tl_error *error);

/* Closes the child's input, and ends the child unless it then leaves promptly. */
void tl_dialogue_end(tl_dialogue *dialogue);

#endif
