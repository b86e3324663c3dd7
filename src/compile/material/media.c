#include "compile/material/media.h"

#include <string.h>

#include "base/limits.h"
#include "compile/geometry/affine.h"
#include "compile/material/voxels.h"
#include "compile/spectrum/measured.h"

// Light gets nowhere in a medium this dense, and sums of such coefficients stay finite.
#define DENSEST 1e30

static const Medium empty = {.grid = NO_GRID, .radius = INFINITY};

bool medium_is_empty(const Medium *medium) {
    return vec3_largest(vec3_add(vec3_load(medium->scattering), vec3_load(medium->absorption))) ==
           0;
}

bool medium_follows_file(const Object *object) {
    return object && object_type_number(object) == MEDIUM_GRID &&
           object_flag(object, "follow_file");
}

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

static bool store_voxels(MediumBuilder *media, const Object *object, const Voxels *voxels,
                         VoxelGrid *grid) {
    const size_t overrun = 3; // The kernel loads four numbers at a time.
    Report *report = object->scene->report;
    size_t voxel_count = 1, brick_count = 1;
    int bricks[3];
    for (int i = 0; i < 3; i++) {
        bricks[i] = (voxels->size[i] + BRICK_SIDE - 1) / BRICK_SIDE;
        voxel_count *= (size_t)voxels->size[i] + 2;
        brick_count *= (size_t)bricks[i];
        grid->size[i] = (float)voxels->size[i];
        grid->bricks[i] = (float)bricks[i];
    }
    size_t first = media->densities.count, count = voxel_count + brick_count + overrun;
    if (first + count > MOST_VOXELS)
        return report_error(report, object->location, "the scene has more than %d voxels",
                            MOST_VOXELS);
    if (!list_reserve(&media->densities, count))
        return report_no_memory(report);
    media->densities.count += count;
    grid->first_voxel = (uint32_t)first;
    grid->first_brick = (uint32_t)(first + voxel_count);

    float *bordered = media->densities.items + first, *next = bordered + voxel_count;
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

// Grids from one file share its voxels, as do the poses of one grid.
static bool find_voxels(MediumBuilder *media, const Object *object, VoxelGrid *grid) {
    const char *path = object_has(object, "voxels") ? NULL : object_text(object, "path");
    MapValue *first =
        path ? map_insert(&media->stored[object_word(object, "edge")], path, strlen(path))
             : map_insert(&media->stored_lists, &object, sizeof(Object *));
    if (!first)
        return report_no_memory(object->scene->report);
    if (first->number > 0 && first->number <= media->grids.count) {
        *grid = media->grids.items[first->number - 1];
        return true;
    }
    first->number = media->grids.count + 1;
    Voxels voxels;
    bool ok = voxels_read(object, &voxels) && store_voxels(media, object, &voxels, grid);
    voxels_free(&voxels);
    return ok;
}

static Transform place_voxels(const Object *object, const VoxelGrid *grid) {
    Vec3 low = object_vec3(object, "low"), step = vec3_sub(object_vec3(object, "high"), low);
    for (int i = 0; i < 3; i++)
        step.axis[i] /= grid->size[i];
    return transform_compose(object_transform(object, "transform"),
                             transform_compose(transform_translate(low), transform_scale(step)));
}

static bool add_grid(MediumBuilder *media, const Object *object, const Transform *file_pose,
                     Medium *medium) {
    Report *report = object->scene->report;
    VoxelGrid grid = {0};
    if (!find_voxels(media, object, &grid))
        return false;

    Transform placement = place_voxels(object, &grid);
    if (file_pose)
        placement = transform_compose(*file_pose, placement);
    if (!isnormal((float)transform_determinant(&placement)))
        return report_error(report, object->location,
                            "the grid's box is flat, or too small or large; check 'low', 'high' "
                            "and 'transform'");
    double depth = 0;
    for (int i = 0; i < 3; i++)
        depth = fmax(depth, vec3_length(transform_column(&placement, i)) * grid.peak);
    depth *= vec3_largest(vec3_add(vec3_load(medium->scattering), vec3_load(medium->absorption)));
    if (depth > DEEPEST_VOXEL)
        return report_error(report, object->location,
                            "one voxel is %.3g mean free paths across, and at most %d can be "
                            "traced; lower the density",
                            depth, DEEPEST_VOXEL);
    medium->grid = (int32_t)media->grids.count;
    return (list_push(&media->grids, grid) && list_push(&media->placements, placement)) ||
           report_no_memory(report);
}

static bool read_medium(MediumBuilder *media, const Object *object, const Transform *file_pose,
                        Medium *medium) {
    Tint scattering = object_tint(media->curves, object, "scattering");
    Tint absorption = object_tint(media->curves, object, "absorption");
    double density = object_number(object, "density");
    *medium = empty;
    for (int i = 0; i < 3; i++) {
        medium->scattering[i] = (float)fmin(density * scattering.rgb.axis[i], DENSEST);
        medium->absorption[i] = (float)fmin(density * absorption.rgb.axis[i], DENSEST);
    }
    medium->scattering_curve = scattering.curve;
    medium->absorption_curve = absorption.curve;
    medium->anisotropy = (float)object_number(object, "anisotropy");
    return object_type_number(object) != MEDIUM_GRID || add_grid(media, object, file_pose, medium);
}

bool media_init(MediumBuilder *media, Curves *curves, const Object *stage) {
    media->curves = curves;
    const Object *object = object_link(stage, "medium");
    Medium medium = empty;
    if (object && !read_medium(media, object, NULL, &medium))
        return false;
    return (list_push(&media->records, medium) && list_push(&media->records, empty)) ||
           report_no_memory(stage->scene->report);
}

bool media_add(MediumBuilder *media, const Object *object, const Transform *file_pose,
               uint32_t *number) {
    *number = object ? STAGE_MEDIUM : EMPTY_MEDIUM;
    if (!object || object == object_link(object->scene->slots[SLOT_STAGE], "medium"))
        return true;
    Report *report = object->scene->report;
    file_pose = medium_follows_file(object) ? file_pose : NULL;
    struct {
        const Object *object;
        Transform pose;
    } key = {.object = object};
    if (file_pose)
        key.pose = *file_pose;
    MapValue *known = map_insert(&media->known, &key, file_pose ? sizeof key : sizeof(Object *));
    if (!known)
        return report_no_memory(report);
    if (known->number == 0) {
        Medium medium;
        if (media->records.count == MOST_MEDIA)
            return report_error(report, NOWHERE, "there are more than %d media", MOST_MEDIA);
        if (!read_medium(media, object, file_pose, &medium))
            return false;
        if (!list_push(&media->records, medium))
            return report_no_memory(report);
        known->number = media->records.count - 1;
    }
    *number = (uint32_t)known->number;
    return true;
}

// Endless fog would let no light in from the sky.
static void confine_fog(Medium *fog, const Object *stage, const World *world) {
    if (medium_is_empty(fog) || fog->grid != NO_GRID)
        return;
    vec3_store(fog->center, box_center(world->bounds));
    if (object_word(stage, "medium_radius") < 0)
        fog->radius = (float)object_number(stage, "medium_radius");
    else if (world->lights.distant_count + world->lights.suns.count > 0)
        fog->radius = (float)(2 * vec3_length(box_size(world->bounds)));
}

bool media_finish(MediumBuilder *media, const Object *stage, World *world) {
    for (size_t i = 0; i < media->grids.count; i++) {
        Transform to_voxels = transform_compose(transform_inverse(&media->placements.items[i]),
                                                transform_translate(world->origin));
        media->grids.items[i].to_voxels = affine_narrow(&to_voxels);
    }
    confine_fog(&media->records.items[STAGE_MEDIUM], stage, world);
    Media *made = &world->media;
    return (buffer_adopt_list(&made->records, &media->records) &&
            buffer_adopt_list(&made->grids, &media->grids) &&
            buffer_adopt_list(&made->densities, &media->densities)) ||
           report_no_memory(stage->scene->report);
}

void media_free(MediumBuilder *media) {
    list_free(&media->records);
    list_free(&media->grids);
    list_free(&media->densities);
    list_free(&media->placements);
    map_free(&media->known);
    map_free(&media->stored[0]);
    map_free(&media->stored[1]);
    map_free(&media->stored_lists);
}
