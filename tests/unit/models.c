/* The tables are sound, and no arguments make a model give an impossible figure. */
#include "check.h"
#include "model/gpu.h"
#include "model/model.h"
#include "model/ops.h"
#include "model/triton.h"

enum { CALLS_PER_MODEL = 150, MOST_ARGUMENTS = 26 };

static void check_that_of(const char *name, bool holds) {
    check_that(holds, name, __FILE__, __LINE__);
}

static void check_order(const tl_op_table *table) {
    for (size_t i = 1; i < table->count; i++)
        check_that_of(table->rows[i].name,
                      strcmp(table->rows[i - 1].name, table->rows[i].name) < 0);
}

static void check_rows(const tl_op_table *table, tl_arena *arena) {
    check_order(table);
    for (const tl_op_row *row = table->rows; row < table->rows + table->count; row++) {
        tl_text name = tl_text_of(row->name);
        const tl_model *model = tl_model_named(tl_text_of(row->value));
        check_that_of(row->name, model && tl_model_for(name) == model);
        tl_cost cost = tl_op_cost(&(tl_op){name}, TL_OPS_ALL, arena);
        check_that_of(row->name, !cost.evaluated);
    }
}

static const char *pick(uint64_t *seed, const char *const *choices, size_t count) {
    return choices[next_random(seed) % count];
}

#define PICK(seed, ...)                                                                            \
    pick(seed, (const char *const[]){__VA_ARGS__},                                                 \
         sizeof((const char *const[]){__VA_ARGS__}) / sizeof(char *))

/* Most shapes of a call are alike, so that models get past their checks. */
static void put_random_arguments(tl_buffer *tags, uint64_t *seed) {
    uint64_t count = next_random(seed) % MOST_ARGUMENTS;
    const char *usual = PICK(seed, "[4]", "[4,4]", "[4,4,4]", "[4,4,4,4]", "[2,2,2,2,2]", "[0,0]",
                             "[0,0,0]", "[0,0,0,0]", "[[4,4],[4,4]]", "[90000000,90000000]");
    tl_put_string(tags, "\tdims=[");
    for (uint64_t i = 0; i < count; i++)
        tl_put_format(tags, "%s%s", i ? "," : "",
                      next_random(seed) % 4
                          ? usual
                          : PICK(seed, "[]", "[]", "[1]", "[4,4]", "[4,4,4]", "[-1]", "[[]]",
                                 "[1,[2]]", "7", "[1e308,1e308]"));
    tl_put_string(tags, "]\ttypes=[");
    for (uint64_t i = 0; i < count; i++)
        tl_put_format(tags, "%s\"%s\"", i ? "," : "", PICK(seed, "float", "float", "Scalar", "?"));
    tl_put_string(tags, "]\tvalues=[");
    for (uint64_t i = 0; i < count; i++)
        tl_put_format(tags, "%s\"%s\"", i ? "," : "",
                      PICK(seed, "", "", "0", "1", "2", "-1", "-9", "0.5", "True", "[1, 1]", "[2]",
                           "[]", "[0, 0, 0]", "[-3, 9e15]", "9e15", "nan", "[,"));
    tl_put_string(tags, "]\tMoE topk=2\tannotation=\"decode[bs=1 tok=1 sqsq=1 sqsk=9 sk=9]\"");
}

static void check_model(const tl_model *model, uint64_t *seed) {
    tl_buffer tags = {0};
    tl_arena arena = {0};
    check_that_of(model->name, tl_model_named(tl_text_of(model->name)) == model);
    for (int i = 0; i < CALLS_PER_MODEL; i++) {
        tags.size = 0;
        tl_put_format(&tags, "model=%s", model->name);
        put_random_arguments(&tags, seed);
        tl_op op = {TL_TEXT("triton_red_fused_add_0"), tl_buffer_text(&tags),
                    tl_buffer_text(&tags)};
        tl_cost cost = tl_op_cost(&op, (tl_op_set)(i % 2), &arena);
        bool possible = cost.work.flops >= 0 && isfinite(cost.work.flops) &&
                        !(cost.work.bytes < 0) && !isinf(cost.work.bytes);
        check_that_of(model->name, cost.evaluated ? possible : cost.failure.size > 0);
    }
    tl_arena_free(&arena);
    tl_buffer_free(&tags);
}

int main(void) {
    tl_arena arena = {0};
    check_rows(&tl_shared_ops, &arena);
    check_rows(&tl_further_ops, &arena);
    check_rows(&tl_composite_ops, &arena);
    check_order(&tl_categorised_ops);
    tl_arena_free(&arena);
    for (size_t i = 1; i < tl_triton_word_count; i++)
        check_that_of(tl_triton_words[i], strcmp(tl_triton_words[i - 1], tl_triton_words[i]) < 0);
    for (const tl_gpu *gpu = tl_built_in_gpus; gpu->name; gpu++)
        check_that_of(gpu->name, tl_gpu_named(tl_text_of(gpu->name)) == gpu);

    uint64_t seed = 1;
    for (const tl_model *const *table = tl_model_tables; *table; table++)
        for (const tl_model *model = *table; model->name; model++)
            check_model(model, &seed);
    return check_status();
}
