/* Matching the name of a kernel or an op by its words.
 *
 * A name, demangled or not, has three parts: its namespaces, the function's own name, and its
 * arguments (of the template and of the call). A word ends at punctuation, between a letter and a
 * digit, and before a capital that starts a word: s16816gemm_RMSNorm is s 16816 gemm rms norm.
 *
 * A pattern is up to eight clauses, separated by spaces, all of which must hold:
 *
 *     rms_norm     these whole words in the own name, in any case, joined or not
 *     a|b          either term
 *     *gemm gemv*  the term may start, or end, inside a word
 *     ^mm$         it starts, or ends, the own name
 *     a|b::        in the namespaces
 *     <a|b>        in the arguments
 *     !a|b         neither; also !a:: and !<a>
 */
#ifndef TL_ACCOUNT_WORDS_H
#define TL_ACCOUNT_WORDS_H

#include "base/memory.h"
#include "base/text.h"

/* Patterns come from the program's own tables, which must keep to these limits. */
enum { TL_MAX_PATTERNS = 512, TL_MAX_PATTERN_NODES = UINT16_MAX };

/* Patterns, numbered from 0 in the order added. All zeros is an empty one; the holder frees it. */
typedef struct {
    TL_VECTOR(struct tl_trie_node) nodes;
    TL_VECTOR(struct tl_pattern_term) terms;
    TL_VECTOR(struct tl_pattern) patterns;
} tl_matcher;

void tl_matcher_free(tl_matcher *matcher);

/* If no pattern fits a name, those added with `unwraps` are tried again, with the words of the
 * arguments counted as the function's own. That finds what a generic wrapper runs. */
void tl_matcher_add(tl_matcher *matcher, const char *pattern, bool unwraps);

/* The first pattern that fits, or TL_NONE. Linear in the name, and safe on several threads. */
uint32_t tl_matcher_find(const tl_matcher *matcher, tl_text name);

#endif
