// Compiles emitters, glows and punctual lights into Lamp records, in the order of the tree's
// leaves.
#include <float.h>

#include "base/system.h"
#include "compile/light/build.h"
#include "compile/light/distribution.h"
#include "compile/light/profiles.h"
#include "compile/light/tree.h"

// Within this many times its longest edge, a triangle is worth sampling by solid angle.
#define NEAR_EDGES 2
// A spot with no fade is given one this narrow, as a fraction of its cone's depth.
#define SHARPEST_FADE 1e-5

enum { SOURCES_FOR_TASK = 4096 };

// Sources are numbered with the emitters first, then the glows, and then the placed lights.
typedef struct {
    const LightSources *sources;
    uint32_t source_count;
    LampOutline *outlines;
    Lamps *lamps;
    Tint *intensities;       // Of the placed lights. Their curves cannot be gathered in parallel.
    PlacedProfile *profiles; // Of the same.
} Builder;

static void set_power(LampOutline *outline, double power) {
    outline->power = power >= FLT_MIN ? (float)fmin(power, FLT_MAX) : 0;
}

static void set_ball(LampOutline *outline, Vec3 center, double radius) {
    Vec3 reach = vec3(radius, radius, radius);
    vec3_store(outline->low, vec3_sub(center, reach));
    vec3_store(outline->high, vec3_add(center, reach));
    outline->radius = (float)radius;
}

static void describe_triangle(const Geometry *geometry, const Emitter *emitter, Lamp *lamp,
                              LampOutline *outline) {
    Vec3 corners[3];
    Box box = box_empty();
    for (int i = 0; i < 3; i++) {
        uint32_t vertex = geometry->triangles.items[emitter->primitive].vertex[i];
        corners[i] = vec3_load(geometry->vertices.items[vertex].position);
        box = box_grow(box, corners[i]);
    }
    Vec3 edge1 = vec3_sub(corners[1], corners[0]), edge2 = vec3_sub(corners[2], corners[0]);
    Vec3 edge3 = vec3_sub(edge2, edge1), across = vec3_cross(edge1, edge2);
    Vec3 normal = vec3_normalize(across);
    double area = vec3_length(across) / 2;
    double longest_squared =
        vec3_largest(vec3(vec3_dot(edge1, edge1), vec3_dot(edge2, edge2), vec3_dot(edge3, edge3)));

    lamp->flags |= LAMP_TRIANGLE | (emitter->sides != SIDES_BACK ? LAMP_FRONT : 0) |
                   (emitter->sides != SIDES_FRONT ? LAMP_BACK : 0);
    vec3_store(lamp->position, corners[0]);
    vec3_store(lamp->triangle.edge1, edge1);
    vec3_store(lamp->triangle.edge2, edge2);
    vec3_store(lamp->triangle.normal, normal);
    lamp->triangle.area = (float)area;
    lamp->triangle.near_squared = (float)(NEAR_EDGES * NEAR_EDGES * longest_squared);

    int side_count = emitter->sides == SIDES_BOTH ? 2 : 1;
    vec3_store(outline->low, box.low);
    vec3_store(outline->high, box.high);
    vec3_store(outline->axis, vec3_scale(normal, emitter->sides == SIDES_BACK ? -1 : 1));
    outline->angle = (float)(M_PI / 2);
    outline->is_two_sided = side_count == 2;
    outline->radius = (float)(vec3_length(box_size(box)) / 2);
    set_power(outline, side_count * M_PI * area * brightness(vec3_load(emitter->radiance)));
}

// A sphere is sampled only from outside, so its inner side does not count.
static void describe_sphere(const Geometry *geometry, const Emitter *emitter, Lamp *lamp,
                            LampOutline *outline) {
    const Sphere *sphere = &geometry->spheres.items[emitter->primitive - geometry->triangles.count];
    lamp->flags |= LAMP_SPHERE;
    vec3_store(lamp->position, vec3_load(sphere->center));
    lamp->sphere.radius = sphere->radius;
    set_ball(outline, vec3_load(sphere->center), sphere->radius);
    double area = emitter->sides == SIDES_BACK ? 0 : 4 * M_PI * sphere->radius * sphere->radius;
    set_power(outline, M_PI * area * brightness(vec3_load(emitter->radiance)));
}

// Returns the solid angle that would hold its power at full intensity.
static double describe_cone(Vec3 axis, const LightModel *cone, Lamp *lamp, LampOutline *outline) {
    double depth = cap_depth(radians(cone->angle));
    double fade = fmax(depth - cap_depth(radians(cone->inner_angle)), SHARPEST_FADE * depth);
    lamp->flags |= cone->has_squared_fade ? LAMP_SQUARED_FADE : 0;
    vec3_store(lamp->spot.axis, axis);
    lamp->spot.edge_depth = (float)depth;
    lamp->spot.fade_rate = (float)(1 / fade);
    vec3_store(outline->axis, axis);
    outline->angle = (float)radians(cone->angle);
    outline->is_spot = true;
    return 2 * M_PI * (depth - fade / 2);
}

// The same. With no cone of its own, it gets one that cuts nothing off, to help in choosing lamps
// and in aiming photons.
static double describe_profile(const PlacedProfile *profile, LightModel model, Lamp *lamp,
                               LampOutline *outline) {
    const double margin = 0.1; // In degrees.
    const ProfileTable *table = profile->table;
    lamp->flags |= LAMP_PROFILED;
    lamp->spot.profile = profile->number;
    if (model.form != FORM_CONE)
        model.angle = model.inner_angle = table->widest + margin;
    double cone =
        model.angle <= 180 ? describe_cone(profile->beam, &model, lamp, outline) : 4 * M_PI;
    return fmin(cone, table->solid_angle);
}

static void describe_punctual(const Builder *builder, size_t number, Lamp *lamp,
                              LampOutline *outline) {
    const PlacedLight *placed = &builder->sources->placed[number];
    const PlacedProfile *profile = &builder->profiles[number];
    LightModel model = light_model(placed->light);
    Vec3 position = transform_point(&placed->to_world, object_vec3(placed->light, "from")), axis;
    Vec3 intensity =
        vec3_scale(builder->intensities[number].rgb, profile->table ? profile->table->peak : 1);
    double radius = model.radius * cbrt(fabs(transform_determinant(&placed->to_world)));
    lamp->flags = LAMP_PUNCTUAL | builder->intensities[number].curve << LAMP_CURVE_SHIFT;
    vec3_store(lamp->position, position);
    vec3_store(lamp->radiance, intensity);
    lamp->spot.edge_depth = lamp->spot.fade_rate = 2;
    lamp->spot.radius = (float)radius;
    lamp->spot.inverse_range = model.range > 0 ? (float)fmin(1 / model.range, FLT_MAX) : 0;

    double solid_angle = 4 * M_PI;
    if (profile->table)
        solid_angle = describe_profile(profile, model, lamp, outline);
    else if (model.form == FORM_CONE)
        solid_angle =
            light_direction(placed, &axis) ? describe_cone(axis, &model, lamp, outline) : 0;
    set_ball(outline, position, radius);
    set_power(outline, solid_angle * brightness(intensity));
}

static void describe_glow(const GlowingVolume *glow, Lamp *lamp, LampOutline *outline) {
    lamp->flags = LAMP_GLOWING;
    vec3_store(lamp->position, box_center(glow->box));
    vec3_store(lamp->radiance, vec3(glow->radiance, glow->radiance, glow->radiance));
    vec3_store(outline->low, glow->box.low);
    vec3_store(outline->high, glow->box.high);
    outline->radius = (float)(vec3_length(box_size(glow->box)) / 2);
    set_power(outline, glow->power);
}

static bool is_punctual(const PlacedLight *placed) {
    LightForm form = light_model(placed->light).form;
    return form == FORM_POINT || form == FORM_CONE;
}

// The outline has no power where the source is not a lamp to sample.
static LampOutline describe(const Builder *builder, uint32_t source, Lamp *lamp) {
    const LightSources *sources = builder->sources;
    LampOutline outline = {.axis = {0, 0, 1}, .angle = (float)M_PI, .source = source};
    *lamp = (Lamp){0};
    if (source >= sources->emitter_count) {
        size_t i = source - sources->emitter_count;
        if (i < sources->glow_count) {
            lamp->primitive = (uint32_t)i;
            describe_glow(&sources->glows[i], lamp, &outline);
        } else if (is_punctual(&sources->placed[i - sources->glow_count])) {
            describe_punctual(builder, i - sources->glow_count, lamp, &outline);
        }
        return outline;
    }
    const Emitter *emitter = &sources->emitters[source];
    lamp->primitive = emitter->primitive;
    lamp->flags = emitter->is_textured ? LAMP_TEXTURED : emitter->curve << LAMP_CURVE_SHIFT;
    vec3_store(lamp->radiance, emitter->is_textured ? vec3(1, 1, 1) : vec3_load(emitter->radiance));
    if (emitter->primitive < sources->geometry->triangles.count)
        describe_triangle(sources->geometry, emitter, lamp, &outline);
    else
        describe_sphere(sources->geometry, emitter, lamp, &outline);
    return outline;
}

static uint32_t task_end(const Builder *builder, size_t task) {
    size_t end = (task + 1) * SOURCES_FOR_TASK;
    return end < builder->source_count ? (uint32_t)end : builder->source_count;
}

static void outline_sources(void *context, size_t task, int worker) {
    (void)worker;
    const Builder *builder = context;
    for (uint32_t source = task * SOURCES_FOR_TASK; source < task_end(builder, task); source++)
        builder->outlines[source] = describe(builder, source, &(Lamp){0});
}

static void compile_sources(void *context, size_t task, int worker) {
    (void)worker;
    const Builder *builder = context;
    Lamps *lamps = builder->lamps;
    for (uint32_t source = task * SOURCES_FOR_TASK; source < task_end(builder, task); source++)
        if (lamps->of_emitter.items[source] >= 0)
            describe(builder, source, &lamps->records.items[lamps->of_emitter.items[source]]);
}

static bool weigh_by_power(const LampOutline *outlines, Lamps *lamps) {
    if (!distribution_create(&lamps->by_power, (int32_t)lamps->records.count, 1))
        return false;
    for (uint32_t i = 0; i < lamps->records.count; i++)
        distribution_row(&lamps->by_power, 0)[i] = outlines[i].power;
    distribution_finish_row(&lamps->by_power, 0);
    return true;
}

// One that lies beyond the range of floats lights nothing.
static bool is_worth_sampling(const LampOutline *outline) {
    Vec3 size = vec3_sub(vec3_load(outline->high), vec3_load(outline->low));
    return outline->power > 0 && isfinite(size.x + size.y + size.z);
}

// False when memory is out.
static bool compile(Builder *builder, Pool *pool) {
    Lamps *lamps = builder->lamps;
    LampOutline *outlines = builder->outlines;
    size_t task_count = (builder->source_count + SOURCES_FOR_TASK - 1) / SOURCES_FOR_TASK;
    pool_for(pool, task_count, outline_sources, builder);
    uint32_t count = 0;
    for (uint32_t source = 0; source < builder->source_count; source++) {
        lamps->of_emitter.items[source] = -1;
        if (is_worth_sampling(&outlines[source]))
            outlines[count++] = outlines[source];
    }
    if (count == 0)
        return true;
    if (!buffer_allocate(&lamps->records, count) || !lamp_tree_build(outlines, count, pool, lamps))
        return false;
    for (uint32_t lamp = 0; lamp < lamps->records.count; lamp++)
        lamps->of_emitter.items[outlines[lamp].source] = (int32_t)lamp;
    pool_for(pool, task_count, compile_sources, builder);
    return !builder->sources->choose_by_power || weigh_by_power(outlines, lamps);
}

static Digest digest_lamps(const Builder *builder) {
    const LightSources *sources = builder->sources;
    Digest digest = digest_number(sources->emitter_digest, sources->choose_by_power);
    digest = digest_number(digest, sources->glow_count);
    for (uint32_t source = sources->emitter_count; source < builder->source_count; source++) {
        Lamp lamp;
        LampOutline outline = describe(builder, source, &lamp);
        const float facts[] = {outline.power, outline.angle, outline.radius};
        digest = outline.power > 0 ? digest_of(digest_of(digest, lamp), facts) : digest;
    }
    return digest;
}

static void release_lamps(void *lamps) {
    world_member_release(lights.lamps, (Lamps *)lamps);
}

// NULL when memory is out.
static const Lamps *find_lamps(Builder *builder, Pool *pool) {
    const LightSources *sources = builder->sources;
    for (size_t i = 0; i < sources->placed_count; i++)
        if (is_punctual(&sources->placed[i]))
            builder->intensities[i] = light_strength(sources, &sources->placed[i]);
    Digest key = digest_lamps(builder);
    const Lamps *found = cache_find(sources->cache, key);
    if (found)
        return found;
    Lamps lamps = {0};
    builder->lamps = &lamps;
    builder->outlines = system_alloc_large(builder->source_count * sizeof(LampOutline));
    if (builder->outlines && buffer_allocate(&lamps.of_emitter, builder->source_count) &&
        compile(builder, pool))
        found = cache_add(sources->cache, key, &lamps, sizeof lamps, release_lamps);
    else
        release_lamps(&lamps);
    free(builder->outlines);
    builder->lamps = NULL;
    return found;
}

bool lamps_build(const LightSources *sources, Pool *pool, Lights *lights) {
    Lamps *lamps = &lights->lamps;
    uint32_t count =
        (uint32_t)(sources->emitter_count + sources->glow_count + sources->placed_count);
    if (count == 0)
        return true;
    Builder builder = {sources, count,
                       .intensities = calloc(sources->placed_count + 1, sizeof(Tint)),
                       .profiles = calloc(sources->placed_count + 1, sizeof(PlacedProfile))};
    bool ok = builder.intensities && builder.profiles &&
              profiles_build(sources, &lights->profiles, builder.profiles);
    const Lamps *found = ok ? find_lamps(&builder, pool) : NULL;
    free(builder.profiles);
    free(builder.intensities);
    if (!found)
        return report_ok(sources->scene->report) && report_no_memory(sources->scene->report);
    *lamps = *found;
    // The rest were for the placed lights.
    lamps->of_emitter.count = sources->emitter_count + sources->glow_count;
    world_member_hold(lights.lamps, lamps);
    return report_ok(sources->scene->report);
}
