#include "compile/geometry/mesh.h"

#include "compile/curves/tubes.h"
#include "compile/geometry/polygons.h"
#include "compile/geometry/primitives.h"
#include "scene/scene.h"
#include "scene/shape_types.h"

#define fail(shape, ...) report_error((shape)->scene->report, (shape)->location, __VA_ARGS__)

static bool view_attribute(const Object *shape, const char *name, size_t vertex_count,
                           const float **values) {
    Array array = object_array(shape, name);
    *values = array.count > 0 ? array.data : NULL;
    return array.count == 0 || array.count == vertex_count ||
           fail(shape, "the mesh has %zu positions but %zu %s; give one for each position",
                vertex_count, array.count, name);
}

static bool view_uvs(const Object *shape, Mesh *mesh) {
    Array uvs = object_array(shape, "uvs"), uvs2 = object_array(shape, "uvs2");
    bool is_by_corner = object_has(shape, "uv_corners");
    if (is_by_corner && uvs2.count > 0 && uvs2.count != uvs.count)
        return fail(shape, "the mesh has %zu uvs but %zu uvs2; 'uv_corners' needs as many of each",
                    uvs.count, uvs2.count);
    size_t count = is_by_corner ? uvs.count : mesh->vertex_count;
    return view_attribute(shape, "uvs", count, &mesh->uvs) &&
           view_attribute(shape, "uvs2", count, &mesh->uvs2);
}

bool mesh_check_numbers(const Object *shape, const char *name, size_t width, size_t limit,
                        const char *things) {
    Array array = object_array(shape, name);
    const uint32_t *numbers = array.data;
    for (size_t i = 0; i < width * array.count; i++)
        if (numbers[i] >= limit)
            return fail(shape, "element %zu of '%s' is %u, but the mesh has %zu %s, counted from 0",
                        i / width, name, numbers[i], limit, things);
    return true;
}

bool mesh_view_triangles(const Object *shape, Mesh *mesh) {
    if (!object_has(shape, "indices")) {
        mesh->triangle_count = mesh->vertex_count / 3;
        return mesh->vertex_count % 3 == 0 ||
               fail(shape, "the mesh's %u positions do not make whole triangles; give it indices",
                    mesh->vertex_count);
    }
    Array indices = object_array(shape, "indices");
    mesh->indices = indices.data;
    mesh->triangle_count = (uint32_t)indices.count;
    for (size_t i = 0; i < 3 * indices.count; i++)
        if (mesh->indices[i] >= mesh->vertex_count)
            return fail(shape, "triangle %zu uses vertex %u, but the mesh has %u, counted from 0",
                        i / 3, mesh->indices[i], mesh->vertex_count);
    return true;
}

bool mesh_view_vertices(const Object *shape, Mesh *mesh) {
    if (!object_has(shape, "positions"))
        return fail(shape, "a mesh needs 'positions'");
    Array positions = object_array(shape, "positions");
    if (positions.count > INT32_MAX || object_array(shape, "indices").count > INT32_MAX / 3)
        return fail(shape, "the mesh is too large; split it into several");
    *mesh = (Mesh){positions.offset, positions.data, .vertex_count = (uint32_t)positions.count};
    return view_attribute(shape, "normals", positions.count, &mesh->normals) &&
           view_uvs(shape, mesh) &&
           view_attribute(shape, "colors", positions.count, &mesh->colors) &&
           view_attribute(shape, "alphas", positions.count, &mesh->alphas) &&
           view_attribute(shape, "tangents", positions.count, &mesh->tangents);
}

static bool triangles_of_mesh(const Object *shape, Arena *arena, Mesh *mesh) {
    if (!shape_has_polygons(shape))
        return mesh_view_vertices(shape, mesh) && mesh_view_triangles(shape, mesh);
    Arena scratch = {0};
    Polygons polygons;
    bool ok = polygons_of_shape(shape, &scratch, &polygons) &&
              (polygons_make_mesh(polygons, arena, mesh) || report_no_memory(shape->scene->report));
    arena_free(&scratch);
    return ok;
}

bool mesh_of_shape(const Object *shape, Arena *arena, Mesh *mesh) {
    ShapeType type = object_type_number(shape);
    bool ok;
    switch (type) {
    case SHAPE_MESH:
        return triangles_of_mesh(shape, arena, mesh);
    case SHAPE_CURVES:
        return tubes_of_shape(shape, arena, mesh);
    case SHAPE_DISK:
        if (object_number(shape, "inner_radius") >= object_number(shape, "radius"))
            return fail(shape, "the disk's 'inner_radius' must be less than its 'radius'");
        __attribute__((fallthrough));
    case SHAPE_SPHERE:
    case SHAPE_CYLINDER:
    case SHAPE_TORUS:
        ok = primitive_revolve(shape, arena, mesh);
        break;
    case SHAPE_QUAD:
    case SHAPE_BOX:
    case SHAPE_TETRAHEDRON:
    case SHAPE_CUBE:
    case SHAPE_OCTAHEDRON:
    case SHAPE_DODECAHEDRON:
    case SHAPE_ICOSAHEDRON:
        ok = primitive_facet(shape, arena, mesh);
        break;
    default:
        return fail(shape, "a %s has no triangles of its own", shape->type->name);
    }
    mesh->offset = object_vec3(shape, "center");
    return ok || report_no_memory(shape->scene->report);
}
