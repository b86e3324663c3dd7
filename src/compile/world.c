#include "compile/world.h"

#include "compile/camera.h"
#include "compile/geometry/flatten.h"
#include "compile/light/emitters.h"
#include "compile/settings.h"
#include "compile/spectrum/bands.h"

static bool add_ground(const Scene *scene, Layout *layout, MaterialBuilder *materials) {
    const Object *stage = scene->slots[SLOT_STAGE];
    Ground ground = object_word(stage, "ground");
    if (ground == GROUND_NONE)
        return true;
    Piece plane = {0};
    int32_t flags = ground == GROUND_SHADOW ? IS_GROUND | HIDES_BACK : HIDES_BACK;
    return materials_add_matte(materials, object_vec3(stage, "ground_color"), flags, scene->report,
                               &plane.material) &&
           (list_push(&layout->planes, plane) || report_no_memory(scene->report));
}

static bool has_area(const Mesh *mesh) {
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        Vec3 corners[3];
        for (int c = 0; c < 3; c++)
            corners[c] = vec3_load(&mesh->positions[3 * (size_t)mesh_index(mesh, i, c)]);
        Vec3 across =
            vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0]));
        if (vec3_dot(across, across) > 0)
            return true;
    }
    return false;
}

static bool has_surface(const Layout *layout) {
    for (size_t i = 0; i < layout->prototypes.count; i++) {
        const PieceList *pieces = &layout->prototypes.items[i];
        for (size_t j = 0; j < pieces->count; j++)
            if (!pieces->items[j].mesh || has_area(pieces->items[j].mesh))
                return true;
    }
    return layout->planes.count > 0;
}

static bool check_not_empty(const Scene *scene, const Layout *layout) {
    if (object_has(scene->slots[SLOT_STAGE], "medium") && layout->lights.count > 0)
        return true;
    bool has_shapes =
        layout->prototypes.items[0].count + layout->instances.count + layout->planes.count > 0;
    // In an animation, a model may grow from a point.
    if (has_shapes && (has_surface(layout) || object_has(scene->slots[SLOT_IMPORT], "time")))
        return true;
    // A sky alone is a picture, unless it is only the studio that a bare model was given.
    if (scene->slots[SLOT_ENVIRONMENT] &&
        object_word(scene->slots[SLOT_IMAGE], "background") == BACKGROUND_ENV)
        return true;
    return report_error(
        scene->report, (Location){scene->files.count ? scene->files.items[0] : NULL},
        "there is nothing to render%s", has_shapes ? ": the triangles have no area" : "");
}

static bool compile_lights(Scene *scene, MaterialBuilder *materials, Layout *layout, Pool *pool,
                           World *world) {
    const Emitter *emitters = emitters_list(world, &layout->arena);
    if (!emitters)
        return report_no_memory(scene->report);
    Transform to_world = transform_translate(vec3_scale(world->origin, -1));
    for (size_t i = 0; i < layout->lights.count; i++)
        layout->lights.items[i].to_world =
            transform_compose(to_world, layout->lights.items[i].to_world);
    world->light_count = (uint32_t)layout->lights.count;
    LightSources sources = {
        .scene = scene,
        .geometry = &world->geometry,
        .curves = &materials->textures.curves,
        .emitters = emitters,
        .emitter_count = world->emitter_count,
        .placed = layout->lights.items,
        .placed_count = layout->lights.count,
        .environment = scene->slots[SLOT_ENVIRONMENT],
        .stage = world->stage,
        .bounds = world->bounds,
        .catches_shadow = object_word(scene->slots[SLOT_STAGE], "ground") == GROUND_SHADOW,
        .choose_by_power = object_word(scene->slots[SLOT_RENDER], "light_choice") == 1,
    };
    return lights_build(&sources, pool, &world->lights);
}

static bool compile_spectra(MaterialBuilder *materials, World *world, Pool *pool, Report *report) {
    Curves *curves = &materials->textures.curves;
    bool ok = !curves->is_spectral || spectra_build(curves, pool, &world->spectra);
    return ok || report_no_memory(report);
}

static bool compile_view(const Scene *scene, World *world) {
    bool is_normalized = object_flag(scene->slots[SLOT_STAGE], "normalize");
    world->user_origin = is_normalized ? box_center(world->bounds) : vec3_scale(world->origin, -1);
    world->user_scale = is_normalized ? 1 / vec3_largest(box_size(world->bounds)) : 1;
    Camera camera;
    if (!camera_compile(scene->slots[SLOT_CAMERA], world, &world->settings, &camera))
        return false;
    camera_install(&camera, world);
    return true;
}

static Vec3 find_way_out(const Layout *layout, const World *world) {
    Vec3 sum = {0};
    for (size_t i = 0; i < layout->planes.count; i++) {
        const Piece *plane = &layout->planes.items[i];
        if (!(world->materials.records.items[plane->material].flags & (ENCLOSES_MEDIUM | IS_SOLID)))
            continue;
        Vec3 normal = vec3_cross(transform_column(plane->transform, 2),
                                 transform_column(plane->transform, 0));
        sum = vec3_add(sum,
                       vec3_normalize(vec3_scale(normal, transform_determinant(plane->transform))));
    }
    Vec3 way = vec3_length(sum) > 0.5 ? vec3_normalize(sum) : transform_column(&world->stage, 1);
    // A little askew, so that it does not run along the edges of a tidy scene.
    return vec3_normalize(vec3_add(way, vec3(0.0137, 0.0213, 0.0291)));
}

static bool compile_media(const Scene *scene, MaterialBuilder *materials, const Layout *layout,
                          World *world) {
    world->way_out = find_way_out(layout, world);
    if (!media_finish(&materials->media, scene->slots[SLOT_STAGE], world))
        return false;
    return world->settings.integrator != INTEGRATOR_REFERENCE ||
           !(world->materials.all_flags & HAS_SUBSURFACE) ||
           report_error(scene->report, scene->slots[SLOT_RENDER]->location,
                        "the reference integrator has no subsurface scattering; use path");
}

static Box reserved_box(const Object *stage) {
    Box box = box_empty();
    for (const char *const *name = (const char *[]){"low", "high", NULL}; *name; name++)
        if (object_has(stage, *name))
            box = box_union(box, (Box){object_vec3(stage, *name), object_vec3(stage, *name)});
    return box;
}

bool scene_compile(Scene *scene, Pool *pool, World *world) {
    *world =
        (World){.stage = transform_identity(), .reserved = reserved_box(scene->slots[SLOT_STAGE])};
    if (object_word(scene->slots[SLOT_STAGE], "up") == UP_Z)
        world->stage =
            transform_from_axes(vec3(1, 0, 0), vec3(0, 0, 1), vec3(0, -1, 0), vec3(0, 0, 0));
    if (!settings_compile(scene, &world->settings))
        return false;

    Report *report = scene->report;
    Layout layout = {0};
    MaterialBuilder builder, *materials = &builder;
    bool ok = materials_init(materials, world->settings.is_spectral, scene) &&
              layout_build(scene, materials, &layout) && check_not_empty(scene, &layout) &&
              add_ground(scene, &layout, materials) && flatten(&layout, pool, report, world) &&

              materials_finish(materials, scene, pool, world) &&
              compile_lights(scene, materials, &layout, pool, world) &&
              compile_spectra(materials, world, pool, report) &&
              compile_media(scene, materials, &layout, world) && compile_view(scene, world) &&
              report_ok(report);
    layout_free(&layout);
    materials_free(materials);
    image_cache_tidy(&scene->image_cache);
    if (!ok)
        world_release(world);
    return ok;
}
