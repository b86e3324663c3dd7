// Writes leaves, and measures what they hold.
#include "base/transform.h"
#include "bvh/builder.h"

static Contents pack_triangles(const Geometry *geometry, const uint32_t *numbers, uint32_t count,
                               TriangleLeaf *leaf) {
    Contents contents = {bounds_empty()};
    for (uint32_t lane = 0; lane < BVH_WIDTH; lane++) {
        uint32_t number = numbers[lane < count ? lane : 0];
        const Triangle *triangle = &geometry->triangles.items[number];
        bool filtered = triangle_is_filtered(geometry, number);
        leaf->primitives[lane] = number | (filtered ? PRIMITIVE_FILTERED : 0);
        Int4 unused = (Int4){0} - (lane >= count); // All ones is a NaN.
        Float4 corners[3];
#pragma GCC unroll 3
        for (int corner = 0; corner < 3; corner++) {
            corners[corner] = load4(&geometry->vertices.items[triangle->vertex[corner]]);
            contents.bounds = bounds_grow(contents.bounds, corners[corner]);
            Float4 position = (Float4)((Int4)corners[corner] | unused);
#pragma GCC unroll 3
            for (int axis = 0; axis < 3; axis++)
                leaf->vertices[axis][corner][lane] = position[axis];
        }
        contents.summary.surface +=
            lane < count ? facet_area((Facet){xyz_only(corners[0]), xyz_only(corners[1]),
                                              xyz_only(corners[2])})
                         : 0;
    }
    return contents;
}

static Contents pack_spheres(const Geometry *geometry, const uint32_t *numbers, uint32_t count,
                             SphereLeaf *leaf) {
    Contents contents = {bounds_empty()};
    memset(leaf, 0, sizeof *leaf);
    for (uint32_t lane = 0; lane < BVH_WIDTH; lane++) {
        uint32_t number = numbers[lane < count ? lane : 0];
        const Sphere *sphere = &geometry->spheres.items[number - geometry->triangles.count];
        bool filtered = sphere_is_filtered(geometry, number);
        leaf->primitives[lane] = number | (filtered ? PRIMITIVE_FILTERED : 0);
        for (int axis = 0; axis < 3; axis++)
            leaf->centers[axis][lane] = sphere->center[axis];
        leaf->radii[lane] = lane < count ? fabsf(sphere->radius) : NAN;
        contents.bounds = bounds_union(contents.bounds, sphere_bounds(sphere));
        contents.summary.surface +=
            lane < count ? 2 * (float)M_PI * sphere->radius * sphere->radius : 0;
    }
    return contents;
}

static Contents pack_curves(const Geometry *geometry, const uint32_t *numbers, uint32_t count,
                            CurveLeaf *leaf) {
    Contents contents = {bounds_empty()};
    for (uint32_t lane = 0; lane < BVH_WIDTH; lane++) {
        uint32_t number = numbers[lane < count ? lane : 0];
        CurveSegment segment = curve_segment(geometry, number);
        bool filtered = sphere_is_filtered(geometry, number);
        leaf->primitives[lane] = number | (filtered ? PRIMITIVE_FILTERED : 0);
        for (int axis = 0; axis < 3; axis++) {
            leaf->centers[axis][0][lane] = lane < count ? segment.from[axis] : NAN;
            leaf->centers[axis][1][lane] = segment.to[axis];
        }
        leaf->radii[0][lane] = segment.from[3];
        leaf->radii[1][lane] = segment.to[3];
        leaf->knots[lane] = (knot_of(geometry, number) & (KNOT_FIRST | KNOT_FORM)) |
                            (knot_of(geometry, number + 1) & KNOT_LAST);
        contents.bounds = bounds_union(contents.bounds, segment_bounds(segment));
        contents.summary.surface += lane < count ? segment_surface(segment) : 0;
    }
    return contents;
}

static Contents pack_boxed(const BoxedItems *boxed, const uint32_t *numbers, uint32_t count,
                           void *leaf) {
    Bounds bounds = bounds_empty();
    memset(leaf, 0, boxed->leaf_bytes);
    for (uint32_t lane = 0; lane < BVH_WIDTH; lane++)
        ((uint32_t *)leaf)[lane] = numbers[lane < count ? lane : 0];
    for (uint32_t lane = 0; lane < count; lane++)
        bounds = bounds_union(bounds, boxed->box(boxed->context, numbers[lane]));
    if (boxed->write_leaf)
        boxed->write_leaf(boxed->context, count, leaf);
    return leaf_contents(leaf, LINK_BOXED, bounds_padded(bounds, BVH_PADDING));
}

static Contents pack_instance(const Builder *builder, uint32_t index, InstanceLeaf *leaf) {
    const Instance *instance = &builder->geometry->instances.items[index];
    const Affine *key = &builder->geometry->keys.items[instance->first_key];
    Transform linear = {0};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            linear.m[row][column] = key->m[row][column];
    Transform inverse = transform_inverse(&linear);
    *leaf = (InstanceLeaf){*key, index, instance->first_key, instance->key_count,
                           builder->trees[instance->prototype].root};
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            leaf->to_prototype.m[row][column] = (float)inverse.m[row][column];
    return leaf_contents(leaf, LINK_INSTANCE, instance_bounds(builder, instance));
}

Contents leaf_contents(const void *leaf, LinkKind kind, Bounds bounds) {
    // Guess that half of the rays in its box would hit it.
    Summary summary = {UINT32_MAX, kind == LINK_INSTANCE ? UINT32_MAX : 0, lines_of(kind),
                       .surface = bounds_half_area(bounds) / 2};
    for (int lane = 0; kind != LINK_INSTANCE && lane < BVH_WIDTH; lane++) {
        uint32_t number = ((const uint32_t *)leaf)[lane] & ~PRIMITIVE_FILTERED;
        summary.lowest = number < summary.lowest ? number : summary.lowest;
        summary.highest = number > summary.highest ? number : summary.highest;
    }
    return (Contents){bounds, summary};
}

Contents pack_primitives(const Geometry *geometry, const uint32_t *numbers, uint32_t count,
                         void *leaf) {
    LinkKind kind = kind_of(geometry, *numbers);
    Contents measured = kind == LINK_TRIANGLES ? pack_triangles(geometry, numbers, count, leaf)
                        : kind == LINK_CURVES  ? pack_curves(geometry, numbers, count, leaf)
                                               : pack_spheres(geometry, numbers, count, leaf);
    Contents contents = leaf_contents(leaf, kind, bounds_padded(measured.bounds, BVH_PADDING));
    contents.summary.surface = measured.summary.surface;
    return contents;
}

Contents pack_leaf(const Builder *builder, uint32_t begin, uint32_t end, void *leaf) {
    const Geometry *geometry = builder->geometry;
    const uint32_t *numbers = builder->numbers + begin;
    if (builder->boxed)
        return pack_boxed(builder->boxed, numbers, end - begin, leaf);
    if (kind_of(geometry, *numbers) != LINK_INSTANCE)
        return pack_primitives(geometry, numbers, end - begin, leaf);
    Contents contents = pack_instance(builder, *numbers - first_instance_number(geometry), leaf);
    contents.bounds = bounds_padded(contents.bounds, BVH_PADDING);
    return contents;
}
