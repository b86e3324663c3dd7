// One walk gives every node and leaf its place, and then all threads write them.
#include "device/compact_tree.h"

#include "bvh/builder.h"

#define MOST_COMPACT_BYTES ((size_t)COMPACT_ROW << (32 - LINK_KIND_BITS))

enum { LINKS_IN_A_TASK = 1024 };

typedef struct {
    const char *lines;
    Link *placed;     // For each line that starts something, its compact link. 0 until it has one.
    LIST(Link) links; // All that have been placed, as the CPU's tree has them.
    size_t size;
    bool is_out_of_memory;
    char *bytes;
} Compactor;

static LinkKind kind_of_link(Link link) {
    return link & LINK_KIND_MASK;
}

static const void *source_of(const Compactor *compactor, Link link) {
    return link_target(compactor->lines, link, kind_of_link(link));
}

static bool has_child(const Node *node, int child) {
    return node->planes[0][0][child] <= node->planes[0][1][child];
}

static int primitive_count(const void *leaf, LinkKind kind) {
    const float *numbers = kind == LINK_TRIANGLES ? ((const TriangleLeaf *)leaf)->vertices[0][0]
                           : kind == LINK_CURVES  ? ((const CurveLeaf *)leaf)->centers[0][0]
                                                  : ((const SphereLeaf *)leaf)->radii;
    int count = 1;
    while (count < BVH_WIDTH && !isnan(numbers[count]))
        count++;
    return count;
}

static size_t primitive_size(LinkKind kind) {
    return kind == LINK_TRIANGLES ? sizeof(CompactTriangle)
           : kind == LINK_CURVES  ? sizeof(CompactCurve)
                                  : sizeof(CompactSphere);
}

// Placing.

static Link take_room(Compactor *compactor, LinkKind kind, size_t size, size_t alignment) {
    size_t offset = (compactor->size + alignment - 1) / alignment * alignment;
    compactor->size = offset + size;
    return link_to(offset / (kind == LINK_INSTANCE ? BVH_LINE : COMPACT_ROW), kind);
}

static Link room_for(Compactor *compactor, Link link) {
    LinkKind kind = kind_of_link(link);
    if (kind == LINK_INSTANCE)
        return take_room(compactor, kind, sizeof(InstanceLeaf), BVH_LINE);
    if (is_node(kind))
        return take_room(compactor, kind,
                         sizeof(CompactNode) +
                             (kind == LINK_ORIENTED ? sizeof(Slabs[BVH_SLABS]) : 0),
                         _Alignof(CompactNode));
    size_t count = (size_t)primitive_count(source_of(compactor, link), kind);
    return count == 1
               ? take_room(compactor, kind, primitive_size(kind), COMPACT_ROW)
               : take_room(compactor, LINK_NODE, sizeof(CompactNode) + count * primitive_size(kind),
                           _Alignof(CompactNode));
}

// Depth first. Instances share their prototypes' trees, which are placed once.
static void place(Compactor *compactor, Link link) {
    Link *placed = &compactor->placed[link >> LINK_KIND_BITS];
    if (*placed || compactor->is_out_of_memory)
        return;
    *placed = room_for(compactor, link);
    compactor->is_out_of_memory = !list_push(&compactor->links, link);
    if (kind_of_link(link) == LINK_INSTANCE)
        place(compactor, ((const InstanceLeaf *)source_of(compactor, link))->root);
    const Node *node = is_node(kind_of_link(link)) ? source_of(compactor, link) : NULL;
    for (int i = 0; node && i < BVH_WIDTH; i++)
        if (has_child(node, i))
            place(compactor, node->children[i]);
}

// Writing.

// Rounds outwards, and by this share of a step more, which covers a ray's own rounding.
#define PLANE_SLACK (1. / 32)

static void quantise_axis(const Bounds boxes[BVH_WIDTH], int axis, CompactNode *node) {
    const double steps = 253, least_extent = 0x1p-100;
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < BVH_WIDTH; i++) {
        low = boxes[i].low[axis] < low ? boxes[i].low[axis] : low;
        high = boxes[i].high[axis] > high ? boxes[i].high[axis] : high;
    }
    if (low > high)
        low = high = 0;
    // The origin is a float, and so may have to lie many steps below a thin box.
    float origin = nextafterf((float)(low - (high - low) / steps / 4), -INFINITY);
    int exponent;
    frexp(fmax(high - origin, least_extent) / steps, &exponent);
    double per_step = ldexp(1, -exponent);
    node->origin[axis] = origin;
    node->exponents[axis] = (uint8_t)(exponent + PLANE_SHIFT + 127);
    for (int i = 0; i < BVH_WIDTH; i++) {
        bool is_used = node->children[i] != LINK_NOTHING;
        double from = ((double)boxes[i].low[axis] - origin) * per_step - PLANE_SLACK;
        double to = ((double)boxes[i].high[axis] - origin) * per_step + PLANE_SLACK;
        node->planes[axis][0][i] = is_used ? (uint8_t)(from > 0 ? from : 0) : UINT8_MAX;
        node->planes[axis][1][i] = is_used ? (uint8_t)(to + 1) : 0;
    }
}

// The node has its children. The boxes of those that it lacks are empty.
static void quantise(const Bounds boxes[BVH_WIDTH], CompactNode *node) {
    node->top_of_one = 0x3f;
    for (int axis = 0; axis < 3; axis++)
        quantise_axis(boxes, axis, node);
}

static void write_node(const Compactor *compactor, Link link, CompactNode *compact) {
    const Node *node = source_of(compactor, link);
    Bounds boxes[BVH_WIDTH];
    for (int i = 0; i < BVH_WIDTH; i++) {
        bool is_used = has_child(node, i);
        boxes[i] = is_used ? child_bounds(node, i) : bounds_empty();
        compact->children[i] =
            is_used ? compactor->placed[node->children[i] >> LINK_KIND_BITS] : LINK_NOTHING;
    }
    quantise(boxes, compact);
    if (kind_of_link(link) == LINK_ORIENTED)
        memcpy(compact + 1, ((const OrientedNode *)node)->slabs, sizeof(Slabs[BVH_SLABS]));
}

// Returns a box around everywhere that it can be hit.
static Bounds write_primitive(const void *leaf, LinkKind kind, int lane, void *to) {
    uint32_t primitive = ((const uint32_t *)leaf)[lane];
    if (kind == LINK_SPHERES) {
        const SphereLeaf *spheres = leaf;
        const float(*center)[BVH_WIDTH] = spheres->centers;
        Sphere sphere = {{center[0][lane], center[1][lane], center[2][lane]}, spheres->radii[lane]};
        *(CompactSphere *)to = (CompactSphere){
            {sphere.center[0], sphere.center[1], sphere.center[2]}, sphere.radius, primitive};
        return sphere_bounds(&sphere);
    }
    if (kind == LINK_CURVES) {
        CurveSegment segment = leaf_segment(leaf, lane);
        CompactCurve *curve = to;
        *curve = (CompactCurve){.primitive = primitive, ((const CurveLeaf *)leaf)->knots[lane]};
        memcpy(curve->ends, &segment, sizeof curve->ends);
        return segment_bounds(segment);
    }
    Facet facet = leaf_facet(leaf, lane);
    CompactTriangle *triangle = to;
    for (int axis = 0; axis < 3; axis++)
        triangle->axes[axis] =
            (__typeof__(*triangle->axes)){{facet.a[axis], facet.b[axis], facet.c[axis]}, primitive};
    Bounds box = facet_bounds(facet);
    float error = facet_error(facet);
    return (Bounds){box.low - error, box.high + error};
}

static void write_leaf(const Compactor *compactor, Link link, size_t offset) {
    LinkKind kind = kind_of_link(link);
    const void *leaf = source_of(compactor, link);
    int count = primitive_count(leaf, kind);
    if (count == 1) {
        write_primitive(leaf, kind, 0, compactor->bytes + offset);
        return;
    }
    CompactNode *node = (CompactNode *)(compactor->bytes + offset);
    Bounds boxes[BVH_WIDTH];
    offset += sizeof *node;
    for (int i = 0; i < BVH_WIDTH; i++, offset += primitive_size(kind)) {
        node->children[i] = i < count ? link_to(offset / COMPACT_ROW, kind) : LINK_NOTHING;
        boxes[i] = i < count
                       ? bounds_padded(write_primitive(leaf, kind, i, compactor->bytes + offset),
                                       BVH_PADDING)
                       : bounds_empty();
    }
    quantise(boxes, node);
}

static void write_link(const Compactor *compactor, Link link) {
    size_t offset = compact_offset(compactor->placed[link >> LINK_KIND_BITS]);
    if (is_node(kind_of_link(link))) {
        write_node(compactor, link, (CompactNode *)(compactor->bytes + offset));
    } else if (kind_of_link(link) == LINK_INSTANCE) {
        InstanceLeaf *leaf = (InstanceLeaf *)(compactor->bytes + offset);
        *leaf = *(const InstanceLeaf *)source_of(compactor, link);
        leaf->root = compactor->placed[leaf->root >> LINK_KIND_BITS];
    } else {
        write_leaf(compactor, link, offset);
    }
}

static void write_links(void *context, size_t task, __attribute__((unused)) int worker) {
    const Compactor *compactor = context;
    size_t first = task * LINKS_IN_A_TASK;
    for (size_t i = first; i < first + LINKS_IN_A_TASK && i < compactor->links.count; i++)
        write_link(compactor, compactor->links.items[i]);
}

static CompactOutcome write_tree(Compactor *compactor, Link root, Pool *pool, Bvh *compact) {
    place(compactor, root);
    if (compactor->size > MOST_COMPACT_BYTES)
        return COMPACT_TOO_LARGE;
    if (compactor->is_out_of_memory || !buffer_allocate(&compact->lines, compactor->size))
        return COMPACT_NO_MEMORY;
    compactor->bytes = compact->lines.items;
    pool_for(pool, (compactor->links.count + LINKS_IN_A_TASK - 1) / LINKS_IN_A_TASK, write_links,
             compactor);
    compact->root = compactor->placed[root >> LINK_KIND_BITS];
    return COMPACTED;
}

CompactOutcome compact_tree(const Bvh *bvh, Pool *pool, Bvh *compact) {
    *compact = (Bvh){0};
    // The first line is left out, so that no link is 0.
    Compactor compactor = {bvh->lines.items, calloc(bvh->lines.count / BVH_LINE, sizeof(Link)),
                           .size = BVH_LINE};
    CompactOutcome outcome =
        compactor.placed ? write_tree(&compactor, bvh->root, pool, compact) : COMPACT_NO_MEMORY;
    free(compactor.placed);
    list_free(&compactor.links);
    return outcome;
}
