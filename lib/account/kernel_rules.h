/* A user's own rules for kernel names, from --kernel-rules. */
#ifndef TL_ACCOUNT_KERNEL_RULES_H
#define TL_ACCOUNT_KERNEL_RULES_H

#include "base/arena.h"
#include "base/memory.h"

typedef struct {
    tl_text work;
    const char *pattern;
} tl_kernel_rule;

/* All zeros is no rules. It owns its texts; the holder frees it. */
typedef struct {
    tl_kernel_rule *items;
    size_t count, capacity;
    tl_arena arena;
} tl_kernel_rules;

/* Each line is a kind of work, blanks, and a pattern (base/text.h) for the whole name. Empty lines
 * and those that start with # are passed over. */
bool tl_kernel_rules_read(tl_kernel_rules *rules, const char *path, tl_error *error);
void tl_kernel_rules_free(tl_kernel_rules *rules);

/* The first rule that fits, or NULL. Accepts NULL. */
const tl_kernel_rule *tl_kernel_rule_for(const tl_kernel_rules *rules, tl_text name);

#endif
