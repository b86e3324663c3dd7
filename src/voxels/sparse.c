#include "voxels/sparse.h"

#include <string.h>

#include "base/limits.h"

// Coordinates within this have room to be added to.
#define FARTHEST_VOXEL 0x1p30

static double voxel_size(const SparseGrid *grid) {
    return cbrt(fabs(transform_determinant(&grid->placement)));
}

static float kept_value(SparseGrid *grid, float given, double size) {
    if (!isfinite(given)) {
        grid->had_nan = true;
        return 0;
    }
    if (grid->is_level_set)
        return (float)clamp(0.5 - given / size, 0, 1);
    if (given < grid->lowest)
        grid->lowest = given;
    return given > 0 ? given : 0;
}

static bool check_extent(const SparseGrid *grid, Box box) {
    return (vec3_largest(box_size(box)) < MOST_SPARSE_VOXELS_ACROSS &&
            vec3_largest(box.high) < FARTHEST_VOXEL &&
            vec3_largest(vec3_scale(box.low, -1)) < FARTHEST_VOXEL) ||
           report_error(grid->report, grid->where,
                        "a grid is more than %d voxels across, or too far from its origin; crop "
                        "it, or give it larger voxels",
                        MOST_SPARSE_VOXELS_ACROSS);
}

static bool grow_bounds(SparseGrid *grid, Box box) {
    grid->bounds = grid->leaves.count > 0 ? box_union(grid->bounds, box) : box;
    return check_extent(grid, grid->bounds);
}

// Returns the place of the first in `first`.
static bool store_values(SparseGrid *grid, const float *values, size_t count, uint32_t *first) {
    if (grid->values.count + count > MOST_VOXELS)
        return report_error(grid->report, grid->where, "the grid has more than %d voxels",
                            MOST_VOXELS);
    if (!list_reserve(&grid->values, count))
        return report_no_memory(grid->report);
    *first = (uint32_t)grid->values.count;
    memcpy(grid->values.items + *first, values, count * sizeof *values);
    grid->values.count += count;
    return true;
}

static bool list_leaf(SparseGrid *grid, VoxelLeaf leaf) {
    MapValue *number = map_insert(&grid->by_place, leaf.place, sizeof leaf.place);
    if (!number || !list_push(&grid->leaves, leaf))
        return report_no_memory(grid->report);
    number->number = grid->leaves.count;
    return true;
}

static void tally(SparseGrid *grid, double value, double count) {
    grid->peak = value > grid->peak ? value : grid->peak;
    grid->sum += count * value;
    grid->sum_of_squares += count * value * value;
}

bool sparse_put_leaf(SparseGrid *grid, const int32_t corner[3], const float given[LEAF_VOXELS]) {
    float values[LEAF_VOXELS];
    double size = voxel_size(grid);
    VoxelLeaf leaf = {{corner[0] >> 3, corner[1] >> 3, corner[2] >> 3}, .is_uniform = true};
    unsigned used[3] = {0}; // A bit for each layer along each axis.
    for (int i = 0; i < LEAF_VOXELS; i++) {
        values[i] = kept_value(grid, given[i], size);
        leaf.is_uniform &= values[i] == values[0];
        tally(grid, values[i], 1);
        for (int axis = 0; axis < 3; axis++)
            used[axis] |= (unsigned)(values[i] > 0) << (i >> (6 - 3 * axis) & 7);
    }
    if (used[0] == 0)
        return true;
    Box box;
    for (int axis = 0; axis < 3; axis++) {
        double start = (double)leaf.place[axis] * LEAF_SIDE;
        box.low.axis[axis] = start + __builtin_ctz(used[axis]);
        box.high.axis[axis] = start + 31 - __builtin_clz(used[axis]);
    }
    return grow_bounds(grid, box) &&
           store_values(grid, values, leaf.is_uniform ? 1 : LEAF_VOXELS, &leaf.first) &&
           list_leaf(grid, leaf);
}

bool sparse_put_tile(SparseGrid *grid, const int32_t corner[3], int32_t side, float given) {
    float value = kept_value(grid, given, voxel_size(grid));
    if (value == 0)
        return true;
    int32_t across = side / LEAF_SIDE, place[3] = {corner[0] >> 3, corner[1] >> 3, corner[2] >> 3};
    int32_t count = across * across * across;
    if ((grid->tiled_leaves += (size_t)count) > MOST_TILED_LEAVES)
        return report_error(grid->report, grid->where,
                            "a grid's tiles stand for more than %d leaves of 8x8x8 voxels; give it "
                            "larger voxels",
                            MOST_TILED_LEAVES);
    Vec3 low = vec3_scale(vec3(place[0], place[1], place[2]), LEAF_SIDE);
    uint32_t first;
    bool ok = grow_bounds(grid, (Box){low, vec3_add(low, vec3(side - 1, side - 1, side - 1))}) &&
              store_values(grid, &value, 1, &first);
    tally(grid, value, (double)count * LEAF_VOXELS);
    for (int32_t i = 0; ok && i < count; i++)
        ok = list_leaf(grid, (VoxelLeaf){{place[0] + i / across / across,
                                          place[1] + i / across % across, place[2] + i % across},
                                         first,
                                         true});
    return ok;
}

const VoxelLeaf *sparse_find(const SparseGrid *grid, const int32_t place[3]) {
    const MapValue *number = map_find(&grid->by_place, place, 3 * sizeof *place);
    return number ? &grid->leaves.items[number->number - 1] : NULL;
}

// Resampling.

// Remembers a leaf for each corner of a cube of leaves, which is all that one blend can touch.
typedef struct {
    const SparseGrid *grid;
    struct {
        bool is_known;
        int32_t place[3];
        const VoxelLeaf *leaf;
    } recent[8];
} Sampler;

static float voxel_at(Sampler *sampler, int32_t x, int32_t y, int32_t z) {
    int32_t place[3] = {x >> 3, y >> 3, z >> 3};
    __auto_type slot = &sampler->recent[(place[0] & 1) << 2 | (place[1] & 1) << 1 | (place[2] & 1)];
    if (!slot->is_known || memcmp(slot->place, place, sizeof place) != 0) {
        memcpy(slot->place, place, sizeof place);
        slot->leaf = sparse_find(sampler->grid, place);
        slot->is_known = true;
    }
    return sparse_value(sampler->grid, slot->leaf, x, y, z);
}

static double blend_at(Sampler *sampler, Vec3 point) {
    if (!box_contains(box_padded(sampler->grid->bounds, 1), (Box){point, point}))
        return 0;
    Vec3 low = vec3(floor(point.x), floor(point.y), floor(point.z)), f = vec3_sub(point, low);
    double sum = 0;
    for (int i = 0; i < 8; i++) {
        int x = i >> 2, y = i >> 1 & 1, z = i & 1;
        sum += (x ? f.x : 1 - f.x) * (y ? f.y : 1 - f.y) * (z ? f.z : 1 - f.z) *
               voxel_at(sampler, (int32_t)low.x + x, (int32_t)low.y + y, (int32_t)low.z + z);
    }
    return sum;
}

static Transform between(const SparseGrid *from, const SparseGrid *to) {
    return transform_compose(transform_inverse(&to->placement), from->placement);
}

// `done` is the set of the places that have been seen to.
static bool resample_leaf(SparseGrid *grid, const SparseGrid *sources, size_t count,
                          const int32_t place[3], Map *done) {
    MapValue *is_done = map_insert(done, place, 3 * sizeof *place);
    if (!is_done)
        return report_no_memory(grid->report);
    if (is_done->number++)
        return true;
    int32_t corner[3] = {place[0] * LEAF_SIDE, place[1] * LEAF_SIDE, place[2] * LEAF_SIDE};
    float values[LEAF_VOXELS] = {0};
    for (const SparseGrid *source = sources; source < sources + count; source++) {
        Transform to_source = between(grid, source);
        Sampler sampler = {source};
        for (int i = 0; i < LEAF_VOXELS; i++) {
            Vec3 voxel = vec3(corner[0] + (i >> 6), corner[1] + (i >> 3 & 7), corner[2] + (i & 7));
            values[i] += (float)blend_at(&sampler, transform_point(&to_source, voxel));
        }
    }
    return sparse_put_leaf(grid, corner, values);
}

// All that a leaf blends into.
static Box reach_of(const VoxelLeaf *leaf) {
    Vec3 low = vec3_scale(vec3(leaf->place[0], leaf->place[1], leaf->place[2]), LEAF_SIDE);
    return box_padded((Box){low, vec3_add(low, vec3(7, 7, 7))}, 1);
}

static bool check_resampling(const SparseGrid *grid, const SparseGrid *sources, size_t count) {
    Box all = box_empty();
    double leaves = 0;
    for (const SparseGrid *source = sources; source < sources + count; source++) {
        if (source->leaves.count == 0)
            continue;
        Transform to_grid = between(source, grid);
        all = box_union(all, transform_box(&to_grid, box_padded(source->bounds, LEAF_SIDE)));
        Vec3 size = box_size(transform_box(&to_grid, (Box){vec3(0, 0, 0), vec3(1, 1, 1)}));
        leaves +=
            (double)source->leaves.count * fmax(size.x, 1) * fmax(size.y, 1) * fmax(size.z, 1);
    }
    if (leaves == 0)
        return true;
    return check_extent(grid, all) &&
           (leaves * (double)count <= MOST_RESAMPLED_LEAVES ||
            report_error(grid->report, grid->where,
                         "the grids' voxels do not line up, and more than %d leaves of 8x8x8 would "
                         "be resampled; give the grids one transform",
                         MOST_RESAMPLED_LEAVES));
}

bool sparse_resample(SparseGrid *grid, const SparseGrid *sources, size_t count) {
    Map done = {0};
    bool ok = check_resampling(grid, sources, count);
    for (const SparseGrid *source = sources; ok && source < sources + count; source++) {
        Transform to_grid = between(source, grid);
        for (size_t i = 0; ok && i < source->leaves.count; i++) {
            Box box = transform_box(&to_grid, reach_of(&source->leaves.items[i]));
            int32_t low[3], high[3], at[3];
            for (int axis = 0; axis < 3; axis++) {
                low[axis] = (int32_t)floor(box.low.axis[axis] / LEAF_SIDE);
                high[axis] = (int32_t)floor(box.high.axis[axis] / LEAF_SIDE);
            }
            for (at[0] = low[0]; at[0] <= high[0]; at[0]++)
                for (at[1] = low[1]; at[1] <= high[1]; at[1]++)
                    for (at[2] = low[2]; ok && at[2] <= high[2]; at[2]++)
                        ok = resample_leaf(grid, sources, count, at, &done);
        }
    }
    map_free(&done);
    return ok;
}

void sparse_free(SparseGrid *grid) {
    list_free(&grid->leaves);
    list_free(&grid->values);
    map_free(&grid->by_place);
}
