// The frame that a material is shaded in: the smooth normal, bent by bump and normal maps, with a
// tangent where the material cares, and turned toward the viewer.
#pragma once

#include "kernel/surface/material.h"

// How the point moves with u and with v.
typedef struct {
    V3 u, v;
} Slopes;

static Slopes surface_slopes(const Surface *s) {
    Slopes slopes = {0};
    if (!all(s->is_sphere)) {
        V2 a = s->uv_edges[0], b = s->uv_edges[1];
        vfloat inverse = 1 / (a.x * b.y - a.y * b.x);
        vmask has_uvs = is_finite(inverse);
        slopes.u = scale(sub(scale(s->edges[0], b.y), scale(s->edges[1], a.y)), inverse);
        slopes.v = scale(sub(scale(s->edges[1], a.x), scale(s->edges[0], b.x)), inverse);
        slopes = (Slopes){v3_select(has_uvs, slopes.u, s->edges[0]),
                          v3_select(has_uvs, slopes.v, s->edges[1])};
    }
    if (any(s->is_sphere)) {
        V3 n = s->on_unit_sphere, east = direction_or(v3(n.z, 0, -n.x), v3(1, 0, 0));
        V3 along_u = scale(v3(n.z, 0, -n.x), 2 * PI * s->radius);
        V3 along_v = scale(cross(n, east), PI * s->radius);
        slopes.u = v3_select(s->is_sphere, surface_to_world(s, along_u), slopes.u);
        slopes.v = v3_select(s->is_sphere, surface_to_world(s, along_v), slopes.v);
    }
    if (any(s->is_curve)) {
        V3 across = scale(normalize(cross(s->normal, s->along_curve)), 2 * s->radius);
        slopes.u = v3_select(s->is_curve, s->along_curve, slopes.u);
        slopes.v = v3_select(s->is_curve, across, slopes.v);
    }
    return slopes;
}

// z is the normal, x as near to `tangent` as it can be, and y on the side that `hand` says.
INLINE Frame frame_along(V3 normal, V3 tangent, vfloat hand) {
    V3 x = direction_or(add_scaled(tangent, normal, -dot(tangent, normal)), frame_around(normal).x);
    return (Frame){x, v3_times_sign(cross(normal, x), hand), normal};
}

// From the mesh's tangents where it has them, and from the slopes elsewhere.
static Frame tangent_frame(const World *world, const Surface *s, Slopes slopes) {
    V3 tangent = slopes.u;
    vfloat hand = dot(cross(s->normal, slopes.u), slopes.v);
    vmask has_tangents = has_flag(load_parts(world, s->part).flags, PART_HAS_TANGENTS);
    if (any(has_tangents)) {
        vint number = add_offset(s->primitive, load_parts(world, s->part).tangent_offset);
        TangentLanes given = load_lanes(TangentLanes, world->tangents.items, number & has_tangents);
        V3 direction = blend_corners(given.corner[0].direction, given.corner[1].direction,
                                     given.corner[2].direction, s->weights);
        vfloat given_hand = blend_corner_numbers(given.corner[0].hand, given.corner[1].hand,
                                                 given.corner[2].hand, s->weights);
        tangent = v3_select(has_tangents, surface_to_world(s, direction), tangent);
        hand =
            vselect(has_tangents, given_hand * vselect(s->is_instanced, s->determinant, 1), hand);
    }
    return frame_along(s->normal, tangent, hand);
}

INLINE V3 mapped_normal(const Frame *frame, V3 texel, vfloat strength) {
    V3 local = {(2 * texel.x - 1) * strength, (2 * texel.y - 1) * strength, 2 * texel.z - 1};
    return direction_or(to_world(frame, local), frame->z);
}

static vfloat height_after(const Contact *contact, InputLanes bump, V2 step, V3 move,
                           vmask active) {
    TexturePoint point = contact->texture;
    point.uv = (V2){point.uv.x + step.x, point.uv.y + step.y};
    point.uv2 = (V2){point.uv2.x + step.x, point.uv2.y + step.y};
    point.position = add(point.position, move);
    return input_value(&contact->world->textures, bump, &point, active).x;
}

// Tilts the normal against the height's gradient over the surface (Mikkelsen 2010).
static V3 bumped_normal(const Contact *contact, MaterialLanes material, V3 normal, Slopes slopes,
                        vmask active) {
    InputLanes bump = load_trait_input(contact->world, material, bump);
    BumpLanes longest = load_lanes(BumpLanes, all_traits(contact->world), material.traits);
    V2 step = {vmin(longest.bump_step, longest.bump_length / length(slopes.u)),
               vmin(longest.bump_step, longest.bump_length / length(slopes.v))};
    vfloat height = contact_input(contact, bump, active).x, zero = {0};
    vfloat rise_u =
        (height_after(contact, bump, (V2){step.x, zero}, scale(slopes.u, step.x), active) -
         height) /
        step.x;
    vfloat rise_v =
        (height_after(contact, bump, (V2){zero, step.y}, scale(slopes.v, step.y), active) -
         height) /
        step.y;
    V3 across_v = cross(slopes.v, normal), across_u = cross(normal, slopes.u);
    V3 gradient = add_scaled(scale(across_v, rise_u), across_u, rise_v);
    return direction_or(add_scaled(normal, gradient, -1 / dot(slopes.u, across_v)), normal);
}

// A shading normal can mirror the viewer into the surface, which would show as a black patch. This
// raises such a reflection to just above the face, and gives the normal that makes it so (Keller
// et al. 2017, "The Iray light transport simulation and rendering system", A.3).
INLINE V3 normal_for_reflection(V3 normal, V3 face_normal, V3 wo) {
    vfloat lowest = vmin(0.9f * dot(wo, face_normal), 0.01f);
    V3 mirrored = reflect(wo, normal);
    vfloat lack = lowest - dot(mirrored, face_normal);
    vmask is_low = (lack > 0) | (dot(wo, normal) <= 0);
    if (!any(is_low))
        return normal;
    V3 raised = direction_or(add_scaled(mirrored, face_normal, vmax(lack, 0)), face_normal);
    return v3_select(is_low, direction_or(add(wo, raised), face_normal), normal);
}

// A tilted shading normal reflects some rays into their own face, which they meet again at once.
// To end them would darken the surface, and to shade them alike would light it twice. So the tilt
// is taken for one side of a right-angled groove, and they meet the other side. Schüssler et al.
// 2017, "Microfacet-based normal mapping", do so with a vertical wall and any number of bounces.
// Here a ray that goes under the face once more ends, which loses 2% of the light at a tilt of 35
// degrees and 0.3% at 10.
INLINE V3 far_side_of_groove(V3 normal, V3 face_normal) {
    const float level = 0.9999f; // Closer to the face than this, rounding hides the tilt's way.
    vfloat cosine = dot(normal, face_normal);
    return v3_select(cosine < level,
                     direction_or(add_scaled(face_normal, normal, -cosine), face_normal), normal);
}

// A curve is too thin to have grooves.
INLINE vmask goes_under_face(const Contact *contact, const BsdfSample *sample, V3 direction) {
    return (sample->wi.z > 0) & ~contact->surface.is_curve &
           (contact->side * dot(direction, contact->surface.face_normal) < 0);
}

// Bends the front side's normals, and finds its tangent frame.
static void apply_maps(const Contact *contact, MaterialLanes material, const V3 *coat_texel,
                       Frame *tangents, V3 *normal, V3 *coat_normal) {
    Slopes slopes = surface_slopes(&contact->surface);
    *tangents = tangent_frame(contact->world, &contact->surface, slopes);
    vmask has_map = has_flag(material.flags, HAS_NORMAL_MAP),
          has_bump = has_flag(material.flags, HAS_BUMP);
    if (any(has_map)) {
        V3 texel =
            contact_input(contact, load_trait_input(contact->world, material, normal), has_map);
        vfloat strength = load_field(all_traits(contact->world), material.traits, normal_strength);
        vmask is_right_handed =
            load_field(all_traits(contact->world), material.traits, is_right_handed) != 0;
        Frame frame = *tangents;
        frame.y = v3_select(is_right_handed, cross(frame.z, frame.x), frame.y);
        *normal = v3_select(has_map, mapped_normal(&frame, texel, strength), *normal);
    }
    if (any(has_bump)) {
        *normal = v3_select(has_bump, bumped_normal(contact, material, *normal, slopes, has_bump),
                            *normal);
        *coat_normal = v3_select(has_bump & ~has_map, *normal, *coat_normal);
    }
    vmask mirrors = (has_map | has_bump) & (contact->side < 0);
    if (any(mirrors)) {
        mirrors &=
            load_field(all_traits(contact->world), material.traits, has_relief_on_both_sides) != 0;
        *normal = v3_select(mirrors, reflect(*normal, contact->surface.normal), *normal);
        *coat_normal =
            v3_select(mirrors, reflect(*coat_normal, contact->surface.normal), *coat_normal);
    }
    if (coat_texel)
        *coat_normal = v3_select(has_flag(material.flags, HAS_COAT_MAP),
                                 mapped_normal(tangents, *coat_texel, splat(1)), *coat_normal);
}

// Light that entered by one index and left by another would gain energy.
INLINE void share_index(const Contact *contact, MaterialType type, MaterialLanes material,
                        Shading *at) {
    V3 *ior = &at->inputs[ior_input(type)];
    vmask shares =
        has_flag(contact->material.flags, SHARES_INDEX) & has_flag(material.flags, IS_SOLID);
    ior->x = vselect(shares, load_interiors(contact->world, contact->material.traits).ior, ior->x);
}

// Fills in all of `at` but its surroundings, tables and wavelengths. `wo` is in the world.
INLINE Frame prepare_shading(const Contact *contact, MaterialType type, MaterialLanes material,
                             V3 wo, Shading *at) {
    const float lowest_cosine = 1e-6f; // Rounding must not put the viewer under the surface.
    contact_inputs(contact, type, material, at->inputs);
    if (SPECTRAL)
        prepare_spectra(contact->world, type, material, at);
    if (may_refract(type) && (contact->world->materials.all_flags & SHARES_INDEX))
        share_index(contact, type, material, at);
    V3 normal = contact->surface.normal, coat_normal = normal;
    if (is_fibrous(type) && any(contact->surface.is_curve)) // A fibre is round, even if drawn flat.
        normal = v3_select(contact->surface.is_curve, contact->surface.tube_normal, normal);
    Frame tangents;
    vmask is_mapped = has_flag(material.flags, USES_TANGENT | HAS_BUMP);
    if (any(is_mapped))
        apply_maps(contact, material,
                   type == MATERIAL_PRINCIPLED ? &at->inputs[PRINCIPLED_COAT_NORMAL] : NULL,
                   &tangents, &normal, &coat_normal);

    V3 face_normal = v3_times_sign(contact->surface.face_normal, contact->side);
    normal = v3_times_sign(normal, contact->side);
    if (any(contact->is_in_groove))
        normal = v3_select(contact->is_in_groove, far_side_of_groove(normal, face_normal), normal);
    if (type != MATERIAL_DIFFUSE && !is_fibrous(type))
        normal = normal_for_reflection(normal, face_normal, wo);
    Frame frame = frame_around(normal);
    if (any(is_mapped)) {
        Frame along = frame_along(normal, tangents.x, dot(cross(normal, tangents.x), tangents.y));
        frame.x = v3_select(is_mapped, along.x, frame.x);
        frame.y = v3_select(is_mapped, along.y, frame.y);
    }

    at->wo = to_local(&frame, wo);
    at->wo.z = vmax(at->wo.z, lowest_cosine);
    at->from_back = contact->side < 0;
    if (type == MATERIAL_PRINCIPLED) {
        coat_normal = v3_times_sign(coat_normal, contact->side);
        at->coat_normal = to_local(&frame, normal_for_reflection(coat_normal, face_normal, wo));
    }
    return frame;
}
