// Samples the directions that a cell has learned: by its table, or through the portals. These take
// the place of a share of a vertex's own samples, whether of its BSDF or of the environment.
#pragma once

#include "kernel/learned/table.h"

// A portal, as the vertices see it.
typedef struct {
    const Portal *portal;
    V3 offset;     // To its centre.
    vfloat height; // The part of that which is along its normal.
    vfloat share;
    vfloat density_scale;
} PortalView;

typedef struct {
    vfloat share; // Of the vertex's samples, those that go as learned.
    vint cell;
    vfloat table_share; // Of those. The others go through the portals.
    PortalView views[MOST_PORTALS];
    const DirectionTable *tables;
    uint32_t view_count;
} Mixture;

// From very far away or edge on, floats could not tell which directions cross it, so it is not
// used.
INLINE PortalView view_portal(const Portal *portal, V3 from, vfloat share) {
    const float least_sine = 0.01f;
    V3 offset = sub(v3_splat(portal->center), from);
    vfloat height = dot(offset, v3_splat(portal->normal)), distance = largest(v3_abs(offset));
    vmask is_usable =
        (vabs(height) > least_sine * (distance + portal->radius)) & (distance < portal->reach);
    return (PortalView){portal, offset, height, only_where(is_usable, share),
                        only_where(is_usable, share / (portal->area * vabs(height)))};
}

INLINE void mixture_prepare(const Learned *learned, const DirectionTable *tables, vint cell,
                            V3 point, vfloat share, Quad portal_shares, Mixture *mixture) {
    mixture->share = share;
    mixture->tables = tables;
    mixture->cell = cell;
    mixture->table_share = splat(1);
    mixture->view_count = 0;
    for (uint32_t i = 0; i < learned->portals.count; i++) {
        if (!any((share > 0) & (portal_shares.at[i] > 0)))
            continue;
        PortalView view = view_portal(&learned->portals.items[i], point, portal_shares.at[i]);
        mixture->table_share -= view.share;
        mixture->views[mixture->view_count++] = view;
    }
}

// Points are even over a portal's area. This includes its share.
INLINE vfloat portal_pdf(const PortalView *view, V3 direction) {
    const float rim = 1.0002f; // So that rounding leaves its own samples inside.
    const Portal *portal = view->portal;
    vfloat t = view->height / dot(direction, v3_splat(portal->normal));
    V3 crossing = sub(scale(direction, t), view->offset);
    vfloat furthest = vmax(vabs(dot(crossing, v3_splat(portal->duals[0]))),
                           vabs(dot(crossing, v3_splat(portal->duals[1]))));
    return only_where((t > 0) & (furthest <= rim), view->density_scale * t * t * t);
}

// Of the learned samples alone.
static inline vfloat mixture_learned_pdf(const Mixture *mixture, V3 direction) {
    vfloat pdf =
        mixture->table_share * direction_table_pdf(mixture->tables, mixture->cell, direction);
    for (uint32_t i = 0; i < mixture->view_count; i++)
        pdf += portal_pdf(&mixture->views[i], direction);
    return pdf;
}

INLINE vfloat mixture_pdf(const Mixture *mixture, vfloat own_pdf, vfloat learned_pdf) {
    return vselect(mixture->share > 0, vlerp(own_pdf, learned_pdf, mixture->share), own_pdf);
}

// Each way of sampling takes a stretch of u.x, so a pixel's samples stay stratified in them all.
typedef struct {
    vmask takes_learned;
    V2 u_learned, u_own;
} MixtureChoice;

INLINE MixtureChoice mixture_choose(const Mixture *mixture, V2 u) {
    vfloat share = mixture->share;
    return (MixtureChoice){u.x < share,
                           {only_where(u.x < share, u.x / share), u.y},
                           {unit_interval((u.x - share) / (1 - share)), u.y}};
}

static inline V3 mixture_sample(const Mixture *mixture, V2 u) {
    V3 toward = direction_table_sample(mixture->tables, mixture->cell,
                                       (V2){u.x / mixture->table_share, u.y});
    vfloat past = u.x - mixture->table_share;
    for (uint32_t i = 0; i < mixture->view_count; i++) {
        const PortalView *view = &mixture->views[i];
        vfloat x = 2 * unit_interval(past / view->share) - 1, y = 2 * u.y - 1;
        V3 point = add_scaled(add_scaled(view->offset, v3_splat(view->portal->axes[0]), x),
                              v3_splat(view->portal->axes[1]), y);
        toward = v3_select((past >= 0) & (view->share > 0), point, toward);
        past -= view->share;
    }
    return normalize(toward);
}
