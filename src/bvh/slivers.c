#include "bvh/slivers.h"

#include "bvh/bundle.h"

// A split has stalled if the mean item's side has this share of the run's area. Halving a cube
// leaves two thirds.
#define STALLED_SHARE 0.72f
// A sliver with less than this share of a run's area is left for a smaller run.
#define SMALLEST_SHARE (1.0f / 256)
// Oriented nodes pay once a ray through a run would meet the boxes of this many slivers: the
// run's depth. But a scene that has any pays a little for every ray, and they are slower to build.
// So it takes a deep tangle, unless the tree is full of slivers.
#define SHALLOW_TANGLE 8
#define DEEP_TANGLE 96
// The leaves of one node can be 64 deep at most, and are then most likely part of a deep tangle.
#define LEAVES_TANGLE 32
// A tree is full of them if they are this share of it, and this deep where they are.
#define FULL_SHARE 0.125
#define FULL_DEPTH 64
// A slender graft has at most this height, and a box with this many times its surface.
#define TALLEST_SLENDER 2
#define SLENDER_RATIO 16
// Entering an instance costs as much as this many triangles.
#define INSTANCE_COST 16

static bool is_thin_for(Facet facet, float box_area) {
    return box_area > SLIVER_RATIO * 2 * facet_area(facet);
}

static bool is_sliver(const Builder *builder, uint32_t number, Bounds bounds, float least_area) {
    const Geometry *geometry = builder->geometry;
    float area = bounds_half_area(bounds);
    if (area < least_area || largest3(max4(-xyz_only(bounds.low), bounds.high)) > FARTHEST_SLIVER)
        return false;
    LinkKind kind = kind_of(geometry, number);
    if (kind == LINK_TRIANGLES)
        return is_thin_for(triangle_facet(geometry, number), area);
    if (kind == LINK_CURVES)
        return !(knot_of(geometry, number) & KNOT_LAST) &&
               area > SLIVER_RATIO * segment_surface(curve_segment(geometry, number));
    if (kind == LINK_SPHERES || graft_of(builder, number))
        return false;
    const Instance *instance = &geometry->instances.items[number - first_instance_number(geometry)];
    if (instance->key_count > 1)
        return false;
    OrientedBox box = instance_box(builder, instance);
    return area > SLIVER_RATIO * oriented_half_area(&box);
}

// What a box costs the rays that meet it, in proportion to how many do.
static float box_cost(const Geometry *geometry, uint32_t number, Bounds bounds) {
    return bounds_half_area(bounds) *
           (kind_of(geometry, number) == LINK_INSTANCE ? INSTANCE_COST : 1);
}

// From a sample of the primitives or instances that have those numbers.
static bool is_full_of_slivers(const Builder *builder, uint32_t first, uint32_t total) {
    enum { FEWEST = 16, MOST = 256, ONE_IN = 16 };
    const Geometry *geometry = builder->geometry;
    uint32_t count = FEWEST + total / ONE_IN < MOST ? FEWEST + total / ONE_IN : MOST, slivers = 0;
    count = count < total ? count : total;
    Bounds all = bounds_empty();
    double cost = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t number = first + sample_index(i, count, total);
        Bounds bounds;
        if (kind_of(geometry, number) == LINK_TRIANGLES) {
            bounds = facet_bounds(triangle_facet(geometry, number));
        } else if (kind_of(geometry, number) != LINK_INSTANCE) {
            bounds = round_bounds(geometry, number);
        } else {
            const Instance *instance = &geometry->instances.items[number - first];
            if (builder->trees[instance->prototype].is_empty)
                continue;
            bounds = instance_bounds(builder, instance);
        }
        if (is_sliver(builder, number, bounds, 0)) {
            slivers++;
            cost += box_cost(geometry, number, bounds);
            all = bounds_union(all, bounds);
        }
    }
    return slivers > FULL_SHARE * count &&
           cost * total > FULL_DEPTH * bounds_half_area(all) * (double)count;
}

float tangle_depth_for(const Builder *builder, uint32_t tree) {
    const Geometry *geometry = builder->geometry;
    if (tree >= geometry->prototypes.count)
        return DEEP_TANGLE;
    const Prototype *prototype = &geometry->prototypes.items[tree];
    bool is_full =
        is_full_of_slivers(builder, prototype->first_triangle, prototype->triangle_count) ||
        (geometry->knots.count > 0 &&
         is_full_of_slivers(builder, geometry->triangles.count + prototype->first_sphere,
                            prototype->sphere_count)) ||
        (tree == 0 &&
         is_full_of_slivers(builder, first_instance_number(geometry), geometry->instances.count));
    return is_full ? SHALLOW_TANGLE : DEEP_TANGLE;
}

// A triangle's longest edge, a curve's own segment, or an instance's longest axis.
static Item segment_of(const Builder *builder, uint32_t number) {
    const Geometry *geometry = builder->geometry;
    if (kind_of(geometry, number) == LINK_CURVES) {
        CurveSegment segment = curve_segment(geometry, number);
        return segment_make(segment.from, segment.to, number);
    }
    Float4 from[3], to[3];
    if (kind_of(geometry, number) == LINK_TRIANGLES) {
        Facet facet = triangle_facet(geometry, number);
        from[0] = to[2] = facet.a, from[1] = to[0] = facet.b, from[2] = to[1] = facet.c;
    } else {
        OrientedBox box = instance_box(
            builder, &geometry->instances.items[number - first_instance_number(geometry)]);
        for (int axis = 0; axis < 3; axis++) {
            from[axis] = box.center - box.half_edges[axis];
            to[axis] = box.center + box.half_edges[axis];
        }
    }
    int longest = 0;
    for (int i = 1; i < 3; i++)
        longest = length4(to[i] - from[i]) > length4(to[longest] - from[longest]) ? i : longest;
    return segment_make(from[longest], to[longest], number);
}

bool split_has_stalled(const Run *run, const Run sides[2]) {
    return bounds_half_area(sides[0].bounds) * (float)run_length(&sides[0]) +
               bounds_half_area(sides[1].bounds) * (float)run_length(&sides[1]) >
           STALLED_SHARE * bounds_half_area(run->bounds) * (float)run_length(run);
}

static bool is_tangled(const Builder *builder, const Run *run, float depth, float least_area) {
    const Item *items = builder->items;
    double most = depth * bounds_half_area(run->bounds), of_all = 0, of_slivers = 0;
    // The boxes alone clear nearly every run, and spare a trip to the vertices.
    for (uint32_t i = run->begin; i < run->end && of_all <= most; i++)
        of_all += box_cost(builder->geometry, item_number(&items[i]), items[i]);
    for (uint32_t i = run->begin; i < run->end && of_all > most && of_slivers <= most; i++)
        if (is_sliver(builder, item_number(&items[i]), items[i], least_area))
            of_slivers += box_cost(builder->geometry, item_number(&items[i]), items[i]);
    return of_slivers > most;
}

bool sift_slivers(const Builder *builder, const Run *run, float depth, Run sides[2]) {
    float least_area = SMALLEST_SHARE * bounds_half_area(run->bounds);
    if (!is_tangled(builder, run, depth, least_area))
        return false;
    Item *items = builder->items;
    uint32_t middle = run->begin;
    for (uint32_t i = run->begin; i < run->end; i++) {
        Item item = items[i];
        if (is_sliver(builder, item_number(&item), item, least_area)) {
            items[i] = segment_of(builder, item_number(&item));
        } else {
            items[i] = items[middle];
            items[middle++] = item;
        }
    }
    sides[0] = run_measure(items, run->begin, middle);
    sides[1] = (Run){.begin = middle, .end = run->end};
    return true;
}

bool leaves_overlap(const Node *node) {
    Bounds all = bounds_empty();
    float area = 0;
    for (int i = 0; i < BVH_WIDTH; i++) {
        Bounds bounds = child_bounds(node, i);
        all = bounds_union(all, bounds);
        if ((node->children[i] & LINK_KIND_MASK) == LINK_TRIANGLES)
            area += BVH_WIDTH * bounds_half_area(bounds);
    }
    return area > LEAVES_TANGLE * bounds_half_area(all);
}

bool has_tangled_leaves(const char *lines, const Node *node, Bounds bounds) {
    if (!leaves_overlap(node))
        return false;
    float of_slivers = 0;
    for (int i = 0; i < BVH_WIDTH; i++) {
        if ((node->children[i] & LINK_KIND_MASK) != LINK_TRIANGLES)
            continue;
        const TriangleLeaf *leaf = link_target(lines, node->children[i], LINK_TRIANGLES);
        for (int lane = 0, count = leaf_count(leaf->primitives); lane < count; lane++) {
            Facet facet = leaf_facet(leaf, lane);
            float area = bounds_half_area(facet_bounds(facet));
            of_slivers += is_thin_for(facet, area) ? area : 0;
        }
    }
    return of_slivers > LEAVES_TANGLE * bounds_half_area(bounds);
}

bool is_slender_graft(const char *lines, const Graft *graft) {
    const Contents *contents = &graft->contents;
    if (contents->summary.height > TALLEST_SLENDER)
        return false;
    Link link = graft->link;
    while (is_node(link & LINK_KIND_MASK)) {
        const Node *node = link_target(lines, link, link & LINK_KIND_MASK);
        int child = 0;
        while (node->children[child] == LINK_DONE)
            child++;
        link = node->children[child];
    }
    if ((link & LINK_KIND_MASK) != LINK_TRIANGLES)
        return false;
    Facet facet = leaf_facet(link_target(lines, link, LINK_TRIANGLES), 0);
    float surface = link == graft->link ? BVH_WIDTH * facet_area(facet) : contents->summary.surface;
    float area = bounds_half_area(contents->bounds);
    // A cloud of small triangles is as empty, but no one of them spans it.
    return area > SLENDER_RATIO * surface && area < 4 * bounds_half_area(facet_bounds(facet));
}
