// Cuts parametric patches into triangles.
#include "base/limits.h"
#include "formats/pbrt/geometry.h"

bool pbrt_may_generate(const Statement *shape, double triangles, const char *advice) {
    double total = shape->pbrt->generated_triangles += triangles;
    return total <= MOST_GENERATED_TRIANGLES ||
           statement_error(shape,
                           "curved shapes would make %.0f triangles, and the limit is %d; %s",
                           total, MOST_GENERATED_TRIANGLES, advice);
}

static void fill_patch(Patches patches, size_t patch, Vertex *vertices, uint32_t *indices) {
    uint32_t columns = (uint32_t)patches.steps[0], rows = (uint32_t)patches.steps[1];
    uint32_t here = (uint32_t)patch * (columns + 1) * (rows + 1);
    indices += patch * 6 * columns * rows;
    for (uint32_t row = 0; row <= rows; row++) {
        for (uint32_t column = 0; column <= columns; column++, here++) {
            vertices[here] = patches.evaluate(patches.context, patch, (double)column / columns,
                                              (double)row / rows);
            uint32_t above = here + columns + 1;
            const uint32_t cell[] = {here, here + 1, above + 1, here, above + 1, above};
            for (int i = 0; i < 6 && row < rows && column < columns; i++)
                *indices++ = cell[i];
        }
    }
}

Object *pbrt_tessellate(const Statement *shape, Patches patches) {
    Scene *scene = shape->pbrt->scene;
    size_t columns = (size_t)patches.steps[0], rows = (size_t)patches.steps[1];
    size_t count = patches.patch_count * (columns + 1) * (rows + 1);
    size_t triangle_count = patches.patch_count * 2 * columns * rows;
    if (!pbrt_may_generate(shape, (double)triangle_count, "repeat them with ObjectInstance"))
        return NULL;
    uint32_t *indices = array_alloc_shared(scene, triangle_count, 3 * sizeof *indices);
    Vertex *vertices = indices ? calloc(count, sizeof *vertices) : NULL;
    if (!vertices) {
        report_set_no_memory(scene->report);
        return NULL;
    }
    for (size_t patch = 0; patch < patches.patch_count; patch++)
        fill_patch(patches, patch, vertices, indices);
    Object *mesh = object_create(scene, KIND_SHAPE, "mesh");
    object_share_array(mesh, "indices", (Array){indices, triangle_count});
    object_set_array(mesh, "positions", FORMAT_FLOAT64, &vertices->position, count, sizeof(Vertex));
    object_set_array(mesh, "uvs", FORMAT_FLOAT64, vertices->uv, count, sizeof(Vertex));
    if (patches.has_normals)
        object_set_array(mesh, "normals", FORMAT_FLOAT64, &vertices->normal, count, sizeof(Vertex));
    free(vertices);
    return report_ok(scene->report) ? mesh : NULL;
}
