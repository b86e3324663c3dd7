// A corner is an ear if it is convex and its triangle holds no corner that is not. Two things keep
// this far from quadratic: a cut changes that only for its two neighbours, so only they are tried
// again; and the corners that can block an ear are kept in a k-d tree.
#include "base/ears.h"

#include "base/random.h"
#include "base/vec.h"

struct EarCorner {
    uint32_t previous, next;
    bool is_queued;
    // Its neighbour was cut while it waited, so it goes to the back. Cutting ears that are apart
    // halves the outline evenly, where cutting them in a row would make a fan of slivers.
    bool is_postponed;
    bool blocks; // It is not convex, and is in the tree.
    uint32_t node;
};

// The tree is implicit: the middle of a range is its root, and the halves are its children.
struct EarNode {
    Point2 point, low, high; // The bounds are those of the range.
    uint32_t corner;
    uint32_t blockers; // How many in the range still block.
};

typedef struct {
    const Point2 *outline;
    EarCorner *corners;
    EarNode *tree;
    uint32_t tree_size;
    uint32_t *queue; // A ring, with room for every corner.
    uint32_t count, head, waiting;
} Clipper;

// Twice the area, positive where the three turn left.
static double turn(Point2 a, Point2 b, Point2 c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static bool same_point(Point2 a, Point2 b) {
    return a.x == b.x && a.y == b.y;
}

// The tree.

static double key_of(const EarNode *node, bool by_x) {
    return by_x ? node->point.x : node->point.y;
}

// Hoare's selection. Pivots are hashed, as outlines are full of the orders that defeat fixed ones.
static void select_median(EarNode *nodes, int64_t count, bool by_x) {
    for (int64_t low = 0, high = count - 1; low < high;) {
        uint64_t pick = hash64((uint64_t)(low << 32 | high)) % (uint64_t)(high - low + 1);
        double pivot = key_of(&nodes[low + (int64_t)pick], by_x);
        int64_t i = low, j = high;
        while (i <= j) {
            while (key_of(&nodes[i], by_x) < pivot)
                i++;
            while (key_of(&nodes[j], by_x) > pivot)
                j--;
            if (i <= j) {
                EarNode swapped = nodes[i];
                nodes[i++] = nodes[j];
                nodes[j--] = swapped;
            }
        }
        low = j < count / 2 ? i : low;
        high = i > count / 2 ? j : high;
    }
}

static void build_tree(EarNode *nodes, uint32_t count) {
    if (count == 0)
        return;
    Point2 low = nodes[0].point, high = low;
    for (uint32_t i = 1; i < count; i++) {
        Point2 p = nodes[i].point;
        low = (Point2){p.x < low.x ? p.x : low.x, p.y < low.y ? p.y : low.y};
        high = (Point2){p.x > high.x ? p.x : high.x, p.y > high.y ? p.y : high.y};
    }
    select_median(nodes, count, high.x - low.x > high.y - low.y);
    EarNode *root = &nodes[count / 2];
    *root = (EarNode){root->point, low, high, root->corner, count};
    build_tree(nodes, count / 2);
    build_tree(root + 1, (count - 1) / 2);
}

static void stop_blocking(Clipper *clipper, EarCorner *corner) {
    if (!corner->blocks)
        return;
    corner->blocks = false;
    for (uint32_t low = 0, high = clipper->tree_size;;) {
        uint32_t middle = low + (high - low) / 2;
        clipper->tree[middle].blockers--;
        if (middle == corner->node)
            return;
        low = middle < corner->node ? middle + 1 : low;
        high = middle > corner->node ? middle : high;
    }
}

// Whether a box, which may be a point, is clear of the triangle. Touching it counts, except at its
// corners, where the two sides of a bridge meet.
static bool is_clear(Point2 low, Point2 high, const Point2 triangle[3]) {
    bool left = true, right = true, below = true, above = true;
    for (int k = 0; k < 3; k++) {
        Point2 a = triangle[k], b = triangle[k == 2 ? 0 : k + 1];
        Point2 innermost = {b.y < a.y ? high.x : low.x, b.x > a.x ? high.y : low.y};
        if (turn(a, b, innermost) < 0 || (same_point(low, a) && same_point(high, a)))
            return true;
        left &= high.x < a.x;
        right &= low.x > a.x;
        below &= high.y < a.y;
        above &= low.y > a.y;
    }
    return left || right || below || above;
}

static bool is_blocked(const Clipper *clipper, const EarNode *nodes, uint32_t count,
                       const Point2 triangle[3]) {
    if (count == 0)
        return false;
    const EarNode *root = &nodes[count / 2];
    if (root->blockers == 0 || is_clear(root->low, root->high, triangle))
        return false;
    return (!is_clear(root->point, root->point, triangle) &&
            clipper->corners[root->corner].blocks) ||
           is_blocked(clipper, nodes, count / 2, triangle) ||
           is_blocked(clipper, root + 1, (count - 1) / 2, triangle);
}

// Cutting.

static double turn_at(const Clipper *clipper, uint32_t corner) {
    return turn(clipper->outline[clipper->corners[corner].previous], clipper->outline[corner],
                clipper->outline[clipper->corners[corner].next]);
}

// A repeated point or the tip of a spike can always go. A point along a straight edge must stay,
// or a crack would open against the polygon next door.
static bool is_ear(const Clipper *clipper, uint32_t corner) {
    Point2 a = clipper->outline[clipper->corners[corner].previous], b = clipper->outline[corner],
           c = clipper->outline[clipper->corners[corner].next];
    double area = turn(a, b, c);
    if (area == 0)
        return (a.x - b.x) * (c.x - b.x) + (a.y - b.y) * (c.y - b.y) >= 0;
    return area > 0 && !is_blocked(clipper, clipper->tree, clipper->tree_size, (Point2[]){a, b, c});
}

static void enqueue(Clipper *clipper, uint32_t corner) {
    if (!clipper->corners[corner].is_queued)
        clipper->queue[(clipper->head + clipper->waiting++) % clipper->count] = corner;
    clipper->corners[corner].is_queued = true;
}

// False when the queue has run dry.
static bool find_ear(Clipper *clipper, uint32_t *ear) {
    while (clipper->waiting > 0) {
        uint32_t corner = clipper->queue[clipper->head];
        clipper->head = (clipper->head + 1) % clipper->count;
        clipper->waiting--;
        clipper->corners[corner].is_queued = false;
        if (clipper->corners[corner].is_postponed) {
            clipper->corners[corner].is_postponed = false;
            enqueue(clipper, corner);
        } else if (is_ear(clipper, corner)) {
            *ear = corner;
            return true;
        }
    }
    return false;
}

static void cut(Clipper *clipper, uint32_t ear, uint32_t *triangle) {
    EarCorner *corners = clipper->corners;
    triangle[0] = corners[ear].previous;
    triangle[1] = ear;
    triangle[2] = corners[ear].next;
    corners[triangle[0]].next = triangle[2];
    corners[triangle[2]].previous = triangle[0];
    stop_blocking(clipper, &corners[ear]);
    for (int k = 0; k < 3; k += 2) {
        if (turn_at(clipper, triangle[k]) > 0)
            stop_blocking(clipper, &corners[triangle[k]]);
        corners[triangle[k]].is_postponed = corners[triangle[k]].is_queued;
        enqueue(clipper, triangle[k]);
    }
}

static void start(Clipper *clipper) {
    uint32_t count = clipper->count;
    for (uint32_t i = 0; i < count; i++) {
        clipper->corners[i] = (EarCorner){(i + count - 1) % count, (i + 1) % count};
        clipper->corners[i].blocks = turn_at(clipper, i) <= 0;
        if (clipper->corners[i].blocks)
            clipper->tree[clipper->tree_size++] = (EarNode){clipper->outline[i], .corner = i};
    }
    build_tree(clipper->tree, clipper->tree_size);
    for (uint32_t i = 0; i < clipper->tree_size; i++)
        clipper->corners[clipper->tree[i].corner].node = i;
}

bool ears_triangulate(Ears *ears, const Point2 *outline, uint32_t count, uint32_t *triangles) {
    if (!list_reserve(&ears->corners, count) || !list_reserve(&ears->tree, count) ||
        !list_reserve(&ears->queue, count))
        return false;
    Clipper clipper = {outline, ears->corners.items, ears->tree.items, 0, ears->queue.items, count};
    start(&clipper);
    // The queue runs dry only if the outline touches or crosses itself. All corners are then tried
    // again, if enough have gone since the last time to pay for it; failing that, any one is cut.
    // A large outline that is all knots has no right answer, and soon uses up its retries.
    enum { RETRY_SHARE = 64, SPARE_RETRIES = 1 << 16 };
    int64_t retries = (int64_t)count + SPARE_RETRIES;
    uint32_t ear = 0, left_at_last_try = UINT32_MAX;
    for (uint32_t left = count; left >= 3; left--, triangles += 3) {
        if (!find_ear(&clipper, &ear) && left_at_last_try - left > left / RETRY_SHARE &&
            retries > 0) {
            retries -= left;
            left_at_last_try = left;
            for (uint32_t i = 0; i < left; i++, ear = clipper.corners[ear].next)
                enqueue(&clipper, ear);
            find_ear(&clipper, &ear);
        }
        cut(&clipper, ear, triangles);
        ear = triangles[2];
    }
    return true;
}

// Polygons in space.

const uint32_t ears_fan[6] = {0, 1, 2, 0, 2, 3};

// Of the triangle that has the first corner, this one and the next.
static Vec3 fan_normal(const float *positions, const uint32_t *corners, uint32_t corner) {
    Vec3 a = vec3_load(&positions[3 * (size_t)corners[0]]);
    return vec3_cross(vec3_sub(vec3_load(&positions[3 * (size_t)corners[corner]]), a),
                      vec3_sub(vec3_load(&positions[3 * (size_t)corners[corner + 1]]), a));
}

// Drops the axis that the polygon faces most. That is exact, so points in line stay in line.
static void project_to_plane(const float *positions, const uint32_t *corners, uint32_t count,
                             Point2 *outline) {
    Vec3 normal = {0};
    for (uint32_t i = 1; i + 1 < count; i++)
        normal = vec3_add(normal, fan_normal(positions, corners, i));
    int facing = 0;
    for (int axis = 1; axis < 3; axis++)
        if (fabs(normal.axis[axis]) > fabs(normal.axis[facing]))
            facing = axis;
    bool flip = normal.axis[facing] < 0;
    int x = (facing + 1 + flip) % 3, y = (facing + 2 - flip) % 3;
    for (uint32_t i = 0; i < count; i++) {
        const float *point = &positions[3 * (size_t)corners[i]];
        outline[i] = (Point2){point[x], point[y]};
    }
}

const uint32_t *ears_cut_polygon(Ears *ears, const float *positions, const uint32_t *corners,
                                 uint32_t count) {
    if (count == 3 || (count == 4 && vec3_dot(fan_normal(positions, corners, 1),
                                              fan_normal(positions, corners, 2)) > 0))
        return ears_fan;
    if (!list_reserve(&ears->outline, count) || !list_reserve(&ears->triangles, 3 * (size_t)count))
        return NULL;
    project_to_plane(positions, corners, count, ears->outline.items);
    return ears_triangulate(ears, ears->outline.items, count, ears->triangles.items)
               ? ears->triangles.items
               : NULL;
}

void ears_free(Ears *ears) {
    list_free(&ears->outline);
    list_free(&ears->triangles);
    list_free(&ears->corners);
    list_free(&ears->tree);
    list_free(&ears->queue);
}
