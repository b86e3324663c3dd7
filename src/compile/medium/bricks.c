#include "compile/medium/bricks.h"

#include "base/limits.h"
#include "scene/scene.h"

_Static_assert((int)BRICK_SIDE == (int)LEAF_SIDE, "a brick starts where a leaf does");

enum { IS_WANTED = -1 }; // As a brick's first voxel, until it is filled.

bool check_voxel_count(const Object *medium, size_t count) {
    return count <= MOST_VOXELS || report_error(medium->scene->report, medium->location,
                                                "the scene has more than %d voxels", MOST_VOXELS);
}

static bool no_memory(const GridDraft *draft) {
    return report_no_memory(draft->medium->scene->report);
}

// NULL after a report.
static float *more_words(GridDraft *draft, size_t count) {
    if (!check_voxel_count(draft->medium, draft->words.count + count) ||
        !(list_reserve(&draft->words, count) || no_memory(draft)))
        return NULL;
    float *words = draft->words.items + draft->words.count;
    draft->words.count += count;
    return memset(words, 0, count * sizeof *words);
}

bool draft_append(GridDraft *draft, const void *records, size_t bytes, int32_t *row) {
    size_t padding = -draft->words.count % ROW_WORDS;
    *row = (int32_t)((draft->words.count + padding) / ROW_WORDS);
    float *words = more_words(draft, padding + (bytes + 15) / 16 * ROW_WORDS);
    if (words && bytes > 0)
        memcpy(words + padding, records, bytes);
    return words;
}

static int32_t blocks_along(const GridDraft *draft, int axis) {
    return ((int32_t)draft->grid.bricks[axis] + BRICKS_ACROSS - 1) / BRICKS_ACROSS;
}

void brick_place(const GridDraft *draft, size_t number, int32_t place[3]) {
    int32_t block = draft->place_of_block.items[number / BLOCK_BRICKS];
    int32_t within = (int32_t)(number % BLOCK_BRICKS);
    for (int axis = 2; axis >= 0; axis--) {
        place[axis] = block % blocks_along(draft, axis) * BRICKS_ACROSS + within % BRICKS_ACROSS;
        block /= blocks_along(draft, axis);
        within /= BRICKS_ACROSS;
    }
}

static bool find_box(const VoxelSources *sources, GridDraft *draft) {
    Box box = box_empty();
    for (Field field = 0; field < FIELD_COUNT; field++)
        if (sources->grids[field].leaves.count > 0)
            box = box_union(box, box_padded(sources->grids[field].bounds, 1));
    if (sources->is_dense) {
        Transform from_cube = transform_inverse(&sources->grids[FIELD_DENSITY].placement);
        box = box_overlap(box, transform_box(&from_cube, (Box){vec3(0, 0, 0), vec3(1, 1, 1)}));
    }
    box = box_is_empty(box) ? (Box){0} : box;
    for (int axis = 0; axis < 3; axis++) {
        double origin = draft->origin.axis[axis] =
            floor(box.low.axis[axis] / BRICK_SIDE) * BRICK_SIDE;
        draft->grid.low[axis] = (float)(box.low.axis[axis] - origin);
        draft->grid.high[axis] = (float)(box.high.axis[axis] - origin);
        draft->grid.bricks[axis] = fmaxf(ceilf(draft->grid.high[axis] / BRICK_SIDE), 1);
    }
    return vec3_largest(box_size(box)) <= MOST_SPARSE_VOXELS_ACROSS + 2 ||
           report_error(draft->medium->scene->report, draft->medium->location,
                        "the medium's grids are more than %d voxels across together",
                        MOST_SPARSE_VOXELS_ACROSS);
}

static bool want_brick(GridDraft *draft, const int32_t place[3]) {
    int32_t block = 0, within = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (place[axis] < 0 || place[axis] >= (int32_t)draft->grid.bricks[axis])
            return true;
        block = block * blocks_along(draft, axis) + place[axis] / BRICKS_ACROSS;
        within = within * BRICKS_ACROSS + place[axis] % BRICKS_ACROSS;
    }
    if (draft->table.items[block] == 0) {
        if (!check_voxel_count(draft->medium, ROW_WORDS * draft->bricks.count))
            return false;
        if (!list_reserve(&draft->bricks, BLOCK_BRICKS) ||
            !list_push(&draft->place_of_block, block))
            return no_memory(draft);
        memset(draft->bricks.items + draft->bricks.count, 0, BLOCK_BRICKS * sizeof(Brick));
        draft->bricks.count += BLOCK_BRICKS;
        draft->table.items[block] = (int32_t)draft->place_of_block.count;
    }
    size_t first = (size_t)(draft->table.items[block] - 1) * BLOCK_BRICKS;
    draft->bricks.items[first + (size_t)within].first_voxel = IS_WANTED;
    return true;
}

// A leaf's voxels are in its own brick, and in the seven before it.
static bool want_bricks_of(const SparseGrid *grid, GridDraft *draft) {
    for (size_t i = 0; i < grid->leaves.count; i++) {
        for (int corner = 0; corner < 8; corner++) {
            int32_t place[3];
            for (int axis = 0; axis < 3; axis++)
                place[axis] = grid->leaves.items[i].place[axis] - (corner >> axis & 1) -
                              (int32_t)(draft->origin.axis[axis] / BRICK_SIDE);
            if (!want_brick(draft, place))
                return false;
        }
    }
    return true;
}

// The leaves that a brick's voxels come from, in each field. z runs fastest.
typedef struct {
    const VoxelLeaf *at[FIELD_COUNT][8];
} Neighbours;

static Neighbours find_neighbours(const VoxelSources *sources, const GridDraft *draft,
                                  size_t number) {
    Neighbours leaves = {0};
    int32_t brick[3], place[3];
    brick_place(draft, number, brick);
    for (int corner = 0; corner < 8; corner++) {
        for (int axis = 0; axis < 3; axis++)
            place[axis] = brick[axis] + (corner >> (2 - axis) & 1) +
                          (int32_t)(draft->origin.axis[axis] / BRICK_SIDE);
        for (Field field = 0; field < FIELD_COUNT; field++)
            if (sources->has[field])
                leaves.at[field][corner] = sparse_find(&sources->grids[field], place);
    }
    return leaves;
}

// Returns its peak.
static float fill_plane(const SparseGrid *grid, const VoxelLeaf *const leaves[8], float *plane) {
    float peak = 0;
    for (int32_t x = 0; x < PLANE_SIDE; x++) {
        for (int32_t y = 0; y < PLANE_SIDE; y++) {
            for (int32_t z = 0; z < PLANE_SIDE; z++, plane++) {
                *plane =
                    sparse_value(grid, leaves[(x >> 3) << 2 | (y >> 3) << 1 | z >> 3], x, y, z);
                peak = *plane > peak ? *plane : peak;
            }
        }
    }
    return peak;
}

static size_t planes_size(const GridDraft *draft) {
    size_t count = 0;
    for (Field field = 0; field < FIELD_COUNT; field++)
        count += draft->planes[field] != NO_PLANE;
    return count * PLANE_VOXELS;
}

// Bricks among the same uniform leaves, as inside a tile, are made once. `known` finds them by
// those leaves' values.
static bool fill_brick(const VoxelSources *sources, GridDraft *draft, size_t number, Map *known) {
    Neighbours leaves = find_neighbours(sources, draft, number);
    float values[FIELD_COUNT][8];
    bool are_uniform = true;
    for (Field field = 0; field < FIELD_COUNT; field++) {
        for (int i = 0; i < 8; i++) {
            const VoxelLeaf *leaf = leaves.at[field][i];
            are_uniform &= !leaf || leaf->is_uniform;
            values[field][i] = sparse_value(&sources->grids[field], leaf, 0, 0, 0);
        }
    }
    MapValue *twin = are_uniform ? map_insert(known, values, sizeof values) : &(MapValue){0};
    if (!twin)
        return no_memory(draft);
    Brick *brick = &draft->bricks.items[number];
    if (twin->pointer) {
        *brick = *(const Brick *)twin->pointer;
        return true;
    }
    twin->pointer = brick;
    size_t first = draft->words.count, size = planes_size(draft);
    float *planes = more_words(draft, size), peaks[FIELD_COUNT] = {0};
    if (!planes)
        return false;
    for (Field field = 0; field < FIELD_COUNT; field++)
        if (sources->has[field])
            peaks[field] =
                fill_plane(&sources->grids[field], leaves.at[field], planes + draft->planes[field]);
    bool is_empty = peaks[FIELD_DENSITY] + peaks[FIELD_TEMPERATURE] + peaks[FIELD_EMISSION] == 0;
    draft->words.count -= is_empty ? size : 0;
    *brick = (Brick){peaks[FIELD_DENSITY], .first_voxel = is_empty ? 0 : (int32_t)first};
    return true;
}

bool bricks_build(const VoxelSources *sources, GridDraft *draft) {
    for (int32_t field = 0, count = 0; field < FIELD_COUNT; field++)
        draft->planes[field] = sources->has[field] ? PLANE_VOXELS * count++ : NO_PLANE;
    draft->grid.peak = (float)sources->grids[FIELD_DENSITY].peak;
    if (!find_box(sources, draft) || !more_words(draft, planes_size(draft)))
        return false;
    size_t count = (size_t)blocks_along(draft, 0) * (size_t)blocks_along(draft, 1) *
                   (size_t)blocks_along(draft, 2);
    if (!(draft->table.items = calloc(count, sizeof *draft->table.items)))
        return no_memory(draft);
    draft->table.count = draft->table.capacity = count;

    bool ok = true;
    for (Field field = 0; ok && field < FIELD_COUNT; field++)
        ok = want_bricks_of(&sources->grids[field], draft);
    Map known = {0};
    for (size_t i = 0; ok && i < draft->bricks.count; i++)
        ok = draft->bricks.items[i].first_voxel != IS_WANTED ||
             fill_brick(sources, draft, i, &known);
    map_free(&known);
    return ok;
}

// The table comes last, so there are words to spare for the kernel's loads of four voxels at a
// time.
bool bricks_finish(GridDraft *draft) {
    int32_t first_brick, table;
    if (!draft_append(draft, draft->bricks.items, draft->bricks.count * sizeof(Brick),
                      &first_brick))
        return false;
    for (size_t i = 0; i < draft->place_of_block.count; i++)
        draft->table.items[draft->place_of_block.items[i]] =
            first_brick + (int32_t)i * BLOCK_BRICKS;
    if (!draft_append(draft, draft->table.items, draft->table.count * sizeof(int32_t), &table))
        return false;
    draft->grid.table = (uint32_t)table * ROW_WORDS;
    return true;
}

void draft_free(GridDraft *draft) {
    list_free(&draft->words);
    list_free(&draft->bricks);
    list_free(&draft->table);
    list_free(&draft->place_of_block);
}
