// A ribbon faces where its normals say, and not the ray, so it is a strip of triangles. u runs
// along each segment.
#include "formats/pbrt/curves.h"
#include "formats/pbrt/geometry.h"

typedef struct {
    const float *points, *radii, *normals;
} Segment;

static Vec3 leg_of(Segment segment, size_t leg) {
    return vec3_sub(vec3_load(&segment.points[3 * leg + 3]), vec3_load(&segment.points[3 * leg]));
}

static double angle_between(Vec3 a, Vec3 b) {
    return atan2(vec3_length(vec3_cross(a, b)), vec3_dot(a, b));
}

static int step_count(Segment segment) {
    const double step = radians(10);
    double bend = angle_between(leg_of(segment, 0), leg_of(segment, 1)) +
                  angle_between(leg_of(segment, 1), leg_of(segment, 2));
    bend = fmax(bend, angle_between(leg_of(segment, 0), leg_of(segment, 2)));
    double twist = angle_between(vec3_load(segment.normals), vec3_load(segment.normals + 3));
    return 1 + (int)(fmax(bend, twist) / step);
}

// The two vertices across the ribbon. False when memory is out.
static bool add_rung(MeshBuilder *builder, Segment segment, double u) {
    Vec3 p[4], tangent = {0};
    for (size_t i = 0; i < 4; i++)
        p[i] = vec3_load(&segment.points[3 * i]);
    for (int count = 3; count > 0; count--) { // De Casteljau's steps.
        Vec3 way = vec3_sub(p[count], p[0]);
        tangent = vec3_length(way) > 0 ? vec3_normalize(way) : tangent;
        for (int i = 0; i < count; i++)
            p[i] = vec3_lerp(p[i], p[i + 1], u);
    }
    Vec3 facing = vec3_lerp(vec3_load(segment.normals), vec3_load(segment.normals + 3), u);
    Vec3 across = vec3_normalize(vec3_cross(facing, tangent)), normal = vec3_cross(tangent, across);
    double radius = (1 - u) * segment.radii[0] + u * segment.radii[3];
    bool ok = true;
    for (int v = 0; ok && v < 2; v++) {
        Vec3 position = vec3_add(p[0], vec3_scale(across, radius * (2 * v - 1)));
        ok = builder_add_to_vertex(builder, VERTEX_POSITION, position.axis) &&
             builder_add_to_vertex(builder, VERTEX_NORMAL, normal.axis) &&
             builder_add_to_vertex(builder, VERTEX_UV, (double[]){u, v});
    }
    return ok;
}

static bool add_segment(const Statement *shape, MeshBuilder *builder, Segment segment) {
    int steps = step_count(segment);
    if (!pbrt_may_generate(shape, 2.0 * steps, "repeat ribbons with ObjectInstance"))
        return false;
    bool ok = add_rung(builder, segment, 0);
    for (int step = 1; ok && step <= steps; step++) {
        uint32_t next = (uint32_t)builder_vertex_count(builder);
        ok = add_rung(builder, segment, (double)step / steps) &&
             corners_add(&builder->indices, (uint32_t[]){next - 2, next, next + 1, next - 1}, 4);
    }
    return ok || report_no_memory(shape->pbrt->report);
}

Object *pbrt_make_ribbons(const Statement *shape, const CurveBatch *batch) {
    const StrandList *strands = &batch->strands;
    MeshBuilder builder = {strands->offset};
    const float *normals = batch->normals.items;
    bool ok = true;
    for (size_t strand = 0, point = 0; ok && strand < strands->counts.count; strand++, point++)
        for (size_t last = point + strands->counts.items[strand] - 1; ok && point < last;
             point += 3, normals += 6)
            ok = add_segment(shape, &builder,
                             (Segment){&strands->points.items[3 * point],
                                       &strands->radii.items[point], normals});
    Object *mesh = ok ? builder_make_mesh(&builder, shape->pbrt->scene) : NULL;
    builder_free(&builder);
    return mesh;
}
