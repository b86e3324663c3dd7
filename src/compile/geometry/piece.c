#include "compile/geometry/piece.h"

#include <string.h>

#include "scene/shape_types.h"

// One `sphere`, or many.
typedef struct {
    size_t count;
    Vec3 offset;
    const float *centers, *radii, *colors;
    double radius;
} Spheres;

static Spheres spheres_of(const Object *shape) {
    static const float at_offset[3] = {0};
    double radius = object_number(shape, "radius");
    if (object_type_number(shape) == SHAPE_SPHERE)
        return (Spheres){1, object_vec3(shape, "center"), at_offset, .radius = radius};
    Array centers = object_array(shape, "centers");
    Array radii = object_array(shape, "radii"), colors = object_array(shape, "colors");
    return (Spheres){centers.count,
                     centers.offset,
                     centers.data,
                     radii.count ? radii.data : NULL,
                     colors.count ? colors.data : NULL,
                     radius};
}

bool piece_has_extras(const Piece *piece) {
    const Mesh *mesh = piece->mesh;
    return mesh ? mesh->uvs2 || mesh->colors || mesh->alphas
                : object_array(piece->shape, "colors").count > 0;
}

Box piece_bounds(const Piece *piece) {
    Box box = box_empty();
    Vec3 offset;
    if (piece->mesh) {
        offset = piece->mesh->offset;
        for (size_t i = 0; i < piece->mesh->vertex_count; i++)
            box = box_grow(box, vec3_load(&piece->mesh->positions[3 * i]));
    } else {
        Spheres spheres = spheres_of(piece->shape);
        offset = spheres.offset;
        for (size_t i = 0; i < spheres.count; i++) {
            double radius = spheres.radii ? spheres.radii[i] : spheres.radius;
            Vec3 center = vec3_load(&spheres.centers[3 * i]), reach = vec3(radius, radius, radius);
            box = box_union(box, (Box){vec3_sub(center, reach), vec3_add(center, reach)});
        }
    }
    return transform_box(piece->transform,
                         (Box){vec3_add(box.low, offset), vec3_add(box.high, offset)});
}

static Transform placing(const Destination *destination, Vec3 offset) {
    return transform_compose(
        transform_translate(vec3_scale(*destination->origin, -1)),
        transform_compose(*destination->piece->transform, transform_translate(offset)));
}

static Extra make_extra(const float *colors, const float *alphas, const float *uvs, size_t i) {
    Extra extra = {.color = {1, 1, 1, alphas ? alphas[i] : 1}};
    if (colors)
        memcpy(extra.color, &colors[3 * i], 3 * sizeof(float));
    if (uvs)
        memcpy(extra.uv2, &uvs[2 * i], sizeof extra.uv2);
    return extra;
}

static void write_spheres(const Destination *destination, uint32_t part_number, World *world) {
    const Part *part = &world->parts.items[part_number];
    Geometry *geometry = &world->geometry;
    Spheres spheres = spheres_of(destination->piece->shape);
    Transform transform = placing(destination, spheres.offset);
    double scale = vec3_length(transform_column(&transform, 0));
    for (size_t i = 0; i < spheres.count; i++) {
        uint32_t primitive = part->first_primitive + (uint32_t)i;
        Sphere *sphere = &geometry->spheres.items[primitive - geometry->triangles.count];
        vec3_store(sphere->center, transform_point(&transform, vec3_load(&spheres.centers[3 * i])));
        sphere->radius = (float)(scale * (spheres.radii ? spheres.radii[i] : spheres.radius));
        geometry->sphere_parts.items[primitive - geometry->triangles.count] = part_number;
        if (part->flags & PART_HAS_EXTRAS)
            world->extras.items[primitive + part->extra_offset] =
                make_extra(spheres.colors, NULL, NULL, i);
    }
}

static void write_vertices(const Mesh *mesh, const Transform *transform, uint32_t first,
                           const Part *part, World *world) {
    Transform for_normals = transform_for_normals(transform);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        Vertex vertex = {.u = mesh->uvs ? mesh->uvs[2 * i] : 0,
                         .v = mesh->uvs ? mesh->uvs[2 * i + 1] : 0};
        vec3_store(vertex.position, transform_point(transform, vec3_load(&mesh->positions[3 * i])));
        if (mesh->normals)
            vec3_store(vertex.normal, vec3_normalize(transform_vector(
                                          &for_normals, vec3_load(&mesh->normals[3 * i]))));
        world->geometry.vertices.items[first + i] = vertex;
        if (part->flags & PART_HAS_EXTRAS)
            world->extras.items[first + (uint32_t)i + part->extra_offset] =
                make_extra(mesh->colors, mesh->alphas, mesh->uvs2 ? mesh->uvs2 : mesh->uvs, i);
    }
}

// A mirror reverses the winding. Swapping two corners restores it, so the front stays the front.
static int corner_after(bool mirrors, int corner) {
    return mirrors ? (3 - corner) % 3 : corner;
}

static bool write_tangents(const Mesh *mesh, const Transform *transform, const Part *part,
                           World *world) {
    Tangents *all = &world->tangents.items[part->first_primitive + part->tangent_offset];
    bool mirrors = transform_determinant(transform) < 0;
    bool from_uv2 = part->flags & 256;
    const float *uvs = (from_uv2 && mesh->uvs2) || !mesh->uvs ? mesh->uvs2 : mesh->uvs;
    if (!mesh->tangents && !mesh_make_tangents(mesh, uvs, (float *)all))
        return false;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        Tangents moved;
        for (int corner = 0; corner < 3; corner++) {
            const float *from = mesh->tangents
                                    ? &mesh->tangents[4 * (size_t)mesh_index(mesh, i, corner)]
                                    : all[i].corner[corner];
            float *to = moved.corner[corner_after(mirrors, corner)];
            vec3_store(to, vec3_normalize(transform_vector(transform, vec3_load(from))));
            to[3] = (from[3] < 0) != mirrors ? -1 : 1;
        }
        all[i] = moved;
    }
    return true;
}

// Vertices that no triangle uses must not widen the bounds, so they move onto one that is used.
static bool hide_strays(const Mesh *mesh, Vertex *vertices) {
    bool *is_used = calloc(mesh->vertex_count, sizeof(bool));
    if (!is_used)
        return false;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        for (int corner = 0; corner < 3; corner++)
            is_used[mesh_index(mesh, i, corner)] = true;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        if (!is_used[i])
            vertices[i] = vertices[mesh_index(mesh, 0, 0)];
    free(is_used);
    return true;
}

bool piece_write(const Destination *destination, uint32_t part_number, World *world) {
    const Mesh *mesh = destination->piece->mesh;
    if (!mesh) {
        write_spheres(destination, part_number, world);
        return true;
    }
    const Part *part = &world->parts.items[part_number];
    Transform transform = placing(destination, mesh->offset);
    bool mirrors = transform_determinant(&transform) < 0;
    write_vertices(mesh, &transform, destination->first_vertex, part, world);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        Triangle *triangle = &world->geometry.triangles.items[part->first_primitive + i];
        triangle->part = part_number;
        for (int corner = 0; corner < 3; corner++)
            triangle->vertex[corner_after(mirrors, corner)] =
                destination->first_vertex + mesh_index(mesh, i, corner);
    }
    return hide_strays(mesh, &world->geometry.vertices.items[destination->first_vertex]) &&
           (!(part->flags & PART_HAS_TANGENTS) || write_tangents(mesh, &transform, part, world));
}
