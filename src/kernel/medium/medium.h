// Flight through a medium of any type.
#pragma once

#include "kernel/medium/tracking.h"
#include "world/world.h"

typedef struct {
    V3 scattering;
    vfloat anisotropy;
    V3 absorption;
    vint grid;
    V3 center;
    vfloat radius;
    vint scattering_curve, absorption_curve, glow;
} MediumLanes;
LANES_OF(MediumLanes, Medium, scattering, anisotropy, absorption, grid, center, radius,
         scattering_curve, absorption_curve, glow);

INLINE MediumLanes load_media(const Media *media, vint medium) {
    return load_lanes(MediumLanes, media->records.items, medium);
}

INLINE Coefficients medium_coefficients(const Media *media, const Wavelengths *wavelengths,
                                        vint number) {
    MediumLanes medium = load_media(media, number);
    Spectrum scattering =
        unbounded_spectrum(wavelengths, (Color){medium.scattering, medium.scattering_curve});
    Spectrum absorption =
        unbounded_spectrum(wavelengths, (Color){medium.absorption, medium.absorption_curve});
    return (Coefficients){scattering, spectrum_add(scattering, absorption)};
}

static Spectrum scattering_at(const Media *media, const Wavelengths *wavelengths, vint medium,
                              V3 point) {
    Spectrum scattering = medium_coefficients(media, wavelengths, medium).scattering;
    vint grid = load_media(media, medium).grid;
    vmask has_grid = grid != NO_GRID;
    if (!any(has_grid))
        return scattering;
    VoxelPoint at = find_voxel_point(grid_locate(media, grid & has_grid, point), splat(0));
    return spectrum_scale(scattering, vselect(has_grid, density_at(&at), 1));
}

// The radiance that it adds there for each unit of length. The world must have a glow.
static Spectrum emission_at(const Media *media, const Wavelengths *wavelengths, vint medium,
                            V3 point) {
    MediumLanes record = load_media(media, medium);
    GlowLanes glow = load_glows(media, record.glow);
    Spectrum emission = glow_emission(&glow, wavelengths);
    vmask has_grid = record.grid != NO_GRID;
    if (!any(has_grid))
        return emission;
    GridRay ray = grid_locate(media, record.grid & has_grid, point);
    VoxelPoint at = find_voxel_point(ray, splat(0));
    return spectrum_only_where(~has_grid | (ray.length >= 0),
                               spectrum_mul(emission, glow_at(&glow, wavelengths, &at)));
}

// The part of the rays that is in the medium's ball. Returns how far along them it starts.
INLINE vfloat clip_to_ball(const Media *media, vint medium, Rays *rays) {
    MediumLanes ball = load_media(media, medium);
    V3 to_center = sub(ball.center, rays->origin);
    vfloat middle = dot(to_center, rays->direction);
    V3 aside = add_scaled(to_center, rays->direction, -middle);
    vfloat half = safe_sqrt(square(ball.radius) - dot(aside, aside)),
           start = vmax(middle - half, 0);
    rays->origin = add_scaled(rays->origin, rays->direction, start);
    rays->t_max = vmax(vmin(rays->t_max, middle + half) - start, 0);
    return start;
}

// The rays have unit directions, and end at t_max. For those that may not scatter, the weight is
// the transmittance, or an estimate of it. Those that boost thin media stop in them more often.
// With a `probe`, which lacks only its segment, the flight also gathers the glow.
static Flight medium_flight(const World *world, const Wavelengths *wavelengths, vint medium,
                            Rays rays, Spectrum throughput, bool may_scatter,
                            vmask boosts_thin_media, Sampler sampler, uint32_t dimension,
                            GlowProbe *probe) {
    const Media *media = &world->media;
    Coefficients sigma = medium_coefficients(media, wavelengths, medium);
    if (!probe && !any(spectrum_max(sigma.extinction) > 0))
        return (Flight){WHITE};
    vfloat start = clip_to_ball(media, medium, &rays);
    vint grid = load_media(media, medium).grid;
    vmask has_grid = grid != NO_GRID;
    vmask is_sampled = mask_if(may_scatter) & (spectrum_max(sigma.scattering) > 0);
    V2 u = any(is_sampled | has_grid) ? sample_2d(sampler, dimension) : (V2){0};

    Flight flight = {transmittance(sigma.extinction, rays.t_max)};
    if (probe) {
        vint glow = load_media(media, medium).glow;
        probe->rays = rays;
        probe->start += start;
        if (any(~has_grid & (glow != NO_GLOW)))
            flight.glow = gather_even_glow(probe, glow & (glow != NO_GLOW), sigma.extinction);
    }
    if (any(is_sampled & ~has_grid)) {
        Spectrum chances = channel_chances(throughput);
        Spectrum rates = boosted_extinction(&sigma, rays.t_max, boosts_thin_media);
        flight.distance = vmin(sample_flight(rates, chances, u), rays.t_max);
        flight.scatters = is_sampled & (flight.distance < rays.t_max);
        flight.weight = spectrum_select(
            is_sampled, flight_weight(&sigma, rates, chances, flight.distance, flight.scatters),
            flight.weight);
    }
    if (any(has_grid)) {
        Flight tracked = grid_flight(media, grid & has_grid, &sigma, &rays, throughput, is_sampled,
                                     u, stream_for(sampler, dimension), probe, has_grid);
        flight = (Flight){spectrum_select(has_grid, tracked.weight, flight.weight),
                          vselect(has_grid, tracked.distance, flight.distance),
                          vselect_int(has_grid, tracked.scatters, flight.scatters),
                          spectrum_select(has_grid, tracked.glow, flight.glow)};
    }
    if (probe)
        flight.glow = spectrum_mul(flight.glow, glow_emission(&probe->glow, wavelengths));
    flight.distance += start;
    return flight;
}
