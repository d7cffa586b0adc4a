#include "comm/describe.h"

#include "account/kernel_names.h"
#include "comm/call.h"
#include "formats/element_type.h"
#include "json/value.h"

/* A longer list is that of a group which has no sibling to be told from, or few. */
enum { LONGEST_RANK_LIST = 1024 };

static void put_shifted_ranks(tl_call_describer *self, tl_call_arg arg, tl_text value) {
    tl_put_tag(&self->tags, tl_call_arg_name(arg), TL_TEXT(""));
    for (size_t at = 0, digits; at < value.size; at += TL_MAX(digits, 1)) {
        for (digits = 0; at + digits < value.size && tl_is_digit(value.data[at + digits]);)
            digits++;
        tl_text number = {value.data + at, TL_MAX(digits, 1)};
        int64_t rank = digits ? tl_value_integer(number, -1) : -1;
        if (rank >= 0)
            tl_put_integer(&self->tags, tl_add(rank, self->first_rank));
        else
            tl_put(&self->tags, number);
    }
}

/* The ranks that the trace's list of process groups gives a name; or absent. */
static tl_text listed_ranks(tl_call_describer *self, tl_text group) {
    const tl_facts *facts = &self->finder.account->trace->facts;
    for (size_t i = 0; i < facts->count && !self->has_groups; i++) {
        tl_text tags = facts->items[i].kind == TL_FACT_GROUP ? facts->items[i].tags : TL_ABSENT;
        tl_text name = tl_tag_text(tags, "pg_name", &self->arena);
        tl_text ranks = tl_tag_find(tags, "ranks");
        if (name.size && ranks.size > strlen("[]") && ranks.size < LONGEST_RANK_LIST &&
            tl_intern(&self->group_names, name) == self->group_ranks.count)
            TL_PUSH(self->group_ranks, ranks);
    }
    self->has_groups = true;
    tl_id id = group.size ? tl_strings_find(&self->group_names, group) : TL_NONE;
    return id < self->group_ranks.count ? self->group_ranks.items[id] : TL_ABSENT;
}

static void put_args(tl_call_describer *self, tl_text args, tl_text group) {
    bool has_ranks = false;
    for (tl_tag tag; tl_tags_next(&args, &tag);) {
        tl_call_arg arg = tl_call_arg_named(tag.key);
        bool names_ranks = arg == TL_ARG_GROUP_RANKS || arg == TL_ARG_SOURCE_RANK ||
                           arg == TL_ARG_DESTINATION_RANK;
        has_ranks |= arg == TL_ARG_GROUP_RANKS && tag.value.size > strlen("\"[]\"");
        if (names_ranks && self->first_rank)
            put_shifted_ranks(self, arg, tag.value);
        else if (arg < TL_ARG_KIND && arg != TL_ARG_STREAM)
            tl_put_tag(&self->tags, tl_call_arg_name(arg), tag.value);
    }
    tl_text ranks = has_ranks || self->own_args ? TL_ABSENT : listed_ranks(self, group);
    if (ranks.size)
        put_shifted_ranks(self, TL_ARG_GROUP_RANKS, ranks);
}

/* A range records the shape and type of each input, and that of a transfer is like "nccl:send
 * 0->1". */
static void put_range(tl_call_describer *self, tl_text name, tl_text tags) {
    tl_text route = tl_range_collective(name);
    tl_text word = TL_ABSENT;
    tl_text_split(&route, ' ', &word);
    tl_put_tag_text(&self->tags, tl_call_arg_name(TL_ARG_COLLECTIVE), word);
    const char *to = tl_text_find(route, "->");
    const char *arrow = to ? to : tl_text_find(route, "<-");
    if (arrow)
        put_shifted_ranks(self, to ? TL_ARG_DESTINATION_RANK : TL_ARG_SOURCE_RANK,
                          tl_text_between(arrow + 2, tl_text_end(route)));
    tl_json_document document = {0};
    const tl_element_type *type = NULL;
    TL_JSON_EACH(input, tl_json_parse(&document, tl_tag_find(tags, "types")))
        type = type ? type : tl_torch_type(tl_json_text(input, &self->arena));
    double elements = 0;
    TL_JSON_EACH(shape, tl_json_parse(&document, tl_tag_find(tags, "dims"))) {
        double product = 1;
        TL_JSON_EACH(size, shape) {
            int64_t length = tl_json_integer(size, -1);
            product *= length < 0 ? NAN : (double)length;
        }
        elements += product;
    }
    tl_json_free(&document);
    if (type && type->collective)
        tl_put_tag_text(&self->tags, tl_call_arg_name(TL_ARG_DTYPE), tl_text_of(type->collective));
    if (type && elements > 0 && elements < 0x1p53)
        tl_put_tag_integer(&self->tags, tl_call_arg_name(TL_ARG_IN_ELEMENTS), (int64_t)elements);
}

tl_call_description tl_describe_call(tl_call_describer *self, uint32_t event) {
    const tl_account *account = self->finder.account;
    const tl_trace *trace = account->trace;
    tl_text name = tl_node_name(trace, trace->gpu.items[event]);
    tl_text own = tl_node_tags(trace, trace->gpu.items[event]);
    tl_text found = self->own_args ? TL_ABSENT : tl_collective_args(&self->finder, event);
    tl_text args = found.data ? found : own;
    tl_text group = self->own_args ? TL_ABSENT
                                   : tl_string(&account->labels,
                                               tl_label_of(self->labeller, TL_LABEL_GROUP, event));
    tl_collective_kind kind = tl_collective_kind_of(
        tl_string(&account->labels, tl_label_of(self->labeller, TL_LABEL_COLLECTIVE, event)));
    tl_text kind_name = kind ? tl_text_of(tl_collective_kind_name(kind)) : TL_ABSENT;
    self->tags.size = 0;
    /* Of a repeated key the last wins, so the weakest evidence comes first. */
    tl_text implied = self->own_args ? tl_implied_collective(name) : kind_name;
    if (implied.size)
        tl_put_tag_text(&self->tags, tl_call_arg_name(TL_ARG_COLLECTIVE), implied);
    uint32_t range =
        found.data || self->own_args ? TL_NONE : tl_collective_range(&self->finder, event);
    if (range != TL_NONE)
        put_range(self, tl_node_name(trace, range), tl_node_tags(trace, range));
    put_args(self, args, group);
    if (group.size)
        tl_put_tag_text(&self->tags, tl_call_arg_name(TL_ARG_GROUP_NAME), group);
    if (kind_name.size && !self->own_args)
        tl_put_tag_text(&self->tags, tl_call_arg_name(TL_ARG_KIND), kind_name);
    tl_text stream = tl_tag_find(own, tl_call_arg_name(TL_ARG_STREAM));
    if (stream.size)
        tl_put_tag(&self->tags, tl_call_arg_name(TL_ARG_STREAM), stream);
    /* Custom all-to-alls, such as DeepEP's, may send in one kernel and receive in a later one. */
    return (tl_call_description){
        tl_text_after(tl_buffer_text(&self->tags), 1), tl_tag_integer(args, "Seq", TL_MISSING),
        kind != TL_COLLECTIVE_ALL_REDUCE && !tl_is_of_collective_library(name),
        tl_collective_kind_of(tl_collective_name(own)) != TL_COLLECTIVE_UNKNOWN};
}

void tl_call_describer_free(tl_call_describer *self) {
    tl_labeller_close(self->labeller);
    tl_collective_finder_free(&self->finder);
    tl_strings_free(&self->group_names);
    TL_RELEASE(self->group_ranks);
    tl_buffer_free(&self->tags);
    tl_arena_free(&self->arena);
}
