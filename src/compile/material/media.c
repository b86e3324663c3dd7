#include "compile/material/media.h"

#include "base/limits.h"
#include "compile/geometry/affine.h"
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
    if (!densities_add(&media->densities, media->cache, object, &grid))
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
            densities_finish(&media->densities, made)) ||
           report_no_memory(stage->scene->report);
}

void media_free(MediumBuilder *media) {
    list_free(&media->records);
    list_free(&media->grids);
    densities_free(&media->densities);
    list_free(&media->placements);
    map_free(&media->known);
}
