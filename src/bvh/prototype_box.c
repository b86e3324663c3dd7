// An oriented box around a prototype, from which its instances get theirs.
#include "bvh/frame.h"
#include "bvh/slivers.h"

// One of `count` triangles that are spread over the prototype.
static Facet pick_facet(const Geometry *geometry, const Prototype *prototype, uint32_t i,
                        uint32_t count) {
    return triangle_facet(geometry, prototype->first_triangle +
                                        sample_index(i, count, prototype->triangle_count));
}

// Around up to `measured` triangles, in a frame that up to `fitted` of them choose.
static OrientedBox box_around(const Geometry *geometry, const Prototype *prototype, uint32_t fitted,
                              uint32_t measured, float padding) {
    fitted = fitted < prototype->triangle_count ? fitted : prototype->triangle_count;
    measured = measured < prototype->triangle_count ? measured : prototype->triangle_count;
    // Chords between triangles follow the whole shape, however finely it is divided.
    Moments moments = {0};
    for (uint32_t i = 0; i < fitted; i++) {
        Facet facet = pick_facet(geometry, prototype, i, fitted);
        Facet other = pick_facet(geometry, prototype, (i + fitted / 2) % fitted, fitted);
        moments_add(&moments, facet.a, other.b);
        moments_add(&moments, facet.a, other.c);
    }
    Frame frame = frame_fit(&moments);
    const Vec3 axes[3] = {frame.along, frame.wide, frame.thin};
    Projection onto = projection_onto(axes[0], axes[1], axes[2], vec3(0, 0, 0));
    Bounds extent = bounds_empty();
    for (uint32_t i = 0; i < measured; i++)
        extent = bounds_union(extent,
                              project_facet(&onto, pick_facet(geometry, prototype, i, measured)));
    OrientedBox box = {0};
    for (int axis = 0; axis < 3; axis++) {
        Float4 direction = float4_of(axes[axis]);
        box.center += direction * ((extent.low[axis] + extent.high[axis]) / 2);
        box.half_edges[axis] = direction * ((extent.high[axis] - extent.low[axis]) / 2 + padding);
    }
    return box;
}

void fit_prototype_box(const Geometry *geometry, const Prototype *prototype, Tree *tree) {
    enum { GLANCE = 4, SAMPLE = 256 };
    Bounds bounds = bounds_padded(tree->run.bounds, SLAB_PADDING);
    Float4 half = (bounds.high - bounds.low) / 2;
    tree->box = (OrientedBox){(bounds.low + bounds.high) / 2,
                              {{half[0], 0, 0}, {0, half[1], 0}, {0, 0, half[2]}}};
    float largest = largest3(max4(-bounds.low, bounds.high));
    if (prototype->sphere_count > 0 || prototype->triangle_count == 0 || largest > FARTHEST_SLIVER)
        return;
    // A few triangles show that most shapes would gain nothing.
    float worthwhile = bounds_half_area(bounds) / SLIVER_RATIO;
    OrientedBox box = box_around(geometry, prototype, GLANCE, 4 * GLANCE, 0);
    if (oriented_half_area(&box) >= worthwhile)
        return;
    box = box_around(geometry, prototype, SAMPLE, UINT32_MAX, SLAB_PADDING * largest);
    if (oriented_half_area(&box) < worthwhile)
        tree->box = box;
}
