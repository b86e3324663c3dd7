#include "render/develop/exposure.h"

#include "image/color.h"
#include "render/develop/incident.h"
#include "render/prepare/metering.h"

static bool met_medium(const Guide *guide) {
    return guide->cover > 0 && vec3_length(vec3_load(guide->normal)) == 0;
}

// The flat preview sees through media, so their colours come from the denoiser's guides.
double typical_reflectance(const Render *render) {
    const double darkest = 0.04; // Even black things have a sheen.
    Workspace *space = render->engine->workspaces[0];
    World world = render->world;
    world.settings.shows_environment = false;
    World flatly_lit = world;
    flatly_lit.settings.integrator = INTEGRATOR_SIMPLE;
    flatly_lit.settings.ambient = 1;
    sample_grid(render->kernel, &(Job){.world = &flatly_lit}, 0, space);
    bool has_media = world.materials.all_flags & HAS_MEDIUM;
    if (has_media) {
        Job job = render->job;
        job.world = &world;
        render->kernel->guide(space->kernel, &job, space->ids, GRID_CELLS, true, space->guides);
    }
    double sum = 0, covered = 0;
    for (uint32_t i = 0; i < GRID_CELLS; i++) {
        bool is_medium = has_media && met_medium(&space->guides[i]);
        const float *color = is_medium ? space->guides[i].albedo : space->samples[i].color;
        double cover = is_medium ? 1 : space->samples[i].alpha;
        sum += cover * log(fmin(fmax(color_luminance(vec3_load(color)), darkest), 1));
        covered += cover;
    }
    return covered > 0 ? exp(sum / covered) : USUAL_REFLECTANCE;
}

Exposure exposure_by_light(Render *render) {
    if (is_lit_interior(render))
        return (Exposure){.is_automatic = true};
    if (!render->has_incident_stops)
        render->incident_stops = incident_exposure(render);
    render->has_incident_stops = true;
    return (Exposure){.stops = render->incident_stops};
}

Exposure exposure_of(Render *render) {
    const Settings *settings = &render->world.settings;
    Exposure exposure =
        settings->metering == METERING_INCIDENT
            ? exposure_by_light(render)
            : (Exposure){settings->metering == METERING_PICTURE, settings->display.exposure};
    if (exposure.is_automatic)
        exposure.reflectance = render->merged ? render->reflectance : typical_reflectance(render);
    return exposure;
}
