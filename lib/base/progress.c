#include "base/progress.h"

#include <errno.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/buffer.h"

#define CLEAR_LINE "\r\033[K"

static const double first_delay_s = 1;
static const double period_s = 0.2;

static double now_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void tl_progress_begin(tl_progress *progress, uint64_t total_bytes) {
    const char *terminal = getenv("TERM");
    if (!isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0))
        return;
    double now = now_s();
    *progress = (tl_progress){true, false, total_bytes, now, now + first_delay_s};
}

static void draw(const tl_progress *progress, uint64_t done_bytes, double elapsed_s) {
    double done_mb = (double)done_bytes / 1e6;
    double total_mb = (double)progress->total_bytes / 1e6;
    double rate = done_mb / elapsed_s;
    tl_buffer line = {0};
    tl_put_format(&line, CLEAR_LINE "%s: %.0f", program_invocation_short_name, done_mb);
    if (total_mb >= done_mb && rate > 0)
        tl_put_format(&line, " of %.0f MB, %.0f MB/s, %.0f s left", total_mb, rate,
                      (total_mb - done_mb) / rate);
    else
        tl_put_format(&line, " MB, %.0f MB/s", rate);
    fputs(tl_buffer_string(&line), stderr);
    tl_buffer_free(&line);
}

void tl_progress_update(tl_progress *progress, uint64_t done_bytes, bool finished) {
    if (!progress->enabled)
        return;
    double now = now_s();
    if (finished) {
        if (progress->visible)
            fputs(CLEAR_LINE, stderr);
        *progress = (tl_progress){0};
    } else if (now >= progress->due_s) {
        draw(progress, done_bytes, now - progress->started_s);
        progress->visible = true;
        progress->due_s = now + period_s;
    }
}
