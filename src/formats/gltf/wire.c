// Points and lines have no size in glTF. Here they are small spheres and thin tubes.
#include <string.h>

#include "formats/gltf/geometry.h"
#include "formats/polygons/spacing.h"

// Radii as shares of the model's diagonal: a few pixels in a picture of the default size.
static const double line_radius = 0.002, point_radius = 0.006;

enum { CLOUD_POINTS = 100 }; // Fewer are markers.
enum { TUBE_SIDES = 6, TUBE_VERTICES = 2 * TUBE_SIDES, TUBE_TRIANGLES = 2 * TUBE_SIDES };

struct Wire {
    Wire *next;
    Object *shape;
    Geometry geometry;
    const Transform *frame;
    Geometry tubes;
};

Object *gltf_wire(Gltf *gltf, const Geometry *geometry, const Transform *frame) {
    Wire *wire = gltf_alloc(gltf, 1, sizeof *wire);
    if (!wire)
        return NULL;
    const char *type = geometry->corners == 1 ? "spheres" : "mesh";
    *wire = (Wire){gltf->wires, object_create(gltf->scene, KIND_SHAPE, type), *geometry, frame};
    gltf->wires = wire;
    return wire->shape;
}

// A dense cloud is taken to sample a surface, which its spheres should just cover.
static bool make_spheres(Gltf *gltf, const Wire *wire, double model_size) {
    const Geometry *points = &wire->geometry;
    double radius = model_size * point_radius;
    if (points->vertex_count >= CLOUD_POINTS)
        radius =
            fmin(radius, spacing_radius(points->arrays[VERTEX_POSITION], points->vertex_count));
    if (!gltf_drive(gltf, wire->shape, "radius", &(double){clamp(radius, FLT_MIN, FLT_MAX)}, 1))
        return false;
    if (!gltf->import) // It has its arrays.
        return true;
    const float *colors = points->arrays[VERTEX_COLOR];
    return object_share_array(wire->shape, "centers",
                              (Array){points->arrays[VERTEX_POSITION], points->vertex_count}) &&
           (!colors ||
            object_share_array(wire->shape, "colors", (Array){colors, points->vertex_count}));
}

static bool allocate_tubes(Gltf *gltf, const Geometry *lines, Geometry *tubes) {
    *tubes = (Geometry){3, lines->face_count * TUBE_TRIANGLES, lines->face_count * TUBE_VERTICES};
    if (tubes->vertex_count > INT32_MAX)
        return gltf_error(gltf, NULL, "%zu lines are too many for one primitive; split it",
                          lines->face_count);
    tubes->indices = array_alloc_shared(gltf->scene, tubes->face_count, 3 * sizeof(uint32_t));
    for (int i = 0; i < VERTEX_ARRAY_COUNT; i++)
        if (i == VERTEX_NORMAL || (lines->arrays[i] && i != VERTEX_TANGENT))
            tubes->arrays[i] = array_alloc_shared(gltf->scene, tubes->vertex_count,
                                                  (size_t)vertex_layouts[i].width * sizeof(float));
    return gltf_ok(gltf);
}

// A tube's vertices alternate between its ends, and inherit those ends' attributes. It overshoots
// them by its radius, to close the corners of a strip.
static void make_tube(const Geometry *lines, size_t line, double radius, Geometry *tubes) {
    const uint32_t *ends = lines->indices + 2 * line;
    const float *positions = lines->arrays[VERTEX_POSITION];
    Vec3 points[] = {vec3_load(positions + 3 * (size_t)ends[0]),
                     vec3_load(positions + 3 * (size_t)ends[1])};
    Vec3 along = vec3_normalize(vec3_sub(points[1], points[0]));
    Vec3 x = vec3_perpendicular(along), y = vec3_cross(along, x);
    size_t first = line * TUBE_VERTICES;
    for (size_t i = 0; i < TUBE_VERTICES; i++) {
        size_t vertex = first + i, end = i % 2;
        for (int array = VERTEX_UV; array < VERTEX_ARRAY_COUNT; array++) {
            size_t width = (size_t)vertex_layouts[array].width;
            if (tubes->arrays[array])
                memcpy(tubes->arrays[array] + width * vertex,
                       lines->arrays[array] + width * ends[end], width * sizeof(float));
        }
        double angle = 2 * M_PI * (double)(i - end) / TUBE_VERTICES;
        Vec3 normal = vec3_add(vec3_scale(x, cos(angle)), vec3_scale(y, sin(angle)));
        Vec3 outward = vec3_add(normal, vec3_scale(along, end ? 1 : -1));
        vec3_store(tubes->arrays[VERTEX_NORMAL] + 3 * vertex, normal);
        vec3_store(tubes->arrays[VERTEX_POSITION] + 3 * vertex,
                   vec3_add(points[end], vec3_scale(outward, radius)));

        uint32_t *triangle = tubes->indices + 3 * vertex;
        triangle[0] = (uint32_t)vertex;
        triangle[1] = (uint32_t)(first + (i + 2 - end) % TUBE_VERTICES);
        triangle[2] = (uint32_t)(first + (i + 1 + end) % TUBE_VERTICES);
    }
}

static bool make_tubes(Gltf *gltf, Wire *wire, double model_size) {
    if (gltf->import && !(allocate_tubes(gltf, &wire->geometry, &wire->tubes) &&
                          geometry_share(&wire->tubes, wire->shape)))
        return false;
    for (size_t line = 0; line < wire->geometry.face_count; line++)
        make_tube(&wire->geometry, line, model_size * line_radius, &wire->tubes);
    for (int i = 0; i < VERTEX_ARRAY_COUNT; i++)
        if (wire->tubes.arrays[i])
            array_note_rewrite(gltf->scene, wire->tubes.arrays[i]);
    return true;
}

static double mean_scale(const Transform *transform) {
    double sum = 0;
    for (int axis = 0; axis < 3; axis++)
        sum += vec3_length(transform_column(transform, axis));
    return sum / 3;
}

bool gltf_finish_wires(Gltf *gltf) {
    double diagonal = box_is_empty(gltf->bounds) ? 0 : vec3_length(box_size(gltf->bounds));
    for (Wire *wire = gltf->wires; wire; wire = wire->next) {
        double scale = mean_scale(wire->frame);
        double size = diagonal > 0 && scale > 0 ? diagonal / scale : 1;
        if (!(wire->geometry.corners == 1 ? make_spheres(gltf, wire, size)
                                          : make_tubes(gltf, wire, size)))
            return false;
    }
    return true;
}
