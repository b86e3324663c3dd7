// What a picture holds besides its light. These are traced apart from the paths, and only when they
// are wanted, so they cost an ordinary render nothing and leave no mark on its state. They are
// always traced in RGB, which leaves them free of colour noise.
#pragma once

#include "kernel/integrator/path.h"
#include "kernel/integrator/query.h"

// A reflection this sharp shows things that the denoiser must not blur.
#define MIRROR_ROUGHNESS 0.1f
enum { MOST_MIRRORS = 8 };

// One ray through each pixel's centre and the middle of the lens, as the shutter opens.
static void survey_pixels(Wave *wave, const uint32_t *pixels, Answer *answers) {
    const Settings *settings = &wave->world->settings;
    Camera pinhole = wave->world->camera;
    pinhole.lens_radius = 0;
    for (uint32_t at = 0, end = queue_seal(&wave->alive); at < end; at += LANES) {
        vint slot = queue_lanes(&wave->alive, at).slot, pixel = gather_int(pixels, slot);
        V2 point = {(to_float(pixel & 0xffff) + 0.5f) / (float)settings->width,
                    (to_float(pixel >> 16) + 0.5f) / (float)settings->height};
        store_rays(wave->rays, slot, camera_rays(&pinhole, point, (V2){0}, splat(0)));
    }
    TRACE_QUEUE(closest, wave, wave->rays, &wave->alive);
    see_past_hidden(wave, settings->hide_backs ? HIDES_BACK : 0, IS_GROUND);
    for (uint32_t i = 0; i < wave->count; i++)
        answers[i] = (Answer){.t = INFINITY};
    queue_split_hits(wave, &wave->alive, &wave->hit, &wave->missed);
    RUN_STAGE(describe_hits, wave, &wave->hit, answers);
}

// `color` as the camera sees it, by way of any mirrors.
INLINE V3 albedo_seen(const Paths *path, V3 color) {
    V3 tint =
        spectrum_to_rgb(&path->wavelengths, spectrum_scale(path->throughput, path->eta_squared));
    return v3(vclamp(tint.x * color.x, 0, 1), vclamp(tint.y * color.y, 0, 1),
              vclamp(tint.z * color.z, 0, 1));
}

INLINE vmask is_like_a_mirror(MaterialType type, const V3 *inputs) {
    if (type == MATERIAL_METAL)
        return inputs[METAL_ROUGHNESS].x < MIRROR_ROUGHNESS;
    if (type == MATERIAL_GLASS)
        return inputs[GLASS_ROUGHNESS].x < MIRROR_ROUGHNESS;
    if (type != MATERIAL_PRINCIPLED)
        return NO_LANES;
    return (inputs[PRINCIPLED_ROUGHNESS].x < MIRROR_ROUGHNESS) &
           (vmax(inputs[PRINCIPLED_METALLIC].x, inputs[PRINCIPLED_TRANSMISSION].x) > 0.5f);
}

// Sets aside the paths that met a mirror.
static void note_surface(Wave *wave, Lanes lanes, MaterialType type, bool for_denoiser,
                         Guide *guides) {
    Paths path = load_paths(wave, lanes.slot);
    Rays rays;
    Hits hits;
    Contact contact;
    load_contacts(wave, lanes.slot, &path, &rays, &hits, &contact);
    MaterialLanes material = load_chosen_materials(wave, lanes.slot, &path, &contact);
    Shading shading = {0};
    Frame frame = prepare_shading(&contact, type == MATERIAL_EMISSIVE ? MATERIAL_DIFFUSE : type,
                                  material, negate(rays.direction), &shading);
    V3 color = shading.inputs[INPUT_COLOR];
    if (type == MATERIAL_EMISSIVE && for_denoiser)
        color = scale(contact_emission(&contact, ALL_LANES).rgb, splat(1 / wave->job->white));
    scatter_row(guides, lanes.slot, albedo, row_of(albedo_seen(&path, color), splat(1)));
    scatter_row(guides, lanes.slot, normal, row_of(frame.z, splat(0)));
    queue_add(&wave->aside, lanes.slot, lanes.is_real & is_like_a_mirror(type, shading.inputs));
}

// The sky is a picture with no noise, so it guides the denoiser as a texture would.
static void note_sky(Wave *wave, Lanes lanes, bool is_ground, Guide *guides) {
    const World *world = wave->world;
    bool is_reflected = wave->first_slot != CAMERA_SLOTS;
    Paths path = load_paths(wave, lanes.slot);
    Rays rays = load_rays(wave->rays, lanes.slot);
    V3 sky = {0};
    for (uint32_t i = 0; i < world->lights.distant_count; i++)
        sky = add(sky, distant_radiance(&world->lights, i, rays.direction).rgb);
    sky = scale(sky, splat(1 / wave->job->white));
    bool is_seen = is_reflected || world->settings.shows_environment;
    if (is_reflected && !world->settings.shows_environment) {
        vmask is_clear = faces_backdrop(wave, lanes.slot, path.history, rays.direction);
        V3 normal = row_xyz(gather_row(guides, lanes.slot, normal));
        vfloat share = only_where(is_clear, spectrum_mean(backdrop_share(&path)));
        scatter_row(guides, lanes.slot, normal, row_of(normal, vmin(share, 1)));
        sky = v3_select(is_clear, v3(0, 0, 0), sky);
    }
    vmask has_noise = mask_if(is_reflected || (is_seen && world_has(wave, HAS_MEDIUM)));
    if (is_ground && is_seen) {
        V3 point = add_scaled(rays.origin, rays.direction, load_hits(wave->hits, lanes.slot).t);
        has_noise |= shadow_strength(world, point) > 0;
    }
    scatter_row(
        guides, lanes.slot, albedo,
        row_of(albedo_seen(&path, is_seen ? sky : v3(0, 0, 0)), only_where(has_noise, splat(1))));
}

// Fog has a colour, and no normal.
static void note_medium(Wave *wave, Lanes lanes, Guide *guides) {
    Paths path = load_paths(wave, lanes.slot);
    scatter_row(guides, lanes.slot, albedo, row_of(albedo_seen(&path, v3(1, 1, 1)), splat(1)));
    scatter_row(guides, lanes.slot, normal, (Row){0});
}

// Each surface on a path's way replaces the last one's guide, until one is rough.
static void trace_guides(Wave *wave, const SampleId *ids, bool for_denoiser, Guide *guides) {
    wave->samples = wave->pending; // Light is not wanted.
    memset(guides, 0, wave->count * sizeof *guides);
    wave->is_guiding = true;
    start_paths(wave, ids);
    if (for_denoiser)
        locate_paths(wave);
    for (int mirrors = 0; wave->alive.count > 0; mirrors++) {
        if (for_denoiser)
            fly_through_media(wave);
        RUN_STAGE(note_medium, wave, &wave->scattered, guides);
        sort_paths(wave);
        for (MaterialType type = 0; type < MATERIAL_MIX; type++) {
            SlotQueue *class = &wave->classes[type];
            wave->aside.count = 0;
            RUN_STAGE(note_surface, wave, class, type, for_denoiser, guides);
            class->count = wave->aside.count;
            memcpy(class->slots, wave->aside.slots, class->count * sizeof *class->slots);
        }
        if (!for_denoiser)
            return;
        RUN_STAGE(note_sky, wave, &wave->classes[CLASS_MISS], false, guides);
        RUN_STAGE(note_sky, wave, &wave->classes[CLASS_GROUND], true, guides);
        if (mirrors == MOST_MIRRORS || wave->world->settings.integrator == INTEGRATOR_SIMPLE)
            return;
        shade_surfaces(wave);
        wave->shadowed.count = 0;
        wave->first_slot += SLOTS_PER_SEGMENT;
        TRACE_QUEUE(closest, wave, wave->rays, &wave->alive);
    }
}
