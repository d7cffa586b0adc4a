#include "formats/xplane/program.h"

/* Field numbers. */
enum { PROTO_MODULE = 1 };
enum { MODULE_COMPUTATION = 3, MODULE_DEVICE_ASSIGNMENT = 15, MODULE_PAYLOAD = 22 };
enum { COMPUTATION_INSTRUCTION = 2, COMPUTATION_ID = 5, COMPUTATION_ROOT = 6 };
enum { INSTRUCTION_NAME = 1, INSTRUCTION_OPCODE, INSTRUCTION_SHAPE, INSTRUCTION_ID = 35 };

/* The bytes of the stat "Hlo Proto", or absent. Unpacking the stat would copy them all. */
static tl_text find_hlo(const tl_xplane *plane, tl_text metadata) {
    for (tl_text stat; tl_wire_next_bytes(&metadata, TL_XMETADATA_STAT, &stat);) {
        uint64_t id = 0;
        tl_text bytes = TL_ABSENT;
        for (tl_wire_field field; tl_wire_next(&stat, &field) == TL_WIRE_TAKEN;) {
            if (field.number == TL_XSTAT_METADATA)
                id = field.value;
            else if (field.number == TL_XSTAT_BYTES)
                bytes = field.bytes;
        }
        const tl_stat_name *name = tl_xplane_stat_name(plane, id);
        if (name && tl_text_is(name->name, "Hlo Proto"))
            return bytes;
    }
    return TL_ABSENT;
}

/* Cuts "(ID)" from the end of a program's name. Events know the program by that id, which in some
 * releases is neither its key in the table nor the id of its module. */
static bool take_id(tl_text *name, uint64_t *id) {
    const char *bracket = tl_text_find_last(*name, "(");
    if (!bracket || !tl_text_ends(*name, ")"))
        return false;
    *id = 0;
    for (const char *digit = bracket + 1; digit < tl_text_end(*name) - 1; digit++) {
        if (!tl_is_digit(*digit))
            return false;
        *id = *id * 10 + (uint64_t)(*digit - '0');
    }
    *name = tl_text_between(name->data, bracket);
    return true;
}

static void add_program(tl_hlo_programs *programs, const tl_xplane *plane, tl_text metadata) {
    tl_hlo_program program = {.encoded = find_hlo(plane, metadata)};
    tl_text name;
    if (!program.encoded.data || !tl_wire_next_bytes(&metadata, TL_XMETADATA_NAME, &name))
        return;
    uint32_t index = (uint32_t)programs->programs.count;
    TL_PUSH(programs->programs, program);
    uint64_t id;
    if (take_id(&name, &id))
        tl_map_set(&programs->by_id, id, index);
    tl_id module = tl_intern(&programs->module_names, name);
    if (module == programs->by_module_name.count)
        TL_PUSH(programs->by_module_name, index);
    else
        programs->by_module_name.items[module] = TL_NONE;
}

void tl_hlo_programs_read(tl_hlo_programs *programs, tl_xspace *space, tl_faults *faults) {
    *programs = (tl_hlo_programs){.space = space, .faults = faults};
    TL_EACH(plane, space->planes)
        if (plane->role == TL_PLANE_PROGRAMS)
            TL_EACH(metadata, plane->event_metadata)
                add_program(programs, plane, *metadata);
}

void tl_hlo_programs_free(tl_hlo_programs *programs) {
    TL_EACH(program, programs->programs) {
        TL_EACH(computation, program->computations)
            tl_map_free(&computation->instruction_by_id);
        TL_RELEASE(program->instructions);
        TL_RELEASE(program->computations);
        TL_RELEASE(program->instruction_by_name);
        TL_RELEASE(program->payloads);
        tl_map_free(&program->computation_by_id);
        tl_strings_free(&program->names);
    }
    TL_RELEASE(programs->programs);
    TL_RELEASE(programs->by_module_name);
    tl_map_free(&programs->by_id);
    tl_strings_free(&programs->module_names);
    tl_unpacker_free(&programs->unpacker);
    tl_arena_free(&programs->arena);
}

/* `rest` is what a walk over the fields of a message left. */
static void check_end(tl_hlo_programs *programs, tl_text rest) {
    if (rest.size)
        tl_xspace_garbled(programs->space, programs->faults, rest.data);
}

static void index_instruction(tl_hlo_programs *programs, tl_hlo_program *program,
                              tl_hlo_computation *computation, tl_text encoded) {
    tl_hlo_instruction instruction = {encoded,
                                      .computation = (uint32_t)program->computations.count};
    tl_text name = TL_ABSENT;
    uint64_t id = 0;
    for (tl_wire_field field; tl_wire_next(&encoded, &field) == TL_WIRE_TAKEN;) {
        switch (field.number) {
        case INSTRUCTION_NAME: name = field.bytes; break;
        case INSTRUCTION_OPCODE: instruction.opcode = field.bytes; break;
        case INSTRUCTION_SHAPE: instruction.shape = field.bytes; break;
        case INSTRUCTION_ID: id = field.value; break;
        default: break;
        }
    }
    check_end(programs, encoded);
    if (encoded.size)
        return;
    uint32_t index = (uint32_t)program->instructions.count;
    TL_PUSH(program->instructions, instruction);
    tl_map_set(&computation->instruction_by_id, id, index);
    if (tl_intern(&program->names, name) == program->instruction_by_name.count)
        TL_PUSH(program->instruction_by_name, index);
}

static void index_computation(tl_hlo_programs *programs, tl_hlo_program *program, tl_text rest) {
    tl_hlo_computation computation = {.first = (uint32_t)program->instructions.count};
    uint64_t id = 0;
    for (tl_wire_field field; tl_wire_next(&rest, &field) == TL_WIRE_TAKEN;) {
        if (field.number == COMPUTATION_INSTRUCTION && field.bytes.data)
            index_instruction(programs, program, &computation, field.bytes);
        else if (field.number == COMPUTATION_ID)
            id = field.value;
        else if (field.number == COMPUTATION_ROOT)
            computation.root_id = field.value;
    }
    check_end(programs, rest);
    computation.end = (uint32_t)program->instructions.count;
    tl_map_set(&program->computation_by_id, id, (uint32_t)program->computations.count);
    TL_PUSH(program->computations, computation);
}

static void index_program(tl_hlo_programs *programs, tl_hlo_program *program) {
    program->indexed = true;
    tl_text outer = program->encoded;
    tl_text rest;
    if (!tl_wire_next_bytes(&outer, PROTO_MODULE, &rest)) {
        check_end(programs, outer);
        return;
    }
    for (tl_wire_field field; tl_wire_next(&rest, &field) == TL_WIRE_TAKEN;) {
        if (field.number == MODULE_COMPUTATION)
            index_computation(programs, program, field.bytes);
        else if (field.number == MODULE_DEVICE_ASSIGNMENT)
            program->device_assignment = field.bytes;
        else if (field.number == MODULE_PAYLOAD)
            TL_PUSH(program->payloads, field.bytes);
    }
    check_end(programs, rest);
}

tl_hlo_program *tl_hlo_program_find(tl_hlo_programs *programs, const uint64_t *id, tl_text module) {
    uint32_t index = TL_NONE;
    if (id) {
        index = tl_map_get(&programs->by_id, *id);
    } else if (module.data) {
        tl_id name = tl_strings_find(&programs->module_names, module);
        index = name == TL_NONE ? TL_NONE : programs->by_module_name.items[name];
    }
    if (index == TL_NONE)
        return NULL;
    tl_hlo_program *program = &programs->programs.items[index];
    if (!program->indexed)
        index_program(programs, program);
    return program;
}

tl_hlo_instruction *tl_hlo_instruction_named(const tl_hlo_program *program, tl_text name) {
    tl_id id = tl_strings_find(&program->names, name);
    return id == TL_NONE ? NULL
                         : &program->instructions.items[program->instruction_by_name.items[id]];
}

static tl_hlo_instruction *instruction_with_id(const tl_hlo_program *program,
                                               const tl_hlo_computation *computation, uint64_t id) {
    uint32_t index = tl_map_get(&computation->instruction_by_id, id);
    return index == TL_NONE ? NULL : &program->instructions.items[index];
}

tl_hlo_instruction *tl_hlo_root(const tl_hlo_program *program,
                                const tl_hlo_computation *computation) {
    return instruction_with_id(program, computation, computation->root_id);
}

static tl_text backend_config_of(const tl_hlo_program *program, const Hlo__Instruction *fields) {
    const Hlo__Payload *payload = fields->backend_config_payload;
    if (!payload)
        return tl_wire_text(fields->backend_config);
    if (payload->has_index && (uint64_t)payload->index < program->payloads.count)
        return program->payloads.items[payload->index];
    return tl_wire_text(payload->value);
}

bool tl_hlo_op_read(tl_hlo_op *op, tl_hlo_programs *programs, tl_hlo_program *program,
                    const tl_hlo_instruction *instruction) {
    tl_unpacker *unpacker = &programs->unpacker;
    const Hlo__Instruction *fields =
        tl_unpack(unpacker, &hlo__instruction__descriptor, instruction->encoded);
    if (!fields) {
        check_end(programs, instruction->encoded);
        return false;
    }
    *op = (tl_hlo_op){
        .programs = programs,
        .program = program,
        .fields = fields,
        .opcode = instruction->opcode,
        .target = tl_wire_text(fields->custom_call_target),
        .backend_config = backend_config_of(program, fields),
        .shape = tl_hlo_shape_read(instruction->shape, unpacker),
        .operands = tl_unpacker_allocate(unpacker, fields->n_operand_ids, sizeof(tl_hlo_shape)),
        .operand_count = fields->n_operand_ids,
    };
    op->result = tl_hlo_shape_result(op->shape, unpacker);
    const tl_hlo_computation *home = &program->computations.items[instruction->computation];
    for (size_t i = 0; i < op->operand_count; i++) {
        const tl_hlo_instruction *operand =
            instruction_with_id(program, home, (uint64_t)fields->operand_ids[i]);
        op->operands[i] = tl_hlo_shape_read(operand ? operand->shape : TL_ABSENT, unpacker);
    }
    uint32_t called =
        fields->n_called_computation_ids
            ? tl_map_get(&program->computation_by_id, (uint64_t)fields->called_computation_ids[0])
            : TL_NONE;
    op->called = called == TL_NONE ? NULL : &program->computations.items[called];
    return true;
}

double tl_hlo_operand_bytes(const tl_hlo_op *op, bool scalars) {
    double bytes = 0;
    for (size_t i = 0; i < op->operand_count; i++)
        if (scalars || op->operands[i].dims.count)
            bytes += tl_hlo_bytes(&op->operands[i]);
    return bytes;
}
