#include "formats/xplane/groups.h"

#include "base/number.h"

/* Since a dimension of 1 is rare, this many are ample for TL_HLO_MOST_DEVICES. */
enum { MOST_DIMENSIONS = 64 };

void tl_hlo_groups_free(tl_hlo_groups *groups) {
    TL_RELEASE(groups->devices);
    TL_RELEASE(groups->ends);
}

/* An empty group is dropped. */
static void end_group(tl_hlo_groups *groups) {
    if (groups->devices.count > (groups->ends.count ? TL_LAST(groups->ends) : 0))
        TL_PUSH(groups->ends, (uint32_t)groups->devices.count);
}

/* 0 if a size is not positive or the product is too great. */
static size_t product_of(tl_hlo_numbers sizes) {
    int64_t product = 1;
    for (size_t i = 0; i < sizes.count; i++) {
        if (sizes.items[i] < 1 || sizes.items[i] > TL_HLO_MOST_DEVICES / product)
            return 0;
        product *= sizes.items[i];
    }
    return (size_t)product;
}

/* Lays `values` (NULL for 0, 1, ...) out row-major in `dims`, transposes them, and appends them
 * row-major in groups of `group_size`. An empty permutation transposes nothing. */
static bool transpose(tl_hlo_groups *groups, const int64_t *values, tl_hlo_numbers dims,
                      tl_hlo_numbers permutation, size_t group_size) {
    size_t count = product_of(dims);
    if (!count || !group_size || count % group_size || dims.count > MOST_DIMENSIONS ||
        (permutation.count && permutation.count != dims.count))
        return false;
    size_t sizes[MOST_DIMENSIONS];
    size_t strides[MOST_DIMENSIONS];
    uint64_t seen = 0;
    for (size_t i = 0; i < dims.count; i++) {
        uint64_t axis = permutation.count ? (uint64_t)permutation.items[i] : i;
        if (axis >= dims.count || seen >> axis & 1)
            return false;
        seen |= UINT64_C(1) << axis;
        sizes[i] = (size_t)dims.items[axis];
        strides[i] = product_of((tl_hlo_numbers){dims.items + axis + 1, dims.count - axis - 1});
    }
    for (size_t place = 0; place < count; place++) {
        size_t source = 0;
        for (size_t i = dims.count, rest = place; i-- > 0; rest /= sizes[i])
            source += rest % sizes[i] * strides[i];
        TL_PUSH(groups->devices, values ? values[source] : (int64_t)source);
        if ((place + 1) % group_size == 0)
            end_group(groups);
    }
    return true;
}

static bool read_iota(tl_hlo_groups *groups, const Hlo__Iota *iota, tl_buffer *spelling) {
    tl_hlo_numbers dims = {iota->dimensions, iota->n_dimensions};
    tl_hlo_numbers permutation = {iota->permutation, iota->n_permutation};
    tl_put_hlo_numbers(spelling,
                       (tl_hlo_numbers){(int64_t[]){iota->group_count, iota->group_size}, 2}, "[]");
    tl_put_string(spelling, "<=");
    tl_put_hlo_numbers(spelling, dims, "[]");
    if (permutation.count > 1) {
        tl_put_char(spelling, 'T');
        tl_put_hlo_numbers(spelling, permutation, "()");
    }
    return transpose(groups, NULL, dims, permutation, (size_t)iota->group_size);
}

/* A mesh whose axes are split wherever a sub-axis begins or ends. A factor covers the part of its
 * axis from the product `low` of the factors before it, up to `low` times its size. */
typedef struct {
    int64_t axes[MOST_DIMENSIONS], lows[MOST_DIMENSIONS], sizes[MOST_DIMENSIONS];
    size_t count;
} mesh_factors;

static bool range_of(const Hlo__Mesh *mesh, const Hlo__AxisReference *reference, int64_t *low,
                     int64_t *high) {
    if ((uint64_t)reference->index >= mesh->n_axes)
        return false;
    const Hlo__SubAxis *sub = reference->sub_axis;
    *low = sub ? sub->pre_size : 1;
    int64_t size = sub ? sub->size : mesh->axes[reference->index]->size;
    *high = (int64_t)product_of((tl_hlo_numbers){(int64_t[]){*low, size}, 2});
    return *high;
}

static bool split_axes(const Hlo__MeshAxes *axes, mesh_factors *factors) {
    for (size_t axis = 0; axis < axes->mesh->n_axes; axis++) {
        int64_t size = axes->mesh->axes[axis]->size;
        for (int64_t at = 1; at < size;) {
            int64_t next = size;
            for (size_t i = 0; i < axes->n_axes; i++) {
                int64_t low;
                int64_t high;
                if (!range_of(axes->mesh, axes->axes[i], &low, &high))
                    return false;
                if (axes->axes[i]->index == (int64_t)axis && high > at)
                    next = TL_MIN(next, low > at ? low : high);
            }
            if (next % at || factors->count == MOST_DIMENSIONS)
                return false;
            factors->axes[factors->count] = (int64_t)axis;
            factors->lows[factors->count] = at;
            factors->sizes[factors->count++] = next / at;
            at = next;
        }
    }
    return true;
}

/* The place in the list of the axis that covers a factor, counting from 1; 0 if none does. */
static size_t place_in_list(const Hlo__MeshAxes *axes, const mesh_factors *factors, size_t factor) {
    for (size_t i = 0; i < axes->n_axes; i++) {
        int64_t low;
        int64_t high;
        if (axes->axes[i]->index == factors->axes[factor] &&
            range_of(axes->mesh, axes->axes[i], &low, &high) && low <= factors->lows[factor] &&
            factors->lows[factor] < high)
            return i + 1;
    }
    return 0;
}

/* The devices in the mesh's own order go to `ordered`, unless that order is 0, 1, ... */
static bool order_mesh(const Hlo__Mesh *mesh, size_t count, tl_hlo_groups *ordered) {
    for (size_t i = 0; i < mesh->n_device_ids; i++)
        TL_PUSH(ordered->devices, mesh->device_ids[i]);
    const Hlo__Transposition *iota = mesh->iota;
    if (!mesh->n_device_ids && iota && iota->n_dimensions &&
        !transpose(ordered, NULL, (tl_hlo_numbers){iota->dimensions, iota->n_dimensions},
                   (tl_hlo_numbers){iota->permutation, iota->n_permutation}, count))
        return false;
    return !ordered->devices.count || ordered->devices.count == count;
}

static bool read_mesh(tl_hlo_groups *groups, const Hlo__MeshAxes *axes) {
    mesh_factors factors = {.count = 0};
    if (!axes->mesh || axes->n_axes > MOST_DIMENSIONS || !split_axes(axes, &factors))
        return false;
    tl_hlo_numbers dims = {factors.sizes, factors.count};
    int64_t permutation[MOST_DIMENSIONS];
    size_t placed = 0;
    size_t group_size = 1;
    for (size_t place = 0; place <= axes->n_axes; place++) {
        for (size_t factor = 0; factor < factors.count; factor++) {
            if (place_in_list(axes, &factors, factor) != place)
                continue;
            permutation[placed++] = (int64_t)factor;
            group_size *= place ? (size_t)factors.sizes[factor] : 1;
        }
    }
    tl_hlo_groups ordered = {0};
    bool read = order_mesh(axes->mesh, product_of(dims), &ordered) &&
                transpose(groups, ordered.devices.items, dims,
                          (tl_hlo_numbers){permutation, placed}, group_size);
    tl_hlo_groups_free(&ordered);
    return read;
}

static void read_lists(tl_hlo_groups *groups, Hlo__Devices *const *lists, size_t count) {
    for (size_t list = 0; list < count; list++) {
        for (size_t i = 0; i < lists[list]->n_ids; i++)
            TL_PUSH(groups->devices, lists[list]->ids[i]);
        end_group(groups);
    }
}

/* The groups as the instruction states them, in ids of its own. */
static bool read_stated(tl_hlo_groups *groups, const Hlo__Instruction *fields,
                        tl_buffer *spelling) {
    const Hlo__DeviceList *list = fields->device_list;
    const Hlo__Iota *iota = fields->iota ? fields->iota : list ? list->iota : NULL;
    if (iota)
        return read_iota(groups, iota, spelling);
    if (fields->mesh_axes) {
        if (!read_mesh(groups, fields->mesh_axes))
            return false;
    } else if (list && list->n_groups) {
        read_lists(groups, list->groups, list->n_groups);
    } else {
        read_lists(groups, fields->replica_groups, fields->n_replica_groups);
    }
    for (size_t i = 0; i < fields->n_source_target_pairs; i++) {
        TL_PUSH(groups->devices, fields->source_target_pairs[i]->source);
        TL_PUSH(groups->devices, fields->source_target_pairs[i]->target);
        end_group(groups);
    }
    tl_put_hlo_groups(spelling, groups, "{}");
    return true;
}

/* What the ids in an instruction's groups count. */
typedef enum {
    GLOBAL_IDS,     /* replica * partitions + partition */
    REPLICA_IDS,    /* each partition has groups of its own */
    PARTITION_IDS,  /* each replica has groups of its own */
    WHOLE_REPLICAS, /* each id stands for every partition of a replica */
} id_meaning;

static id_meaning meaning_of_ids(const tl_hlo_op *op) {
    if (op->fields->use_global_device_ids)
        return GLOBAL_IDS;
    if (!op->fields->channel_id)
        return REPLICA_IDS;
    return tl_text_has(op->opcode, "reduce") || tl_text_starts(op->opcode, "all-gather")
               ? WHOLE_REPLICAS
               : PARTITION_IDS;
}

static bool add_device(tl_hlo_groups *groups, const Hlo__DeviceAssignment *assignment,
                       uint64_t partition, uint64_t replica) {
    if (partition >= assignment->n_partitions ||
        replica >= assignment->partitions[partition]->n_ids ||
        groups->devices.count == TL_HLO_MOST_DEVICES)
        return false;
    TL_PUSH(groups->devices, assignment->partitions[partition]->ids[replica]);
    return true;
}

/* `copy` is the partition or replica whose groups these are. */
static bool add_devices_of_id(tl_hlo_groups *groups, const Hlo__DeviceAssignment *assignment,
                              id_meaning meaning, uint64_t copy, uint64_t id) {
    size_t partitions = assignment->n_partitions;
    switch (meaning) {
    case GLOBAL_IDS: return add_device(groups, assignment, id % partitions, id / partitions);
    case REPLICA_IDS: return add_device(groups, assignment, copy, id);
    case PARTITION_IDS: return add_device(groups, assignment, id, copy);
    case WHOLE_REPLICAS: break;
    }
    for (size_t partition = 0; partition < partitions; partition++)
        if (!add_device(groups, assignment, partition, id))
            return false;
    return true;
}

static void add_group_of_all(tl_hlo_groups *groups, size_t count) {
    for (size_t id = 0; id < count && count <= TL_HLO_MOST_DEVICES; id++)
        TL_PUSH(groups->devices, (int64_t)id);
    end_group(groups);
}

static bool assign_devices(tl_hlo_groups *groups, tl_hlo_groups *stated,
                           const Hlo__DeviceAssignment *assignment, id_meaning meaning) {
    size_t partitions = assignment->n_partitions;
    size_t replicas = assignment->partitions[0]->n_ids;
    if (!stated->ends.count)
        add_group_of_all(stated, meaning == GLOBAL_IDS      ? partitions * replicas
                                 : meaning == PARTITION_IDS ? partitions
                                                            : replicas);
    size_t copies = meaning == REPLICA_IDS ? partitions : meaning == PARTITION_IDS ? replicas : 1;
    for (size_t copy = 0; copy < copies; copy++) {
        for (size_t group = 0; group < stated->ends.count; group++) {
            tl_hlo_numbers ids = tl_hlo_group(stated, group);
            for (size_t i = 0; i < ids.count; i++)
                if (!add_devices_of_id(groups, assignment, meaning, copy, (uint64_t)ids.items[i]))
                    return false;
            end_group(groups);
        }
    }
    return true;
}

static tl_hlo_groups read_groups(const tl_hlo_op *op, tl_buffer *spelling) {
    tl_hlo_groups stated = {0};
    tl_hlo_groups groups = {0};
    if (!read_stated(&stated, op->fields, spelling)) {
        tl_hlo_groups_free(&stated);
        return groups;
    }
    const Hlo__DeviceAssignment *assignment =
        tl_unpack(&op->programs->unpacker, &hlo__device_assignment__descriptor,
                  op->program->device_assignment);
    if (assignment && assignment->n_partitions &&
        assign_devices(&groups, &stated, assignment, meaning_of_ids(op))) {
        tl_hlo_groups_free(&stated);
        return groups;
    }
    /* With no assignment that fits, an id is a device. */
    tl_hlo_groups_free(&groups);
    if (!stated.ends.count)
        add_group_of_all(&stated, op->programs->space->gpu_count);
    return stated;
}

tl_hlo_groups tl_hlo_groups_read(const tl_hlo_op *op, tl_buffer *spelling) {
    tl_hlo_programs *programs = op->programs;
    if (programs->grouped_devices > TL_HLO_MOST_GROUPED + programs->space->file.size)
        return (tl_hlo_groups){0};
    tl_hlo_groups groups = read_groups(op, spelling);
    programs->grouped_devices += groups.devices.count;
    return groups;
}

void tl_put_hlo_groups(tl_buffer *buffer, const tl_hlo_groups *groups, const char *brackets) {
    tl_put_char(buffer, brackets[0]);
    for (size_t i = 0; i < groups->ends.count; i++) {
        if (i)
            tl_put_char(buffer, ',');
        tl_put_hlo_numbers(buffer, tl_hlo_group(groups, i), brackets);
    }
    tl_put_char(buffer, brackets[1]);
}
