// What a picture holds besides its light. These are traced apart from the paths, and only when they
// are wanted, so they cost an ordinary render nothing and leave no mark on its state. They are
// always traced in RGB, which leaves them free of colour noise.
#pragma once

#include "kernel/bsdf/bsdf.h"
#include "kernel/integrator/stage/ground.h"
#include "kernel/surface/shading_frame.h"

typedef struct {
    V3 albedo;
    vfloat cover;
    V3 normal;
    vfloat clear;
} GuideLanes;
LANES_OF(GuideLanes, Guide, albedo, cover, normal, clear);

// `color` as the camera sees it, by way of any mirrors.
INLINE V3 albedo_seen(const Paths *path, V3 color) {
    V3 tint =
        spectrum_to_rgb(&path->wavelengths, spectrum_scale(path->throughput, path->eta_squared));
    return v3(vclamp(tint.x * color.x, 0, 1), vclamp(tint.y * color.y, 0, 1),
              vclamp(tint.z * color.z, 0, 1));
}

// The roughness, in x, and the metalness, in y. What has no gloss is fully rough.
INLINE V3 finish_of(MaterialType type, const V3 *inputs) {
    switch (type) {
    case MATERIAL_GLASS:
        return v3(inputs[GLASS_ROUGHNESS].x, 0, 0);
    case MATERIAL_HAIR:
        return v3(inputs[HAIR_ROUGHNESS].x, 0, 0);
    case MATERIAL_METAL:
        return v3(inputs[METAL_ROUGHNESS].x, 1, 0);
    case MATERIAL_PRINCIPLED:
        return v3(inputs[PRINCIPLED_ROUGHNESS].x, inputs[PRINCIPLED_METALLIC].x, 0);
    default:
        return v3(1, 0, 0);
    }
}

// The paths have hit materials of one type. Fills `mirrors` with those that met a mirror.
static void note_surfaces(const Batch *batch, MaterialType type, bool for_denoiser,
                          const SlotQueue *queue, const PathState *paths, const Hit *hits,
                          Guide *guides, SlotQueue *mirrors) {
    mirrors->count = 0;
    FOR_QUEUE (lanes, queue) {
        PathVertex at;
        load_vertices(batch, paths, hits, lanes, &at);
        Shading shading = {0};
        Frame frame = prepare_shading(&at.contact, has_bsdf(type) ? type : MATERIAL_DIFFUSE,
                                      at.material, negate(at.rays.direction), &shading);
        V3 color = batch->job->notes_finish ? finish_of(type, shading.inputs)
                                            : base_color_of(type, shading.inputs);
        if (type == MATERIAL_EMISSIVE && for_denoiser)
            color = scale(contact_emission(&at.contact, at.rays.direction, ALL_LANES).rgb,
                          splat(1 / batch->job->white));
        store_fields(GuideLanes, guides, lanes.slot, .albedo = albedo_seen(&at.path, color),
                     .cover = splat(1), .normal = frame.z);
        queue_add(mirrors, lanes.slot, lanes.is_real & bsdf_is_like_a_mirror(type, shading.inputs));
    }
}

// The sky is a picture with no noise, so it guides the denoiser as a texture would. A path that saw
// it in a mirror keeps the mirror's normal.
static void note_sky(const Batch *batch, bool is_ground, const SlotQueue *queue,
                     const PathState *paths, const Hit *hits, Guide *guides) {
    const World *world = batch->world;
    bool is_reflected = batch->depth > 0;
    bool is_seen = is_reflected || world->settings.shows_environment;
    FOR_QUEUE (lanes, queue) {
        Paths path = load_paths(batch, paths, lanes.slot);
        Rays rays = load_rays(paths->rays, lanes.slot);
        GuideLanes guide = load_lanes(GuideLanes, guides, lanes.slot);
        V3 sky = {0};
        for (uint32_t i = 0; i < world->lights.distant_count; i++)
            sky = add(sky, distant_radiance(&world->lights, i, rays.direction).rgb);
        sky = scale(sky, splat(1 / batch->job->white));
        if (is_reflected && !world->settings.shows_environment) {
            vmask is_clear = faces_backdrop(batch, paths, lanes.slot, path.history, rays.direction);
            guide.clear = vmin(only_where(is_clear, spectrum_mean(backdrop_share(&path))), 1);
            sky = v3_select(is_clear, v3(0, 0, 0), sky);
        }
        sky = v3_select(is_blind(&rays), v3(0, 0, 0), sky);
        vmask has_noise =
            mask_if(is_reflected || (is_seen && world_has(world, HAS_MEDIUM))) & ~is_blind(&rays);
        if (is_ground && is_seen) {
            V3 point = add_scaled(rays.origin, rays.direction, load_field(hits, lanes.slot, t));
            has_noise |= shadow_strength(world, point) > 0;
        }
        guide.albedo = albedo_seen(&path, is_seen ? sky : v3(0, 0, 0));
        guide.cover = only_where(has_noise, splat(1));
        store_lanes(GuideLanes, guides, lanes.slot, guide);
    }
}

// Fog has a colour, and no normal.
static void note_media(const Batch *batch, const SlotQueue *scattered, const PathState *paths,
                       Guide *guides) {
    FOR_QUEUE (lanes, scattered) {
        Paths path = load_paths(batch, paths, lanes.slot);
        store_fields(GuideLanes, guides, lanes.slot, .albedo = albedo_seen(&path, v3(1, 1, 1)),
                     .cover = splat(1));
    }
}

enum { MOST_MIRRORS = 8 };

// For paths that have been sorted. Returns whether any may go on: those that met a mirror, which
// alone stay in the classes of materials.
static bool note_vertices(const Batch *batch, bool for_denoiser, const SlotQueue *scattered,
                          const PathState *paths, const Hit *hits, Guide *guides,
                          SlotQueue classes[CLASS_COUNT], SlotQueue *mirrors) {
    note_media(batch, scattered, paths, guides);
    for (MaterialType type = 0; type < MATERIAL_TYPE_COUNT; type++) {
        note_surfaces(batch, type, for_denoiser, &classes[type], paths, hits, guides, mirrors);
        classes[type].count = 0;
        queue_move(&classes[type], mirrors);
    }
    if (!for_denoiser)
        return false;
    note_sky(batch, false, &classes[CLASS_MISS], paths, hits, guides);
    note_sky(batch, true, &classes[CLASS_GROUND], paths, hits, guides);
    return batch->depth < MOST_MIRRORS && batch->world->settings.integrator != INTEGRATOR_SIMPLE;
}
