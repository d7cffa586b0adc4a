/* The table of pseudo ops: added ops that give some kernels a name and a model of their own. */
#ifndef TL_TREE_SERVING_RULES_H
#define TL_TREE_SERVING_RULES_H

#include "tree/serving/edit.h"
#include "tree/serving/search.h"

enum { TL_MOST_CLUES = 3, TL_MOST_PICKS = 2 };

typedef enum {
    TL_ISOLATE, /* between one kernel's launch and what made it */
    TL_WRAP,    /* between the host and its children */
    TL_ABOVE,   /* between the host and its parent */
} tl_insertion;

/* One pseudo op on its way into the tree. Events are known by their place in tree order. */
typedef struct {
    tl_editor *editor;
    uint32_t donor;
    uint32_t kernel; /* for an isolating op */
    size_t index;    /* among the kernels of its host; for the other kinds, among the hosts */
    const tl_indices *clues; /* what the rule's clues found */
    tl_buffer name, tags;
} tl_pseudo_op;

typedef struct {
    const char *name;
    /* May be NULL. Appends to the name and the tags. */
    void (*describe)(tl_pseudo_op *op);
    /* For an isolating op: the host's GPU events that each get one, by start. */
    tl_pattern events;
    bool only_if_single;
} tl_pseudo_pick;

typedef struct {
    tl_pattern host;
    tl_insertion insertion;
    tl_pattern if_present, if_absent; /* anywhere in the tree */
    /* The op that lends its arguments is one of these, or else the host. */
    tl_pattern ancestor, descendant;
    bool only_if_leaf; /* the host launches through no other op */
    bool by_thread;    /* hosts go by thread and start, rather than by name and start */
    tl_pseudo_pick picks[TL_MOST_PICKS]; /* one that finds nothing ends the list */
    tl_pattern clues[TL_MOST_CLUES];
} tl_pseudo_rule;

/* In the order in which they run. The list ends with a row of zeros. */
extern const tl_pseudo_rule tl_pseudo_rules[];

/* apply.c. The editor's forest is ordered before and after. */
void tl_apply_pseudo_rule(const tl_pseudo_rule *rule, tl_editor *editor);

#endif
