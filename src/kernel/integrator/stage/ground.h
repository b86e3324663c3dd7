// The ground that the camera sees only as a shadow.
//
// A sample is black where the light that it picks is blocked, and shows the background where it is
// not. Lights are picked in proportion to what they would bring, so the mean is the share of light
// lost, and open ground has no noise at all. The environment has a table for that, which keeps its
// samples stratified; other lights are resampled from a few (Talbot et al. 2005).
#pragma once

#include "kernel/integrator/camera.h"
#include "kernel/integrator/stage/escape.h"
#include "kernel/integrator/stage/ground_caustic.h"

enum { GROUND_CANDIDATES = 4 };

// The shadow fades with the distance from the model, so that the backdrop around it is clean.
INLINE vfloat shadow_strength(const World *world, V3 point) {
    const float reach = 0.45f; // Past the model's footprint, as a share of its size.
    // A backdrop is laid in over encoded values, where the same cover looks far darker.
    const float backdrop_darkness = 0.7f;
    V3 outside = v3(0, 0, 0);
    vfloat *axes[] = {&outside.x, &outside.y, &outside.z};
    const vfloat coordinates[] = {point.x, point.y, point.z};
    for (int i = 0; i < 3; i++)
        *axes[i] = coordinates[i] - vclamp(coordinates[i], (float)world->bounds.low.axis[i],
                                           (float)world->bounds.high.axis[i]);
    vfloat left =
        vmax(1 - length(outside) / (reach * (float)vec3_length(box_size(world->bounds))), 0);
    return (world->settings.shows_environment ? 1 : backdrop_darkness) * left * left;
}

// Where the whole model is in view, the shadow also ends before the picture does, so that the
// picture can sit on a page of the backdrop's colour.
INLINE vfloat border_fade(const World *world, vuint pixel) {
    const float width = 0.12f; // As a share of the picture.
    if (!world->camera.is_framed || world->settings.shows_environment)
        return splat(1);
    V2 point = picture_point(&world->settings, pixel, (V2){splat(0.5f), splat(0.5f)});
    vfloat x = vmin(vmin(point.x, 1 - point.x) / width, 1),
           y = vmin(vmin(point.y, 1 - point.y) / width, 1);
    return x * x * (3 - 2 * x) * y * y * (3 - 2 * y);
}

// The shadow ray that has been kept so far, and the summed weights of all that were offered.
typedef struct {
    Rays ray;
    vfloat total;
} Reservoir;

static void offer_light_samples(const Batch *batch, const Lights *lights, Sampler sampler,
                                const Receiver *receiver, vmask active, Reservoir *kept) {
    vfloat u_keep = sample_1d(sampler, vertex_dimension(batch, DIMENSION_MIX));
    uint32_t dimension = vertex_dimension(batch, DIMENSION_DIRECTION);
    vuint first_number = sampler.reversed_number / GROUND_CANDIDATES;
    for (uint32_t i = 0; i < GROUND_CANDIDATES; i++) {
        // Candidates take consecutive numbers of one sequence, so they are stratified together.
        sampler.reversed_number = first_number | reverse_bits(splat_uint(i));
        LightSample light =
            sample_light(batch->world, lights, receiver, sample_choice(sampler, dimension),
                         sample_2d(sampler, dimension), active);
        vfloat weight = (light.radiance.rgb.x + light.radiance.rgb.y + light.radiance.rgb.z) *
                        (1.f / 3) * dot(light.direction, receiver->normal) /
                        (GROUND_CANDIDATES * light.pdf);
        vmask counts = active & (light.pdf > 0) & (weight > 0);
        kept->total += only_where(counts, weight);
        vfloat share = only_where(counts, weight / kept->total);
        vmask is_kept = u_keep < share;
        u_keep = vmin(vselect(is_kept, u_keep / share, (u_keep - share) / (1 - share)), ALMOST_ONE);
        Rays candidate = shadow_rays_to(&light, receiver->point, kept->ray.time);
        kept->ray.direction = v3_select(is_kept, candidate.direction, kept->ray.direction);
        kept->ray.t_max = vselect(is_kept, candidate.t_max, kept->ray.t_max);
    }
}

INLINE Reservoir sample_ground_light(const Batch *batch, Sampler sampler, const Receiver *receiver,
                                     vfloat time, vmask active) {
    const Lights *lights = &batch->world->lights;
    const Environment *sky = &lights->environment;
    Reservoir kept = {endless_rays(receiver->point, receiver->normal, time),
                      only_where(active, splat(sky->ground_irradiance))};
    if (lights->is_empty || !any(active))
        return kept;
    Lights others = *lights;
    if (sky->ground_irradiance > 0) {
        V2 u = sample_2d(sampler, vertex_dimension(batch, DIMENSION_LIGHT));
        kept.ray.direction = environment_sample_on_ground(sky, receiver, u);
        if (has_only_environment(lights))
            return kept;
        others.environment.weight = 0;
    }
    offer_light_samples(batch, &others, sampler, receiver, active, &kept);
    return kept;
}

INLINE void catch_shadow(const Batch *batch, Lanes lanes, const Hit *hits, PathState *paths,
                         ShadowState *shadows, RadianceState *radiance, SlotQueue *leaving) {
    const World *world = batch->world;
    PathVertex at;
    load_vertices(batch, paths, hits, lanes, &at);
    Paths *path = &at.path;
    const Surface *ground = &at.contact.surface;
    Receiver receiver = {surface_exit(ground, at.contact.side), ground->face_normal};
    vfloat strength = shadow_strength(world, receiver.point) *
                      border_fade(world, load_lanes(SampleIdLanes, batch->ids, lanes.slot).pixel);
    Reservoir shadow =
        sample_ground_light(batch, path->sampler, &receiver, at.rays.time, strength > 0);

    if (world_has(world, ABSORBS)) { // Glass that stands on the ground may end there.
        Solids solids = load_solids(paths, lanes.slot);
        Spectrum left =
            solid_transmittance(world, &path->wavelengths, current_solid(&solids), at.distance);
        path->throughput = spectrum_mul(path->throughput, left);
    }

    // Assume the shadow, and leave it to the ray to take it back.
    strength = only_where(shadow.total > 0, strength);
    Spectrum whole = backdrop_share(path);
    if (world->settings.shows_environment) {
        V3 sky = background_radiance(world, &path->wavelengths, at.rays.direction);
        whole = spectrum_mul(whole, unbounded_spectrum(&path->wavelengths, plain_color(sky)));
        if (batch->depth > 0 || world_has(world, HAS_MEDIUM))
            sky = spectrum_to_rgb(&path->wavelengths, whole);
        V3 lit = sub(sky, spectrum_to_rgb(&path->wavelengths, spectrum_scale(whole, strength)));
        V3 so_far = load_lanes(SampleLanes, radiance->samples, lanes.slot).color;
        store_fields(SampleLanes, radiance->samples, lanes.slot, .color = add(so_far, lit),
                     .alpha = splat(1));
    } else {
        store_radiance(radiance->subtotals->revealed, lanes.slot,
                       spectrum_scale(whole, 1 - strength));
    }
    store_radiance(shadows->pending, lanes.slot, spectrum_scale(whole, strength));
    store_rays(shadows->rays, lanes.slot, shadow.ray);
    note_glow_target(world, lanes.slot, NULL, shadows);
    scatter_int(shadows->solids, lanes.slot, splat_int(0));
    if (world_has(world, HAS_MEDIUM))
        store_keys(shadows->surroundings, lanes.slot, load_keys(paths->surroundings, lanes.slot));
    queue_add(&shadows->queue, lanes.slot, lanes.is_real & (strength > 0));
    if (ground_has_caustics(batch))
        light_ground(batch, &receiver, spectrum_scale(whole, strength), shadow.total, &at, paths,
                     radiance, leaving);
}

// The shadow rays that this queues must be traced before any others join them.
static void catch_shadows(const Batch *batch, const SlotQueue *on_ground, const Hit *hits,
                          PathState *paths, ShadowState *shadows, RadianceState *radiance,
                          SlotQueue *leaving) {
    FOR_QUEUE (lanes, on_ground)
        catch_shadow(batch, lanes, hits, paths, shadows, radiance, leaving);
    shadows->is_for_backdrop = !batch->world->settings.shows_environment;
}
