#include "compile/curves/tubes.h"

#include "base/limits.h"
#include "scene/scene.h"

// Tubes get fewer sides as they pass this many triangles.
enum { TRIANGLES_WANTED = 1 << 20, FEWEST_SIDES = 6, MOST_SIDES = 48 };

typedef struct {
    const Strands *strands;
    uint32_t sides, cap_rings;
    float *positions, *normals, *uvs, *colors; // With no positions, rings are only counted.
    uint32_t *indices;
    uint32_t vertex_count, triangle_count;
    size_t ring_count;
    StrandKnot waiting; // Its ring needs the next knot.
    Vec3 way, side;     // The direction to that one, and where the last ring began.
} Tubes;

// Where a tube turns a corner, its inner side is mitred, and its outer side goes round the knot.
typedef struct {
    Vec3 pivot; // The turn's axis. Zero where there is no corner.
    Vec3 mitre; // The innermost point, for a radius of 1.
} Corner;

static Vec3 offset_at_corner(Corner corner, Vec3 axis, Vec3 normal) {
    Vec3 inward = vec3_cross(corner.pivot, axis);
    return vec3_add(normal,
                    vec3_scale(vec3_sub(corner.mitre, inward), fmax(vec3_dot(normal, inward), 0)));
}

// `tilt` is the angle by which it has gone on around its sphere, toward the tip of a cap.
static void add_ring(Tubes *tubes, const StrandKnot *knot, Vec3 axis, Corner corner, double tilt,
                     bool joins_last) {
    tubes->ring_count++;
    if (!tubes->positions)
        return;
    Vec3 side = vec3_sub(tubes->side, vec3_scale(axis, vec3_dot(tubes->side, axis)));
    tubes->side = side = vec3_length(side) > 0.1 ? vec3_normalize(side) : vec3_perpendicular(axis);
    double width = fabs(tilt) < M_PI / 2 ? cos(tilt) : 0;
    uint32_t ring = tubes->sides + 1;
    for (uint32_t i = 0; i < ring; i++) {
        double angle = 2 * M_PI * (i % tubes->sides) / tubes->sides;
        Vec3 out =
            vec3_add(vec3_scale(side, cos(angle)), vec3_scale(vec3_cross(axis, side), sin(angle)));
        Vec3 normal = vec3_add(vec3_scale(out, width), vec3_scale(axis, sin(tilt)));
        Vec3 offset = offset_at_corner(corner, axis, normal);
        size_t vertex = tubes->vertex_count++;
        vec3_store(&tubes->positions[3 * vertex],
                   vec3_add(knot->center, vec3_scale(offset, knot->radius)));
        vec3_store(&tubes->normals[3 * vertex], normal);
        tubes->uvs[2 * vertex] = (float)knot->along;
        tubes->uvs[2 * vertex + 1] = (float)i / (float)tubes->sides;
        strands_blend(tubes->strands, tubes->strands->uvs, 2, knot, &tubes->uvs[2 * vertex]);
        if (tubes->colors)
            strands_blend(tubes->strands, tubes->strands->colors, 3, knot,
                          &tubes->colors[3 * vertex]);
        if (!joins_last || i == 0)
            continue;
        uint32_t at = (uint32_t)vertex;
        const uint32_t corners[] = {at - ring - 1, at - ring, at, at - ring - 1, at, at - 1};
        memcpy(&tubes->indices[3 * (size_t)tubes->triangle_count], corners, sizeof corners);
        tubes->triangle_count += 2;
    }
}

static void add_cap(Tubes *tubes, const StrandKnot *knot, Vec3 axis) {
    for (uint32_t i = 0; i <= tubes->cap_rings; i++) {
        double share = (double)i / tubes->cap_rings;
        add_ring(tubes, knot, axis, (Corner){0}, M_PI / 2 * (share - knot->is_first),
                 knot->is_last || i > 0);
    }
}

static void add_joint(Tubes *tubes, const StrandKnot *knot, Vec3 before, Vec3 after) {
    const double longest_mitre = 3, widest_step = radians(15);
    Vec3 across = vec3_cross(before, after);
    double angle = atan2(vec3_length(across), vec3_dot(before, after));
    Corner corner = {vec3_length(across) > 1e-6 ? vec3_normalize(across)
                                                : vec3_perpendicular(before)};
    Vec3 inward = vec3_cross(corner.pivot, before);
    corner.mitre =
        vec3_scale(vec3_sub(vec3_scale(inward, cos(angle / 2)), vec3_scale(before, sin(angle / 2))),
                   fmin(1 / cos(angle / 2), longest_mitre));
    int steps = angle > widest_step ? (int)ceil(angle / widest_step) : 0;
    for (int i = 0; i <= steps; i++) {
        double turn = steps > 0 ? angle * i / steps : angle / 2;
        add_ring(tubes, knot,
                 vec3_add(vec3_scale(before, cos(turn)), vec3_scale(inward, sin(turn))), corner, 0,
                 true);
    }
}

static void add_knot(void *context, const StrandKnot *knot) {
    Tubes *tubes = context;
    const StrandKnot *last = &tubes->waiting;
    if (!knot->is_first) {
        Vec3 chord = vec3_sub(knot->center, last->center);
        Vec3 way = vec3_length(chord) > 0 ? vec3_normalize(chord) : tubes->way;
        if (last->is_first)
            add_cap(tubes, last, way);
        else
            add_joint(tubes, last, tubes->way, way);
        tubes->way = way;
    }
    if (knot->is_last)
        add_cap(tubes, knot, tubes->way);
    tubes->waiting = *knot;
}

static size_t count_rings(const Strands *strands, uint32_t sides) {
    Tubes tubes = {strands, sides, sides / 4, .way = vec3(1, 0, 0)};
    strands_visit(strands, 0, UINT32_MAX, add_knot, &tubes);
    return tubes.ring_count;
}

// It leaves out the rings that sharp corners add.
static bool are_few_with(const Strands *strands, uint32_t sides) {
    uint32_t cap_rings = sides / 4;
    return 2 * sides * (strands_knot_count(strands) + 2. * cap_rings * strands->count) <=
           TRIANGLES_WANTED;
}

bool tubes_are_few(const Strands *strands) {
    return are_few_with(strands, FEWEST_SIDES);
}

bool tubes_of_shape(const Object *shape, Arena *arena, Mesh *mesh) {
    Report *report = shape->scene->report;
    Strands strands;
    if (!strands_of_shape(shape, arena, &strands))
        return false;
    uint32_t sides = MOST_SIDES;
    while (sides > FEWEST_SIDES && !are_few_with(&strands, sides))
        sides /= 2;
    size_t rings = count_rings(&strands, sides);
    if (2 * rings * sides > MOST_GENERATED_TRIANGLES)
        return report_error(report, shape->location,
                            "these curves would make more than %d triangles; only a material that "
                            "light does not enter, such as hair, can do without them",
                            MOST_GENERATED_TRIANGLES);
    size_t vertices = rings * (sides + 1);
    Tubes tubes = {&strands,
                   sides,
                   sides / 4,
                   ARENA_NEW(arena, float, 3 * vertices),
                   ARENA_NEW(arena, float, 3 * vertices),
                   ARENA_NEW(arena, float, 2 * vertices),
                   strands.colors.values ? ARENA_NEW(arena, float, 3 * vertices) : NULL,
                   ARENA_NEW(arena, uint32_t, 6 * vertices),
                   .way = vec3(1, 0, 0)};
    if (!tubes.positions || !tubes.normals || !tubes.uvs || !tubes.indices ||
        (strands.colors.values && !tubes.colors))
        return report_no_memory(report);
    strands_visit(&strands, 0, UINT32_MAX, add_knot, &tubes);
    *mesh = (Mesh){.offset = object_array(shape, "points").offset,
                   .positions = tubes.positions,
                   .normals = tubes.normals,
                   .uvs = tubes.uvs,
                   .colors = tubes.colors,
                   .indices = tubes.indices,
                   .vertex_count = tubes.vertex_count,
                   .triangle_count = tubes.triangle_count};
    return true;
}
