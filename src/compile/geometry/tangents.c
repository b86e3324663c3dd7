// Tangents by the rules of Mikkelsen, "Simulation of Wrinkled Surfaces Revisited" (2008), which
// normal maps are baked against. Around a vertex, triangles share a tangent if they are joined by
// edges, agree on position, normal and UV, and have the same handedness. It is the mean of their
// directions of u, flattened against the normal and weighted by angle.
//
// Departures: quads are not known here, and the sign follows the normal where that opposes the
// winding.
#include <stdlib.h>
#include <string.h>

#include "base/weld.h"
#include "compile/geometry/mesh.h"

typedef struct {
    const Mesh *mesh;
    const float *uvs;
    uint32_t *twins;    // For each vertex, the first that equals it.
    uint32_t *fans;     // Sets of the corners that share a tangent.
    int8_t *handedness; // For each triangle: 1, -1, or 0 where it has no direction of u.
} Tangents;

static uint32_t vertex_at(const Mesh *mesh, size_t corner) {
    return mesh_index(mesh, corner / 3, (int)(corner % 3));
}

static uint32_t corner_after(uint32_t corner) {
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

static Vec3 edge_from(const Mesh *mesh, uint32_t corner) {
    return vec3_sub(vec3_load(&mesh->positions[3 * (size_t)vertex_at(mesh, corner_after(corner))]),
                    vec3_load(&mesh->positions[3 * (size_t)vertex_at(mesh, corner)]));
}

static Vec3 face_normal(const Mesh *mesh, uint32_t triangle) {
    return vec3_normalize(
        vec3_cross(edge_from(mesh, 3 * triangle), edge_from(mesh, 3 * triangle + 1)));
}

static Vec3 normal_at(const Mesh *mesh, uint32_t corner) {
    return mesh->normals
               ? vec3_normalize(vec3_load(&mesh->normals[3 * (size_t)vertex_at(mesh, corner)]))
               : face_normal(mesh, corner / 3);
}

static Vec3 flatten(Vec3 direction, Vec3 normal) {
    return vec3_normalize(vec3_sub(direction, vec3_scale(normal, vec3_dot(normal, direction))));
}

static uint32_t *weld_vertices(const Mesh *mesh, const float *uvs) {
    enum { WORDS = 8 };
    float(*keys)[WORDS] = calloc(mesh->vertex_count, sizeof *keys);
    if (!keys)
        return NULL;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        for (int k = 0; k < 3; k++) { // Adding 0 turns -0 into 0.
            keys[i][k] = mesh->positions[3 * i + k] + 0.0f;
            keys[i][3 + k] = mesh->normals ? mesh->normals[3 * i + k] + 0.0f : 0;
        }
        keys[i][6] = uvs[2 * i] + 0.0f;
        keys[i][7] = uvs[2 * i + 1] + 0.0f;
    }
    uint32_t *twins = weld_keys(keys, WORDS, mesh->vertex_count);
    free(keys);
    return twins;
}

// Writes each corner's share of its fan's tangent, and returns the triangle's handedness.
static int8_t weigh_triangle(const Tangents *work, uint32_t triangle, float *corner_tangents) {
    const Mesh *mesh = work->mesh;
    Vec3 uv[3], edges[3];
    for (int k = 0; k < 3; k++) {
        const float *pair = &work->uvs[2 * (size_t)mesh_index(mesh, triangle, k)];
        uv[k] = vec3(pair[0], pair[1], 0);
        edges[k] = edge_from(mesh, 3 * triangle + k);
    }
    Vec3 first = vec3_sub(uv[1], uv[0]), second = vec3_sub(uv[2], uv[1]);
    double uv_area = vec3_cross(first, second).z;
    bool is_flat = uv_area == 0 || vec3_length(vec3_cross(edges[0], edges[1])) == 0;
    int8_t sign = (int8_t)(is_flat ? 0 : uv_area > 0 ? 1 : -1);
    Vec3 along_u =
        vec3_sub(vec3_scale(edges[0], second.y * sign), vec3_scale(edges[1], first.y * sign));

    for (int k = 0; k < 3; k++) {
        Vec3 normal = normal_at(mesh, 3 * triangle + k);
        double cosine = -vec3_dot(flatten(edges[k], normal), flatten(edges[(k + 2) % 3], normal));
        vec3_store(&corner_tangents[4 * (3 * (size_t)triangle + k)],
                   vec3_scale(flatten(along_u, normal), acos(clamp(cosine, -1, 1))));
    }
    return sign;
}

static uint32_t twin_at(const Tangents *work, uint32_t corner) {
    return work->twins[vertex_at(work->mesh, corner)];
}

// Flat faces have their own normals, and so share tangents only where they lie in one plane.
static bool same_normal(const Mesh *mesh, uint32_t a, uint32_t b) {
    const double coplanar = 1 - 1e-9; // Allows for the rounding of positions to floats.
    return mesh->normals || vec3_dot(face_normal(mesh, a), face_normal(mesh, b)) > coplanar;
}

static bool join_fans(Tangents *work, uint32_t corners) {
    uint32_t(*edges)[3] = calloc(corners, sizeof *edges);
    if (!edges)
        return false;
    for (uint32_t c = 0; c < corners; c++) {
        uint32_t from = twin_at(work, c), to = twin_at(work, corner_after(c));
        edges[c][0] = from < to ? from : to;
        edges[c][1] = from < to ? to : from;
        edges[c][2] = (uint32_t)(work->handedness[c / 3] + 1);
        work->fans[c] = c;
    }
    uint32_t *firsts = weld_keys(edges, 3, corners);
    free(edges);
    if (!firsts)
        return false;
    for (uint32_t c = 0; c < corners; c++) {
        uint32_t other = firsts[c];
        if (twin_at(work, other) != twin_at(work, c) && same_normal(work->mesh, c / 3, other / 3)) {
            set_join(work->fans, c, corner_after(other));
            set_join(work->fans, corner_after(c), other);
        }
    }
    free(firsts);
    return true;
}

// A triangle with no direction of u borrows the tangents of others at its vertices.
static bool adopt_orphans(Tangents *work, uint32_t corners) {
    uint32_t *donors = calloc(work->mesh->vertex_count, sizeof *donors); // A corner plus 1.
    if (!donors)
        return false;
    for (uint32_t c = 0; c < corners; c++)
        if (work->handedness[c / 3] && !donors[twin_at(work, c)])
            donors[twin_at(work, c)] = c + 1;
    for (uint32_t c = 0; c < corners; c++)
        if (!work->handedness[c / 3] && donors[twin_at(work, c)])
            set_join(work->fans, c, donors[twin_at(work, c)] - 1);
    free(donors);
    return true;
}

// Sums at each fan's root, which is its first corner, and so goes backward to read the sums.
static void share_tangents(Tangents *work, uint32_t corners, float (*tangents)[4]) {
    for (uint32_t c = 0; c < corners; c++) {
        int8_t handedness = work->handedness[c / 3];
        tangents[c][3] = handedness;
        uint32_t root = set_root(work->fans, c);
        for (int k = 0; root != c && k < 4; k++)
            tangents[root][k] += tangents[c][k];
    }
    for (uint32_t c = corners; c-- > 0;) {
        const float *sum = tangents[set_root(work->fans, c)];
        Vec3 normal = normal_at(work->mesh, c), tangent = flatten(vec3_load(sum), normal);
        if (vec3_length(tangent) == 0)
            tangent = vec3_length(normal) > 0 ? vec3_perpendicular(normal) : vec3(1, 0, 0);
        bool is_inverted = vec3_dot(normal, face_normal(work->mesh, c / 3)) < 0;
        tangents[c][3] = (sum[3] < 0) != is_inverted ? -1 : 1;
        vec3_store(tangents[c], tangent);
    }
}

bool mesh_make_tangents(const Mesh *mesh, const float *uvs, float *corner_tangents) {
    uint32_t corners = 3 * mesh->triangle_count;
    if (corners == 0)
        return true;
    Tangents work = {mesh, uvs, weld_vertices(mesh, uvs), calloc(corners, sizeof(uint32_t)),
                     calloc(mesh->triangle_count, 1)};
    bool ok = work.twins && work.fans && work.handedness;
    for (uint32_t i = 0; ok && i < mesh->triangle_count; i++)
        work.handedness[i] = weigh_triangle(&work, i, corner_tangents);
    ok = ok && join_fans(&work, corners) && adopt_orphans(&work, corners);
    if (ok)
        share_tangents(&work, corners, (float(*)[4])corner_tangents);
    free(work.twins);
    free(work.fans);
    free(work.handedness);
    return ok;
}
