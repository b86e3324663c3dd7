#include "compile/geometry/mesh.h"

#include "compile/curves/tubes.h"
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

static bool view_triangles(const Object *shape, Mesh *mesh) {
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

static bool view_mesh(const Object *shape, Mesh *mesh) {
    if (!object_has(shape, "positions"))
        return fail(shape, "a mesh needs 'positions'");
    Array positions = object_array(shape, "positions");
    if (positions.count > INT32_MAX || object_array(shape, "indices").count > INT32_MAX / 3)
        return fail(shape, "the mesh is too large; split it into several");
    *mesh = (Mesh){positions.offset, positions.data, .vertex_count = (uint32_t)positions.count};
    return view_attribute(shape, "normals", positions.count, &mesh->normals) &&
           view_attribute(shape, "uvs", positions.count, &mesh->uvs) &&
           view_attribute(shape, "uvs2", positions.count, &mesh->uvs2) &&
           view_attribute(shape, "colors", positions.count, &mesh->colors) &&
           view_attribute(shape, "alphas", positions.count, &mesh->alphas) &&
           view_attribute(shape, "tangents", positions.count, &mesh->tangents) &&
           view_triangles(shape, mesh);
}

bool mesh_of_shape(const Object *shape, Arena *arena, Mesh *mesh) {
    ShapeType type = object_type_number(shape);
    bool ok;
    switch (type) {
    case SHAPE_MESH:
        return view_mesh(shape, mesh);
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
