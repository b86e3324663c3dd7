// Each child is measured from its own primitives, since slabs around slabs would grow at each
// level.
#include "bvh/slabs.h"

#include "bvh/frame.h"

// Beyond this a projection could overflow, and the slabs are left open.
#define LARGEST_COORDINATE 1e30f

typedef struct {
    const Builder *builder;
    const char *lines;
    Moments moments;
    Projection across;
    Bounds extent; // Along those directions.
} Fit;

static OrientedBox box_of_leaf(const Fit *fit, Link link) {
    const InstanceLeaf *leaf = link_target(fit->lines, link, LINK_INSTANCE);
    return instance_box(fit->builder, &fit->builder->geometry->instances.items[leaf->instance]);
}

// Where there are many leaves, one primitive speaks for each.
static void add_moments(Fit *fit, Link link, bool takes_all) {
    LinkKind kind = link & LINK_KIND_MASK;
    if (kind == LINK_INSTANCE) {
        OrientedBox box = box_of_leaf(fit, link);
        for (int axis = 0; axis < 3; axis++)
            moments_add(&fit->moments, box.center - box.half_edges[axis],
                        box.center + box.half_edges[axis]);
    } else if (kind == LINK_TRIANGLES) {
        const TriangleLeaf *leaf = link_target(fit->lines, link, kind);
        for (int lane = 0, count = takes_all ? leaf_count(leaf->primitives) : 1; lane < count;
             lane++) {
            Facet facet = leaf_facet(leaf, lane);
            moments_add(&fit->moments, facet.a, facet.b);
            moments_add(&fit->moments, facet.b, facet.c);
            moments_add(&fit->moments, facet.c, facet.a);
        }
    } else if (kind == LINK_CURVES) {
        const CurveLeaf *leaf = link_target(fit->lines, link, kind);
        for (int lane = 0, count = takes_all ? leaf_count(leaf->primitives) : 1; lane < count;
             lane++) {
            CurveSegment segment = leaf_segment(leaf, lane);
            moments_add(&fit->moments, segment.from, segment.to);
        }
    } else if (link != LINK_DONE) {
        const Node *node = link_target(fit->lines, link, kind);
        for (int i = 0; i < BVH_WIDTH; i++)
            add_moments(fit, node->children[i], takes_all && node->summary.height == 1);
    }
}

static void add_extent(Fit *fit, Link link) {
    LinkKind kind = link & LINK_KIND_MASK;
    if (kind == LINK_INSTANCE) {
        OrientedBox box = box_of_leaf(fit, link);
        fit->extent = bounds_union(fit->extent, project_box(&fit->across, &box));
    } else if (kind == LINK_TRIANGLES) {
        const TriangleLeaf *leaf = link_target(fit->lines, link, kind);
        for (int lane = 0, count = leaf_count(leaf->primitives); lane < count; lane++)
            fit->extent =
                bounds_union(fit->extent, project_facet(&fit->across, leaf_facet(leaf, lane)));
    } else if (kind == LINK_CURVES) {
        const CurveLeaf *leaf = link_target(fit->lines, link, kind);
        for (int lane = 0, count = leaf_count(leaf->primitives); lane < count; lane++) {
            CurveSegment segment = leaf_segment(leaf, lane);
            fit->extent = bounds_union(
                fit->extent, bounds_of_ends(project(&fit->across, segment.from), segment.from[3],
                                            project(&fit->across, segment.to), segment.to[3]));
        }
    } else if (link != LINK_DONE) {
        const Node *node = link_target(fit->lines, link, kind);
        for (int i = 0; i < BVH_WIDTH; i++)
            add_extent(fit, node->children[i]);
    }
}

static void fit_child(Fit *fit, OrientedNode *oriented, int child) {
    Bounds box = child_bounds(&oriented->node, child);
    float largest = largest3(max4(-box.low, box.high));
    Link link = oriented->node.children[child];
    if (link == LINK_DONE || !(largest < LARGEST_COORDINATE)) {
        for (int i = 0; i < BVH_SLABS; i++) {
            Slabs *slabs = &oriented->slabs[i];
            for (int axis = 0; axis < 3; axis++)
                slabs->normals[axis][child] = axis == i;
            slabs->low[child] = -INFINITY;
            slabs->high[child] = INFINITY;
        }
        return;
    }
    add_moments(fit, link, true);
    Frame frame = frame_fit(&fit->moments);
    // A square cross-section has no principal axis, so the pair at 45 degrees is tried as well.
    fit->across = projection_onto(frame.wide, frame.thin,
                                  vec3_scale(vec3_add(frame.wide, frame.thin), M_SQRT1_2),
                                  vec3_scale(vec3_sub(frame.wide, frame.thin), M_SQRT1_2));
    add_extent(fit, link);
    Float4 widths = fit->extent.high - fit->extent.low;
    int first = widths[0] + widths[1] <= widths[2] + widths[3] ? 0 : 2;
    for (int i = 0; i < BVH_SLABS; i++) {
        Slabs *slabs = &oriented->slabs[i];
        slabs->normals[0][child] = fit->across.x[first + i];
        slabs->normals[1][child] = fit->across.y[first + i];
        slabs->normals[2][child] = fit->across.z[first + i];
        slabs->low[child] = fit->extent.low[first + i] - SLAB_PADDING * largest;
        slabs->high[child] = fit->extent.high[first + i] + SLAB_PADDING * largest;
    }
}

void fit_slabs(const Builder *builder, const char *lines, OrientedNode *oriented) {
    for (int child = 0; child < BVH_WIDTH; child++)
        fit_child(&(Fit){builder, lines, .extent = bounds_empty()}, oriented, child);
}
