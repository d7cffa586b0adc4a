/* The compiled programs of a profile, and their instructions.
 *
 * A program is indexed when an event first refers to it, and an instruction is unpacked only when
 * it is asked for. Texts are borrowed from the mapped file. */
#ifndef TL_FORMATS_XPLANE_PROGRAM_H
#define TL_FORMATS_XPLANE_PROGRAM_H

#include "base/intern.h"
#include "formats/xplane/hlo.pb-c.h"
#include "formats/xplane/shape.h"
#include "formats/xplane/space.h"

typedef struct {
    tl_text encoded, opcode, shape;
    uint32_t computation;
    const struct tl_hlo_description *description; /* NULL until describe.h has made it */
} tl_hlo_instruction;

typedef struct {
    uint32_t first, end; /* of the program's instructions */
    uint64_t root_id;
    tl_map instruction_by_id;
    const struct tl_hlo_fusion *fusion; /* NULL until fusion.h has surveyed it */
} tl_hlo_computation;

typedef struct {
    tl_text encoded; /* its HloProto */
    bool indexed;
    TL_VECTOR(tl_hlo_instruction) instructions;
    TL_VECTOR(tl_hlo_computation) computations;
    tl_map computation_by_id;
    tl_strings names;
    tl_indices instruction_by_name;
    TL_VECTOR(tl_text) payloads;
    tl_text device_assignment;
} tl_hlo_program;

/* All zeros is an empty list. */
typedef struct {
    tl_xspace *space;
    tl_faults *faults;
    TL_VECTOR(tl_hlo_program) programs;
    tl_map by_id;
    tl_strings module_names;
    tl_indices by_module_name; /* TL_NONE where several programs share the name */
    size_t grouped_devices;    /* in all the replica groups so far */
    tl_unpacker unpacker;      /* holds the instruction that is being described */
    tl_arena arena;            /* holds what has been worked out about instructions */
} tl_hlo_programs;

/* Lists the programs. Damage that is found later is counted in `faults`. */
void tl_hlo_programs_read(tl_hlo_programs *programs, tl_xspace *space, tl_faults *faults);
void tl_hlo_programs_free(tl_hlo_programs *programs);

/* The program with this id or, if `id` is NULL, the only one with this name. NULL if none. */
tl_hlo_program *tl_hlo_program_find(tl_hlo_programs *programs, const uint64_t *id, tl_text module);

/* NULL if there is none. */
tl_hlo_instruction *tl_hlo_instruction_named(const tl_hlo_program *program, tl_text name);
tl_hlo_instruction *tl_hlo_root(const tl_hlo_program *program,
                                const tl_hlo_computation *computation);

/* An instruction, unpacked. It lasts until the unpacker of `programs` is reset. */
typedef struct {
    tl_hlo_programs *programs;
    tl_hlo_program *program;
    const Hlo__Instruction *fields;
    tl_text opcode, target, backend_config;
    tl_hlo_shape shape, result;
    tl_hlo_shape *operands;
    size_t operand_count;
    tl_hlo_computation *called; /* the first that it calls, or NULL */
} tl_hlo_op;

/* False if the instruction is damaged. */
bool tl_hlo_op_read(tl_hlo_op *op, tl_hlo_programs *programs, tl_hlo_program *program,
                    const tl_hlo_instruction *instruction);

/* The bytes of its array operands, with or without the scalars. */
double tl_hlo_operand_bytes(const tl_hlo_op *op, bool scalars);

#endif
