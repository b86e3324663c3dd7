#include "compile/dicing/displace.h"

#include "kernel/lookup.h"

// Slants.

// The direction that rises by 1 along each of a vertex's normals, by least squares. The first three
// columns of `sums` add up n n^T, and the last n. Zero where there is no need for one, or none.
static Vec3 mitre(Transform sums) {
    const double all_agree = 0.99999, all_cancel = 0.01;
    const double pull = 1e-3; // Toward the mean, which settles what the normals leave open.
    const double longest = 3; // As at the tip of a tetrahedron.
    double count = sums.m[0][0] + sums.m[1][1] + sums.m[2][2];
    Vec3 sum = transform_column(&sums, 3);
    if (vec3_length(sum) >= all_agree * count || vec3_length(sum) <= all_cancel * count)
        return vec3(0, 0, 0);
    for (int i = 0; i < 3; i++)
        sums.m[i][i] += pull * count;
    Transform inverse = transform_inverse(&sums);
    Vec3 direction =
        transform_vector(&inverse, vec3_add(sum, vec3_scale(vec3_normalize(sum), pull * count)));
    return vec3_scale(direction, fmin(longest / vec3_length(direction), 1));
}

bool displace_find_slants(const Cage *cage, float *normals) {
    size_t corner_count = polygons_corner_count(&cage->polygons);
    Transform *sums = calloc((size_t)cage->polygons.vertices.vertex_count + 1, sizeof *sums);
    if (!sums)
        return false;
    for (size_t c = 0; c < corner_count; c++) {
        const double n[] = {normals[3 * c], normals[3 * c + 1], normals[3 * c + 2], 1};
        for (int i = 0; i < 3; i++)
            for (int j = 0; j < 4; j++)
                sums[cage->vertices[c]].m[i][j] += n[i] * n[j];
    }
    for (size_t c = 0; c < corner_count; c++) {
        Vec3 direction = mitre(sums[cage->vertices[c]]);
        vec3_store(&normals[3 * c], vec3_length(direction) > 0
                                        ? vec3_sub(direction, vec3_load(&normals[3 * c]))
                                        : direction);
    }
    free(sums);
    return true;
}

// Heights.

enum { SLICE_LENGTH = 4096 };

typedef struct {
    const HeightMap *map;
    Vec3 offset; // Is added to positions for the texture.
    Stitched *mesh;
} Lookups;

static TextureQuery query_at(const Lookups *lookups, size_t vertex) {
    float *const *attributes = lookups->mesh->attributes;
    const float *uvs = attributes[ATTRIBUTE_UV], *uvs2 = attributes[ATTRIBUTE_UV2];
    const float *colors = attributes[ATTRIBUTE_COLOR], *alphas = attributes[ATTRIBUTE_ALPHA];
    TextureQuery query = {.color = {1, 1, 1, alphas ? alphas[vertex] : 1}};
    vec3_store(query.position,
               vec3_add(vec3_load(&attributes[ATTRIBUTE_POSITION][3 * vertex]), lookups->offset));
    if (uvs)
        memcpy(query.uv, &uvs[2 * vertex], sizeof query.uv);
    memcpy(query.uv2, uvs2 ? &uvs2[2 * vertex] : query.uv, sizeof query.uv2);
    if (colors)
        memcpy(query.color, &colors[3 * vertex], 3 * sizeof(float));
    return query;
}

// Turns directions into whole moves. A texel that is not finite moves nothing.
static void scale_directions(void *context, size_t slice, int worker) {
    (void)worker;
    const Lookups *lookups = context;
    const HeightMap *map = lookups->map;
    size_t first = slice * SLICE_LENGTH, count = lookups->mesh->vertex_count;
    for (size_t i = first; i < first + SLICE_LENGTH && i < count; i++) {
        TextureQuery query = query_at(lookups, i);
        double value = lookup_number(map->textures, &map->input, &query);
        float *direction = &lookups->mesh->attributes[ATTRIBUTE_DIRECTION][3 * i];
        vec3_store(direction,
                   vec3_scale(vec3_load(direction),
                              isfinite(value) ? (value - map->midlevel) * map->height : 0));
    }
}

static void add_to(float *sum, Vec3 more) {
    vec3_store(sum, vec3_add(vec3_load(sum), more));
}

// Copies of a vertex may find different heights across a seam. All move by the mean.
static bool move_vertices(Stitched *mesh) {
    float *moves = mesh->attributes[ATTRIBUTE_DIRECTION];
    uint32_t *copies = calloc(mesh->vertex_count + 1, sizeof *copies);
    if (!copies)
        return false;
    for (size_t i = 0; i < mesh->vertex_count; i++)
        if (copies[mesh->same_place[i]]++ > 0)
            add_to(&moves[3 * (size_t)mesh->same_place[i]], vec3_load(&moves[3 * i]));
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        size_t first = mesh->same_place[i];
        add_to(&mesh->attributes[ATTRIBUTE_POSITION][3 * i],
               vec3_scale(vec3_load(&moves[3 * first]), 1.0 / copies[first]));
    }
    free(copies);
    return true;
}

// Normals.

// The vector area of the triangles around each vertex, across seams but not across hard edges.
static void sum_areas(const Stitched *mesh, float *areas) {
    const float *positions = mesh->attributes[ATTRIBUTE_POSITION];
    memset(areas, 0, 3 * mesh->vertex_count * sizeof *areas);
    for (size_t i = 0; i < mesh->triangle_count + mesh->hidden_count; i++) {
        const uint32_t *corners = &mesh->indices[3 * i];
        Vec3 a = vec3_load(&positions[3 * (size_t)corners[0]]);
        Vec3 area = vec3_cross(vec3_sub(vec3_load(&positions[3 * (size_t)corners[1]]), a),
                               vec3_sub(vec3_load(&positions[3 * (size_t)corners[2]]), a));
        for (int c = 0; c < 3; c++)
            add_to(&areas[3 * (size_t)mesh->same_normal[corners[c]]], area);
    }
}

// The normals turn as the triangles have. To take those of the triangles themselves would show the
// facets of a coarse mesh, which its own normals were there to hide.
static void turn_normals(Stitched *mesh, const float *before, const float *after) {
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        size_t first = mesh->same_normal[i];
        float *normal = &mesh->attributes[ATTRIBUTE_NORMAL][3 * i];
        Vec3 old = vec3_normalize(vec3_load(&before[3 * first]));
        Vec3 turn = vec3_sub(vec3_normalize(vec3_load(&after[3 * first])), old);
        double side = vec3_dot(old, vec3_load(normal)) < 0 ? -1 : 1;
        vec3_store(normal, vec3_normalize(vec3_add(vec3_load(normal), vec3_scale(turn, side))));
    }
}

bool displace(const Object *shape, const HeightMap *map, Pool *pool, Stitched *mesh) {
    Lookups lookups = {map, object_array(shape, "positions").offset, mesh};
    pool_for(pool, (mesh->vertex_count + SLICE_LENGTH - 1) / SLICE_LENGTH, scale_directions,
             &lookups);
    float *before = malloc((3 * mesh->vertex_count + 1) * sizeof *before);
    if (before)
        sum_areas(mesh, before);
    bool ok = before && move_vertices(mesh);
    if (ok) {
        float *after = mesh->attributes[ATTRIBUTE_DIRECTION]; // Those are done with.
        sum_areas(mesh, after);
        turn_normals(mesh, before, after);
    }
    free(before);
    Report *report = shape->scene->report;
    for (size_t i = 0; ok && i < 3 * mesh->vertex_count; i++)
        if (!isfinite(mesh->attributes[ATTRIBUTE_POSITION][i]) ||
            !isfinite(mesh->attributes[ATTRIBUTE_NORMAL][i]))
            return report_error(report, shape->location,
                                "the displaced shape is too large; lower 'displacement_height'");
    return ok || report_no_memory(report);
}
