/* Large blocks of memory, for base/memory.c. Each is a mapping of its own.
 *
 * Past a budget they lie in temporary files, of which a thread keeps only the latest pages mapped.
 * So a large trace needs room on disk, and otherwise uses only memory that nothing else wants. */
#ifndef TL_BASE_PAGES_H
#define TL_BASE_PAGES_H

#include <stdbool.h>
#include <stddef.h>

/* Makes a block of zeros from NULL, or else enlarges one. NULL if there is no room. */
void *tl_pages_resize(void *block, size_t size);

/* Whether this made the block. */
bool tl_pages_hold(const void *block);

void tl_pages_free(void *block);

/* Whether the files are so large that the thread which lets their pages go must not wait for a CPU.
 */
bool tl_pages_need_a_cpu(void);

/* Lets the whole pages in a range leave memory. Those of a mapped input stay readable; any others
 * may lose their content. */
void tl_discard(void *part, size_t size);

/* $TMPDIR, or /tmp. */
const char *tl_temporary_folder(void);

#endif
