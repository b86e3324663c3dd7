// Vertex normals with hard edges kept.
//
// Most vertices of a large mesh lie among small faces that bend gently. Two quick passes over the
// triangles settle those, weighting faces by area. Only the others have their neighbours looked
// up. There a face counts by its area times its angle at the vertex, so that a wide flat face stays
// flat beside a fillet, and the way that a quad was cut does not matter.
#include <string.h>

#include "base/weld.h"
#include "formats/polygons/builder.h"

// The facets of a scan are small, and noise bends them sharply against each other. Large ones were
// put there on purpose, and a bend of 30 degrees between them is a chamfer or a twelve-sided nut.
static const double large_share_of_diagonal = 0.03;

// Cosines of the sharpest bends that are smoothed. A smoothing group holds across any bend but a
// fold back, where normals would cancel.
static const double large_crease = 0.882948;  // 28 degrees
static const double small_crease = 0.342020;  // 70 degrees
static const double group_crease = -0.996195; // 175 degrees

typedef struct {
    MeshBuilder *builder;
    const uint32_t *groups;
    double unit; // Scales the mesh to a diagonal of 1, so that areas fit in floats.
} Smoother;

typedef struct {
    Vec3 edges[3]; // Each leaves its corner.
    Vec3 normal;   // Its length is twice the area.
} Facet;

static inline Facet facet_of(const Smoother *smoother, size_t triangle) {
    const uint32_t *corners = &smoother->builder->indices.items[3 * triangle];
    Vec3 a = builder_position(smoother->builder, corners[0]);
    Vec3 ab =
        vec3_scale(vec3_sub(builder_position(smoother->builder, corners[1]), a), smoother->unit);
    Vec3 ca =
        vec3_scale(vec3_sub(a, builder_position(smoother->builder, corners[2])), smoother->unit);
    return (Facet){{ab, vec3_scale(vec3_add(ab, ca), -1), ca}, vec3_cross(ca, ab)};
}

static uint32_t group_of(const Smoother *smoother, size_t triangle) {
    return smoother->groups ? smoother->groups[triangle] : GROUP_BY_ANGLE;
}

static inline bool is_large(const Facet *facet) {
    double limit = large_share_of_diagonal * large_share_of_diagonal;
    return vec3_dot(facet->edges[0], facet->edges[0]) > limit ||
           vec3_dot(facet->edges[1], facet->edges[1]) > limit ||
           vec3_dot(facet->edges[2], facet->edges[2]) > limit;
}

// In place of the angle this takes 1 - cos / (sin + |cos|), which is far cheaper, and which also
// adds up exactly where a right angle is cut in two.
static inline Vec3 share_at(const Facet *facet, double twice_area, int corner) {
    double cosine = -vec3_dot(facet->edges[corner], facet->edges[corner ? corner - 1 : 2]);
    return vec3_scale(facet->normal, 1 - cosine / (twice_area + fabs(cosine) + DBL_MIN));
}

// Plain vertices, four triangles at a time.

enum { BATCH = 4 };
typedef float Floats __attribute__((vector_size(BATCH * sizeof(float))));
typedef int32_t Flags __attribute__((vector_size(BATCH * sizeof(int32_t))));

typedef struct {
    Floats x, y, z;
} Vectors;

typedef struct {
    Vectors normal;
    Flags is_large;
} Batch;

// The vectors at one corner of each of the triangles.
static inline Vectors gather(const float *vectors, const uint32_t *corner) {
    const float *a = &vectors[3 * (size_t)corner[0]], *b = &vectors[3 * (size_t)corner[3]];
    const float *c = &vectors[3 * (size_t)corner[6]], *d = &vectors[3 * (size_t)corner[9]];
    return (Vectors){{a[0], b[0], c[0], d[0]}, {a[1], b[1], c[1], d[1]}, {a[2], b[2], c[2], d[2]}};
}

static inline Vectors between(Vectors from, Vectors to, float scale) {
    return (Vectors){(to.x - from.x) * scale, (to.y - from.y) * scale, (to.z - from.z) * scale};
}

static inline Floats dots(Vectors a, Vectors b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline __attribute__((always_inline)) Batch batch_of(const float *positions,
                                                            const uint32_t *corners, float unit) {
    float limit = (float)(large_share_of_diagonal * large_share_of_diagonal);
    Vectors a = gather(positions, corners), b = gather(positions, corners + 1),
            c = gather(positions, corners + 2);
    Vectors u = between(a, b, unit), v = between(a, c, unit), w = between(b, c, unit);
    return (Batch){{u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x},
                   (dots(u, u) > limit) | (dots(v, v) > limit) | (dots(w, w) > limit)};
}

static void add_faces(const Smoother *smoother, float *normals) {
    const float *positions = smoother->builder->arrays[VERTEX_POSITION].items;
    const IndexList *indices = &smoother->builder->indices;
    float unit = (float)smoother->unit;
    for (size_t first = 0; first < indices->count; first += 3 * BATCH) {
        const uint32_t *corners = &indices->items[first];
        Vectors normal = batch_of(positions, corners, unit).normal;
#pragma GCC unroll 12
        for (int c = 0; c < 3 * BATCH; c++) {
            float *sum = &normals[3 * (size_t)corners[c]];
            sum[0] += normal.x[c / 3];
            sum[1] += normal.y[c / 3];
            sum[2] += normal.z[c / 3];
        }
    }
    for (size_t v = 0; v < builder_vertex_count(smoother->builder); v++)
        vec3_store(&normals[3 * v], vec3_normalize(vec3_load(&normals[3 * v])));
}

// Small faces that are all within half their crease angle of a vertex's normal cannot have a crease
// between them.
static void mark_creases(const Smoother *smoother, const float *normals, bool *is_creased) {
    const float *positions = smoother->builder->arrays[VERTEX_POSITION].items;
    const IndexList *indices = &smoother->builder->indices;
    float unit = (float)smoother->unit, half_cosine_squared = (float)(1 + small_crease) / 2;
    for (size_t first = 0; first < indices->count; first += 3 * BATCH) {
        const uint32_t *corners = &indices->items[first];
        Batch batch = batch_of(positions, corners, unit);
        Floats least = half_cosine_squared * dots(batch.normal, batch.normal);
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++) {
            Floats along = dots(batch.normal, gather(normals, corners + k));
            Flags bends = batch.is_large | (along < 0) | (along * along < least);
            for (int i = 0; (bends[0] | bends[1] | bends[2] | bends[3]) && i < BATCH; i++)
                is_creased[corners[3 * i + k]] |= bends[i] != 0;
        }
    }
}

// The last batch is filled with triangles that have no area.
static bool smooth_plainly(const Smoother *smoother, bool *is_creased) {
    IndexList *indices = &smoother->builder->indices;
    FloatList *normals = &smoother->builder->arrays[VERTEX_NORMAL];
    size_t count = 3 * builder_vertex_count(smoother->builder);
    list_free(normals);
    if (!list_reserve(indices, 3 * BATCH) || !list_reserve(normals, count) || count == 0)
        return false;
    memset(&indices->items[indices->count], 0, sizeof(uint32_t[3 * BATCH]));
    memset(normals->items, 0, count * sizeof(float));
    normals->count = count;
    add_faces(smoother, normals->items);
    mark_creases(smoother, normals->items, is_creased);
    return true;
}

static bool mark_group_borders(const Smoother *smoother, bool *is_creased) {
    const IndexList *indices = &smoother->builder->indices;
    uint32_t *seen = calloc(builder_vertex_count(smoother->builder) + 1, sizeof *seen);
    if (!seen)
        return false;
    for (size_t c = 0; c < indices->count; c++) {
        uint32_t vertex = indices->items[c], group = smoother->groups[c / 3];
        if (group == GROUP_FLAT || (seen[vertex] != GROUP_FLAT && seen[vertex] != group))
            is_creased[vertex] = true;
        seen[vertex] = group;
    }
    free(seen);
    return true;
}

// Creased vertices.

typedef struct {
    IndexList corners; // All that are at creased vertices.
    IndexList fans;    // Sets of positions in `corners` that share a normal.
    IndexList edges;   // For each of them, two keys: the vertex, and the far end of an edge.
} Creases;

static bool gather_corners(const MeshBuilder *builder, const bool *is_creased, Creases *creases) {
    const uint32_t *indices = builder->indices.items;
    for (uint32_t c = 0; c < builder->indices.count; c++) {
        if (!is_creased[indices[c]])
            continue;
        const uint32_t *triangle = &indices[c - c % 3];
        uint32_t keys[] = {indices[c], triangle[(c + 1) % 3], indices[c], triangle[(c + 2) % 3]};
        if (!list_push(&creases->fans, (uint32_t)creases->corners.count) ||
            !list_push(&creases->corners, c) || !list_reserve(&creases->edges, COUNT_OF(keys)))
            return false;
        memcpy(&creases->edges.items[creases->edges.count], keys, sizeof keys);
        creases->edges.count += COUNT_OF(keys);
    }
    return true;
}

static bool is_soft_between(const Smoother *smoother, size_t first, size_t second) {
    const double coplanar = 1 - 1e-9; // Flat faces in one plane may as well share their vertices.
    uint32_t group = group_of(smoother, first);
    if (group != group_of(smoother, second))
        return false;
    Facet a = facet_of(smoother, first), b = facet_of(smoother, second);
    double least = group == GROUP_FLAT            ? coplanar
                   : group != GROUP_BY_ANGLE      ? group_crease
                   : is_large(&a) || is_large(&b) ? large_crease
                                                  : small_crease;
    return vec3_dot(a.normal, b.normal) >
           least * sqrt(vec3_dot(a.normal, a.normal) * vec3_dot(b.normal, b.normal));
}

// An edge has two faces as a rule, and four where a sheet is modelled with a front and a back.
// Each is compared with the few that came before it, which keeps the work linear on any mesh.
static bool join_fans(const Smoother *smoother, Creases *creases) {
    enum { MOST_COMPARED = 3 };
    size_t count = creases->edges.count / 2;
    uint32_t *firsts = weld_keys(creases->edges.items, 2, count);
    if (!firsts)
        return false;
    uint32_t(*links)[2] = (uint32_t(*)[2])creases->edges.items; // The keys are spent.
    enum { PREVIOUS, LATEST };
    for (uint32_t e = 0; e < count; e++) {
        uint32_t other = links[e][PREVIOUS] = firsts[e] < e ? links[firsts[e]][LATEST] : NO_INDEX;
        links[firsts[e]][LATEST] = e;
        for (int i = 0; i < MOST_COMPARED && other != NO_INDEX; i++, other = links[other][PREVIOUS])
            if (is_soft_between(smoother, creases->corners.items[e / 2] / 3,
                                creases->corners.items[other / 2] / 3))
                set_join(creases->fans.items, e / 2, other / 2);
    }
    free(firsts);
    return true;
}

// A vertex goes to its first fan, and the others get copies. `is_creased` is cleared as it does.
static bool give_fans_vertices(const Smoother *smoother, Creases *creases, bool *is_creased) {
    MeshBuilder *builder = smoother->builder;
    FloatList *normals = &builder->arrays[VERTEX_NORMAL];
    for (uint32_t i = 0; i < creases->corners.count; i++) {
        uint32_t corner = creases->corners.items[i], root = set_root(creases->fans.items, i);
        uint32_t *vertex = &builder->indices.items[corner];
        if (root != i) {
            *vertex = builder->indices.items[creases->corners.items[root]];
        } else if (is_creased[*vertex]) {
            is_creased[*vertex] = false;
        } else {
            if (!builder_copy_vertex(builder, builder, *vertex))
                return false;
            *vertex = (uint32_t)builder_vertex_count(builder) - 1;
        }
        Facet facet = facet_of(smoother, corner / 3);
        float *sum = &normals->items[3 * (size_t)*vertex];
        Vec3 share = share_at(&facet, vec3_length(facet.normal), (int)(corner % 3));
        vec3_store(sum, root == i ? share : vec3_add(vec3_load(sum), share));
    }
    for (uint32_t i = 0; i < creases->corners.count; i++) {
        float *sum = &normals->items[3 * (size_t)builder->indices.items[creases->corners.items[i]]];
        if (creases->fans.items[i] == i)
            vec3_store(sum, vec3_normalize(vec3_load(sum)));
    }
    return true;
}

bool builder_smooth(MeshBuilder *builder, const uint32_t *groups) {
    if (builder->cage.kind == CAGE_OF_POLYGONS)
        return true;
    if (builder->indices.count == 0 || builder->diagonal < FLT_MIN)
        return true;
    bool *is_creased = calloc(builder_vertex_count(builder), sizeof *is_creased);
    Smoother smoother = {builder, groups, 1 / builder->diagonal};
    Creases creases = {0};
    bool ok = is_creased && smooth_plainly(&smoother, is_creased) &&
              (!groups || mark_group_borders(&smoother, is_creased)) &&
              gather_corners(builder, is_creased, &creases) && join_fans(&smoother, &creases) &&
              give_fans_vertices(&smoother, &creases, is_creased);
    list_free(&creases.corners);
    list_free(&creases.fans);
    list_free(&creases.edges);
    free(is_creased);
    return ok;
}
