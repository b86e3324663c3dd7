#include "compile/compiler.h"

#include "compile/camera.h"
#include "compile/light/emitters.h"
#include "compile/settings.h"
#include "compile/spectrum/bands.h"

// One run of a compiler.
typedef struct {
    Compiler *compiler;
    World *world;
    Scene *scene;
    Pool *pool;
    MaterialBuilder materials;
} Run;

// What every run makes anew, from the cache where it is costly. Two tables stay, which are the same
// for any scene.
static void release_shading(World *world) {
    World old = {.materials = world->materials,
                 .textures = world->textures,
                 .media = world->media,
                 .lights = world->lights,
                 .spectra = world->spectra};
    world->materials = (Materials){0};
    world->textures = (Textures){0};
    world->media = (Media){0};
    world->lights = (Lights){0};
    world->spectra = (Spectra){0};
    buffer_share(&world->textures.decodings, &old.textures.decodings);
    buffer_share(&world->spectra.quadratics, &old.spectra.quadratics);
    world_release(&old);
}

static bool compile_geometry(Run *run) {
    Compiler *compiler = run->compiler;
    run->materials.blanked = compiler->blanked;
    if (geometry_update(&compiler->geometry, run->scene, &run->materials, run->pool, run->world))
        return true;
    geometry_free(&compiler->geometry);
    trees_free(&compiler->trees);
    world_release(run->world);
    return false;
}

static bool check_not_empty(const Run *run) {
    const Scene *scene = run->scene;
    const GeometryStage *geometry = &run->compiler->geometry;
    if (object_has(scene->slots[SLOT_STAGE], "medium") &&
        (geometry->lights.count > 0 || run->materials.media.glows.count > 0))
        return true;
    // In an animation, a model may grow from a point.
    if (geometry->has_surface ||
        (geometry->has_shapes && object_has(scene->slots[SLOT_IMPORT], "time")))
        return true;
    // A sky alone is a picture, unless it is only the studio that a bare model was given.
    if (scene->slots[SLOT_ENVIRONMENT] &&
        object_word(scene->slots[SLOT_IMAGE], "background") == BACKGROUND_ENV)
        return true;
    return report_error(
        scene->report, (Location){scene->files.count ? scene->files.items[0] : NULL},
        "there is nothing to render%s", geometry->has_shapes ? ": the triangles have no area" : "");
}

static bool compile_lights(Run *run) {
    Scene *scene = run->scene;
    World *world = run->world;
    const GeometryStage *geometry = &run->compiler->geometry;
    Cache *cache = &run->compiler->cache;
    const EmitterList *emitters = emitters_list(world, geometry->sources.items, cache);
    PlacedLight *placed = calloc(geometry->lights.count + 1, sizeof *placed);
    MediumBuilder *media = &run->materials.media;
    GlowingVolume *glows = calloc(media->glows.count + 1, sizeof *glows);
    if (!emitters || !placed || !glows) {
        free(placed);
        free(glows);
        return report_no_memory(scene->report);
    }
    Transform to_world = transform_translate(vec3_scale(world->origin, -1));
    for (size_t i = 0; i < geometry->lights.count; i++) {
        placed[i] = geometry->lights.items[i];
        placed[i].to_world = transform_compose(to_world, placed[i].to_world);
    }
    world->light_count = (uint32_t)geometry->lights.count;
    glows_place(&media->glows, media->records.items, world, glows);
    LightSources sources = {
        .scene = scene,
        .geometry = &world->geometry,
        .curves = &run->materials.textures.curves,
        .emitters = emitters->items,
        .emitter_count = world->emitter_count,
        .emitter_digest = emitters->digest,
        .placed = placed,
        .placed_count = geometry->lights.count,
        .glows = glows,
        .glow_count = media->glows.count,
        .environment = scene->slots[SLOT_ENVIRONMENT],
        .cache = cache,
        .stage = world->stage,
        .catches_shadow = object_word(scene->slots[SLOT_STAGE], "ground") == GROUND_SHADOW,
        .uses_mis = world->settings.estimator == ESTIMATOR_MIS,
        .choose_by_power = object_word(scene->slots[SLOT_RENDER], "light_choice") == 1,
    };
    bool ok = lights_build(&sources, run->pool, &world->lights);
    free(placed);
    free(glows);
    return ok;
}

static bool compile_spectra(Run *run) {
    const Curves *curves = &run->materials.textures.curves;
    if (!curves->is_spectral)
        buffer_release(&run->world->spectra.quadratics);
    return !curves->is_spectral || spectra_build(curves, run->pool, &run->world->spectra) ||
           report_no_memory(run->scene->report);
}

static bool check_integrator(const Run *run) {
    return run->world->settings.integrator != INTEGRATOR_REFERENCE ||
           !(run->world->materials.all_flags & HAS_SUBSURFACE) ||
           report_error(run->scene->report, run->scene->slots[SLOT_RENDER]->location,
                        "the reference integrator has no subsurface scattering; use path");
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

static bool run_stages(Compiler *compiler, Scene *scene, Pool *pool) {
    World *world = &compiler->world;
    Run run = {compiler, world, scene, pool};
    release_shading(world);
    bool ok =
        settings_compile(scene, &world->settings) &&
        materials_init(&run.materials, world->settings.is_spectral, scene, &compiler->cache) &&
        compile_geometry(&run) && check_not_empty(&run) &&
        materials_finish(&run.materials, scene, pool, world) && compile_lights(&run) &&
        compile_spectra(&run) &&
        media_finish(&run.materials.media, scene->slots[SLOT_STAGE], world) &&
        check_integrator(&run) && compile_view(scene, world) && report_ok(scene->report);
    materials_free(&run.materials);
    cache_sweep(&compiler->cache);
    image_cache_tidy(&scene->image_cache);
    return ok;
}

// Geometry depends on which materials are absent, and images are decoded only after it. So a run
// takes their alpha to blank the same materials as in the last, and is made again if that was
// wrong.
bool compiler_run(Compiler *compiler, Scene *scene, Pool *pool) {
    MaterialNumbers guess = compiler->blanked, found = {0};
    if (!run_stages(compiler, scene, pool))
        return false;
    if (!list_blanked_materials(&compiler->world, &found)) {
        list_free(&found);
        return report_no_memory(scene->report);
    }
    bool was_right = found.count == guess.count;
    for (size_t i = 0; was_right && i < found.count; i++)
        was_right = found.items[i] == guess.items[i];
    list_free(&guess);
    compiler->blanked = found;
    return was_right || run_stages(compiler, scene, pool);
}

bool compiler_build_trees(Compiler *compiler, Pool *pool, Report *report) {
    return trees_update(&compiler->trees, &compiler->geometry.sources, pool, &compiler->world) ||
           report_no_memory(report);
}

void compiler_take_over(Compiler *compiler, Compiler *other) {
    Compiler heir = {other->world, .geometry.sources = other->geometry.sources,
                     .trees = other->trees};
    other->world = (World){0};
    other->geometry.sources = (PartSources){0};
    other->trees = (TreeStage){0};
    compiler_free(other);
    compiler_free(compiler);
    *compiler = heir;
}

void compiler_free(Compiler *compiler) {
    world_release(&compiler->world);
    geometry_free(&compiler->geometry);
    trees_free(&compiler->trees);
    list_free(&compiler->blanked);
    cache_free(&compiler->cache);
}
