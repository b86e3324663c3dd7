#include "compile/material/densities.h"

#include "base/limits.h"
#include "compile/material/voxels.h"
#include "scene/scene.h"

// One grid's values, which may lie among others' in the world's buffer.
struct DensityBlock {
    BUFFER(float) values;
    VoxelGrid grid; // As if they came first.
};

static size_t inner_index(int bordered, int size) {
    return (size_t)(bordered < 1 ? 0 : bordered > size ? size - 1 : bordered - 1);
}

static void copy_with_border(const Voxels *voxels, bool fades, float *to) {
    const int *n = voxels->size;
    for (int z = 0; z < n[2] + 2; z++) {
        for (int y = 0; y < n[1] + 2; y++) {
            size_t row =
                (inner_index(z, n[2]) * (size_t)n[1] + inner_index(y, n[1])) * (size_t)n[0];
            bool is_outer_row = y < 1 || y > n[1] || z < 1 || z > n[2];
            for (int x = 0; x < n[0] + 2; x++)
                *to++ = fades && (is_outer_row || x < 1 || x > n[0])
                            ? 0
                            : voxels->values[row + inner_index(x, n[0])];
        }
    }
}

// Of all the voxels that blend into the brick.
static float brick_peak(const float *bordered, const int size[3], const int brick[3]) {
    size_t low[3], high[3];
    for (int i = 0; i < 3; i++) {
        low[i] = (size_t)brick[i] * BRICK_SIDE;
        high[i] = (size_t)fmin((double)low[i] + BRICK_SIDE, size[i]) + 2;
    }
    float peak = 0;
    for (size_t z = low[2]; z < high[2]; z++) {
        for (size_t y = low[1]; y < high[1]; y++) {
            const float *row = bordered + (z * ((size_t)size[1] + 2) + y) * ((size_t)size[0] + 2);
            for (size_t x = low[0]; x < high[0]; x++)
                peak = row[x] > peak ? row[x] : peak;
        }
    }
    return peak;
}

static bool check_count(const Object *object, size_t count) {
    return count <= MOST_VOXELS || report_error(object->scene->report, object->location,
                                                "the scene has more than %d voxels", MOST_VOXELS);
}

static bool fill_block(const Object *object, const Voxels *voxels, DensityBlock *block) {
    const size_t overrun = 3; // The kernel loads four numbers at a time.
    VoxelGrid *grid = &block->grid;
    size_t voxel_count = 1, brick_count = 1;
    int bricks[3];
    for (int i = 0; i < 3; i++) {
        bricks[i] = (voxels->size[i] + BRICK_SIDE - 1) / BRICK_SIDE;
        voxel_count *= (size_t)voxels->size[i] + 2;
        brick_count *= (size_t)bricks[i];
        grid->size[i] = (float)voxels->size[i];
        grid->bricks[i] = (float)bricks[i];
    }
    size_t count = voxel_count + brick_count + overrun;
    if (!check_count(object, count))
        return false;
    if (!buffer_allocate(&block->values, count))
        return report_no_memory(object->scene->report);
    grid->first_brick = (uint32_t)voxel_count;

    float *bordered = block->values.items, *next = bordered + voxel_count;
    copy_with_border(voxels, object_word(object, "edge") == 1, bordered);
    for (int z = 0; z < bricks[2]; z++)
        for (int y = 0; y < bricks[1]; y++)
            for (int x = 0; x < bricks[0]; x++, next++)
                grid->peak =
                    fmaxf(grid->peak, *next = brick_peak(bordered, voxels->size, (int[]){x, y, z}));
    for (size_t i = 0; i < overrun; i++)
        next[i] = 0;
    return true;
}

static void release_block(void *block) {
    buffer_release(&((DensityBlock *)block)->values);
}

static Digest block_key(const Object *object) {
    const char *path = object_has(object, "voxels") ? NULL : object_text(object, "path");
    Digest key = digest_number(digest_text(0, "voxels"), (uint64_t)object_word(object, "edge"));
    if (path)
        return digest_number(digest_text(key, path),
                             confined_stamp(object->scene->confinement, path));
    Vec3 resolution = object_vec3(object, "resolution");
    return digest_number(digest_of(key, resolution), object_array(object, "voxels").revision);
}

// NULL after a report.
static DensityBlock *find_block(Cache *cache, const Object *object) {
    Digest key = block_key(object);
    DensityBlock *found = cache_find(cache, key), block = {0};
    if (found)
        return found;
    Voxels voxels;
    bool ok = voxels_read(object, &voxels) && fill_block(object, &voxels, &block);
    voxels_free(&voxels);
    if (ok && !(found = cache_add(cache, key, &block, sizeof block, release_block)))
        report_set_no_memory(object->scene->report);
    return found;
}

bool densities_add(Densities *densities, Cache *cache, const Object *object, VoxelGrid *grid) {
    DensityBlock *block = find_block(cache, object);
    if (!block)
        return false;
    MapValue *first = map_insert(&densities->first_of_block, &block, sizeof(DensityBlock *));
    if (!first || (first->number == 0 && !list_push(&densities->blocks, block)))
        return report_no_memory(object->scene->report);
    if (first->number == 0) {
        first->number = densities->count + 1;
        densities->count += block->values.count;
    }
    *grid = block->grid;
    grid->first_voxel += (uint32_t)first->number - 1;
    grid->first_brick += (uint32_t)first->number - 1;
    return check_count(object, densities->count);
}

static bool are_joined(const Densities *densities) {
    const DensityBlock *first = densities->blocks.items[0];
    size_t at = 0;
    for (size_t i = 0; i < densities->blocks.count; i++) {
        const DensityBlock *block = densities->blocks.items[i];
        if (block->values.storage != first->values.storage ||
            block->values.items != first->values.items + at)
            return false;
        at += block->values.count;
    }
    return at * sizeof(float) == storage_bytes(first->values.storage);
}

bool densities_finish(const Densities *densities, Media *media) {
    if (densities->blocks.count == 0)
        return true;
    if (are_joined(densities)) {
        buffer_share(&media->densities, &densities->blocks.items[0]->values);
        media->densities.count = densities->count;
        return true;
    }
    if (!buffer_allocate(&media->densities, densities->count))
        return false;
    float *next = media->densities.items;
    for (size_t i = 0; i < densities->blocks.count; i++) {
        DensityBlock *block = densities->blocks.items[i];
        size_t count = block->values.count;
        memcpy(next, block->values.items, count * sizeof(float));
        buffer_share(&block->values, &media->densities);
        block->values.items = next;
        block->values.count = count;
        next += count;
    }
    return true;
}

void densities_free(Densities *densities) {
    list_free(&densities->blocks);
    map_free(&densities->first_of_block);
}
