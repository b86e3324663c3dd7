// Starts photons on the surfaces that may focus light.
//
// A photon is not sent from a light in the hope that it meets glass. It is put on the glass, and a
// light is sampled from there, with a shadow ray, as at any other point. So every kind of light
// gives photons, and none is spent on the way to the first bounce.
#pragma once

#include "kernel/integrator/caster.h"
#include "kernel/integrator/stage/bounce.h"
#include "kernel/medium/surroundings.h"

typedef struct {
    vint primitive, instance;
    vfloat weight;
    vint unused;
    V2 corner, size;
} PhotonStartLanes;
LANES_OF(PhotonStartLanes, PhotonStart, primitive, instance, weight, unused, corner, size);

typedef struct {
    vfloat flux, path_share;
    vint tags, unused;
} PhotonPathLanes;
LANES_OF(PhotonPathLanes, PhotonPath, flux, path_share, tags, unused);
LANES_OF(CausticLight, PhotonPath, radiance, pdf, is_delta);

// A sphere's hit is told by its ray's point, where a triangle's has its weights.
INLINE V3 point_on_spheres(const Geometry *geometry, const Hits *hits, V2 u, vfloat time) {
    vint number = hits->primitive - (int32_t)geometry->triangles.count;
    if (!any(number >= 0))
        return v3(0, 0, 0);
    SphereLanes sphere = load_lanes(SphereLanes, geometry->spheres.items, number & (number >= 0));
    V3 point = add_scaled(sphere.center, warp_to_cap(u, splat(2)), sphere.radius);
    vmask is_instanced = hits->instance >= 0;
    if (!any(is_instanced))
        return point;
    InstanceLanes instance =
        load_lanes(InstanceLanes, geometry->instances.items, hits->instance & is_instanced);
    Matrix to_world =
        matrix_at_time(geometry->keys.items, instance.first_key, instance.key_count, time);
    return v3_select(is_instanced, matrix_point(&to_world, point), point);
}

// Of a sphere that is stretched, what it would be if all of it were stretched as this point is.
INLINE vfloat primitive_area(const Surface *s) {
    vfloat area = {0};
    if (!all(s->is_sphere))
        area = 0.5f * vabs(dot(cross(s->edges[0], s->edges[1]), s->face_normal));
    if (!any(s->is_sphere))
        return area;
    vfloat stretch = splat(1);
    if (any(s->is_instanced))
        stretch = vselect(
            s->is_instanced,
            vabs(s->determinant) * length(matrix_vector(&s->for_normals, s->on_unit_sphere)), 1);
    return vselect(s->is_sphere, 4 * PI * square(s->radius) * stretch, area);
}

// The tree of lamps is too rough to tell a bulb's own glass from its neighbours'. So where there is
// a choice, a light is resampled from a few (Talbot et al. 2005).
enum { PHOTON_CANDIDATES = 4 };

// A photon's light.
typedef struct {
    LightSample sample;
    CausticLight seen; // Its density is that among all the lights, as a path would have it.
    vfloat irradiance; // Of its brightest channel. 0 where there is none.
} PhotonLight;

// `bright` has only the lights that are bright enough to give photons. A glowing medium gives none.
static PhotonLight sample_photon_light(const Batch *batch, const Lights *bright,
                                       float radiance_limit, Sampler sampler,
                                       const Surface *surface) {
    const Lights *all = &batch->world->lights;
    Receiver receiver = {surface->point};
    uint32_t dimension = vertex_dimension(batch, DIMENSION_LIGHT);
    PhotonLight light = {sample_light(batch->world, bright, &receiver,
                                      sample_choice(sampler, dimension),
                                      sample_2d(sampler, dimension), ALL_LANES)};
    light.seen = caustic_light_of(&light.sample);
    if (bright->environment.weight != all->environment.weight) {
        Shares usual = share_samples(all, &receiver), taken = share_samples(bright, &receiver);
        light.seen.pdf *=
            vselect(light.sample.is_distant, chance_for_weight(usual) / chance_for_weight(taken),
                    usual.lamps / taken.lamps);
    }
    vfloat irradiance = light.seen.radiance / light.sample.pdf *
                        vabs(dot(light.sample.direction, surface->face_normal));
    // All of a ball's light leaves its surface, so what it sheds inside itself must go no farther.
    light.irradiance =
        only_where((light.sample.pdf > 0) & ~light.sample.surrounds & ~light.sample.is_glowing &
                       (irradiance > 0) & is_finite(irradiance) &
                       (matte_path_share(radiance_limit, light.seen, splat(0)) < 1),
                   irradiance);
    return light;
}

INLINE Sampler candidate_sampler(Sampler sampler, vint candidate) {
    sampler.reversed_number =
        sampler.reversed_number / PHOTON_CANDIDATES | reverse_bits((vuint)candidate);
    return sampler;
}

static PhotonLight choose_photon_light(const Batch *batch, const Lights *bright,
                                       float radiance_limit, Sampler sampler,
                                       const Surface *surface) {
    if (bright->lamps.records.count <= 2)
        return sample_photon_light(batch, bright, radiance_limit, sampler, surface);
    vfloat sums[PHOTON_CANDIDATES], total = {0};
    for (int i = 0; i < PHOTON_CANDIDATES; i++)
        sums[i] = total += sample_photon_light(batch, bright, radiance_limit,
                                               candidate_sampler(sampler, splat_int(i)), surface)
                               .irradiance;
    vfloat place = total * sample_1d(sampler, DIMENSION_LENS);
    vint chosen = {0};
    for (int i = 0; i + 1 < PHOTON_CANDIDATES; i++)
        chosen += (place >= sums[i]) & 1;
    PhotonLight light = sample_photon_light(batch, bright, radiance_limit,
                                            candidate_sampler(sampler, chosen), surface);
    light.irradiance = only_where(light.irradiance > 0, total / (float)PHOTON_CANDIDATES);
    return light;
}

// Leaves each photon as if its ray had just hit the surface, with a shadow ray to its light.
static void place_photons(const Batch *batch, const PhotonBatch *shot, const Lights *bright,
                          Lanes lanes, PathState *paths, Hit *all_hits, PhotonPath *photons,
                          ShadowState *shadows, Ray *probes) {
    const World *world = batch->world;
    vint slot = lanes.slot;
    SampleIdLanes id = load_lanes(SampleIdLanes, batch->ids, slot);
    Sampler sampler = sampler_for(id.pixel, id.number, world->settings.seed);
    PhotonStartLanes start = load_lanes(PhotonStartLanes, shot->starts, slot);
    V2 u = sample_2d(sampler, DIMENSION_PIXEL);
    u = (V2){vfma(u.x, start.size.x, start.corner.x), vfma(u.y, start.size.y, start.corner.y)};
    V2 weights = warp_to_triangle(u);
    Hits hits = {splat(0), weights.x, weights.y, start.primitive, start.instance};
    vfloat time = sample_1d(sampler, DIMENSION_TIME);
    Rays rays = endless_rays(point_on_spheres(&world->geometry, &hits, u, time), v3(0, 0, 1), time);
    Contact contact;
    contact_find(world, &rays, &hits, &contact);
    const Surface *surface = &contact.surface;

    PhotonLight chosen = choose_photon_light(batch, bright, shot->radiance_limit, sampler, surface);
    LightSample light = chosen.sample;
    CausticLight seen = chosen.seen;
    vfloat flux = chosen.irradiance * primitive_area(surface) * start.weight;
    vmask has_alpha = has_flag(contact.material.flags, HAS_ALPHA);
    if (any(has_alpha))
        flux *= vselect(has_alpha, contact_alpha(&contact, has_alpha), 1);
    vmask active = (flux > 0) & is_finite(flux);
    if (world->geometry.backs.count > 0)
        active &= ~(hides_back(&world->geometry, &contact, 0) &
                    (dot(light.direction, surface->face_normal) < 0));

    Paths path = {.eta_squared = splat(1), .history = splat_int(IS_DIVERTED)};
    if (SPECTRAL)
        path.wavelengths =
            wavelengths_choose(&world->spectra, sample_2d(sampler, DIMENSION_WAVELENGTHS));
    store_paths(paths, slot, &path);
    store_lanes(Sampler, paths->records, slot, sampler);
    store_solids(paths, slot, (Solids){0});
    V3 origin = surface_exit(surface, dot(light.direction, surface->face_normal));
    V3 direction = v3_select(active, negate(light.direction), rays.direction);
    store_rays(paths->rays, slot, endless_rays(origin, direction, time));
    store_lanes(Hits, all_hits, slot, hits);
    V3 inward = v3_times_sign(surface->face_normal, -dot(light.direction, surface->face_normal));
    if (shot->checks.for_copies) // It has no length where alpha would spoil it.
        store_rays(probes, slot,
                   (Rays){origin, only_where(~has_alpha, 2 * surface->clearance), inward, time});
    store_fields(PhotonPathLanes, photons, slot, .flux = flux,
                 .tags =
                     light.is_distant & (PHOTON_IS_DISTANT | (~light.is_delta & PHOTON_FROM_SKY)));
    store_lanes(CausticLight, photons, slot, seen);

    Color color = color_only_where(active, color_scale(light.radiance, 1 / seen.radiance));
    store_radiance(shadows->pending, slot, unbounded_spectrum(&path.wavelengths, color));
    scatter_int(shadows->faces, slot, splat_int(0));
    note_glow_target(world, slot, NULL, shadows);
    store_rays(shadows->rays, slot, shadow_rays_to(&light, origin, time));
    queue_add(&shadows->queue, slot, active & lanes.is_real);
}

// Files often have a face twice, once for each side. A path meets only one of the two, so only that
// one may start photons. `probes` go from each start back to its surface.
static void drop_hidden_copies(const Hit *starts, const Ray *probes, RayCaster *caster, Hit *found,
                               SlotQueue *queue, PhotonBatch *shot) {
    cast_rays(caster, TRACING.closest, probes, queue, found);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < queue->count; i++) {
        uint32_t slot = queue_slot(queue, i);
        queue_put(queue, kept, slot);
        kept += found[slot].primitive == NO_PRIMITIVE ||
                (found[slot].primitive == starts[slot].primitive &&
                 found[slot].instance == starts[slot].instance);
    }
    shot->found.copies += queue->count - kept;
    queue->count = kept;
}

// Gives the shadow rays the solids and the media that the photons were found to be in.
static void surround_shadows(const World *world, const Hit *all_hits, PathState *paths,
                             ShadowState *shadows) {
    if (!world_has(world, IS_SOLID | HAS_MEDIUM))
        return;
    FOR_QUEUE (lanes, &shadows->queue) {
        Solids solids = load_solids(paths, lanes.slot);
        scatter_int(shadows->solids, lanes.slot, current_solid(&solids));
        if (!world_has(world, HAS_MEDIUM))
            continue;
        Rays rays = load_rays(paths->rays, lanes.slot);
        Hits hits = load_hits(all_hits, lanes.slot);
        Contact contact;
        contact_find(world, &rays, &hits, &contact);
        Solids around =
            surroundings_after(&contact, load_keys(paths->surroundings, lanes.slot), contact.side);
        store_keys(paths->surroundings, lanes.slot, around);
        store_keys(shadows->surroundings, lanes.slot, around);
    }
}

// What the shadow rays brought is the photons' throughput. `alive` has every slot, and keeps those
// that got any.
static void light_photons(const Batch *batch, const ShadowState *shadows, RadianceState *radiance,
                          PathState *paths, PhotonBatch *shot, SlotQueue *alive, SlotQueue *lit) {
    lit->count = 0;
    FOR_QUEUE (lanes, alive) {
        Paths path = load_paths(batch, paths, lanes.slot);
        path.throughput = load_radiance(radiance_sums(radiance), lanes.slot);
        path.history += gather_int(shadows->faces, lanes.slot);
        store_paths(paths, lanes.slot, &path);
        vmask is_lit = lanes.is_real & (spectrum_max(path.throughput) > 0);
        shot->found.in_solids +=
            count_lanes(mask_bits(is_lit & (load_solids(paths, lanes.slot).key[0] != 0)));
        queue_add(lit, lanes.slot, is_lit);
    }
    alive->count = 0;
    queue_move(alive, lit);
}
