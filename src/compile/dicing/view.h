// What dicing needs to know of the camera, and the gauge that this gives a shape.
#pragma once

#include "compile/cache.h"
#include "compile/dicing/gauge.h"
#include "scene/scene.h"
#include "world/settings.h"

// It has no padding, so it can be digested. Lengths and points are as the camera's parameters have
// them. An edge's length is given in one of three ways, and the other two are 0.
typedef struct {
    // For a camera that frames the scene: a share of its diagonal. So framing can go by the diced
    // shapes, and all views from an orbit have the same triangles.
    double edge_share;
    double edge_length; // For an orthographic camera, or one that orbits at a given distance.
    Lens lens;          // For one that is placed, but for its `forward`.
    Vec3 from, at;
    int32_t looks_at_middle, is_normalized;
    double budget;
} DicingView;

DicingView dicing_view(const Scene *scene, const Settings *settings);

static inline Digest dicing_view_digest(const Scene *scene, const Settings *settings) {
    DicingView view = dicing_view(scene, settings);
    return digest_of(0, view) | 1;
}

// Brings it into the scene's own coordinates, now that the scene's bounds are known.
void dicing_view_resolve(DicingView *view, Box bounds);

// A gauge in the making.
typedef struct {
    Gauge gauge;
    double finest[MOST_EYES]; // The least length that each of its eyes asks for.
} GaugeDraft;

// Makes the gauge fine enough for one more copy of a shape with those bounds.
void gauge_draft_add(GaugeDraft *draft, const DicingView *view, Box bounds, Transform to_scene);
