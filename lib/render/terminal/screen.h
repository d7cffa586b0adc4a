/* Lines of text for a terminal of a known width.
 *
 * Text from the input is made printable (render/spell.h) on its way in. */
#ifndef TL_RENDER_TERMINAL_SCREEN_H
#define TL_RENDER_TERMINAL_SCREEN_H

#include "base/output.h"

typedef struct {
    tl_output output;
    size_t width;
    bool coloured, begun;
    tl_buffer text; /* what the next tl_screen_field() or tl_screen_paragraph() prints */
    tl_buffer printable;
} tl_screen;

/* The parameters of the terminal's escape sequence. */
typedef const char *tl_ink;
#define TL_INK_PLAIN ""
#define TL_INK_BOLD "1"
#define TL_INK_FAINT "2"
#define TL_INK_WARNING "33"
#define TL_INK_BAR "36"

/* `path` is as for tl_output_open(). Close it even on failure. Widths follow wcwidth(), so this
 * sets the process's LC_CTYPE to C.UTF-8: call it while no other thread runs. */
bool tl_screen_open(tl_screen *screen, const char *path, tl_error *error);
bool tl_screen_close(tl_screen *screen, tl_error *error);

/* The number of cells that `screen->text` would fill. Empties it. */
size_t tl_screen_measure(tl_screen *screen);

typedef enum {
    TL_FIT_LEFT,
    TL_FIT_RIGHT,
    TL_FIT_TAIL,     /* on the left, and cut at its start, as suits a path */
    TL_FIT_OVERFLOW, /* on the left, and never cut */
} tl_fit;

/* Prints `screen->text` padded or cut to `width`, and empties it. */
void tl_screen_field(tl_screen *screen, size_t width, tl_fit fit, tl_ink ink);

/* Prints `screen->text` as wrapped lines, and empties it. The first line starts with `lead`, and
 * the others with as many blanks. */
void tl_screen_paragraph(tl_screen *screen, const char *lead, tl_ink ink);

void tl_screen_blanks(tl_screen *screen, size_t count);

/* Ends the line, without its trailing blanks. */
void tl_screen_end_line(tl_screen *screen);

/* Leaves an empty line, unless nothing has been printed yet. */
void tl_screen_gap(tl_screen *screen);

#endif
