#include "compile/curves/tubes.h"

#include "base/limits.h"
#include "scene/scene.h"

// Tubes get fewer sides as they pass this many triangles.
enum { TRIANGLES_WANTED = 1 << 20, FEWEST_SIDES = 6, MOST_SIDES = 48 };

typedef struct {
    const Strands *strands;
    uint32_t sides, cap_rings;
    float *positions, *normals, *uvs, *colors;
    uint32_t *indices;
    uint32_t vertex_count, triangle_count;
    StrandKnot waiting; // Its ring needs the next knot.
    Vec3 way, side;     // The direction to that one, and where the last ring began.
} Tubes;

// `bend` is the way that the ring is stretched at a corner, times how much. `tilt` is the angle by
// which it has gone on around its sphere, toward the tip of a cap.
static void add_ring(Tubes *tubes, const StrandKnot *knot, Vec3 axis, Vec3 bend, double tilt,
                     bool joins_last) {
    Vec3 side = vec3_sub(tubes->side, vec3_scale(axis, vec3_dot(tubes->side, axis)));
    tubes->side = side = vec3_length(side) > 0.1 ? vec3_normalize(side) : vec3_perpendicular(axis);
    double width = fabs(tilt) < M_PI / 2 ? cos(tilt) : 0;
    uint32_t ring = tubes->sides + 1;
    for (uint32_t i = 0; i < ring; i++) {
        double angle = 2 * M_PI * (i % tubes->sides) / tubes->sides;
        Vec3 out =
            vec3_add(vec3_scale(side, cos(angle)), vec3_scale(vec3_cross(axis, side), sin(angle)));
        Vec3 normal = vec3_add(vec3_scale(out, width), vec3_scale(axis, sin(tilt)));
        Vec3 offset = vec3_add(normal, vec3_scale(bend, vec3_dot(bend, normal)));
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
        add_ring(tubes, knot, axis, vec3(0, 0, 0), M_PI / 2 * (share - knot->is_first),
                 knot->is_last || i > 0);
    }
}

// A mitre, so that the tube keeps its width on both sides of a corner.
static void add_joint(Tubes *tubes, const StrandKnot *knot, Vec3 before, Vec3 after) {
    const double longest_mitre = 3;
    Vec3 sum = vec3_add(before, after), turn = vec3_sub(after, before);
    double cosine = vec3_length(sum) / 2, stretch = fmin(1 / cosine, longest_mitre) - 1;
    Vec3 bend = stretch > 0 ? vec3_scale(vec3_normalize(turn), sqrt(stretch)) : vec3(0, 0, 0);
    add_ring(tubes, knot, cosine > 0 ? vec3_normalize(sum) : before, bend, 0, true);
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

static double ring_count(const Strands *strands, uint32_t sides) {
    uint32_t cap_rings = sides / 4;
    return strands_knot_count(strands) + 2. * cap_rings * strands->count;
}

static double triangle_count(const Strands *strands, uint32_t sides) {
    return 2 * sides * ring_count(strands, sides);
}

bool tubes_are_few(const Strands *strands) {
    return triangle_count(strands, FEWEST_SIDES) <= TRIANGLES_WANTED;
}

bool tubes_of_shape(const Object *shape, Arena *arena, Mesh *mesh) {
    Report *report = shape->scene->report;
    Strands strands;
    if (!strands_of_shape(shape, arena, &strands))
        return false;
    uint32_t sides = MOST_SIDES;
    while (sides > FEWEST_SIDES && triangle_count(&strands, sides) > TRIANGLES_WANTED)
        sides /= 2;
    if (triangle_count(&strands, sides) > MOST_GENERATED_TRIANGLES)
        return report_error(report, shape->location,
                            "these curves would make more than %d triangles; only a material that "
                            "light does not enter, such as hair, can do without them",
                            MOST_GENERATED_TRIANGLES);
    size_t vertices = (size_t)ring_count(&strands, sides) * (sides + 1);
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
