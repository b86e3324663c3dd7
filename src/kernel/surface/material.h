// Looks up a material's inputs, emission and alpha at a point of a surface.
#pragma once

#include <float.h>

#include "kernel/bsdf/scattering.h"
#include "kernel/texture/texture.h"

typedef struct {
    vint type, flags, first_input, traits;
} MaterialLanes;

INLINE MaterialLanes load_materials(const World *world, vint number) {
    Row row = gather_row(world->materials.records.items, number, type);
    return (MaterialLanes){(vint)row.x, (vint)row.y, (vint)row.z, (vint)row.w};
}

// A hit, ready to be asked about.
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

// For hits whose owner is not known yet. Returns it.
static Owner contact_find(const World *world, const Rays *rays, const Hits *hits,
                          Contact *contact) {
    Owner owner = owner_of(world, hits->primitive, hits->instance);
    contact_at(world, rays, hits, owner.part, owner.material, contact);
    return owner;
}

INLINE V3 contact_input(const Contact *contact, Row input, vmask active) {
    return input_value(&contact->world->textures, input, &contact->texture, active);
}

#define contact_trait(contact, material, field)                                                    \
    gather_row((contact)->world->materials.traits.items, (material).traits, field)

// The radiance toward the ray.
INLINE Color contact_emission(const Contact *contact, vmask active) {
    vint wanted = vselect_int(contact->side > 0, EMITS_FRONT, EMITS_BACK);
    active &= (contact->material.flags & wanted) != 0;
    Row front = contact_trait(contact, contact->material, emission);
    Row back = contact_trait(contact, contact->material, back_emission);
    Row input = row_of(v3_select(contact->side > 0, row_xyz(front), row_xyz(back)),
                       vselect(contact->side > 0, front.w, back.w));
    V3 rgb = contact_input(contact, input, active);
    Color radiance = plain_color(v3(vmax(rgb.x, 0), vmax(rgb.y, 0), vmax(rgb.z, 0)));
    if (SPECTRAL)
        radiance.curve = (vint)vselect(
            contact->side > 0, contact_trait(contact, contact->material, emission.curve).x,
            contact_trait(contact, contact->material, back_emission.curve).x);
    return color_only_where(active, radiance);
}

// What the solid with those traits absorbs in each unit of length.
INLINE Spectrum solid_absorption(const World *world, const Wavelengths *wavelengths, vint traits) {
    const Traits *records = world->materials.traits.items;
    Row rgb = gather_row(records, traits, absorption);
    if (!SPECTRAL)
        return spectrum_of_row(rgb);
    vmask absorbs = largest(row_xyz(rgb)) > 0;
    if (!any(absorbs))
        return BLACK;
    Row more = gather_row(records, traits, absorption_distance);
    vfloat distance = more.x;
    V3 left = {vexp(-rgb.x * distance), vexp(-rgb.y * distance), vexp(-rgb.z * distance)};
    Spectrum absorption = reflectance_spectrum(wavelengths, (Color){left, (vint)more.y});
    FOR_CHANNELS (i)
        absorption.c[i] = vclamp(-vlog(absorption.c[i]) / distance, 0, FLT_MAX);
    return spectrum_only_where(absorbs, absorption);
}

// The chance that the surface is there.
INLINE vfloat contact_alpha(const Contact *contact, vmask active) {
    vfloat alpha =
        contact_input(contact, contact_trait(contact, contact->material, alpha), active).x;
    vfloat cutoff = contact_trait(contact, contact->material, alpha_cutoff).x;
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
        Row input = gather_row(inputs, (material.first_input + MIX_AMOUNT) & is_mix, value);
        vfloat amount = vclamp(contact_input(contact, input, is_mix).x, 0, 1);
        vmask takes_b = u < amount;
        vint child = (material.first_input + vselect_int(takes_b, MIX_B, MIX_A)) & is_mix;
        number = vselect_int(is_mix, (vint)gather_row(inputs, child, value).w, number);
        u = vmin(vselect(takes_b, u / amount, (u - amount) / (1 - amount)), ALMOST_ONE);
    }
}

INLINE int input_count(MaterialType type) {
    return type == MATERIAL_DIFFUSE ? DIFFUSE_INPUTS
           : type == MATERIAL_METAL ? METAL_INPUTS
           : type == MATERIAL_GLASS ? GLASS_INPUTS
                                    : PRINCIPLED_INPUTS;
}

// Every lane must hold a material of that type.
INLINE void contact_inputs(const Contact *contact, MaterialType type, MaterialLanes material,
                           V3 *values) {
    const Materials *materials = &contact->world->materials;
    const Input *inputs = materials->inputs.items;
    bool is_one_material = all(material.first_input == material.first_input[0]);
    for (int i = 0; i < input_count(type); i++) {
        const Input *first = &inputs[material.first_input[0] + i];
        Row input = is_one_material
                        ? row_of(v3_splat(first->value), (vfloat)splat_int(first->texture))
                        : gather_row(inputs, material.first_input + i, value);
        values[i] = row_xyz(input);
        vmask is_textured = (vint)input.w != NO_TEXTURE;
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
        at->curves[i] =
            gather_int(&inputs->curve,
                       (material.first_input + i) * (int)(sizeof *inputs / sizeof inputs->curve));
    at->color = reflectance_spectrum(&at->wavelengths, input_as_color(at, INPUT_COLOR));
}
