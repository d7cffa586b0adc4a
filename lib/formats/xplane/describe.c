#include "formats/xplane/describe.h"

#include "formats/xplane/groups.h"
#include "formats/xplane/work.h"
#include "stream/tags.h"

typedef enum { AS_LARGE, TIMES_MEMBERS, OVER_MEMBERS } output_size;

typedef struct {
    const char *opcode;
    const char *name; /* PyTorch's, where it has one */
    output_size output;
} collective_type;

static const collective_type collective_types[] = {
    {"all-reduce", "allreduce", AS_LARGE},
    {"all-gather", "allgather", TIMES_MEMBERS},
    {"reduce-scatter", "reducescatter", OVER_MEMBERS},
    {"all-to-all", "all_to_all", AS_LARGE},
    {"collective-permute", "collective_permute", AS_LARGE},
    {"collective-broadcast", "broadcast", AS_LARGE},
    {"ragged-all-to-all", "ragged_all_to_all", AS_LARGE},
};

struct tl_hlo_collective {
    const collective_type *type;
    bool is_permute;
    const char *dtype;
    double elements;
    tl_hlo_groups groups; /* its vectors lie in the arena */
};

static void put_operands(tl_buffer *tags, const tl_hlo_op *op) {
    tl_put_tag(tags, "dims", TL_TEXT("["));
    for (size_t i = 0; i < op->operand_count; i++) {
        tl_put_string(tags, i ? "," : "");
        tl_put_hlo_numbers(tags, op->operands[i].dims, "[]");
    }
    tl_put_string(tags, "]\ttypes=[");
    for (size_t i = 0; i < op->operand_count; i++)
        tl_put_format(tags, "%s\"%s\"", i ? "," : "", op->operands[i].type->xla);
    tl_put_string(tags, "]\toperands=[");
    for (size_t i = 0; i < op->operand_count; i++) {
        tl_put_string(tags, i ? ",\"" : "\"");
        tl_put_hlo_shape(tags, &op->operands[i], &op->programs->unpacker);
        tl_put_char(tags, '"');
    }
    tl_put_string(tags, "]\tresult=\"");
    tl_put_hlo_shape(tags, &op->shape, &op->programs->unpacker);
    tl_put_char(tags, '"');
    tl_put_tag_double(tags, "input_bytes", tl_hlo_operand_bytes(op, false));
}

static void put_metadata_part(tl_buffer *text, const char *key, ProtobufCBinaryData value) {
    if (!value.len)
        return;
    tl_put_format(text, "%s%s=\"", text->size ? " " : "", key);
    tl_put(text, tl_wire_text(value));
    tl_put_char(text, '"');
}

static void put_metadata(tl_buffer *tags, const Hlo__Metadata *metadata) {
    tl_buffer text = {0};
    put_metadata_part(&text, "op_type", metadata->op_type);
    put_metadata_part(&text, "op_name", metadata->op_name);
    put_metadata_part(&text, "source_file", metadata->source_file);
    if (metadata->source_line)
        tl_put_format(&text, "%ssource_line=%d", text.size ? " " : "", metadata->source_line);
    put_metadata_part(&text, "deduplicated_name", metadata->deduplicated_name);
    put_metadata_part(&text, "scheduling_name", metadata->scheduling_name);
    if (text.size)
        tl_put_tag_text(tags, "metadata", tl_buffer_text(&text));
    if (metadata->op_name.len)
        tl_put_tag_text(tags, "op_name", tl_wire_text(metadata->op_name));
    tl_buffer_free(&text);
}

static const collective_type *collective_type_of(tl_text opcode) {
    opcode = tl_text_without(opcode, "-start");
    for (size_t i = 0; i < TL_COUNT_OF(collective_types); i++)
        if (tl_text_is(opcode, collective_types[i].opcode))
            return &collective_types[i];
    return NULL;
}

/* Operands of several types, or of one that PyTorch lacks, are counted as bytes. */
static void count_elements(struct tl_hlo_collective *collective, const tl_hlo_op *op) {
    const tl_element_type *type = op->operand_count ? op->operands[0].type : NULL;
    for (size_t i = 1; i < op->operand_count; i++)
        if (op->operands[i].type != type)
            type = NULL;
    bool typed = type && type->collective;
    collective->dtype = typed ? type->collective : "Byte";
    collective->elements = tl_hlo_operand_bytes(op, true) / (typed ? type->bits / 8.0 : 1);
}

static void *keep(tl_arena *arena, const void *items, size_t count, size_t size) {
    return count ? memcpy(tl_arena_allocate(arena, count, size), items, count * size) : NULL;
}

static const struct tl_hlo_collective *put_collective(tl_buffer *tags, const tl_hlo_op *op) {
    const collective_type *type = collective_type_of(op->opcode);
    if (!type)
        return NULL;
    tl_buffer spelling = {0};
    tl_hlo_groups groups = tl_hlo_groups_read(op, &spelling);
    tl_put_tag_text(tags, "collective", tl_text_of(type->opcode));
    tl_put_tag_double(tags, "data_bytes", tl_hlo_operand_bytes(op, true));
    tl_put_tag_text(tags, "replica_string", tl_buffer_text(&spelling));
    tl_put_tag(tags, "replica_groups", TL_TEXT(""));
    tl_put_hlo_groups(tags, &groups, "[]");

    tl_arena *arena = &op->programs->arena;
    struct tl_hlo_collective *collective = TL_ARENA_NEW(arena, struct tl_hlo_collective, 1);
    *collective =
        (struct tl_hlo_collective){type, op->fields->n_source_target_pairs > 0, .groups = groups};
    collective->groups.devices.items =
        keep(arena, groups.devices.items, groups.devices.count, sizeof(int64_t));
    collective->groups.ends.items =
        keep(arena, groups.ends.items, groups.ends.count, sizeof(uint32_t));
    count_elements(collective, op);
    tl_hlo_groups_free(&groups);
    tl_buffer_free(&spelling);
    return collective;
}

/* The instruction that does the work of an asynchronous call is the root of what it calls. */
static tl_hlo_op unwrap(const tl_hlo_op *op) {
    const tl_hlo_instruction *root = tl_text_is(op->opcode, "async-start") && op->called
                                         ? tl_hlo_root(op->program, op->called)
                                         : NULL;
    tl_hlo_op inner;
    return root && tl_hlo_op_read(&inner, op->programs, op->program, root) ? inner : *op;
}

const tl_hlo_description *tl_hlo_describe(tl_hlo_programs *programs, tl_hlo_program *program,
                                          tl_text name) {
    tl_hlo_instruction *instruction = tl_hlo_instruction_named(program, name);
    if (!instruction || instruction->description)
        return instruction ? instruction->description : NULL;
    tl_hlo_description *description = TL_ARENA_NEW(&programs->arena, tl_hlo_description, 1);
    instruction->description = description;
    tl_unpacker_reset(&programs->unpacker);
    tl_hlo_op op;
    if (!tl_hlo_op_read(&op, programs, program, instruction))
        return description;
    tl_buffer tags = {0};
    tl_put_tag_text(&tags, "opcode", op.opcode);
    if (op.target.size)
        tl_put_tag_text(&tags, "custom_call_target", op.target);
    put_operands(&tags, &op);
    if (op.fields->metadata)
        put_metadata(&tags, op.fields->metadata);
    tl_hlo_op worker = unwrap(&op);
    tl_put_hlo_work(&tags, &worker);
    description->collective = put_collective(&tags, &worker);
    description->target = tl_arena_copy(&programs->arena, op.target);
    description->tags = tl_arena_copy(&programs->arena, tl_buffer_text(&tags));
    tl_buffer_free(&tags);
    return description;
}

static tl_hlo_numbers group_of(const tl_hlo_groups *groups, int64_t device) {
    for (size_t index = 0; index < groups->ends.count; index++) {
        tl_hlo_numbers group = tl_hlo_group(groups, index);
        for (size_t i = 0; i < group.count; i++)
            if (group.items[i] == device)
                return group;
    }
    return (tl_hlo_numbers){0};
}

/* Kernels are matched by their order within a process group. XLA runs collectives on several
 * streams, in no fixed order, so each instruction's replica group gets a name of its own. */
static void put_group_name(tl_buffer *tags, tl_text module, tl_text instruction,
                           tl_hlo_numbers group) {
    tl_buffer name = {0};
    tl_put(&name, module);
    tl_put_char(&name, '/');
    tl_put(&name, instruction);
    if (group.count)
        tl_put_hlo_numbers(&name, group, "{}");
    tl_put_tag_text(tags, "Process Group Name", tl_buffer_text(&name));
    tl_buffer_free(&name);
}

static void put_members(tl_buffer *tags, tl_hlo_numbers group) {
    tl_put_tag(tags, "Process Group Ranks", TL_TEXT("\"["));
    for (size_t i = 0; i < group.count; i++) {
        tl_put_string(tags, i ? ", " : "");
        tl_put_integer(tags, group.items[i]);
    }
    tl_put_string(tags, "]\"");
    tl_put_tag_integer(tags, "Group size", (int64_t)group.count);
}

void tl_put_hlo_membership(tl_buffer *tags, const struct tl_hlo_collective *collective,
                           tl_text module, tl_text instruction, int64_t device) {
    tl_put_tag_text(tags, "Collective name", tl_text_of(collective->type->name));
    tl_put_tag_text(tags, "dtype", tl_text_of(collective->dtype));
    tl_put_tag_double(tags, "In msg nelems", collective->elements);
    /* In a permute a device has one partner to send to and another to receive from. */
    tl_hlo_numbers group =
        collective->is_permute ? (tl_hlo_numbers){0} : group_of(&collective->groups, device);
    put_group_name(tags, module, instruction, group);
    if (group.count)
        put_members(tags, group);
    else if (collective->type->output != AS_LARGE)
        return;
    double members = (double)group.count;
    output_size output = collective->type->output;
    tl_put_tag_double(tags, "Out msg nelems",
                      output == TIMES_MEMBERS  ? collective->elements * members
                      : output == OVER_MEMBERS ? collective->elements / members
                                               : collective->elements);
}
