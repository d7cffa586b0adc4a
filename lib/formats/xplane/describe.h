/* An instruction as tags, so that later stages need no HLO. docs/jax.md lists the tags. */
#ifndef TL_FORMATS_XPLANE_DESCRIBE_H
#define TL_FORMATS_XPLANE_DESCRIBE_H

#include "formats/xplane/program.h"

/* The list of programs owns it. */
typedef struct tl_hlo_description {
    tl_text target;                             /* of a custom call; else empty */
    tl_text tags;                               /* each with a tab before it */
    const struct tl_hlo_collective *collective; /* NULL if it is none */
} tl_hlo_description;

/* NULL if the program has no such instruction. A damaged one has no tags. */
const tl_hlo_description *tl_hlo_describe(tl_hlo_programs *programs, tl_hlo_program *program,
                                          tl_text name);

/* Appends the tags that PyTorch gives the kernel of a collective, as one device sees them. */
void tl_put_hlo_membership(tl_buffer *tags, const struct tl_hlo_collective *collective,
                           tl_text module, tl_text instruction, int64_t device);

#endif
