#include "compile/geometry/piece.h"

Box piece_bounds(const Piece *piece) {
    Spheres lone = piece->data ? (Spheres){0} : shape_spheres(piece->shape);
    Box box = piece->data ? piece->data->bounds : spheres_bounds(&lone);
    return transform_box(piece->transform, (Box){vec3_add(box.low, piece->offset),
                                                 vec3_add(box.high, piece->offset)});
}

Transform piece_placing(const Piece *piece) {
    return transform_compose(*piece->transform, transform_translate(piece->offset));
}

static Transform placing(const Piece *piece, Vec3 origin) {
    return transform_compose(transform_translate(vec3_scale(origin, -1)), piece_placing(piece));
}

// 0 for a turn or an even scale, and one more each time that the volume falls to a quarter of that.
static int32_t flatness_of(const Transform *transform) {
    double squares = 0;
    for (int i = 0; i < 3; i++)
        squares += vec3_dot(transform_column(transform, i), transform_column(transform, i));
    double fullness = fabs(transform_determinant(transform)) / (squares / 3 * sqrt(squares / 3));
    return fullness > 0.5 ? 0 : fullness > 0 ? (1 - ilogb(fullness)) / 2 : INT32_MAX;
}

// How a transform stretches lengths, whatever its size and turn. It is rounded, so that a rigid
// move leaves it the same.
typedef struct {
    float m[3][3];
} Metric;

static Metric metric_of(const Transform *transform) {
    const double steps = 1024;
    Vec3 columns[3];
    double largest = DBL_MIN;
    for (int i = 0; i < 3; i++) {
        columns[i] = transform_column(transform, i);
        largest = fmax(largest, vec3_dot(columns[i], columns[i]));
    }
    Metric metric;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            metric.m[i][j] = (float)(round(vec3_dot(columns[i], columns[j]) / largest * steps) + 0);
    return metric;
}

void piece_describe(const Piece *piece, Vec3 origin, PartSource *source) {
    Spheres lone = piece->data ? (Spheres){0} : shape_spheres(piece->shape);
    Transform transform = placing(piece, origin);
    Metric metric = metric_of(&transform);
    source->topology = piece->data ? digest_of(piece->data->topology, metric) : 0;
    source->contents = piece->data ? piece->data->contents : spheres_digest(&lone);
    source->placing = digest_of(0, transform);
    source->doubled = piece->doubled ? piece->doubled->digest : 0;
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

typedef struct {
    const PieceSlice *slice;
    const Transform *transform;
    double scale;
    World *world;
} SphereWriter;

// `number` is within the part. Returns where its extra goes, or NULL if none is wanted.
static Extra *write_sphere(const SphereWriter *writer, size_t number, Vec3 center, double radius,
                           Knot knot) {
    World *world = writer->world;
    Geometry *geometry = &world->geometry;
    const Part *part = &world->parts.items[writer->slice->part];
    uint32_t primitive = part->first_primitive + (uint32_t)number;
    size_t index = primitive - geometry->triangles.count;
    vec3_store(geometry->spheres.items[index].center, transform_point(writer->transform, center));
    geometry->spheres.items[index].radius = (float)(writer->scale * radius);
    if (!writer->slice->has_new_topology)
        return NULL;
    geometry->sphere_parts.items[index] = writer->slice->part;
    if (geometry->knots.count > 0)
        geometry->knots.items[index] = knot;
    return part->flags & PART_HAS_EXTRAS ? &world->extras.items[primitive + part->extra_offset]
                                         : NULL;
}

static void write_spheres(const SphereWriter *writer) {
    Spheres spheres = shape_spheres(writer->slice->piece->shape);
    for (size_t i = writer->slice->first; i < end_within(writer->slice, spheres.count); i++) {
        Extra *extra = write_sphere(writer, i, vec3_load(&spheres.centers[3 * i]),
                                    spheres.radii ? spheres.radii[i] : spheres.radius, 0);
        if (extra)
            *extra = make_extra(spheres.colors, NULL, NULL, i);
    }
}

static void write_splats(const SphereWriter *writer) {
    const Gaussians *gaussians = &writer->slice->piece->data->gaussians;
    for (size_t i = writer->slice->first; i < end_within(writer->slice, gaussians->count); i++)
        write_sphere(writer, i, vec3_load(&gaussians->centers[3 * i]),
                     gaussian_radius(gaussians, i), 0);
}

static void write_knot(void *context, const StrandKnot *knot) {
    const SphereWriter *writer = context;
    const Strands *strands = &writer->slice->piece->data->strands;
    Knot flags = KNOT_OF_CURVE | (knot->is_first ? KNOT_FIRST : 0) |
                 (knot->is_last ? KNOT_LAST : 0) | (strands->is_flat ? KNOT_FLAT : 0) |
                 (strands->has_caps ? 0 : KNOT_UNCAPPED);
    Extra *extra = write_sphere(writer, knot->number, knot->center, knot->radius,
                                (Knot)(knot->along * KNOT_STEPS) << KNOT_FLAG_BITS | flags);
    if (!extra)
        return;
    *extra = make_extra(NULL, NULL, NULL, 0);
    strands_blend(strands, strands->colors, 3, knot, extra->color);
    strands_blend(strands, strands->uvs, 2, knot, extra->uv2);
}

// A slice of curves has the whole of each strand that starts in it.
static void write_round_piece(const PieceSlice *slice, const Transform *transform, World *world) {
    SphereWriter writer = {slice, transform, vec3_length(transform_column(transform, 0)), world};
    uint32_t flags = world->parts.items[slice->part].flags;
    if (flags & PART_IS_CURVES)
        strands_visit(&slice->piece->data->strands, slice->first, slice->end, write_knot, &writer);
    else if (flags & PART_IS_SPLATS)
        write_splats(&writer);
    else
        write_spheres(&writer);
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

static float squared_length(const Metric *metric, const float *from, const float *to) {
    const float(*m)[3] = metric->m;
    float x = to[0] - from[0], y = to[1] - from[1], z = to[2] - from[2];
    return m[0][0] * x * x + m[1][1] * y * y + m[2][2] * z * z +
           2 * (m[0][1] * x * y + m[0][2] * x * z + m[1][2] * y * z);
}

// Where a triangle's corners go in the world's record of it.
//
// Rays find its plane from the two edges at the first corner. At a sliver's tip those are nearly
// parallel, and the rounded plane would make it shadow itself, so another corner goes first. And a
// mirror reverses the winding; swapping two corners restores it, so the front stays the front.
static const int *corner_places(const PieceSlice *slice, const Metric *metric, size_t triangle) {
    static const int places[2][2][3] = {{{0, 1, 2}, {1, 2, 0}}, {{0, 2, 1}, {1, 0, 2}}};
    const Mesh *mesh = slice->piece->mesh;
    const float *corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] = &mesh->positions[3 * (size_t)mesh_index(mesh, triangle, i)];
    bool is_tip = 16 * squared_length(metric, corners[1], corners[2]) <
                  squared_length(metric, corners[0], corners[1]);
    return places[slice->source->is_mirrored][is_tip];
}

static void write_topology(const PieceSlice *slice, const Metric *metric, World *world) {
    const Mesh *mesh = slice->piece->mesh;
    const Part *part = &world->parts.items[slice->part];
    uint32_t first_vertex = slice->source->first_vertex;
    for (size_t i = slice->first; i < end_within(slice, mesh->triangle_count); i++) {
        Triangle *triangle = &world->geometry.triangles.items[part->first_primitive + i];
        const int *places = corner_places(slice, metric, i);
        triangle->part = slice->part;
        for (int corner = 0; corner < 3; corner++)
            triangle->vertex[places[corner]] = first_vertex + mesh_index(mesh, i, corner);
    }
    size_t extras = part->flags & PART_HAS_EXTRAS ? mesh->vertex_count : 0;
    for (uint32_t i = slice->first; i < end_within(slice, extras); i++)
        world->extras.items[first_vertex + i + part->extra_offset] =
            make_extra(mesh->colors, mesh->alphas, mesh->uvs2 ? mesh->uvs2 : mesh->uvs, i);
}

static void write_tangents(const PieceSlice *slice, const Transform *transform,
                           const Metric *metric, World *world) {
    const Mesh *mesh = slice->piece->mesh;
    const Part *part = &world->parts.items[slice->part];
    const float *made = slice->piece->data->tangents[slice->source->has_tangents_from_uv2];
    Tangents *all = &world->tangents.items[part->first_primitive + part->tangent_offset];
    for (size_t i = slice->first; i < end_within(slice, mesh->triangle_count); i++) {
        const int *places = corner_places(slice, metric, i);
        for (int corner = 0; corner < 3; corner++) {
            const float *from = mesh->tangents
                                    ? &mesh->tangents[4 * (size_t)mesh_index(mesh, i, corner)]
                                    : &made[4 * (3 * i + corner)];
            float *to = all[i].corner[places[corner]];
            vec3_store(to, vec3_normalize(transform_vector(transform, vec3_load(from))));
            to[3] = (from[3] < 0) != slice->source->is_mirrored ? -1 : 1;
        }
    }
}

void piece_write(const PieceSlice *slice, World *world) {
    Transform transform = placing(slice->piece, *slice->origin);
    if (!slice->piece->mesh) {
        write_round_piece(slice, &transform, world);
        return;
    }
    Metric metric = metric_of(&transform);
    write_vertices(slice, &transform, world);
    if (slice->has_new_topology)
        write_topology(slice, &metric, world);
    if (world->parts.items[slice->part].flags & PART_HAS_TANGENTS)
        write_tangents(slice, &transform, &metric, world);
}
