// A pane is any solid that a ray enters from the air, and leaves by a parallel face.
//
// It shifts the ray without turning it. So a shadow ray to a distant light can be refracted through
// it and still arrive, however thick it is, and sunlight through a window is exact with no photons.
// A lamp would be missed, so its light through a pane is a caustic. Paths, photons and shadow rays
// all go by the tests here, and so agree on which light is whose.
#pragma once

#include "kernel/integrator/path_lanes.h"

// For unit vectors. It allows for rounding in a file's vertices.
INLINE vmask is_same_direction(V3 a, V3 b) {
    const float tolerance = 3e-4f;
    V3 chord = sub(a, b);
    return dot(chord, chord) < tolerance * tolerance;
}

INLINE vmask is_flat_solid(const Contact *contact) {
    const Surface *surface = &contact->surface;
    return has_flag(contact->material.flags, IS_SOLID) & ~surface->is_sphere &
           is_same_direction(surface->normal, surface->face_normal);
}

// `normal` is the shading normal, with any maps, on the side of the ray.
INLINE vmask is_face_of_pane(const Contact *contact, V3 normal) {
    return is_flat_solid(contact) &
           is_same_direction(normal, v3_times_sign(contact->surface.face_normal, contact->side));
}

// `crosses` marks the paths that a delta lobe takes through the surface, toward `direction`, and
// `may_enter` those that are in the air. Returns those that have gone into a pane or come out of
// it.
INLINE vmask cross_panes(V3 normal, V3 direction, vmask crosses, vmask may_enter, PathVertex *at,
                         PathState *paths) {
    crosses &= is_face_of_pane(&at->contact, normal);
    if (!any(crosses))
        return NO_LANES;
    vint *history = &at->path.history;
    V3 before = load_directions(paths->into_pane, at->lanes.slot);
    vmask enters = crosses & may_enter & (at->contact.side > 0);
    vmask leaves = crosses & has_flag(*history, IS_IN_PANE) & (at->contact.side < 0) &
                   is_same_direction(direction, before);
    store_directions(paths->into_pane, at->lanes.slot,
                     v3_select(enters, at->rays.direction, before));
    *history =
        (*history | (enters & IS_IN_PANE) | (leaves & IS_BEHIND_PANE)) & ~(leaves & IS_IN_PANE);
    return enters | leaves;
}

// A path goes through a pane as if nothing had happened. If it then meets a light that no shadow
// ray could have reached, it has been bent after all. `flags` are those of its history that say so.
INLINE Paths bent_by_pane(const Paths *path, int32_t flags) {
    vmask is_bent = has_flag(path->history, flags);
    Paths bent = *path;
    bent.last_pdf = only_where(~is_bent, path->last_pdf);
    bent.last.normal = v3_select(is_bent, v3(0, 0, 0), path->last.normal);
    bent.last.cell = path->last.cell & ~is_bent;
    bent.history |= is_bent & has_flag(path->history, HAS_SCATTERED) & IS_CAUSTIC;
    return bent;
}
