#include "compile/medium/glow.h"

#include "compile/geometry/affine.h"
#include "compile/light/build.h"
#include "compile/medium/heat.h"

// With `emission_strength: auto`, the radiance through the bright part of a grid.
#define FLAME_RADIANCE 15

static Tint emission_tint(Curves *curves, const Object *object) {
    return object_has(object, "emission") ? object_tint(curves, object, "emission")
                                          : (Tint){vec3(1, 1, 1), NO_CURVE};
}

// Tints it as the medium's one temperature does, if it has that. Returns the law's luminance.
static double warm_evenly(Curves *curves, const Object *object, Tint *tint) {
    if (!object_has(object, "temperature"))
        return 1;
    Report *report = object->scene->report;
    double kelvin = object_number(object, "temperature");
    *tint = tint_product(curves, *tint,
                         curves_blackbody(curves, fmax(kelvin, COOLEST_GLOW), report), report);
    return heat_luminance((BlackbodyLaw)object_word(object, "blackbody"), kelvin);
}

// The draft's intensity is for an emission of 1.
static bool add(GlowDrafts *glows, const Object *object, Tint tint, double strength,
                GlowDraft draft, Medium *medium) {
    for (int i = 0; i < 3; i++)
        draft.record.emission[i] = (float)fmin(tint.rgb.axis[i] * strength, MOST_RADIANCE);
    draft.record.curve = tint.curve;
    draft.intensity *= brightness(vec3_load(draft.record.emission));
    if (!(draft.intensity >= FLT_MIN))
        return true;
    medium->glow = (int32_t)glows->count;
    return list_push(glows, draft) || report_no_memory(object->scene->report);
}

bool glow_add_even(GlowDrafts *glows, Curves *curves, const Object *object, Medium *medium) {
    Tint tint = emission_tint(curves, object);
    double luminance = warm_evenly(curves, object, &tint);
    double strength = medium_has_automatic_strength(object)
                          ? luminance > 0
                          : luminance * object_number(object, "emission_strength");
    GlowDraft draft = {{.emissions = NO_PLANE, .temperatures = NO_PLANE},
                       .is_even = true,
                       .box = box_empty(),
                       .intensity = 1,
                       .absorption = brightness(vec3_load(medium->absorption))};
    return add(glows, object, tint, strength, draft, medium);
}

bool glow_add_grid(GlowDrafts *glows, Curves *curves, const Object *object,
                   const VoxelFacts *voxels, const Transform *placement, Medium *medium) {
    Report *report = object->scene->report;
    const GlowSurvey *survey = &voxels->glow;
    if (survey->total == 0)
        return true;
    Tint tint = emission_tint(curves, object);
    bool has_temperatures = survey->record.temperatures != NO_PLANE;
    double luminance = has_temperatures ? survey->luminance : warm_evenly(curves, object, &tint);
    if (has_temperatures)
        tint = tint_product(curves, tint, heat_tint(curves, report), report);
    if (has_temperatures && object_has(object, "temperature"))
        report_warning(report, object->location,
                       "'temperature' is ignored, as the grid has temperatures of its own; use "
                       "'temperature_scale' or 'temperature_offset'");

    double voxel = fabs(transform_determinant(placement)), side = survey->cell_side;
    double through = survey->total / survey->volume * cbrt(survey->volume * voxel);
    bool burns = has_temperatures ? !survey->is_cool : luminance > 0;
    double strength = medium_has_automatic_strength(object)
                          ? burns * FLAME_RADIANCE / through
                          : luminance * object_number(object, "emission_strength");
    GlowDraft draft = {survey->record,
                       .from_cells =
                           transform_compose(*placement, transform_scale(vec3(side, side, side))),
                       .box = survey->box,
                       .intensity = survey->total * voxel,
                       .volume = survey->volume * voxel,
                       .absorption = brightness(vec3_load(medium->absorption)) * voxels->depth /
                                     cbrt(survey->volume)};
    return add(glows, object, tint, strength, draft, medium);
}

// The even glow that a part's shape holds, or NULL. The stage's is everywhere, so paths find it.
static GlowDraft *glow_inside(GlowDrafts *glows, const Medium *media, const World *world,
                              uint32_t part) {
    const Materials *materials = &world->materials;
    uint32_t traits = materials->records.items[world->parts.items[part].material].traits;
    int32_t medium = materials->traits.items[traits].inside_key & (MOST_MEDIA - 1);
    int32_t glow = medium == STAGE_MEDIUM ? NO_GLOW : media[medium].glow;
    return glow != NO_GLOW && glows->items[glow].is_even ? &glows->items[glow] : NULL;
}

// Gives each even glow the box in the world of the shapes that hold it, but for planes and
// instances.
static void box_even_glows(GlowDrafts *glows, const Medium *media, const World *world) {
    const Geometry *geometry = &world->geometry;
    const Prototype *own = geometry->prototypes.items;
    for (size_t i = own->first_triangle; i < own->first_triangle + own->triangle_count &&
                                         i < geometry->triangles.count - world->plane_triangles;
         i++) {
        const Triangle *triangle = &geometry->triangles.items[i];
        GlowDraft *glow = glow_inside(glows, media, world, triangle->part);
        for (int c = 0; glow && c < 3; c++)
            glow->box = box_grow(glow->box,
                                 vec3_load(geometry->vertices.items[triangle->vertex[c]].position));
    }
    for (size_t i = own->first_sphere; i < own->first_sphere + own->sphere_count; i++) {
        const Sphere *sphere = &geometry->spheres.items[i];
        GlowDraft *glow = glow_inside(glows, media, world, geometry->sphere_parts.items[i]);
        Vec3 center = vec3_load(sphere->center);
        if (glow)
            glow->box = box_union(glow->box, box_padded((Box){center, center}, sphere->radius));
    }
}

static GlowingVolume place(GlowDraft *glow, Vec3 origin) {
    Transform to_world =
        transform_compose(transform_translate(vec3_scale(origin, -1)), glow->from_cells);
    if (box_is_empty(glow->box))
        return (GlowingVolume){0};
    Box box = glow->is_even ? glow->box : transform_box(&to_world, glow->box);
    if (glow->is_even)
        to_world = transform_compose(transform_translate(box.low), transform_scale(box_size(box)));
    double cell = fabs(transform_determinant(&to_world));
    double width = cbrt(glow->is_even ? cell : glow->volume);
    double intensity = glow->intensity * (glow->is_even ? cell : 1);
    // Few of the points that are drawn deep in a thick medium are seen from outside.
    double thickness = 1 + glow->absorption * width / 2, area = width * width * thickness;
    if (!isnormal((float)area) || !isnormal((float)(intensity / area)))
        return (GlowingVolume){0};
    glow->record.from_cells = affine_narrow(&to_world);
    glow->record.inverse_area = (float)(1 / area);
    glow->record.cell_by_intensity = (float)(cell / intensity);
    return (GlowingVolume){box, intensity / area, 4 * M_PI * intensity / thickness};
}

void glows_place(GlowDrafts *glows, const Medium *media, const World *world, GlowingVolume *lamps) {
    bool any_is_even = false;
    for (size_t i = 0; i < glows->count; i++)
        any_is_even |= glows->items[i].is_even;
    if (any_is_even && world->geometry.prototypes.count > 0)
        box_even_glows(glows, media, world);
    for (size_t i = 0; i < glows->count; i++)
        lamps[i] = place(&glows->items[i], world->origin);
}

bool glows_finish(const GlowDrafts *glows, Media *media) {
    if (glows->count > 0 && !buffer_allocate(&media->glows, glows->count))
        return false;
    for (size_t i = 0; i < glows->count; i++)
        media->glows.items[i] = glows->items[i].record;
    return true;
}
