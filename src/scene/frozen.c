#include "scene/frozen.h"

#include "scene/emitters.h"
#include "scene/flatten.h"
#include "scene/spectrum/bands.h"

static bool add_ground(const Scene *scene, Layout *layout, Frozen *frozen) {
    const Object *stage = scene->slots[SLOT_STAGE];
    Ground ground = object_word(stage, "ground");
    if (ground == GROUND_NONE)
        return true;
    Piece plane = {0};
    int32_t flags = ground == GROUND_SHADOW ? IS_GROUND | HIDES_BACK : HIDES_BACK;
    return materials_add_matte(&frozen->materials, object_vec3(stage, "ground_color"), flags,
                               scene->report, &plane.material) &&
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

static bool number_materials(const Scene *scene, Frozen *frozen) {
    const Materials *materials = &frozen->materials;
    const ObjectList *listed = &scene->sections[SECTION_MATERIALS];
    uint32_t *ids = ARENA_NEW(&frozen->arena, uint32_t, materials->records.count + 1);
    if (!ids)
        return report_no_memory(scene->report);
    for (size_t i = listed->count; i-- > 0;) {
        const MapValue *known = map_find(&materials->known, &listed->items[i], sizeof(Object *));
        if (known)
            ids[known->number - 1] = (uint32_t)i + 1;
    }
    frozen->material_ids = ids;
    frozen->material_id_count = (uint32_t)listed->count;
    for (size_t i = 0; i < materials->records.count; i++)
        if (ids[i] == 0 && !(materials->records.items[i].flags & (IS_GROUND | IS_UNDERSIDE)))
            ids[i] = ++frozen->material_id_count;
    return true;
}

static bool freeze_lights(Scene *scene, Layout *layout, Pool *pool, Frozen *frozen) {
    const Emitter *emitters = emitters_list(frozen, &layout->arena);
    if (!emitters)
        return report_no_memory(scene->report);
    Transform to_world = transform_translate(vec3_scale(frozen->origin, -1));
    for (size_t i = 0; i < layout->lights.count; i++)
        layout->lights.items[i].to_world =
            transform_compose(to_world, layout->lights.items[i].to_world);
    frozen->light_count = (uint32_t)layout->lights.count;
    LightSources sources = {
        .scene = scene,
        .geometry = &frozen->geometry,
        .curves = &frozen->materials.textures.curves,
        .emitters = emitters,
        .emitter_count = frozen->emitter_count,
        .placed = layout->lights.items,
        .placed_count = layout->lights.count,
        .environment = scene->slots[SLOT_ENVIRONMENT],
        .stage = frozen->stage,
        .bounds = frozen->bounds,
        .catches_shadow = object_word(scene->slots[SLOT_STAGE], "ground") == GROUND_SHADOW,
        .choose_by_power = object_word(scene->slots[SLOT_RENDER], "light_choice") == 1,
    };
    return lights_build(&sources, pool, &frozen->lights);
}

static bool freeze_spectra(Frozen *frozen, Pool *pool, Report *report) {
    Curves *curves = &frozen->materials.textures.curves;
    bool ok = !curves->is_spectral || spectra_build(curves, pool, &frozen->arena, &frozen->spectra);
    curves_free(curves);
    return ok || report_no_memory(report);
}

void frozen_set_camera(Frozen *frozen, const Camera *camera) {
    frozen->camera = *camera;
    Lights *lights = &frozen->lights;
    if (!lights->follows_camera)
        return;
    Vec3 back = vec3_sub(camera->from, camera->at);
    double azimuth = atan2(vec3_dot(back, transform_column(&frozen->stage, 0)),
                           vec3_dot(back, transform_column(&frozen->stage, 2)));
    Transform turn = transform_rotate(transform_column(&frozen->stage, 1), azimuth / radians(1));
    for (int i = 0; i < 3; i++)
        vec3_store(lights->environment.axes[i], transform_vector(&turn, lights->front_axes[i]));
}

static bool freeze_view(const Scene *scene, Frozen *frozen) {
    bool is_normalized = object_flag(scene->slots[SLOT_STAGE], "normalize");
    frozen->user_origin =
        is_normalized ? box_center(frozen->bounds) : vec3_scale(frozen->origin, -1);
    frozen->user_scale = is_normalized ? 1 / vec3_largest(box_size(frozen->bounds)) : 1;
    Camera camera;
    if (!camera_freeze(scene->slots[SLOT_CAMERA], frozen, &frozen->settings, &camera))
        return false;
    frozen_set_camera(frozen, &camera);
    return true;
}

static Vec3 find_way_out(const Layout *layout, const Frozen *frozen) {
    Vec3 sum = {0};
    for (size_t i = 0; i < layout->planes.count; i++) {
        const Piece *plane = &layout->planes.items[i];
        if (!(frozen->materials.records.items[plane->material].flags &
              (ENCLOSES_MEDIUM | IS_SOLID)))
            continue;
        Vec3 normal = vec3_cross(transform_column(plane->transform, 2),
                                 transform_column(plane->transform, 0));
        sum = vec3_add(sum,
                       vec3_normalize(vec3_scale(normal, transform_determinant(plane->transform))));
    }
    Vec3 way = vec3_length(sum) > 0.5 ? vec3_normalize(sum) : transform_column(&frozen->stage, 1);
    // A little askew, so that it does not run along the edges of a tidy scene.
    return vec3_normalize(vec3_add(way, vec3(0.0137, 0.0213, 0.0291)));
}

static bool freeze_media(const Scene *scene, const Layout *layout, Frozen *frozen) {
    frozen->way_out = find_way_out(layout, frozen);
    media_finish(&frozen->materials.media, scene->slots[SLOT_STAGE], frozen->origin, frozen->bounds,
                 frozen->lights.distant_count + frozen->lights.sun_count > 0);
    return frozen->settings.integrator != INTEGRATOR_REFERENCE ||
           !(frozen->materials.all_flags & HAS_SUBSURFACE) ||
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

bool scene_freeze(Scene *scene, Pool *pool, Frozen *frozen) {
    *frozen =
        (Frozen){.stage = transform_identity(), .reserved = reserved_box(scene->slots[SLOT_STAGE])};
    if (object_word(scene->slots[SLOT_STAGE], "up") == UP_Z)
        frozen->stage =
            transform_from_axes(vec3(1, 0, 0), vec3(0, 0, 1), vec3(0, -1, 0), vec3(0, 0, 0));
    if (!settings_freeze(scene, &frozen->settings))
        return false;

    Report *report = scene->report;
    Layout layout = {0};
    bool ok = materials_init(&frozen->materials, frozen->settings.is_spectral, scene) &&
              layout_build(scene, &frozen->materials, &layout) && check_not_empty(scene, &layout) &&
              add_ground(scene, &layout, frozen) && flatten(&layout, pool, report, frozen) &&
              number_materials(scene, frozen) &&
              materials_finish(&frozen->materials, frozen->origin, pool, report) &&
              freeze_lights(scene, &layout, pool, frozen) && freeze_spectra(frozen, pool, report) &&
              freeze_media(scene, &layout, frozen) && freeze_view(scene, frozen) &&
              report_ok(report);
    layout_free(&layout);
    album_tidy(&scene->album);
    if (!ok)
        frozen_free(frozen);
    return ok;
}

void frozen_free(Frozen *frozen) {
    bvh_free(&frozen->bvh);
    lights_free(&frozen->lights);
    materials_free(&frozen->materials);
    arena_free(&frozen->arena);
    *frozen = (Frozen){0};
}
