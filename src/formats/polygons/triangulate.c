// Lays each polygon flat, and replaces its fan with the triangles that ears.c finds.
#include "formats/polygons/builder.h"
#include "formats/polygons/ears.h"

typedef struct {
    Ears ears;
    LIST(Point2) outline;
    IndexList triangles, corners;
} Triangulator;

// A polygon's corner, from the fan that corners_add made of it.
static uint32_t fan_corner(const uint32_t *fan, size_t corner) {
    return corner < 2 ? fan[corner] : fan[3 * (corner - 2) + 2];
}

static Vec3 fan_normal(const MeshBuilder *builder, const uint32_t *triangle) {
    Vec3 a = builder_position(builder, triangle[0]);
    return vec3_cross(vec3_sub(builder_position(builder, triangle[1]), a),
                      vec3_sub(builder_position(builder, triangle[2]), a));
}

// Drops the axis that the polygon faces most. That is exact, so points in line stay in line.
static void project_to_plane(const MeshBuilder *builder, const uint32_t *fan, uint32_t count,
                             Point2 *outline) {
    Vec3 normal = {0};
    for (size_t i = 0; i + 2 < count; i++)
        normal = vec3_add(normal, fan_normal(builder, &fan[3 * i]));
    int facing = 0;
    for (int axis = 1; axis < 3; axis++)
        if (fabs(normal.axis[axis]) > fabs(normal.axis[facing]))
            facing = axis;
    bool flip = normal.axis[facing] < 0;
    int x = (facing + 1 + flip) % 3, y = (facing + 2 - flip) % 3;
    for (uint32_t i = 0; i < count; i++) {
        Vec3 point = builder_position(builder, fan_corner(fan, i));
        outline[i] = (Point2){point.axis[x], point.axis[y]};
    }
}

static void rewrite_fan(Triangulator *work, uint32_t *fan, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        work->corners.items[i] = fan_corner(fan, i);
    for (size_t i = 0; i < 3 * (size_t)(count - 2); i++)
        fan[i] = work->corners.items[work->triangles.items[i]];
}

static bool cut_polygon(Triangulator *work, const MeshBuilder *builder, const uint32_t *fan,
                        uint32_t count) {
    if (!list_reserve(&work->outline, count) || !list_reserve(&work->corners, count) ||
        !list_reserve(&work->triangles, 3 * (size_t)count))
        return false;
    project_to_plane(builder, fan, count, work->outline.items);
    return ears_triangulate(&work->ears, work->outline.items, count, work->triangles.items);
}

bool builder_triangulate(MeshBuilder *builder, IndexList *lists, size_t list_count) {
    Triangulator work = {0};
    bool ok = true;
    for (size_t p = 0; ok && p < builder->polygons.count; p += 2) {
        size_t first = 3 * (size_t)builder->polygons.items[p];
        uint32_t count = builder->polygons.items[p + 1], *fan = &builder->indices.items[first];
        if (count < 4 ||
            (count == 4 && vec3_dot(fan_normal(builder, fan), fan_normal(builder, fan + 3)) > 0))
            continue;
        if (!(ok = cut_polygon(&work, builder, fan, count)))
            break;
        rewrite_fan(&work, fan, count);
        for (size_t i = 0; i < list_count; i++)
            if (lists[i].count > 0)
                rewrite_fan(&work, &lists[i].items[first], count);
    }
    ears_free(&work.ears);
    list_free(&work.outline);
    list_free(&work.triangles);
    list_free(&work.corners);
    list_free(&builder->polygons);
    return ok;
}
