// pbrt's bilinear patches and height fields, as meshes.
#include "formats/pbrt/geometry.h"

static Vec3 element(const double *values, int width, size_t index) {
    const double *at = values + (size_t)width * index;
    return vec3(at[0], at[1], width == 3 ? at[2] : 0);
}

// Bilinear patches. The corners are at (0, 0), (1, 0), (0, 1) and (1, 1).

static void read_corners(const Faces *faces, const double *values, int width, size_t patch,
                         Vec3 corners[4]) {
    for (size_t i = 0; i < 4; i++)
        corners[i] =
            element(values, width, faces->indices ? (size_t)faces->indices[4 * patch + i] : i);
}

// Each edge depends only on its own two corners, whichever way it runs, so neighbours meet.
static Vec3 blend(const Faces *faces, const double *values, int width, size_t patch, double u,
                  double v) {
    const double weights[4] = {(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v};
    Vec3 corners[4], sum = vec3(0, 0, 0);
    read_corners(faces, values, width, patch, corners);
    for (int i = 0; i < 4; i++)
        sum = vec3_add(sum, vec3_scale(corners[i], weights[i]));
    return sum;
}

static Vertex bilinear_vertex(const void *context, size_t patch, double u, double v) {
    const Faces *faces = context;
    Vec3 uv = faces->uvs ? blend(faces, faces->uvs, 2, patch, u, v) : vec3(u, v, 0);
    Vec3 du = vec3_sub(blend(faces, faces->points, 3, patch, 1, v),
                       blend(faces, faces->points, 3, patch, 0, v));
    Vec3 dv = vec3_sub(blend(faces, faces->points, 3, patch, u, 1),
                       blend(faces, faces->points, 3, patch, u, 0));
    Vec3 normal =
        faces->normals ? blend(faces, faces->normals, 3, patch, u, v) : vec3_cross(du, dv);
    return (Vertex){
        blend(faces, faces->points, 3, patch, u, v), vec3_normalize(normal), {uv.x, uv.y}};
}

// How far the worst patch is from a parallelogram, for its size.
static double largest_twist(const Faces *faces) {
    double largest = 0;
    for (size_t patch = 0; patch < faces->face_count; patch++) {
        Vec3 p[4];
        read_corners(faces, faces->points, 3, patch, p);
        double twist = vec3_length(vec3_sub(vec3_add(p[0], p[3]), vec3_add(p[1], p[2])));
        double size = vec3_length(vec3_sub(p[3], p[0])) + vec3_length(vec3_sub(p[2], p[1]));
        largest = fmax(largest, size > 0 ? twist / size : 0);
    }
    return largest;
}

// Triangles miss a patch by twist / (4 steps^2). The many patches of a fine mesh need fewer steps.
Object *pbrt_bilinear_mesh(const Statement *shape) {
    const double tolerance = 2e-4, most_cells = 1 << 16;
    Faces faces;
    if (!pbrt_read_faces(shape, 4, &faces))
        return NULL;
    double wanted = fmin(sqrt(largest_twist(&faces) / (4 * tolerance)),
                         sqrt(most_cells / (double)faces.face_count));
    int steps = 1;
    while (steps < wanted) // Powers of two keep the weights exact.
        steps *= 2;
    return pbrt_tessellate(shape, (Patches){bilinear_vertex,
                                            &faces,
                                            faces.face_count,
                                            {steps, steps},
                                            .has_normals = faces.normals || steps > 1});
}

// Height fields, over the unit square.

typedef struct {
    const double *heights;
    int columns, rows;
} HeightField;

static Vertex height_vertex(const void *context, __attribute__((unused)) size_t patch, double u,
                            double v) {
    const HeightField *field = context;
    long index = lround(v * (field->rows - 1)) * field->columns + lround(u * (field->columns - 1));
    return (Vertex){vec3(u, v, field->heights[index]), .uv = {u, v}};
}

Object *pbrt_height_field(const Statement *shape) {
    size_t count;
    HeightField field = {statement_array(shape, "Pz", 1, &count),
                         statement_integer(shape, "nu", 2, 2, INT32_MAX),
                         statement_integer(shape, "nv", 2, 2, INT32_MAX)};
    if (count != (size_t)field.columns * (size_t)field.rows) {
        statement_error(shape, "\"Pz\" must hold \"nu\" times \"nv\" heights");
        return NULL;
    }
    return pbrt_tessellate(
        shape, (Patches){height_vertex, &field, 1, {field.columns - 1, field.rows - 1}});
}
