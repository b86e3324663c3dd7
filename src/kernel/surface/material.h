// Looks up a material's inputs, emission and alpha at a point of a surface.
#pragma once

#include <float.h>

#include "kernel/bsdf/fresnel.h"
#include "kernel/bsdf/scattering.h"
#include "kernel/surface/material_lanes.h"
#include "kernel/texture/texture.h"

// A surface interaction: a hit, with its surface and material looked up.
typedef struct {
    const World *world;
    Surface surface;
    MaterialLanes material; // The surface's own, which may be a mix.
    TexturePoint texture;   // Only where the material has textures.
    vfloat side;            // Positive where the ray meets the front.
    vmask is_in_groove;     // The ray comes from this very spot; see shading_frame.h.
} Contact;

INLINE vfloat facing(const Rays *rays, const Surface *surface) {
    return vselect(dot(rays->direction, surface->face_normal) > 0, -1, 1);
}

INLINE void contact_at(const World *world, const Rays *rays, const Hits *hits, vint part,
                       vint material, Contact *contact) {
    contact->world = world;
    contact->material = load_materials(world, material);
    surface_at(world, rays, hits, part, &contact->surface);
    contact->side = facing(rays, &contact->surface);
    contact->is_in_groove = NO_LANES;
    if (any(has_flag(contact->material.flags, HAS_TEXTURES)))
        texture_point_at(world, &contact->surface, &contact->texture);
}

// Looks up the part and material of the hits first, and returns them.
static Owner contact_find(const World *world, const Rays *rays, const Hits *hits,
                          Contact *contact) {
    Owner owner = owner_of(world, hits->primitive, hits->instance);
    contact_at(world, rays, hits, owner.part, owner.material, contact);
    return owner;
}

INLINE V3 contact_input(const Contact *contact, InputLanes input, vmask active) {
    return input_value(&contact->world->textures, input, &contact->texture, active);
}

// One of the inputs among a material's Traits.
#define load_trait_input(world, material, input)                                                   \
    load_member(InputLanes, all_traits(world), (material).traits, input)

// The share of emission that a coat lets out, as KHR_materials_clearcoat has it, but always by the
// smooth normal.
INLINE vfloat coat_transmittance(const Contact *contact, V3 direction, vmask active) {
    const World *world = contact->world;
    vfloat coat =
        contact_input(contact, load_trait_input(world, contact->material, coat), active).x;
    vfloat head_on = load_field(all_traits(world), contact->material.traits, coat_head_on);
    vfloat cosine = vmin(vabs(dot(direction, contact->surface.normal)), 1);
    return vselect(active, 1 - vclamp(coat, 0, 1) * fresnel_schlick(cosine, head_on), 1);
}

// The radiance toward a ray that arrives along the unit `direction`.
INLINE Color contact_emission(const Contact *contact, V3 direction, vmask active) {
    vint wanted = vselect_int(contact->side > 0, EMITS_FRONT, EMITS_BACK);
    active &= (contact->material.flags & wanted) != 0;
    vmask is_front = contact->side > 0;
    InputLanes front = load_trait_input(contact->world, contact->material, emission);
    InputLanes back = load_trait_input(contact->world, contact->material, back_emission);
    InputLanes input = {v3_select(is_front, front.value, back.value),
                        vselect_int(is_front, front.texture, back.texture),
                        vselect_int(is_front, front.curve, back.curve)};
    V3 rgb = contact_input(contact, input, active);
    vmask is_coated = active & has_flag(contact->material.flags, EMITS_THROUGH_COAT);
    if (any(is_coated))
        rgb = scale(rgb, coat_transmittance(contact, direction, is_coated));
    Color radiance = {v3(vmax(rgb.x, 0), vmax(rgb.y, 0), vmax(rgb.z, 0)),
                      SPECTRAL ? input.curve : splat_int(NO_CURVE)};
    return color_only_where(active, radiance);
}

// What the solid with those traits absorbs in each unit of length.
INLINE Spectrum solid_absorption(const World *world, const Wavelengths *wavelengths, vint traits) {
    InteriorLanes interior = load_interiors(world, traits);
    V3 rgb = interior.absorption;
    if (!SPECTRAL)
        return spectrum_of_rgb(rgb);
    vmask absorbs = largest(rgb) > 0;
    if (!any(absorbs))
        return BLACK;
    vfloat distance = interior.absorption_distance;
    V3 left = {vexp(-rgb.x * distance), vexp(-rgb.y * distance), vexp(-rgb.z * distance)};
    Spectrum absorption =
        reflectance_spectrum(wavelengths, (Color){left, interior.absorption_curve});
    FOR_CHANNELS (i)
        absorption.c[i] = vclamp(-vlog(absorption.c[i]) / distance, 0, FLT_MAX);
    return spectrum_only_where(absorbs, absorption);
}

// The chance that the surface is there.
INLINE vfloat contact_alpha(const Contact *contact, vmask active) {
    vfloat alpha =
        contact_input(contact, load_trait_input(contact->world, contact->material, alpha), active)
            .x;
    vfloat cutoff = load_field(all_traits(contact->world), contact->material.traits, alpha_cutoff);
    return vselect(cutoff > 0, only_where(alpha >= cutoff, splat(1)), vclamp(alpha, 0, 1));
}

// Follows mixes down to one of their materials, by chance.
static inline vint contact_choose_material(const Contact *contact, vint number, vfloat u) {
    const Input *inputs = contact->world->materials.inputs.items;
    for (;;) {
        MaterialLanes material = load_materials(contact->world, number);
        vmask is_mix = material.type == MATERIAL_MIX;
        if (!any(is_mix))
            return number;
        InputLanes input =
            load_lanes(InputLanes, inputs, (material.first_input + MIX_AMOUNT) & is_mix);
        vfloat amount = vclamp(contact_input(contact, input, is_mix).x, 0, 1);
        vmask takes_b = u < amount;
        vint child = (material.first_input + vselect_int(takes_b, MIX_B, MIX_A)) & is_mix;
        number = vselect_int(is_mix, load_field(inputs, child, texture), number);
        u = vmin(vselect(takes_b, u / amount, (u - amount) / (1 - amount)), ALMOST_ONE);
    }
}

// Every lane must hold a material of that type.
INLINE void contact_inputs(const Contact *contact, MaterialType type, MaterialLanes material,
                           V3 *values) {
    const Materials *materials = &contact->world->materials;
    const Input *inputs = materials->inputs.items;
    bool is_one_material = all(material.first_input == material.first_input[0]);
    for (int i = 0; i < input_count(type); i++) {
        if (type == MATERIAL_PRINCIPLED && i == OPENPBR_FIRST_INPUT &&
            !any(values[PRINCIPLED_OPENPBR].x != 0))
            break;
        const Input *first = &inputs[material.first_input[0] + i];
        InputLanes input = is_one_material
                               ? broadcast_lanes(InputLanes, first)
                               : load_lanes(InputLanes, inputs, material.first_input + i);
        values[i] = input.value;
        vmask is_textured = input.texture != NO_TEXTURE;
        if (any(is_textured)) {
            Range range = materials->ranges[type][i];
            V3 a = contact_input(contact, input, is_textured);
            a = v3(vclamp(a.x, range.low, range.high), vclamp(a.y, range.low, range.high),
                   vclamp(a.z, range.low, range.high));
            values[i] = v3_select(is_textured, a, values[i]);
        }
    }
}

// Readies the inputs that are colours to be read as spectra. `at` has its inputs and wavelengths.
INLINE void prepare_spectra(const World *world, MaterialType type, MaterialLanes material,
                            Shading *at) {
    const Input *inputs = world->materials.inputs.items;
    at->has_curves = any(has_flag(material.flags, HAS_CURVES));
    for (int i = 0; at->has_curves && i < input_count(type); i++)
        at->curves[i] = load_field(inputs, material.first_input + i, curve);
    at->color = reflectance_spectrum(&at->wavelengths, input_as_color(at, INPUT_COLOR));
}
