#include "index/analyse.h"

#include <fcntl.h>
#include <unistd.h>

#include "index/rows.h"

/* The last line that the stages wrote, without the name of the program and that of the file. */
static void take_reason(int log, const char *path, tl_error *refusal) {
    char tail[sizeof refusal->text];
    off_t size = lseek(log, 0, SEEK_END);
    ssize_t count = pread(log, tail, sizeof tail, TL_MAX(size - (off_t)sizeof tail, 0));
    tl_text line = tl_text_trim((tl_text){tail, (size_t)TL_MAX(count, 0)});
    const char *newline = tl_text_find_last(line, "\n");
    line = newline ? tl_text_between(newline + 1, tl_text_end(line)) : line;
    const char *colon = tl_text_starts(line, "tl-") ? tl_text_find(line, ": ") : NULL;
    line = colon ? tl_text_between(colon + 2, tl_text_end(line)) : line;
    tl_error own = *refusal;
    line = own.text[0] ? tl_text_of(own.text) : line;
    if (tl_text_starts(line, path))
        line = tl_text_trim(tl_text_after(line, strlen(path) + 1));
    *refusal = (tl_error){0};
    tl_fail(refusal, "%.*s", TL_SPELL(line));
}

bool tl_index_analyse(const char *path, tl_book *book, tl_error *refusal, tl_error *error) {
    const char *option = "--enable-kernel-summary";
    int log = tl_temporary_open(error);
    if (log < 0)
        return false;
    int messages = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(log, STDERR_FILENO);
    tl_book_read(book, (tl_words){&path, 1}, &(tl_needs){.perf_options = {&option, 1}}, refusal);
    dup2(messages, STDERR_FILENO);
    close(messages);
    if (refusal->failed)
        take_reason(log, path, refusal);
    else if (!tl_index_suits(book))
        tl_fail(refusal, "it has none of the sheets of a performance report");
    close(log);
    return true;
}
