/* What the name of an output file promises. */
#ifndef TL_BASE_SUFFIX_H
#define TL_BASE_SUFFIX_H

#include "base/error.h"
#include "base/text.h"

/* Bits, so that a program can state all that it writes. */
enum {
    TL_FILE_STREAM = 1 << 0,
    TL_FILE_WORKBOOK = 1 << 1,
    TL_FILE_PAGE = 1 << 2,
    TL_FILE_MARKDOWN = 1 << 3,
    TL_FILE_CSV = 1 << 4,
    TL_FILE_TSV = 1 << 5,
    TL_FILE_JSON = 1 << 6,
    TL_FILE_PYTHON = 1 << 7,
    TL_FILE_TEXT = 1 << 8,
    TL_FILE_JSON_LINES = 1 << 9,
    TL_FILE_FOREIGN = 1 << 10, /* no program writes it */
    TL_FILE_ANY = TL_FILE_FOREIGN - 1,
    TL_FILE_OBJECTS = TL_FILE_JSON | TL_FILE_JSON_LINES, /* what tl-json writes */
    /* What tl_output_open_events() makes of events. */
    TL_FILE_EVENTS = TL_FILE_STREAM | TL_FILE_OBJECTS,
    /* What tl_output_open_sheets() makes of sheets. */
    TL_FILE_SHEETS =
        TL_FILE_EVENTS | TL_FILE_WORKBOOK | TL_FILE_PAGE | TL_FILE_MARKDOWN | TL_FILE_CSV,
};

typedef struct {
    unsigned bit; /* 0 if the name promises nothing */
    const char *name;
    const char *const *suffixes;
    const char *const *renderer; /* the command that makes it of sheets; or NULL */
} tl_file_type;

/* Case and a final .gz make no difference. `path` may be NULL. */
const tl_file_type *tl_file_type_of(const char *path);

bool tl_is_gzip_name(const char *path);

/* How the files end that a search of a folder takes for traces, less .gz or .zst. The forms that
 * say most come first. */
extern const char *const tl_trace_suffixes[];
bool tl_is_trace_name(const char *path);

/* A usage error if the name promises none of `types`. All but a workbook count as text. */
bool tl_check_suffix(const char *path, unsigned types, tl_error *error);

#endif
