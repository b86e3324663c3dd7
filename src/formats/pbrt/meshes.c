// pbrt's shapes that are triangles already.
#include "formats/pbrt/geometry.h"
#include "formats/pbrt/subdivision.h"
#include "formats/ply/ply.h"

// pbrt drops an array of the wrong length too.
static const double *read_attribute(const Statement *shape, const char *name, int width,
                                    size_t point_count) {
    size_t count;
    const double *values = statement_array(shape, name, width, &count);
    if (!values || count == point_count)
        return values;
    statement_warning(shape, "\"%s\" is ignored, as it does not have one value for each point",
                      name);
    return NULL;
}

bool pbrt_read_faces(const Statement *shape, int corners, Faces *faces) {
    *faces = (Faces){0};
    faces->points = statement_array(shape, "P", 3, &faces->point_count);
    faces->indices = statement_array(shape, "indices", corners, &faces->face_count);
    if (!faces->points)
        return statement_error(shape, "a \"%s\" needs \"point3 P\"", shape->type);
    if (!faces->indices && faces->point_count != (size_t)corners)
        return statement_error(shape, "a \"%s\" needs \"integer indices\"", shape->type);
    for (size_t i = 0; faces->indices && i < faces->face_count * (size_t)corners; i++) {
        double index = faces->indices[i];
        if (index < 0 || index >= (double)faces->point_count || index != floor(index))
            return statement_error(shape, "\"indices\" holds %.10g, but the points are 0 to %zu",
                                   index, faces->point_count - 1);
    }
    faces->face_count += !faces->indices;
    faces->normals = read_attribute(shape, "N", 3, faces->point_count);
    faces->uvs = read_attribute(shape, statement_either(shape, "st", "uv"), 2, faces->point_count);
    statement_ignore(shape, "faceIndices emissionfilename");
    return report_ok(shape->pbrt->report);
}

Object *pbrt_triangle_mesh(const Statement *shape) {
    Faces faces;
    if (!pbrt_read_faces(shape, 3, &faces))
        return NULL;
    Object *mesh = object_create(shape->pbrt->scene, KIND_SHAPE, "mesh");
    object_set_array(mesh, "positions", FORMAT_FLOAT64, faces.points, faces.point_count, 0);
    if (faces.indices)
        object_set_array(mesh, "indices", FORMAT_FLOAT64, faces.indices, faces.face_count, 0);
    if (faces.normals)
        object_set_array(mesh, "normals", FORMAT_FLOAT64, faces.normals, faces.point_count, 0);
    if (faces.uvs)
        object_set_array(mesh, "uvs", FORMAT_FLOAT64, faces.uvs, faces.point_count, 0);
    return mesh;
}

Object *pbrt_ply_mesh(const Statement *shape) {
    Scene *scene = shape->pbrt->scene;
    const char *name = statement_text(shape, "filename", NULL);
    if (!name)
        statement_error(shape, "a \"plymesh\" needs a \"string filename\"");
    const char *path = name ? pbrt_require_file(shape->pbrt, shape->at, name) : NULL;
    Bytes file;
    if (!path || !scene_read_file(scene, path, &file))
        return NULL;
    Bytes text = file;
    Object *mesh = import_check_text(shape->pbrt->import, path, &text)
                       ? ply_read_mesh(shape->pbrt->import, path, text)
                       : NULL;
    free(file.data);
    scene->at = shape->at;
    if (mesh && object_array(mesh, "indices").count == 0)
        statement_error(shape, "%s has no faces; pbrt cannot show a point cloud", path);
    statement_ignore(shape, "edgelength discarddegenerateUVs");
    return mesh;
}

static bool make_control_mesh(const Faces *faces, LoopMesh *mesh) {
    *mesh = (LoopMesh){.points = calloc(faces->point_count, sizeof(Vec3)),
                       .indices = calloc(faces->face_count, 3 * sizeof(uint32_t)),
                       .point_count = faces->point_count,
                       .triangle_count = faces->face_count};
    if (!mesh->points || !mesh->indices)
        return false;
    for (size_t i = 0; i < 3 * faces->point_count; i++)
        mesh->points[i / 3].axis[i % 3] = faces->points[i];
    // pbrt's normals for this shape face the clockwise side, so the corners are reversed.
    for (size_t i = 0; i < 3 * faces->face_count; i++)
        mesh->indices[i - i % 3 + 2 - i % 3] =
            (uint32_t)(faces->indices ? faces->indices[i] : (double)i);
    return true;
}

Object *pbrt_loop_mesh(const Statement *shape) {
    Pbrt *pbrt = shape->pbrt;
    int levels = statement_integer(shape, statement_either(shape, "nlevels", "levels"), 3, 0, 99);
    statement_ignore(shape, "scheme");
    Faces faces;
    if (!pbrt_read_faces(shape, 3, &faces))
        return NULL;
    if (!pbrt_may_generate(shape, ldexp((double)faces.face_count, 2 * levels), "lower \"levels\""))
        return NULL;
    LoopMesh smooth;
    Object *mesh = NULL;
    if (make_control_mesh(&faces, &smooth) && loop_subdivide(&smooth, levels)) {
        mesh = object_create(pbrt->scene, KIND_SHAPE, "mesh");
        object_set_array(mesh, "positions", FORMAT_FLOAT64, smooth.points, smooth.point_count, 0);
        object_set_array(mesh, "normals", FORMAT_FLOAT64, smooth.normals, smooth.point_count, 0);
        object_set_array(mesh, "indices", FORMAT_UINT32, smooth.indices, smooth.triangle_count, 0);
    } else {
        report_set_no_memory(pbrt->report);
    }
    loop_free(&smooth);
    return mesh;
}
