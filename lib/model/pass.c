#include "model/pass.h"

#include "model/attention.h"

static const struct {
    const char *name, *work;
} parts[TL_PASS_PARTS] = {
    {"attention projections", "GEMM"},
    {"attention", "attention"},
    {"sliding attention", "attention"},
    {"MLP", "GEMM"},
    {"router", "GEMM"},
    {"shared experts", "GEMM"},
    {"experts", "MoE"},
    {"LM head", "GEMM"},
};

const char *tl_pass_part_name(tl_pass_part part) {
    return parts[part].name;
}

const char *tl_pass_part_work(tl_pass_part part) {
    return parts[part].work;
}

const char *tl_assumptions(unsigned bits, tl_arena *arena) {
    static const char *const words[] = {
        "tokens go to experts at random",
        "routing is skewed, and the experts read are the most that their kernels had time for",
        "requests are equally long",
        "a query sees half a chunk",
        "backward is twice forward",
    };
    const char *text = NULL;
    for (size_t i = 0; i < TL_COUNT_OF(words); i++)
        if (bits >> i & 1)
            text = text ? tl_arena_format(arena, "%s; %s", text, words[i]).data : words[i];
    return text;
}

tl_pass tl_training_pass(const tl_stated_workload *workload) {
    double length = workload->length;
    return (tl_pass){tl_equal_requests(workload->tokens / length, length, length), .trains = true};
}

void tl_add_part(tl_part_cost *sum, const tl_part_cost *more) {
    if (!sum->spec || more->flops > sum->flops)
        sum->spec = more->spec;
    sum->flops += more->flops;
    sum->bytes += more->bytes;
    sum->weight_bytes += more->weight_bytes;
    sum->cache_bytes += more->cache_bytes;
    sum->assumes |= more->assumes;
}

/* One layer while it is added. */
typedef struct {
    const tl_transformer *model;
    const tl_pass *pass;
    double tokens, shards;
    tl_pass_cost *sum;
} layer_sum;

static void add(const layer_sum *to, tl_pass_part part, tl_part_cost cost) {
    double passes = to->pass->trains ? 3 : 1;
    cost.flops *= passes;
    cost.bytes = passes * (cost.bytes + cost.weight_bytes + cost.cache_bytes);
    cost.weight_bytes *= passes;
    cost.cache_bytes *= !to->pass->trains;
    cost.assumes |= to->pass->trains ? TL_ASSUMES_BACKWARD : 0;
    tl_add_part(&to->sum->parts[part], &cost);
}

/* `rows` vectors, each through one of `matrices` of this size. */
static void add_products(const layer_sum *to, tl_pass_part part, tl_number_format weights,
                         double rows, double inputs, double outputs, double matrices) {
    unsigned routing = to->pass->spared_experts > 0 ? TL_ASSUMES_FEWER_EXPERTS : TL_ASSUMES_ROUTING;
    add(to, part,
        (tl_part_cost){2 * rows * inputs * outputs,
                       rows * (inputs + outputs) * to->model->activations.width,
                       matrices * inputs * outputs * weights.width, .spec = weights.spec,
                       .assumes = part == TL_EXPERTS ? routing : 0});
}

static void add_projection(const layer_sum *to, double rows, double inputs, double outputs) {
    add_products(to, TL_PROJECTIONS, to->model->attention_weights, rows, inputs, outputs, 1);
}

/* With fewer key heads than GPUs, each GPU has a copy of one. */
static double own_key_heads(const layer_sum *to) {
    return ceil(to->model->key_heads / to->shards);
}

/* Latent attention's narrowing matrices are whole on every GPU. A prefill widens all its keys; a
 * decode applies the same matrix to its queries and outputs. */
static void add_projections(const layer_sum *to) {
    const tl_transformer *model = to->model;
    double heads = model->heads / to->shards;
    double queries = heads * model->head_size;
    if (model->cache_rank > 0) {
        bool narrows = model->query_rank > 0;
        add_projection(to, to->tokens, model->hidden,
                       (narrows ? model->query_rank : queries) + model->cache_rank +
                           model->rotary_size);
        if (narrows)
            add_projection(to, to->tokens, model->query_rank, queries);
        add_projection(to, fmax(to->pass->prefill.sk, to->pass->prefill.sq) + to->pass->decode.sq,
                       model->cache_rank,
                       heads * (model->head_size - model->rotary_size + model->value_size));
    } else {
        add_projection(to, to->tokens, model->hidden,
                       queries + 2 * own_key_heads(to) * model->head_size);
    }
    add_projection(to, to->tokens, heads * model->value_size, model->hidden);
}

typedef struct {
    double pairs, keys;
    unsigned assumes;
} reach;

/* A prefill leaves out the masked half of its own square. The sums do not tell which requests are
 * longer than a window, so there all have the mean length. */
static reach reach_of(tl_requests side, bool decodes, double window, bool has_chunks) {
    reach whole = {decodes ? side.sqsk : side.sqsk - side.sqsq / 2, side.sk};
    if (!(side.count > 0) || isinf(window) || isnan(side.sk) || side.sk <= window)
        return whole;
    double q = side.sq / side.count;
    double k = side.sk / side.count;
    bool spans_chunks = has_chunks && k > window;
    window /= 1 + spans_chunks;
    double pairs = decodes ? q * fmin(k, window) : tl_unmasked_pairs((tl_mask){window}, q, k);
    return (reach){
        k > window ? side.count * pairs : whole.pairs, side.count * fmin(k, q + window - 1),
        (side.count > 1 ? TL_ASSUMES_LENGTHS : 0) | (spans_chunks ? TL_ASSUMES_CHUNKS : 0)};
}

static void add_attention(const layer_sum *to, bool slides) {
    const tl_transformer *model = to->model;
    double window = slides ? model->window : INFINITY;
    reach prefill = reach_of(to->pass->prefill, false, window, model->has_chunks);
    reach decode = reach_of(to->pass->decode, true, window, model->has_chunks);
    double heads = model->heads / to->shards;
    double channels = model->head_size + model->value_size;
    double latent = model->cache_rank + model->rotary_size;
    double decode_channels = latent > 0 ? latent + model->cache_rank : channels;
    unsigned assumes =
        prefill.assumes | decode.assumes | (to->pass->assumes_lengths ? TL_ASSUMES_LENGTHS : 0);
    if (to->pass->trains)
        assumes &= ~(unsigned)TL_ASSUMES_LENGTHS;
    add(to, slides ? TL_SLIDING_ATTENTION : TL_FULL_ATTENTION,
        (tl_part_cost){
            2 * heads * (prefill.pairs * channels + decode.pairs * decode_channels),
            heads * (to->pass->prefill.sq * channels + to->pass->decode.sq * decode_channels) *
                model->activations.width,
            .cache_bytes = (prefill.keys + decode.keys) * model->cache_width *
                           (latent > 0 ? latent : own_key_heads(to) * channels),
            .spec = model->activations.spec, .assumes = assumes});
}

static void add_mlp(const layer_sum *to, tl_pass_part part, double rows, double inner,
                    double count) {
    const tl_transformer *model = to->model;
    add_products(to, part, model->mlp_weights, rows, model->hidden,
                 (model->mlp_matrices - 1) * inner, count);
    add_products(to, part, model->mlp_weights, rows, inner, model->hidden, count);
}

/* Experts that are dealt out to more GPUs than share a matrix also get the tokens of other batches.
 * Those dealt out to fewer are still cut among the rest. */
static void add_experts(const layer_sum *to, double dealt_to) {
    const tl_transformer *model = to->model;
    add_products(to, TL_ROUTER, model->activations, to->tokens, model->hidden,
                 model->experts + model->gates_shared_experts, 1);
    if (model->shared_inner > 0)
        add_mlp(to, TL_SHARED_EXPERTS, to->tokens, model->shared_inner / to->shards, 1);
    double tokens = to->tokens * fmax(dealt_to / to->shards, 1);
    double idle_share = pow(1 - model->experts_per_token / model->experts, tokens);
    double hit = fmax(model->experts * (1 - idle_share) * (1 - to->pass->spared_experts),
                      model->experts_per_token);
    add_mlp(to, TL_EXPERTS, tokens * model->experts_per_token / dealt_to,
            model->expert_inner / fmax(to->shards / dealt_to, 1), hit / dealt_to);
}

void tl_add_layer(tl_pass_cost *sum, const tl_stated_workload *workload, const tl_pass *pass,
                  size_t layer) {
    const tl_transformer *model = &workload->model;
    layer_sum to = {model, pass, pass->prefill.sq + pass->decode.sq, workload->tensor_parallel,
                    sum};
    if (layer == model->layer_count) {
        /* An engine needs only the logits of a prompt's last token. */
        double rows = pass->trains ? to.tokens : pass->prefill.count + pass->decode.sq;
        add_products(&to, TL_LM_HEAD, model->activations, rows, model->hidden,
                     model->vocabulary / to.shards, 1);
        return;
    }
    add_projections(&to);
    add_attention(&to, model->layers[layer].slides);
    if (model->layers[layer].has_experts)
        add_experts(&to, workload->expert_parallel);
    else
        add_mlp(&to, TL_MLP, to.tokens, model->inner / to.shards, 1);
}

void tl_add_pass(tl_pass_cost *sum, const tl_stated_workload *workload, const tl_pass *pass) {
    for (size_t layer = 0; layer <= workload->model.layer_count; layer++)
        tl_add_layer(sum, workload, pass, layer);
}

tl_part_cost tl_pass_total(const tl_pass_cost *cost) {
    tl_part_cost total = {0};
    for (size_t part = 0; part < TL_PASS_PARTS; part++)
        tl_add_part(&total, &cost->parts[part]);
    return total;
}

double tl_bandwidth_floor_us(const tl_gpu *gpu, double bytes) {
    return gpu ? tl_ratio(bytes, gpu->bandwidth_gbps * 1e3) : NAN;
}

double tl_pass_floor_us(const tl_gpu *gpu, const tl_pass_cost *cost) {
    double floor_us = 0;
    for (const tl_part_cost *part = cost->parts; part < cost->parts + TL_PASS_PARTS; part++) {
        tl_roofline roofline = {NAN};
        tl_gpu_roofline(gpu, tl_text_of(part->spec), (tl_flops_bytes){part->flops, part->bytes},
                        &roofline);
        floor_us += part->spec ? roofline.time_us : 0;
    }
    return floor_us;
}
