/* Python frames in results that people share. A frame is named FILE.py(LINE): FUNCTION. The
 * profiler gives FILE from the package's root if it can, and else as an absolute path on the user's
 * machine. */
#ifndef TL_RENDER_FRAMES_H
#define TL_RENDER_FRAMES_H

#include "table/sheet.h"

/* The text, in which each frame with an absolute path keeps only its file's name. */
tl_text tl_hide_frame_folders(tl_text text, tl_arena *arena);

/* The same for every cell, except the whole call stacks that --include-call-stack asks for. */
void tl_sheet_hide_frame_folders(tl_sheet *sheet);

#endif
