// Gives a render another camera or other image settings, with no rebuild.
#include <string.h>

#include "api/metadata.h"
#include "api/scene.h"
#include "compile/camera.h"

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

// All that can fail comes before the first change to the snapshot.
static bool update(Render *render, const Scene *scene) {
    World *world = &render->world;
    Settings settings = world->settings;
    Camera camera;
    Identity identity = {0};
    if (!read_image_settings(scene, &settings) ||
        !camera_compile(scene->slots[SLOT_CAMERA], world, &settings, &camera) ||
        !identity_update(&render->identity, scene, &identity) ||
        !resize_film(render, settings.width, settings.height)) {
        identity_free(&identity);
        return false;
    }
    identity_free(&render->identity);
    render->identity = identity;
    bool keeps_samples =
        camera_equal(&camera, &world->camera) && take_the_same_samples(&settings, &world->settings);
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
             update(&render->render, scene))
        metadata_update(render, scene);
    return context_status(render->context);
}
