/* A GPU's limits from a JSON file, whose keys tl-model(1) lists. */
#ifndef TL_MODEL_ARCH_FILE_H
#define TL_MODEL_ARCH_FILE_H

#include "model/gpu.h"

/* The GPU lies in `arena`. NULL on failure. */
const tl_gpu *tl_read_arch_file(const char *path, tl_arena *arena, tl_error *error);

#endif
