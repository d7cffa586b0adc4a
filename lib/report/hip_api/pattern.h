/* A Perl-style regular expression, translated for the C library. What cannot be translated, which
 * is chiefly lookahead and lookbehind, is refused. */
#ifndef TL_REPORT_HIP_API_PATTERN_H
#define TL_REPORT_HIP_API_PATTERN_H

#include "base/error.h"

typedef struct tl_pattern tl_pattern;

/* NULL, with a usage error that names `option`, if the text is no such expression. */
tl_pattern *tl_pattern_new(const char *text, const char *option, tl_error *error);

/* Accepts NULL. */
void tl_pattern_free(tl_pattern *pattern);

bool tl_pattern_occurs(const tl_pattern *pattern, const char *subject);

#endif
