#include "account/evidence.h"
#include "account/parts.h"
#include "base/map.h"
#include "tree/lineage.h"

/* What is the same for all the events of one kind, name and tags. */
typedef struct {
    tl_own_evidence own;
    tl_id stated_work, stated_rule; /* the user's; TL_NONE for none */
    tl_gpu_class stated_class;      /* TL_CLASS_COUNT for none */
    bool is_of_library;
    /* The last verdict, since like events mostly come from like ops. */
    tl_kernel_work verdict;
    tl_id verdict_rule;
} kernel_facts;

/* A host node with GPU events below it. */
typedef struct {
    uint32_t end;
    tl_op_work says;
    tl_lineage lineage;
} open_node;

typedef struct {
    tl_account *account;
    const tl_kernel_rules *rules;
    tl_kernel_names kernel_names;
    tl_op_names op_names;
    tl_map kernel_of[TL_KIND_COUNT];
    TL_VECTOR(kernel_facts) kernels;
    tl_map op_of_name;
    TL_VECTOR(tl_op_work) ops;
    TL_VECTOR(open_node) open;
    tl_arena arena;
} classifier;

static tl_id label_of(tl_account *account, const char *text) {
    return text ? tl_intern(&account->labels, tl_text_of(text)) : TL_NONE;
}

static kernel_facts examine(classifier *self, const tl_node *event) {
    tl_account *account = self->account;
    tl_text name = tl_string(&account->trace->strings, event->name);
    tl_text tags = tl_string(&account->trace->strings, event->tags);
    kernel_facts facts = {tl_own_evidence_of(&self->kernel_names, event->kind, name, tags),
                          TL_NONE,
                          TL_NONE,
                          tl_class_named(tl_tag_text(tags, "class", &self->arena)),
                          tl_is_of_collective_library(name),
                          .verdict_rule = TL_NONE};
    const tl_kernel_rule *rule = tl_kernel_rule_for(self->rules, name);
    tl_text work = rule ? rule->work : tl_tag_text(tags, "work", &self->arena);
    if (work.size) {
        facts.stated_work = tl_intern(&account->labels, work);
        facts.stated_rule = label_of(account, rule ? rule->pattern : "tag");
    }
    return facts;
}

static kernel_facts *kernel_of(classifier *self, const tl_node *event) {
    tl_map *known = &self->kernel_of[event->kind];
    uint32_t place = tl_map_get(known, tl_pair(event->name, event->tags));
    if (place == TL_NONE) {
        tl_map_set(known, tl_pair(event->name, event->tags), place = (uint32_t)self->kernels.count);
        kernel_facts facts = examine(self, event);
        TL_PUSH(self->kernels, facts);
    }
    return &self->kernels.items[place];
}

static tl_op_work op_work_of(classifier *self, const tl_node *op) {
    uint32_t place = tl_map_get(&self->op_of_name, op->name);
    if (place == TL_NONE) {
        tl_map_set(&self->op_of_name, op->name, place = (uint32_t)self->ops.count);
        TL_PUSH(self->ops, tl_work_of_op(&self->op_names,
                                         tl_string(&self->account->trace->strings, op->name)));
    }
    return self->ops.items[place];
}

/* tl-model writes both work and class, and a filter may change either. So a tag counts only where
 * it differs from what tl finds, and the class otherwise follows the work. */
static void judge(classifier *self, tl_node *node, tl_op_work op) {
    tl_account_event *event = &self->account->events[node->first_gpu];
    kernel_facts *facts = kernel_of(self, node);
    tl_kernel_work found = tl_weigh(facts->own, op);
    if (found.rule != facts->verdict.rule)
        facts->verdict_rule = label_of(self->account, found.rule);
    facts->verdict = found;
    bool is_stated = facts->stated_work != TL_NONE && facts->stated_work != found.work;
    event->work = is_stated ? facts->stated_work : found.work;
    event->rule = is_stated ? facts->stated_rule : facts->verdict_rule;
    node->work = (uint8_t)TL_MIN(event->work, TL_WORK_OTHER);
    tl_gpu_class found_class = tl_class_of_work(found.work);
    bool states_class = facts->stated_class != TL_CLASS_COUNT && facts->stated_class != found_class;
    node->gpu_class = (uint8_t)(states_class                  ? facts->stated_class
                                : event->work < TL_WORK_COUNT ? tl_class_of_work(event->work)
                                                              : found_class);
    event->gpu_class = node->gpu_class;
    node->flags |=
        node->gpu_class == TL_CLASS_COMM && facts->is_of_library ? TL_NODE_COLLECTIVE : 0;
}

static void set_lineage(tl_account_event *event, const tl_node *node, tl_lineage lineage) {
    event->op = lineage.op;
    event->launcher = node->flags & TL_NODE_COLLECTIVE ? TL_NONE
                      : lineage.launcher == TL_NONE    ? node->parent
                                                       : lineage.launcher;
}

void tl_account_classify(tl_account *account, tl_trace *trace, const tl_kernel_rules *rules) {
    classifier self = {account, rules, tl_kernel_names_new(), tl_op_names_new()};
    for (uint32_t index = 0, event = 0; event < trace->gpu.count; index++) {
        tl_node *node = &trace->nodes.items[index];
        if (node->end <= trace->gpu.items[event]) {
            index = node->end - 1;
            continue;
        }
        while (self.open.count && TL_LAST(self.open).end <= index)
            self.open.count--;
        open_node around =
            self.open.count ? TL_LAST(self.open) : (open_node){0, TL_NO_OP_WORK, TL_NO_LINEAGE};
        if (tl_kind_is_gpu(node->kind)) {
            judge(&self, node, around.says);
            set_lineage(&account->events[event++], node, around.lineage);
            continue;
        }
        if (node->kind == TL_KIND_OP && !(node->flags & TL_NODE_PSEUDO))
            around.says = tl_op_work_within(around.says, op_work_of(&self, node));
        TL_PUSH(self.open, (open_node){node->end, around.says,
                                       tl_lineage_below(trace, around.lineage, index)});
    }
    tl_kernel_names_free(&self.kernel_names);
    tl_op_names_free(&self.op_names);
    for (tl_kind kind = 0; kind < TL_KIND_COUNT; kind++)
        tl_map_free(&self.kernel_of[kind]);
    TL_RELEASE(self.kernels);
    tl_map_free(&self.op_of_name);
    TL_RELEASE(self.ops);
    TL_RELEASE(self.open);
    tl_arena_free(&self.arena);
}
