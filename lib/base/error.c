#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/utf8.h"

enum { LONGEST_MESSAGE = 2048, LONGEST_ESCAPE = 4 };

void tl_error_set(tl_error *error, int status, const char *format, ...) {
    if (error->failed)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    error->failed = true;
    error->status = status;
}

/* Like standard error itself, this is no argument of the functions that print. */
static _Thread_local struct {
    void (*take)(void *context, const char *text);
    void *context;
} diversion;

void tl_divert_messages(void (*take)(void *context, const char *text), void *context) {
    diversion.take = take;
    diversion.context = context;
}

bool tl_messages_are_diverted(void) {
    return diversion.take != NULL;
}

/* Uses no heap, because it also reports that the heap is exhausted. */
void tl_message(const char *format, ...) {
    char text[LONGEST_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (diversion.take) {
        diversion.take(diversion.context, text);
        return;
    }

    char safe[LONGEST_MESSAGE * LONGEST_ESCAPE + 1];
    char *out = safe;
    const char *end = text + strlen(text);
    for (const char *at = text; at < end;) {
        size_t size = tl_utf8_printable(at, end);
        if (size) {
            out = mempcpy(out, at, size);
            at += size;
        } else {
            out += snprintf(out, LONGEST_ESCAPE + 1, "\\x%02x", (unsigned char)*at++);
        }
    }
    *out = '\0';
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, safe);
}

int tl_exit_status(const tl_error *error) {
    if (error->text[0])
        tl_message("%s", error->text);
    return error->status;
}
