// Gives a render another camera or other image settings. Nothing is rebuilt, but for shapes that
// are diced by their size on the screen.
#include <string.h>

#include "api/metadata.h"
#include "api/scene.h"
#include "compile/camera.h"
#include "compile/dicing/view.h"

// What the scene's "image" decides, laid over the render's other settings.
static bool read_image_settings(const Scene *scene, Settings *settings) {
    Settings given;
    if (!settings_compile(scene, &given))
        return false;
    settings->width = given.width;
    settings->height = given.height;
    memcpy(settings->filter, given.filter, sizeof given.filter);
    settings->shows_environment = given.shows_environment;
    settings->display = given.display;
    settings->metering = given.metering;
    settings->file_options = given.file_options;
    settings->passes = given.passes;
    return true;
}

static bool take_the_same_samples(const Settings *a, const Settings *b) {
    for (size_t i = 0; i < COUNT_OF(a->filter); i++)
        if (a->filter[i] != b->filter[i])
            return false;
    return a->width == b->width && a->height == b->height &&
           a->shows_environment == b->shows_environment;
}

static bool resize_film(Render *render, int width, int height) {
    Film film;
    if (width == render->film.width && height == render->film.height)
        return true;
    if (!film_create(&film, width, height))
        return report_no_memory(render->report);
    film_free(&render->film);
    render->film = film;
    return true;
}

// Gives the scene's world if the render's shapes must be diced again, and otherwise its own. That
// takes the scene as a whole, so it must be as the render has it. NULL after a report.
static const World *world_for_view(ir_render *render, Scene *scene, const Settings *settings,
                                   const Identity *updated) {
    if (!render->dicing_view || render->dicing_view == dicing_view_digest(scene, settings) ||
        !object_flag(scene->slots[SLOT_RENDER], "redice"))
        return &render->render.world;
    Identity present = {0};
    bool ok = scene_update_files(scene) && identity_take(scene, &present);
    bool is_same = identity_digest(&present) == identity_digest(updated);
    identity_free(&present);
    if (!ok || is_same)
        return ok ? scene_world(scene, true) : NULL;
    report_warning(scene->report, NOWHERE,
                   "shapes stay diced for the last camera, as more than the camera and the image "
                   "has changed; make a new render");
    return report_ok(scene->report) ? &render->render.world : NULL;
}

// All that can fail comes before the first change to the snapshot.
static bool update(ir_render *owner, Scene *scene) {
    Render *render = &owner->render;
    World *world = &render->world;
    const World *diced;
    Settings settings = world->settings;
    Camera camera;
    Identity identity = {0};
    if (!read_image_settings(scene, &settings) ||
        !identity_update(&render->identity, scene, &identity) ||
        !(diced = world_for_view(owner, scene, &settings, &identity)) ||
        !camera_compile(scene->slots[SLOT_CAMERA], diced, &settings, &camera) ||
        !resize_film(render, settings.width, settings.height)) {
        identity_free(&identity);
        return false;
    }
    identity_free(&render->identity);
    render->identity = identity;
    bool keeps_samples = diced == world && camera_equal(&camera, &world->camera) &&
                         take_the_same_samples(&settings, &world->settings);
    if (diced != world) {
        world_release(world);
        *world = *diced;
        world_hold(world);
        owner->dicing_view = owner_of(scene)->compiler.geometry.dicing.view;
    }
    world->settings = settings;
    camera_install(&camera, world);
    if (!keeps_samples)
        render_restart(render);
    return true;
}

ir_status ir_render_update(ir_render *render, ir_scene *scene) {
    Report *report = context_begin(render->context);
    if (owner_of(scene)->context != render->context)
        report_set_error(report, NOWHERE, "the scene and the render are of different contexts");
    else if (render_has_scene(&render->render) && formats_pose(&owner_of(scene)->loader) &&
             update(render, scene))
        metadata_update(render, scene);
    return context_status(render->context);
}
