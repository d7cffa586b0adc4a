#include "account/annotate.h"

#include "account/category.h"
#include "account/labels.h"
#include "base/task.h"
#include "model/tagged.h"
#include "stream/warning.h"

static const tl_warning_type unusable = {
    "unusable-shapes", "ops with missing or unusable arguments have no figures", "op",
    "the sheet coverage of tl-perf gives each op's reason"};

/* Labels need the whole source, so its lines wait. In the spool, this comes before each. */
typedef struct {
    uint32_t size;
    uint32_t kind; /* of its event, or TL_KIND_OTHER */
} heading;

typedef struct {
    tl_op_set set;
    tl_kernel_rules rules;
    tl_output *output;
    tl_builder *builder;
    tl_spool lines;
    tl_buffer line;
} annotator;

/* The tags of one source. */
typedef struct {
    tl_account account;
    tl_costs costs;
    tl_labeller *labeller;
    tl_op_categories categories;
    tl_strings keys;            /* all that an op's tags depend on */
    TL_VECTOR(tl_text) spelled; /* by the id of the key */
    tl_warning failures;
    tl_arena arena;
} tagger;

static void put_op_tags(tagger *tags, uint32_t node, tl_buffer *out) {
    const tl_op_model *model = tl_costs_of(&tags->costs, node);
    tl_cost cost = model->cost;
    cost.category = tl_op_category(&tags->categories, node);
    /* A later stage believes a category, and would not part this op's kernels again. */
    if (tl_text_is(cost.category, TL_MIXED_CATEGORY))
        cost.category = TL_ABSENT;
    const void *key[] = {model, cost.category.data};
    tl_id id = tl_intern(&tags->keys, TL_BYTES_OF(key));
    if (id == tags->spelled.count) {
        size_t start = out->size;
        tl_put_cost_tags(out, &cost, model->op.tags);
        TL_PUSH(tags->spelled,
                tl_arena_copy(&tags->arena, tl_text_after(tl_buffer_text(out), start)));
    } else {
        tl_put(out, tags->spelled.items[id]);
    }
    if (cost.failure.data && !cost.unrecordable && !tags->failures.count++)
        tags->failures.detail = tl_arena_format(&tags->arena, "%.*s: %.*s",
                                                TL_BRIEF(model->op.name), TL_SPELL(cost.failure));
}

/* A value that is one word needs no quotes, which makes work=GEMM easy to match. */
static void put_label(tl_buffer *out, const char *key, tl_text value) {
    bool is_word = true;
    for (size_t i = 0; i < value.size; i++)
        is_word &=
            tl_is_letter(value.data[i]) || tl_is_digit(value.data[i]) || value.data[i] == '_';
    (is_word ? tl_put_tag : tl_put_tag_text)(out, key, value);
}

static void put_labels(tagger *tags, uint32_t event, tl_text line, tl_buffer *out) {
    for (tl_label label = 0; label < TL_LABEL_COUNT; label++) {
        tl_id value = tl_label_is_tag(label) ? tl_label_of(tags->labeller, label, event) : TL_NONE;
        if (value == TL_NONE)
            continue;
        size_t start = out->size;
        put_label(out, tl_label_name(label), tl_string(&tags->account.labels, value));
        tl_text written =
            tl_text_after(tl_buffer_text(out), start + strlen(tl_label_name(label)) + 2);
        if (tl_text_equal(tl_tag_find(line, tl_label_name(label)), written))
            out->size = start;
    }
}

static void write_lines(annotator *self, tagger *tags, tl_error *error) {
    const tl_trace *trace = tags->account.trace;
    tl_buffer *out = &self->output->buffer;
    uint32_t next_op = 0;
    uint32_t next_event = 0;
    for (uint64_t at = 0;
         at < tl_spool_size(&self->lines) && tl_output_drain(self->output, error);) {
        heading head;
        tl_text line = tl_spool_read(&self->lines, at, sizeof head, error);
        if (!line.data)
            return;
        memcpy(&head, line.data, sizeof head);
        line = tl_spool_read(&self->lines, at + sizeof head, head.size, error);
        at += sizeof head + head.size;
        tl_put(out, line);
        if (head.kind == TL_KIND_OP) {
            while (tl_node_at(trace, next_op)->kind != TL_KIND_OP)
                next_op++;
            put_op_tags(tags, next_op++, out);
        } else if (tl_kind_is_gpu(head.kind)) {
            put_labels(tags, next_event++, line, out);
        }
        tl_put_char(out, '\n');
    }
}

static bool take_trace(void *context, tl_trace *trace, tl_error *error) {
    annotator *self = context;
    tagger tags = {.costs = {trace, self->set}, .failures = {&unusable}};
    tl_account_open(&tags.account, trace, &self->rules, tl_may_use_threads(0));
    tags.labeller = tl_labeller_open(&tags.account, &tags.costs, 0);
    tags.categories = (tl_op_categories){&tags.account, &tags.costs};
    write_lines(self, &tags, error);
    /* The warning is not put in the stream, because tl-perf makes its own from the same ops. */
    if (tags.failures.count)
        tl_warn(&self->line, 0, tl_text_of(trace->input), &tags.failures);
    tl_spool_free(&self->lines);
    tl_op_categories_free(&tags.categories);
    tl_labeller_close(tags.labeller);
    tl_costs_free(&tags.costs);
    tl_account_close(&tags.account);
    tl_strings_free(&tags.keys);
    TL_RELEASE(tags.spelled);
    tl_arena_free(&tags.arena);
    return !error->failed;
}

static bool take_line(void *context, const tl_line *line, tl_error *error) {
    annotator *self = context;
    heading head = {.kind = line->kind == TL_LINE_EVENT ? line->event.kind : TL_KIND_OTHER};
    self->line.size = 0;
    tl_put(&self->line, TL_BYTES_OF(head));
    tl_put_line(&self->line, line);
    head.size = (uint32_t)(--self->line.size - sizeof head);
    memcpy(self->line.data, &head, sizeof head);
    return tl_spool_append(&self->lines, tl_buffer_text(&self->line), error) &&
           tl_sink_put(tl_builder_sink(self->builder), line, error);
}

bool tl_annotate(tl_words files, tl_load_settings load, const tl_account_settings *settings,
                 tl_op_set set, tl_output *output, tl_error *error) {
    annotator self = {set, .output = output, .lines = {load.tree.memory_limit}};
    self.builder =
        tl_builder_open((tl_trace_content){.frames = true, .idle = true}, take_trace, &self);
    load = tl_load_for_account(load, settings);
    if (!settings->kernel_rules || tl_kernel_rules_read(&self.rules, settings->kernel_rules, error))
        tl_load_tree(files, &load, (tl_sink){take_line, &self}, error);
    tl_builder_close(self.builder);
    tl_kernel_rules_free(&self.rules);
    tl_spool_free(&self.lines);
    tl_buffer_free(&self.line);
    return !error->failed;
}
