#include "compile/medium/media.h"

#include "base/limits.h"
#include "compile/geometry/affine.h"
#include "compile/spectrum/measured.h"

// Light gets nowhere in a medium this dense, and sums of such coefficients stay finite.
#define DENSEST 1e30

static const Medium empty = {.grid = NO_GRID, .radius = INFINITY, .glow = NO_GLOW};

// With `density: auto`, the mean free paths across the thick of a grid whose extinction is 1. A
// level set stands for something solid, and a fire must show through its smoke.
#define SMOKE_DEPTH 14
#define SOLID_DEPTH 60
#define FIRE_DEPTH 5

static Vec3 extinction_of(const Medium *medium) {
    return vec3_add(vec3_load(medium->scattering), vec3_load(medium->absorption));
}

bool medium_is_empty(const Medium *medium) {
    return vec3_largest(extinction_of(medium)) == 0 && medium->glow == NO_GLOW;
}

bool medium_follows_file(const Object *object) {
    return object && object_type_number(object) == MEDIUM_GRID &&
           object_flag(object, "follow_file");
}

static Transform place_voxels(const Object *object, const VoxelFacts *voxels,
                              const Transform *file_pose) {
    Vec3 low = object_vec3(object, "low"), size = vec3_sub(object_vec3(object, "high"), low);
    Transform placement = voxels->placement;
    if (voxels->is_dense)
        placement = transform_compose(
            transform_compose(transform_translate(low), transform_scale(size)), placement);
    else if (object_has(object, "low") || object_has(object, "high"))
        report_warning(object->scene->report, object->location,
                       "'low' and 'high' are ignored, as the file places its voxels itself; use "
                       "'transform' to move them");
    placement = transform_compose(object_transform(object, "transform"), placement);
    return file_pose ? transform_compose(*file_pose, placement) : placement;
}

static void set_coefficients(Curves *curves, const Object *object, double density, Medium *medium) {
    Tint scattering = object_tint(curves, object, "scattering");
    Tint absorption = object_tint(curves, object, "absorption");
    for (int i = 0; i < 3; i++) {
        medium->scattering[i] = (float)fmin(density * scattering.rgb.axis[i], DENSEST);
        medium->absorption[i] = (float)fmin(density * absorption.rgb.axis[i], DENSEST);
    }
    medium->scattering_curve = scattering.curve;
    medium->absorption_curve = absorption.curve;
    medium->anisotropy = (float)object_number(object, "anisotropy");
}

static double grid_density(const Object *object, const VoxelFacts *voxels, double voxel_size) {
    const double deepest_voxel = 20; // A tiny grid must not be too dense to trace.
    if (object_word(object, "density") < 0 || voxels->depth == 0)
        return object_number(object, "density");
    bool burns = voxels->glow.total > 0 && !voxels->glow.is_cool;
    double wanted = burns ? FIRE_DEPTH : voxels->is_level_set ? SOLID_DEPTH : SMOKE_DEPTH;
    return fmin(wanted / voxels->depth, deepest_voxel / voxels->grid.peak) / voxel_size;
}

static bool check_depth(const Object *object, const Medium *medium, const Transform *placement,
                        double peak) {
    double depth = 0;
    for (int i = 0; i < 3; i++)
        depth = fmax(depth, vec3_length(transform_column(placement, i)) * peak);
    depth *= vec3_largest(extinction_of(medium));
    return depth <= DEEPEST_VOXEL ||
           report_error(object->scene->report, object->location,
                        "one voxel is %.3g mean free paths across, and at most %d can be traced; "
                        "lower the density",
                        depth, DEEPEST_VOXEL);
}

static bool read_grid(MediumBuilder *media, const Object *object, const Transform *file_pose,
                      Medium *medium) {
    Report *report = object->scene->report;
    bool glows = medium_may_glow(object);
    VoxelFacts voxels;
    if (!voxel_pool_add(&media->voxels, media->cache, object, glows, &voxels))
        return false;
    Transform placement = place_voxels(object, &voxels, file_pose);
    double volume = fabs(transform_determinant(&placement));
    if (!isnormal((float)volume))
        return report_error(report, object->location,
                            "the grid's box is flat, or too small or large; check 'low', 'high' "
                            "and 'transform'");
    set_coefficients(media->curves, object, grid_density(object, &voxels, cbrt(volume)), medium);
    medium->grid = (int32_t)media->grids.count;
    return check_depth(object, medium, &placement, voxels.grid.peak) &&
           (!glows ||
            glow_add_grid(&media->glows, media->curves, object, &voxels, &placement, medium)) &&
           ((list_push(&media->grids, voxels.grid) && list_push(&media->placements, placement)) ||
            report_no_memory(report));
}

static bool read_medium(MediumBuilder *media, const Object *object, const Transform *file_pose,
                        Medium *medium) {
    *medium = empty;
    if (object_type_number(object) == MEDIUM_GRID)
        return read_grid(media, object, file_pose, medium);
    set_coefficients(media->curves, object, object_number(object, "density"), medium);
    return !medium_may_glow(object) || glow_add_even(&media->glows, media->curves, object, medium);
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

static bool add_record(MediumBuilder *media, const Medium *medium, Report *report) {
    if (media->records.count == MOST_MEDIA)
        return report_error(report, NOWHERE, "there are more than %d media", MOST_MEDIA);
    return list_push(&media->records, *medium) || report_no_memory(report);
}

bool media_add_haze(MediumBuilder *media, Vec3 scattering, double anisotropy, Report *report,
                    uint32_t *number) {
    const double sharpest = 0.999; // As for any medium.
    Medium medium = empty;
    for (int i = 0; i < 3; i++)
        medium.scattering[i] = (float)fmin(scattering.axis[i], DENSEST);
    medium.anisotropy = (float)clamp(anisotropy, -sharpest, sharpest);
    *number = (uint32_t)media->records.count;
    return add_record(media, &medium, report);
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
        if (!read_medium(media, object, file_pose, &medium) || !add_record(media, &medium, report))
            return false;
        known->number = media->records.count - 1;
    }
    *number = (uint32_t)known->number;
    return true;
}

// Endless fog would let no light in from the sky, and one that only glows would be endlessly
// bright.
static void confine_fog(Medium *fog, const Object *stage, const World *world) {
    if (medium_is_empty(fog) || fog->grid != NO_GRID)
        return;
    bool glows_without_end =
        fog->glow != NO_GLOW && vec3_largest(vec3_scale(vec3_load(fog->absorption), -1)) == 0;
    vec3_store(fog->center, box_center(world->bounds));
    if (object_word(stage, "medium_radius") < 0)
        fog->radius = (float)object_number(stage, "medium_radius");
    else if (world->lights.distant_count + world->lights.suns.count > 0 || glows_without_end)
        fog->radius = (float)(2 * vec3_length(box_size(world->bounds)));
}

static bool is_invisible(const World *world, uint32_t material) {
    return material != UINT32_MAX && world->materials.records.items[material].flags & IS_INVISIBLE;
}

// False when memory is out.
static bool list_boundaries(World *world) {
    enum { MOST_LISTED = 48 };
    const Geometry *geometry = &world->geometry;
    if (!world_has(world, IS_INVISIBLE))
        return true;
    for (size_t i = 0; i < world->placements.count; i++)
        if (is_invisible(world, world->placements.items[i].material))
            return true;
    uint32_t numbers[MOST_LISTED], count = 0;
    for (size_t i = 0; i < world->parts.count; i++) {
        const Part *part = &world->parts.items[i];
        if (!is_invisible(world, part->material))
            continue;
        if (part->first_primitive < geometry->prototypes.items->first_triangle ||
            part->first_primitive >= geometry->triangles.count - world->plane_triangles ||
            part->primitive_count > MOST_LISTED - count)
            return true;
        for (uint32_t n = 0; n < part->primitive_count; n++)
            numbers[count++] = part->first_primitive + n;
    }
    if (count == 0)
        return true;
    if (!buffer_allocate(&world->media.boundaries, count))
        return false;
    memcpy(world->media.boundaries.items, numbers, count * sizeof *numbers);
    return true;
}

bool media_finish(MediumBuilder *media, const Object *stage, World *world) {
    for (size_t i = 0; i < media->grids.count; i++) {
        Transform to_voxels = transform_compose(transform_inverse(&media->placements.items[i]),
                                                transform_translate(world->origin));
        media->grids.items[i].to_voxels = affine_narrow(&to_voxels);
    }
    confine_fog(&media->records.items[STAGE_MEDIUM], stage, world);
    Media *made = &world->media;
    made->stage_is_empty = medium_is_empty(&media->records.items[STAGE_MEDIUM]);
    return (list_boundaries(world) && buffer_adopt_list(&made->records, &media->records) &&
            buffer_adopt_list(&made->grids, &media->grids) && glows_finish(&media->glows, made) &&
            voxel_pool_finish(&media->voxels, made)) ||
           report_no_memory(stage->scene->report);
}

void media_free(MediumBuilder *media) {
    list_free(&media->records);
    list_free(&media->grids);
    voxel_pool_free(&media->voxels);
    list_free(&media->glows);
    list_free(&media->placements);
    map_free(&media->known);
}
