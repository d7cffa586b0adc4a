#include "render/terminal/screen.h"

#include <locale.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#include "base/utf8.h"
#include "render/spell.h"

enum { USUAL_WIDTH = 100, LEAST_WIDTH = 20, GREATEST_WIDTH = 10000, WIDEST_PARAGRAPH = 120 };

static size_t terminal_width(bool on_terminal) {
    int64_t columns = 0;
    struct winsize size;
    if (!tl_parse_integer(tl_text_of(getenv("COLUMNS")), &columns) || columns <= 0)
        columns = on_terminal && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
    return columns ? (size_t)TL_MIN(TL_MAX(columns, LEAST_WIDTH), GREATEST_WIDTH) : USUAL_WIDTH;
}

bool tl_screen_open(tl_screen *screen, const char *path, tl_error *error) {
    /* The stream is UTF-8 whatever the user's locale, and wcwidth() has to know. */
    setlocale(LC_CTYPE, "C.UTF-8");
    bool on_terminal = tl_output_is_terminal(path);
    *screen = (tl_screen){
        .width = terminal_width(on_terminal),
        .coloured = on_terminal && !tl_text_of(getenv("NO_COLOR")).size &&
                    !tl_text_is(tl_text_of(getenv("TERM")), "dumb"),
    };
    return tl_output_open(&screen->output, path, error);
}

bool tl_screen_close(tl_screen *screen, tl_error *error) {
    tl_buffer_free(&screen->text);
    tl_buffer_free(&screen->printable);
    return tl_output_close(&screen->output, error);
}

static tl_text take_text(tl_screen *screen) {
    screen->printable.size = 0;
    tl_put_legible(&screen->printable, tl_buffer_text(&screen->text), TL_KEEP_PRINTABLE);
    screen->text.size = 0;
    return tl_buffer_text(&screen->printable);
}

/* The longest start of printable text that fits in `room` cells; `*width` is what it fills. */
static tl_text part_within(tl_text text, size_t room, size_t *width) {
    size_t size = 0;
    for (*width = 0; size < text.size;) {
        uint32_t code = 0;
        size_t step = tl_utf8_decode(text.data + size, tl_text_end(text), &code);
        int cells = wcwidth((wchar_t)code);
        size_t needed = cells < 0 ? 1 : (size_t)cells;
        if (needed > room - *width)
            break;
        *width += needed;
        size += TL_MAX(step, 1);
    }
    return tl_text_first(text, size);
}

/* The same for its end. */
static tl_text end_within(tl_text text, size_t room, size_t *width) {
    for (part_within(text, SIZE_MAX, width); *width > room;) {
        size_t dropped;
        text = tl_text_after(text, part_within(text, TL_MAX(*width - room, 2), &dropped).size);
        *width -= dropped;
    }
    return text;
}

size_t tl_screen_measure(tl_screen *screen) {
    size_t width;
    part_within(take_text(screen), SIZE_MAX, &width);
    return width;
}

static void put_inked(tl_screen *screen, tl_text text, const char *suffix, tl_ink ink) {
    tl_buffer *line = &screen->output.buffer;
    bool inked = screen->coloured && *ink && text.size;
    if (inked)
        tl_put_format(line, "\033[%sm", ink);
    tl_put(line, text);
    tl_put_string(line, suffix);
    if (inked)
        tl_put_string(line, "\033[0m");
}

void tl_screen_blanks(tl_screen *screen, size_t count) {
    memset(tl_buffer_reserve(&screen->output.buffer, count), ' ', count);
    screen->output.buffer.size += count;
}

void tl_screen_field(tl_screen *screen, size_t width, tl_fit fit, tl_ink ink) {
    tl_text text = take_text(screen);
    size_t filled;
    tl_text part = part_within(text, fit == TL_FIT_OVERFLOW ? SIZE_MAX : width, &filled);
    bool cut = part.size < text.size && width;
    bool cut_start = cut && fit == TL_FIT_TAIL;
    if (cut)
        part = (cut_start ? end_within : part_within)(text, width - 1, &filled);
    size_t spare = width - TL_MIN(width, filled + cut);
    tl_screen_blanks(screen, fit == TL_FIT_RIGHT ? spare : 0);
    tl_put_string(&screen->output.buffer, cut_start ? "…" : "");
    put_inked(screen, part, cut && !cut_start ? "…" : "", ink);
    tl_screen_blanks(screen, fit == TL_FIT_RIGHT ? 0 : spare);
}

void tl_screen_paragraph(tl_screen *screen, const char *lead, tl_ink ink) {
    size_t indent = strlen(lead);
    size_t room = TL_MAX(TL_MIN(screen->width, WIDEST_PARAGRAPH), indent + 2) - indent;
    tl_text rest = tl_text_trim(take_text(screen));
    for (bool first = true; rest.size; first = false) {
        size_t filled;
        tl_text line = part_within(rest, room, &filled);
        const char *blank = line.size < rest.size ? memrchr(line.data, ' ', line.size + 1) : NULL;
        if (blank)
            line = tl_text_between(line.data, blank);
        put_inked(screen, tl_text_of(first ? lead : ""), "", ink);
        tl_screen_blanks(screen, first ? 0 : indent);
        put_inked(screen, line, "", ink);
        tl_screen_end_line(screen);
        rest = tl_text_trim(tl_text_after(rest, line.size));
    }
}

void tl_screen_end_line(tl_screen *screen) {
    tl_buffer *line = &screen->output.buffer;
    while (line->size && line->data[line->size - 1] == ' ')
        line->size--;
    tl_put_char(line, '\n');
    screen->begun = true;
}

void tl_screen_gap(tl_screen *screen) {
    if (screen->begun)
        tl_screen_end_line(screen);
}
