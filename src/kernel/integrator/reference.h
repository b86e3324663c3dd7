// The plain path tracer: one path at a time, from the camera to its end. Read this first.
//
// It is also the oracle for the wavefront in path.h, so it shares only the scene's shapes,
// materials and lights with it. It has plain random numbers, its own weights and roulette, and no
// shortcut that trades truth for looks. It has no subsurface scattering. It is built with one lane:
// read `any(x)` as `x`.
#pragma once

#include "base/random.h"
#include "kernel/bsdf/bsdf.h"
#include "kernel/integrator/camera.h"
#include "kernel/integrator/reference_media.h"
#include "kernel/integrator/stage/generate.h"
#include "kernel/surface/dispersion.h"
#include "kernel/surface/shading_frame.h"

static vfloat next_1d(Random *random) {
    return splat(random_float(random));
}

static V2 next_2d(Random *random) {
    vfloat x = next_1d(random);
    return (V2){x, next_1d(random)};
}

static bool find_hit(Wave *wave, Rays ray, int32_t hidden_backs, int32_t hidden, Hits *hit) {
    Ray *rays = wave->paths.rays;
    wave->alive.count = 1;
    store_rays(rays, splat_int(0), ray);
    cast_rays(&wave->caster, TRACING.closest, rays, &wave->alive, wave->hits);
    see_past_hidden(&wave->caster, hidden_backs, hidden, rays, &wave->alive, wave->hits);
    *hit = load_hits(wave->hits, splat_int(0));
    return any(hit->primitive >= 0);
}

// The balance heuristic: this way's share of a light that another way could also have found.
static vfloat balance_heuristic(vfloat pdf, vfloat other_pdf) {
    return any(pdf > 0) ? pdf / (pdf + other_pdf) : splat(1);
}

// All that a path carries.
typedef struct {
    Wave *wave;
    Random random;
    Wavelengths wavelengths;
    Rays ray;
    Spectrum radiance, throughput;
    Receiver receiver;     // Where it last scattered,
    vfloat last_pdf;       // and with what density: 0 for the camera and for mirrors.
    Solids solids, around; // The clear solids and the media that it is in.
    V3 view;               // This and the history tell whether it sees the backdrop.
    vint history;
    vfloat eta_squared; // Undoes what refraction did to the throughput.
    vmask is_in_groove;
    int bounces;
} PlainPath;

static void attenuate(PlainPath *path, Spectrum share) {
    path->throughput = spectrum_mul(path->throughput, share);
}

static void add_light(PlainPath *path, Spectrum light, vfloat weight) {
    path->radiance =
        spectrum_add(path->radiance, spectrum_scale(spectrum_mul(path->throughput, light), weight));
}

static bool is_toward_backdrop(const PlainPath *path, V3 direction) {
    return any(looks_at_backdrop(path->history, path->view, direction));
}

static LightSample pick_light(PlainPath *path, V3 point) {
    const World *world = path->wave->batch.world;
    path->receiver = (Receiver){point};
    vfloat u_light = next_1d(&path->random);
    return world->lights.is_empty ? (LightSample){0}
                                  : sample_light(world, &world->lights, &path->receiver, u_light,
                                                 next_2d(&path->random), ALL_LANES);
}

// Adds the light if nothing is in the way, less what the solid and the media on the way take.
static void add_direct_light(PlainPath *path, const LightSample *light, BsdfValue f, V3 from,
                             vint solid, Solids around) {
    const Wavelengths *wavelengths = &path->wavelengths;
    Rays shadow = shadow_rays_to(light, from, path->ray.time);
    Hits hit;
    if (!any((light->pdf > 0) & ~light->is_glowing) || find_hit(path->wave, shadow, 0, 0, &hit))
        return;
    Spectrum left = spectrum_mul(
        solid_transmittance(path->wave->batch.world, wavelengths, solid & ~light->is_distant,
                            length(shadow.direction)),
        track_media(path->wave, wavelengths, &around, solid, false, &path->random).weight);
    Spectrum arriving = spectrum_mul(unbounded_spectrum(wavelengths, light->radiance), left);
    vfloat share = any(light->is_delta) ? splat(1) : balance_heuristic(light->pdf, f.pdf);
    add_light(path, spectrum_mul(f.value, arriving), share / light->pdf);
}

// From the fifth bounce on, a path goes on by the chance of its throughput, and then makes up for
// those that did not. A very long one may end even where nothing absorbs.
static bool survives(PlainPath *path) {
    float most = path->bounces < 1000 ? 1 : 1 - 2.f / (float)path->bounces;
    vfloat chance = path->bounces < 5 ? splat(1) : vmin(spectrum_max(path->throughput), most);
    if (!any(next_1d(&path->random) < chance))
        return false;
    attenuate(path, spectrum_grey(1 / chance));
    return true;
}

// This and the next return whether the path goes on.
static bool bounce_in_medium(PlainPath *path, vfloat distance) {
    const World *world = path->wave->batch.world;
    Rays *ray = &path->ray;
    vint solid = current_solid(&path->solids);
    attenuate(path, solid_transmittance(world, &path->wavelengths, solid, distance));
    if (path->bounces++ == world->settings.bounces)
        return false;
    ray->origin = add_scaled(ray->origin, ray->direction, distance);

    // Sample a light.
    vfloat g = load_media(&world->media, medium_around(&path->around)).anisotropy;
    LightSample light = pick_light(path, ray->origin);
    vfloat phase = phase_value(g, ray->direction, light.direction);
    add_direct_light(path, &light, (BsdfValue){spectrum_grey(phase), phase}, ray->origin, solid,
                     path->around);

    // Scatter.
    V3 direction = phase_sample(g, ray->direction, next_2d(&path->random));
    path->last_pdf = phase_value(g, ray->direction, direction);
    path->history |= IS_DIVERTED;
    ray->direction = direction;
    return survives(path);
}

static bool bounce_at_surface(PlainPath *path, const Hits *hit) {
    const World *world = path->wave->batch.world;
    Rays *ray = &path->ray;

    // Find the surface and its material. Some light is absorbed on the way, and some given off.
    Contact contact;
    vint number = contact_find(world, ray, hit, &contact).material;
    contact.is_in_groove = path->is_in_groove;
    MaterialLanes material =
        load_materials(world, contact_choose_material(&contact, number, next_1d(&path->random)));
    MaterialType type = (MaterialType)material.type[0];
    Boundary boundary = boundary_at(&contact, material, &path->solids);
    attenuate(path, solid_transmittance(world, &path->wavelengths, boundary.before, hit->t));
    Color emission = contact_emission(&contact, ray->direction, ALL_LANES);
    add_light(
        path, unbounded_spectrum(&path->wavelengths, emission),
        balance_heuristic(path->last_pdf, lamp_pdf(&contact, &path->receiver, path->last_pdf > 0)));
    if (any(boundary.is_false)) {
        ray->origin = surface_exit(&contact.surface, -contact.side);
        path->solids = boundary.beyond;
        path->around = surroundings_after(&contact, path->around, -contact.side);
        path->last_pdf = splat(0);
        return true;
    }
    if (!has_bsdf(type) || path->bounces++ == world->settings.bounces)
        return false;

    Shading shading = {.outside_ior = boundary.outside_ior,
                       .albedo = path->wave->batch.job->albedo,
                       .wavelengths = path->wavelengths};
    Frame frame = prepare_shading(&contact, type, material, negate(ray->direction), &shading);
    path->throughput =
        disperse(world, type, &boundary, &shading, &path->wavelengths, path->throughput);
    Bsdf bsdf;
    bsdf_prepare(type, &shading, &bsdf);

    // Sample a light.
    LightSample light = pick_light(path, contact.surface.point);
    V3 wi = to_local(&frame, light.direction);
    if (!world->settings.shows_environment && is_toward_backdrop(path, light.direction) &&
        any(bsdf_is_glass(type, &bsdf) & (wi.z < 0) & light.is_distant & ~light.is_delta))
        light.pdf = splat(0); // The backdrop hides it.
    add_direct_light(path, &light, bsdf_evaluate(type, &bsdf, wi),
                     surface_exit(&contact.surface, contact.side * wi.z),
                     any(wi.z > 0) ? boundary.before : current_solid(&boundary.beyond),
                     surroundings_after(&contact, path->around, contact.side * wi.z));

    // Scatter.
    vfloat u_lobe = next_1d(&path->random);
    BsdfSample next = bsdf_sample(type, &bsdf, u_lobe, next_2d(&path->random));
    attenuate(path, next.weight);
    path->eta_squared *= square(next.eta);
    path->history = view_after(path->history, bsdf_is_glass(type, &bsdf), &next);
    path->last_pdf = any(next.is_delta) ? splat(0) : next.pdf;
    path->solids = any(next.wi.z < 0) ? boundary.beyond : path->solids;
    path->around = surroundings_after(&contact, path->around, contact.side * next.wi.z);
    ray->origin = surface_exit(&contact.surface, contact.side * next.wi.z);
    ray->direction = to_world(&frame, next.wi);
    path->is_in_groove = goes_under_face(&contact, &next, ray->direction);
    return any(next.pdf > 0) && !any(path->is_in_groove & contact.is_in_groove) && survives(path);
}

static void add_sky(PlainPath *path) {
    const Lights *lights = &path->wave->batch.world->lights;
    for (uint32_t i = 0; i < lights->distant_count; i++) {
        DistantValue sky = distant_evaluate(lights, i, &path->receiver, path->ray.direction);
        add_light(path, unbounded_spectrum(&path->wavelengths, sky.radiance),
                  balance_heuristic(path->last_pdf, sky.pdf));
    }
}

static void reference_sample(Wave *wave, SampleId id, int32_t index) {
    const World *world = wave->batch.world;
    PlainPath path = {wave,
                      {hash64(hash64((uint64_t)id.pixel << 32 | id.number) + world->settings.seed)},
                      .throughput = WHITE,
                      .eta_squared = splat(1)};
    Random *random = &path.random;
    V2 point = picture_point(&world->settings, splat_uint(id.pixel), next_2d(random));
    V2 u_lens = next_2d(random);
    path.ray = camera_rays(&world->camera, point, u_lens, next_1d(random));
    if (wave->batch.job->given_rays)
        path.ray = given_rays(wave->batch.job, splat_int(index), path.ray.time);
    path.wavelengths = wavelengths_choose(&world->spectra, SPECTRAL ? next_2d(random) : (V2){0});
    locate_ray(wave, path.ray, &path.solids, &path.around);
    path.view = path.ray.direction;

    // A ray stops in a medium or at a surface, or else it escapes and sees the sky or the backdrop.
    bool goes_on = !any(is_blind(&path.ray));
    Spectrum revealed = goes_on || world->settings.shows_environment ? BLACK : WHITE;
    for (int depth = 0; goes_on && depth <= path.bounces + MOST_FALSE_BOUNDARIES; depth++) {
        bool is_in_view = is_toward_backdrop(&path, path.ray.direction);
        int32_t hidden_backs = depth == 0 && world->settings.hide_backs ? HIDES_BACK : 0;
        Hits hit;
        bool is_hit = find_hit(wave, path.ray, hidden_backs, is_in_view ? IS_GROUND : 0, &hit);
        Flight flight = track_media(wave, &path.wavelengths, &path.around,
                                    current_solid(&path.solids), true, random);
        add_light(&path, flight.glow, splat(1));
        attenuate(&path, flight.weight);
        if (any(flight.scatters)) {
            goes_on = bounce_in_medium(&path, flight.distance);
        } else if (is_hit) {
            goes_on = bounce_at_surface(&path, &hit);
        } else if (is_in_view && !world->settings.shows_environment) {
            revealed = spectrum_scale(path.throughput, path.eta_squared);
            goes_on = false;
        } else {
            add_sky(&path);
            goes_on = false;
        }
    }
    V3 rgb = spectrum_to_rgb(&path.wavelengths, path.radiance);
    wave->radiance.samples[index] = (Sample){{rgb.x[0], rgb.y[0], rgb.z[0]}, 1};
    uncover_backdrop(world, &path.wavelengths, splat_int(index), revealed,
                     mask_if(path.bounces > 0), &wave->radiance);
}
