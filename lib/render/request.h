/* What every renderer does before and after its own work: read a book, keep the sheets that were
 * asked for, and hand the book on. */
#ifndef TL_RENDER_REQUEST_H
#define TL_RENDER_REQUEST_H

#include "stream/book.h"
#include "stream/choice.h"

/* All zeros is the default. The holder frees it. */
typedef struct {
    tl_filter_settings filter;
    tl_words sheets;
    bool pass;
    tl_words files;
    const char *const *layouts; /* for tl-perf, should it be started; NULL, or ending in NULL */
} tl_render_request;

/* --pass, which fills a tl_render_request. */
extern const tl_option tl_render_pass_options[];

/* Reads the request's files into an empty book. If it names sheets, only those stay, in its order;
 * one that is not there is an error. `to_file` says that the result goes elsewhere than standard
 * output, which --pass needs. */
bool tl_render_read(const tl_render_request *request, bool to_file, tl_book *book, tl_error *error);

/* Under --pass, writes the book to standard output. Call it once the result is in place. */
bool tl_render_pass(const tl_render_request *request, const tl_book *book, tl_error *error);

/* Whether -o names a file. */
bool tl_render_has_file(const tl_render_request *request);

/* Fails if the result would go to a terminal. `example` is a file name for the message. */
bool tl_render_avoid_terminal(const tl_render_request *request, const char *example,
                              tl_error *error);

void tl_render_request_free(tl_render_request *request);

#endif
