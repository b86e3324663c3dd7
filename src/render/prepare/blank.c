#include "render/prepare/blank.h"

#include "render/prepare/metering.h"

// Nearly every picture shows something in a sparse grid. The others are searched with as many
// samples as their size allows, since a small object may lie between any few.
enum { FEWEST_SAMPLES = 8, MOST_PROBES_OF_A_PIXEL = 256, RAY_BUDGET = 1 << 23 };
_Static_assert(FEWEST_SAMPLES *TILE_PIXELS <= LARGEST_BATCH, "A tile's probes are one batch.");

typedef struct {
    const Render *render;
    Job job;
    atomic_bool has_found;
} Probe;

static bool sees_any(const Probe *probe, Workspace *space, uint32_t count) {
    return probe->render->kernel->sees_any(space->kernel, &probe->job, space->ids, count);
}

// Of its cells, one in every `step`.
static bool sees_any_in_grid(const Probe *probe, uint32_t step) {
    Workspace *space = probe->render->engine->workspaces[0];
    grid_ids(&probe->job.world->settings, 0, space->ids);
    for (uint32_t i = 0; i < GRID_CELLS / step; i++)
        space->ids[i] = space->ids[i * step];
    return sees_any(probe, space, GRID_CELLS / step);
}

// Each tile gets a few samples before any gets more.
static void probe_tile(void *context, size_t item, int worker) {
    Probe *probe = context;
    const Render *render = probe->render;
    if (probe->has_found || render->is_cancelled)
        return;
    Workspace *space = render->engine->workspaces[worker];
    uint32_t pixels[TILE_PIXELS], count = 0;
    uint32_t pixel_count = film_tile_pixels(&render->film, item % render->film.tile_count, pixels);
    uint32_t first = (uint32_t)(item / render->film.tile_count) * FEWEST_SAMPLES;
    for (uint32_t i = 0; i < pixel_count; i++)
        for (uint32_t sample = first; sample < first + FEWEST_SAMPLES; sample++)
            space->ids[count++] = (SampleId){pixels[i], sample};
    if (sees_any(probe, space, count))
        probe->has_found = true;
}

static bool sees_anything(const Render *render) {
    enum { GLANCE_STEP = 13 }; // It shares no factor with the grid's side.
    Probe probe = {render, {&render->world, .clamp = INFINITY}};
    if (sees_any_in_grid(&probe, GLANCE_STEP) || sees_any_in_grid(&probe, 1))
        return true;
    World with_box_filter = render->world; // The picture's own may take only pixels' centres.
    for (int i = 0; i <= FILTER_STEPS; i++)
        with_box_filter.settings.filter[i] = (float)i / (float)FILTER_STEPS - 0.5f;
    probe.job.world = &with_box_filter;
    double samples = clamp(RAY_BUDGET / ((double)render->film.width * render->film.height),
                           FEWEST_SAMPLES, MOST_PROBES_OF_A_PIXEL);
    pool_for(render->engine->pool, (size_t)(samples / FEWEST_SAMPLES) * render->film.tile_count,
             probe_tile, &probe);
    return probe.has_found;
}

// A sky or a fog may be all that was meant, with or without a plane under it.
static bool is_meant_to_show_shapes(const World *world) {
    const Geometry *geometry = &world->geometry;
    return geometry->triangles.count + geometry->spheres.count > world->plane_triangles &&
           world->media.stage_is_empty;
}

static bool is_all_absent(const World *world) {
    const Material *materials = world->materials.records.items;
    for (size_t i = 0; i < world->parts.count; i++)
        if (!(materials[world->parts.items[i].material].flags & (IS_ABSENT | IS_GROUND)))
            return false;
    return true;
}

static const char *advice_for(const Render *render) {
    World with_backs = render->world;
    with_backs.settings.hide_backs = false;
    if (is_all_absent(&render->world))
        return "every material is wholly transparent; check their alpha";
    if (sees_any_in_grid(&(Probe){render, {&with_backs, .clamp = INFINITY}}, 1))
        return "the camera faces only the backs of single-sided surfaces; look from the other "
               "side, or try --set render.hide_backs=false";
    return render->world.camera.is_framed
               ? "what is framed is edge-on, transparent or too small to see; try another --orbit"
               : "the camera looks past the scene, or sees it edge-on; check where it is and what "
                 "it "
                 "faces, or frame the scene with --orbit 30,20";
}

bool warn_if_blank(Render *render) {
    if (render->has_been_blank || !is_meant_to_show_shapes(&render->world) || sees_anything(render))
        return true;
    if (render->is_cancelled)
        report_set_cancelled(render->report);
    else
        report_warning(render->report, NOWHERE, "nothing is in view: %s", advice_for(render));
    render->has_been_blank = report_ok(render->report);
    return report_ok(render->report);
}
