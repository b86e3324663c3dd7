#include "compile/geometry/piece.h"

Box piece_bounds(const Piece *piece) {
    Spheres lone = piece->data ? (Spheres){0} : shape_spheres(piece->shape);
    Box box = piece->data ? piece->data->bounds : spheres_bounds(&lone);
    return transform_box(piece->transform, (Box){vec3_add(box.low, piece->offset),
                                                 vec3_add(box.high, piece->offset)});
}

static Transform placing(const Piece *piece, Vec3 origin) {
    return transform_compose(
        transform_translate(vec3_scale(origin, -1)),
        transform_compose(*piece->transform, transform_translate(piece->offset)));
}

// 0 for a turn or an even scale, and one more each time that the volume falls to a quarter of that.
static int32_t flatness_of(const Transform *transform) {
    double squares = 0;
    for (int i = 0; i < 3; i++)
        squares += vec3_dot(transform_column(transform, i), transform_column(transform, i));
    double fullness = fabs(transform_determinant(transform)) / (squares / 3 * sqrt(squares / 3));
    return fullness > 0.5 ? 0 : fullness > 0 ? (1 - ilogb(fullness)) / 2 : INT32_MAX;
}

void piece_describe(const Piece *piece, Vec3 origin, PartSource *source) {
    Spheres lone = piece->data ? (Spheres){0} : shape_spheres(piece->shape);
    Transform transform = placing(piece, origin);
    source->topology = piece->data ? piece->data->topology : 0;
    source->contents = piece->data ? piece->data->contents : spheres_digest(&lone);
    source->placing = digest_of(0, transform);
    source->flatness = flatness_of(&transform);
    source->is_mirrored = transform_determinant(&transform) < 0;
}

static size_t end_within(const PieceSlice *slice, size_t count) {
    return slice->end < count ? slice->end : count;
}

static Extra make_extra(const float *colors, const float *alphas, const float *uvs, size_t i) {
    Extra extra = {.color = {1, 1, 1, alphas ? alphas[i] : 1}};
    if (colors)
        memcpy(extra.color, &colors[3 * i], 3 * sizeof(float));
    if (uvs)
        memcpy(extra.uv2, &uvs[2 * i], sizeof extra.uv2);
    return extra;
}

static void write_spheres(const PieceSlice *slice, const Transform *transform, World *world) {
    const Part *part = &world->parts.items[slice->part];
    Geometry *geometry = &world->geometry;
    Spheres spheres = shape_spheres(slice->piece->shape);
    double scale = vec3_length(transform_column(transform, 0));
    for (size_t i = slice->first; i < end_within(slice, spheres.count); i++) {
        uint32_t primitive = part->first_primitive + (uint32_t)i;
        Sphere *sphere = &geometry->spheres.items[primitive - geometry->triangles.count];
        vec3_store(sphere->center, transform_point(transform, vec3_load(&spheres.centers[3 * i])));
        sphere->radius = (float)(scale * (spheres.radii ? spheres.radii[i] : spheres.radius));
        if (!slice->has_new_topology)
            continue;
        geometry->sphere_parts.items[primitive - geometry->triangles.count] = slice->part;
        if (part->flags & PART_HAS_EXTRAS)
            world->extras.items[primitive + part->extra_offset] =
                make_extra(spheres.colors, NULL, NULL, i);
    }
}

static void write_vertices(const PieceSlice *slice, const Transform *transform, World *world) {
    const Mesh mesh = *slice->piece->mesh;
    const bool *is_used = slice->piece->data->is_used;
    const Transform for_points = *transform, for_normals = transform_for_normals(transform);
    Vertex *vertices = &world->geometry.vertices.items[slice->source->first_vertex];
    for (size_t to = slice->first, end = end_within(slice, mesh.vertex_count); to < end; to++) {
        // A vertex that no triangle uses must not widen the bounds, so it copies one that is used.
        size_t i = !is_used || is_used[to] ? to : mesh_index(&mesh, 0, 0);
        Vertex vertex = {.u = mesh.uvs ? mesh.uvs[2 * i] : 0,
                         .v = mesh.uvs ? mesh.uvs[2 * i + 1] : 0};
        vec3_store(vertex.position,
                   transform_point(&for_points, vec3_load(&mesh.positions[3 * i])));
        if (mesh.normals)
            vec3_store(vertex.normal, vec3_normalize(transform_vector(
                                          &for_normals, vec3_load(&mesh.normals[3 * i]))));
        vertices[to] = vertex;
    }
}

// A mirror reverses the winding. Swapping two corners restores it, so the front stays the front.
static int corner_after(const PieceSlice *slice, int corner) {
    return slice->source->is_mirrored ? (3 - corner) % 3 : corner;
}

static void write_topology(const PieceSlice *slice, World *world) {
    const Mesh *mesh = slice->piece->mesh;
    const Part *part = &world->parts.items[slice->part];
    uint32_t first_vertex = slice->source->first_vertex;
    for (size_t i = slice->first; i < end_within(slice, mesh->triangle_count); i++) {
        Triangle *triangle = &world->geometry.triangles.items[part->first_primitive + i];
        triangle->part = slice->part;
        for (int corner = 0; corner < 3; corner++)
            triangle->vertex[corner_after(slice, corner)] =
                first_vertex + mesh_index(mesh, i, corner);
    }
    size_t extras = part->flags & PART_HAS_EXTRAS ? mesh->vertex_count : 0;
    for (uint32_t i = slice->first; i < end_within(slice, extras); i++)
        world->extras.items[first_vertex + i + part->extra_offset] =
            make_extra(mesh->colors, mesh->alphas, mesh->uvs2 ? mesh->uvs2 : mesh->uvs, i);
}

static void write_tangents(const PieceSlice *slice, const Transform *transform, World *world) {
    const Mesh *mesh = slice->piece->mesh;
    const Part *part = &world->parts.items[slice->part];
    const float *made = slice->piece->data->tangents[slice->source->has_tangents_from_uv2];
    Tangents *all = &world->tangents.items[part->first_primitive + part->tangent_offset];
    for (size_t i = slice->first; i < end_within(slice, mesh->triangle_count); i++) {
        for (int corner = 0; corner < 3; corner++) {
            const float *from = mesh->tangents
                                    ? &mesh->tangents[4 * (size_t)mesh_index(mesh, i, corner)]
                                    : &made[4 * (3 * i + corner)];
            float *to = all[i].corner[corner_after(slice, corner)];
            vec3_store(to, vec3_normalize(transform_vector(transform, vec3_load(from))));
            to[3] = (from[3] < 0) != slice->source->is_mirrored ? -1 : 1;
        }
    }
}

void piece_write(const PieceSlice *slice, World *world) {
    Transform transform = placing(slice->piece, *slice->origin);
    if (!slice->piece->mesh) {
        write_spheres(slice, &transform, world);
        return;
    }
    write_vertices(slice, &transform, world);
    if (slice->has_new_topology)
        write_topology(slice, world);
    if (world->parts.items[slice->part].flags & PART_HAS_TANGENTS)
        write_tangents(slice, &transform, world);
}
