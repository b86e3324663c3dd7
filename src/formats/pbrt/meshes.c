// pbrt's shapes that are triangles already.
#include "compile/dicing/alone.h"
#include "compile/dicing/gauge.h"
#include "formats/pbrt/geometry.h"
#include "formats/pbrt/textures.h"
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

// pbrt displaces a mesh that has no normals along the mean of its faces'.
static bool make_smooth(Object *object) {
    Mesh mesh;
    if (!mesh_of_shape(object, NULL, &mesh))
        return false;
    float *normals = array_alloc_shared(object->scene, mesh.vertex_count, 3 * sizeof *normals);
    for (size_t i = 0; normals && i < mesh.triangle_count; i++) {
        Vec3 a = mesh_corner(&mesh, i, 0);
        Vec3 normal = vec3_normalize(vec3_cross(vec3_sub(mesh_corner(&mesh, i, 1), a),
                                                vec3_sub(mesh_corner(&mesh, i, 2), a)));
        for (int c = 0; c < 3; c++) {
            float *sum = &normals[3 * (size_t)mesh_index(&mesh, i, c)];
            vec3_store(sum, vec3_add(vec3_load(sum), normal));
        }
    }
    for (size_t i = 0; normals && i < mesh.vertex_count; i++)
        vec3_store(&normals[3 * i], vec3_normalize(vec3_load(&normals[3 * i])));
    return normals && object_share_array(object, "normals", (Array){normals, mesh.vertex_count});
}

// Its "edgelength" is measured after the transform.
static bool displace(const Statement *shape, Object *mesh) {
    double length = statement_number(shape, "edgelength", 1);
    if (!(length > 0))
        return statement_error(shape, "\"edgelength\" must be more than 0");
    length /= transform_stretch(&shape->motion.at[0]);
    return (object_has(mesh, "normals") || make_smooth(mesh)) &&
           input_set(mesh, "displacement", pbrt_float_input(shape, "displacement", 0)) &&
           object_set_number(mesh, "displacement_height", 1) &&
           object_set_number(mesh, "edge_length", clamp(length, FLT_MIN, FLT_MAX));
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
    return mesh && pbrt_is_textured(shape, "displacement") && !displace(shape, mesh) ? NULL : mesh;
}

static Object *make_loop_cage(Scene *scene, const Faces *faces, int levels) {
    size_t count = 3 * faces->face_count;
    uint32_t *corners = array_alloc_shared(scene, count, sizeof *corners);
    if (!corners)
        return NULL;
    // pbrt's normals for this shape face the clockwise side, so the corners are reversed.
    for (size_t i = 0; i < count; i++)
        corners[i - i % 3 + 2 - i % 3] = (uint32_t)(faces->indices ? faces->indices[i] : (double)i);
    Object *cage = object_create(scene, KIND_SHAPE, "mesh");
    object_set_array(cage, "positions", FORMAT_FLOAT64, faces->points, faces->point_count, 0);
    object_share_array(cage, "corners", (Array){corners, count});
    object_set_array(cage, "counts", FORMAT_UINT32, &(uint32_t){3}, 1, 0);
    object_set_text(cage, "subdivision", "loop");
    object_set_text(cage, "boundary", "edges");
    object_set_number(cage, "levels", levels);
    return report_ok(scene->report) ? cage : NULL;
}

// It is diced at once, since a lamp's power and the default UVs go by the small triangles.
Object *pbrt_loop_mesh(const Statement *shape) {
    Pbrt *pbrt = shape->pbrt;
    int levels = statement_integer(shape, statement_either(shape, "nlevels", "levels"), 3, 0, 99);
    statement_ignore(shape, "scheme");
    Faces faces;
    if (!pbrt_read_faces(shape, 3, &faces))
        return NULL;
    if (!pbrt_may_generate(shape, ldexp((double)faces.face_count, 2 * levels), "lower \"levels\""))
        return NULL;
    Object *cage = make_loop_cage(pbrt->scene, &faces, levels), *mesh = NULL;
    Arena arena = {0};
    Mesh smooth;
    float *positions = NULL;
    if (cage && dice_alone(cage, &arena, &smooth) && smooth.normals &&
        (positions = array_alloc_shared(pbrt->scene, smooth.vertex_count, 3 * sizeof(float)))) {
        memcpy(positions, smooth.positions, smooth.vertex_count * 3 * sizeof(float));
        mesh = object_create(pbrt->scene, KIND_SHAPE, "mesh");
        object_share_array(mesh, "positions",
                           (Array){positions, smooth.vertex_count, smooth.offset});
        object_set_array(mesh, "normals", FORMAT_FLOAT32, smooth.normals, smooth.vertex_count, 0);
        object_set_array(mesh, "indices", FORMAT_UINT32, smooth.indices, smooth.triangle_count, 0);
    }
    arena_free(&arena);
    return mesh;
}
