#include "compile/geometry/polygons.h"

#include "base/ears.h"
#include "base/weld.h"
#include "scene/scene.h"
#include "scene/shape_types.h"

#define fail(shape, ...) report_error((shape)->scene->report, (shape)->location, __VA_ARGS__)
#define no_memory(shape) report_no_memory((shape)->scene->report)

bool shape_has_polygons(const Object *shape) {
    return object_has(shape, "corners") || object_has(shape, "counts") ||
           object_has(shape, "uv_corners") || object_has(shape, "faces");
}

// Reading.

static bool take_triangles(const Mesh *mesh, Arena *arena, Polygons *polygons) {
    size_t count = mesh->triangle_count;
    uint32_t *starts = ARENA_NEW(arena, uint32_t, count + 1);
    uint32_t *in_order = ARENA_NEW(arena, uint32_t, mesh->indices ? 0 : 3 * count);
    if (!starts || !in_order)
        return false;
    for (uint32_t i = 0; i <= count; i++)
        starts[i] = 3 * i;
    for (uint32_t i = 0; !mesh->indices && i < 3 * count; i++)
        in_order[i] = i;
    *polygons =
        (Polygons){*mesh, mesh->triangle_count, starts, mesh->indices ? mesh->indices : in_order};
    return true;
}

static bool read_counts(const Object *shape, size_t corner_count, Arena *arena,
                        Polygons *polygons) {
    Array array = object_array(shape, "counts");
    const uint32_t quads = 4, *counts = array.count > 0 ? array.data : &quads;
    bool is_shared = array.count <= 1;
    size_t face_count = is_shared ? corner_count / (counts[0] ? counts[0] : 1) : array.count;
    uint32_t *starts = ARENA_NEW(arena, uint32_t, face_count + 1);
    if (!starts)
        return no_memory(shape);
    size_t sum = 0;
    for (size_t i = 0; i < face_count; i++) {
        uint32_t count = counts[is_shared ? 0 : i];
        if (count < 3)
            return fail(shape, "polygon %zu has %u corners; each needs at least 3", i, count);
        starts[i + 1] = (uint32_t)(sum += count);
    }
    polygons->starts = starts;
    polygons->face_count = (uint32_t)face_count;
    if (sum != corner_count && is_shared)
        return fail(shape,
                    "the mesh's %zu corners do not make whole polygons of %u; give the "
                    "size of each in 'counts'",
                    corner_count, counts[0]);
    return sum == corner_count ||
           fail(shape, "the mesh's 'counts' add up to %zu, but it has %zu 'corners'", sum,
                corner_count);
}

static bool read_faces(const Object *shape, Arena *arena, Polygons *polygons) {
    Mesh mesh;
    bool is_mesh = object_type_number(shape) == SHAPE_MESH;
    if (!(is_mesh ? mesh_view_vertices(shape, &mesh) : mesh_of_shape(shape, arena, &mesh)))
        return false;
    if (!object_has(shape, "corners")) {
        if (object_has(shape, "counts"))
            return fail(shape, "a mesh with 'counts' needs 'corners', the polygons' vertices");
        return (!is_mesh || mesh_view_triangles(shape, &mesh)) &&
               (take_triangles(&mesh, arena, polygons) || no_memory(shape));
    }
    Array corners = object_array(shape, "corners");
    if (object_has(shape, "indices"))
        return fail(shape, "the mesh has both 'indices' and 'corners'; keep one");
    if (corners.count > INT32_MAX / 3)
        return fail(shape, "the mesh is too large; split it into several");
    *polygons = (Polygons){mesh, .corners = corners.data};
    return mesh_check_numbers(shape, "corners", 1, mesh.vertex_count, "positions") &&
           read_counts(shape, corners.count, arena, polygons);
}

static bool read_uv_corners(const Object *shape, Polygons *polygons) {
    polygons->uv_corners = polygons->corners;
    if (!object_has(shape, "uv_corners"))
        return true;
    Array array = object_array(shape, "uv_corners");
    polygons->uv_corners = array.data;
    if (array.count != polygons_corner_count(polygons))
        return fail(shape, "the mesh has %u corners but %zu 'uv_corners'; give one for each",
                    polygons_corner_count(polygons), array.count);
    return mesh_check_numbers(shape, "uv_corners", 1, object_array(shape, "uvs").count, "uvs");
}

static bool read_drawn(const Object *shape, Arena *arena, Polygons *polygons) {
    bool *is_drawn = ARENA_NEW(arena, bool, polygons->face_count);
    if (!is_drawn)
        return no_memory(shape);
    if (!mesh_check_numbers(shape, "faces", 1, polygons->face_count, "polygons"))
        return false;
    memset(is_drawn, !object_has(shape, "faces"), polygons->face_count);
    Array faces = object_array(shape, "faces");
    for (size_t i = 0; i < faces.count; i++)
        is_drawn[((const uint32_t *)faces.data)[i]] = true;
    polygons->is_drawn = is_drawn;
    return true;
}

bool polygons_of_shape(const Object *shape, Arena *arena, Polygons *polygons) {
    return read_faces(shape, arena, polygons) && read_uv_corners(shape, polygons) &&
           read_drawn(shape, arena, polygons);
}

// Rewriting.

// Faces that are being made from the corners of others.
typedef struct {
    const Polygons *from;
    uint32_t *starts, *corners, *uv_corners;
    bool *is_drawn;
    uint32_t face_count, corner_count;
} Rewrite;

static bool rewrite_start(const Polygons *from, size_t faces, size_t corners, Arena *arena,
                          Rewrite *rewrite) {
    *rewrite = (Rewrite){from, ARENA_NEW(arena, uint32_t, faces + 1),
                         ARENA_NEW(arena, uint32_t, corners), NULL, ARENA_NEW(arena, bool, faces)};
    rewrite->uv_corners =
        from->uv_corners == from->corners ? rewrite->corners : ARENA_NEW(arena, uint32_t, corners);
    return rewrite->starts && rewrite->corners && rewrite->uv_corners && rewrite->is_drawn;
}

static void rewrite_corner(Rewrite *rewrite, uint32_t corner) {
    rewrite->corners[rewrite->corner_count] = rewrite->from->corners[corner];
    rewrite->uv_corners[rewrite->corner_count++] = rewrite->from->uv_corners[corner];
}

static void rewrite_end_face(Rewrite *rewrite, uint32_t origin) {
    if (rewrite->corner_count < rewrite->starts[rewrite->face_count] + 3) {
        rewrite->corner_count = rewrite->starts[rewrite->face_count];
        return;
    }
    rewrite->is_drawn[rewrite->face_count++] = rewrite->from->is_drawn[origin];
    rewrite->starts[rewrite->face_count] = rewrite->corner_count;
}

static Polygons rewritten(const Rewrite *rewrite) {
    return (Polygons){rewrite->from->vertices, rewrite->face_count, rewrite->starts,
                      rewrite->corners,        rewrite->uv_corners, rewrite->is_drawn};
}

bool polygons_triangulate(Polygons *polygons, Arena *arena) {
    size_t count = polygons_corner_count(polygons) - 2 * (size_t)polygons->face_count;
    if (count == polygons->face_count)
        return true;
    Rewrite rewrite;
    Ears ears = {0};
    bool ok = rewrite_start(polygons, count, 3 * count, arena, &rewrite);
    for (uint32_t face = 0; ok && face < polygons->face_count; face++) {
        uint32_t first = polygons->starts[face], size = polygons->starts[face + 1] - first;
        const uint32_t *triangles =
            ears_cut_polygon(&ears, polygons->vertices.positions, &polygons->corners[first], size);
        ok = triangles;
        for (uint32_t i = 0; ok && i < 3 * (size - 2); i++) {
            rewrite_corner(&rewrite, first + triangles[i]);
            if (i % 3 == 2)
                rewrite_end_face(&rewrite, face);
        }
    }
    ears_free(&ears);
    *polygons = rewritten(&rewrite);
    return ok;
}

bool polygons_drop_collapsed(Polygons *polygons, const uint32_t *places, Arena *arena) {
    Rewrite rewrite;
    if (!rewrite_start(polygons, polygons->face_count, polygons_corner_count(polygons), arena,
                       &rewrite))
        return false;
    for (uint32_t face = 0; face < polygons->face_count; face++) {
        uint32_t end = polygons->starts[face + 1];
        for (uint32_t corner = polygons->starts[face], before = end - 1; corner < end;
             before = corner++)
            if (places[polygons->corners[corner]] != places[polygons->corners[before]])
                rewrite_corner(&rewrite, corner);
        rewrite_end_face(&rewrite, face);
    }
    *polygons = rewritten(&rewrite);
    return true;
}

// Meshes.

// A vertex of the mesh: a corner's vertex, and its UVs.
typedef struct {
    uint32_t vertex, uv;
} Source;

static bool gather(const float **values, size_t width, const Source *sources, bool are_uvs,
                   size_t count, Arena *arena) {
    float *gathered = *values ? ARENA_NEW(arena, float, width *count) : NULL;
    for (size_t i = 0; gathered && i < count; i++)
        memcpy(&gathered[width * i],
               &(*values)[width * (are_uvs ? sources[i].uv : sources[i].vertex)],
               width * sizeof(float));
    bool ok = gathered || !*values;
    *values = gathered;
    return ok;
}

bool polygons_make_mesh(Polygons polygons, Arena *arena, Mesh *mesh) {
    Arena scratch = {0};
    Source *sources = polygons_triangulate(&polygons, &scratch)
                          ? ARENA_NEW(&scratch, Source, polygons_corner_count(&polygons))
                          : NULL;
    size_t count = 0, kept = 0;
    for (size_t i = 0; sources && i < polygons_corner_count(&polygons); i++)
        if (polygons.is_drawn[i / 3])
            sources[count++] = (Source){polygons.corners[i], polygons.uv_corners[i]};
    uint32_t *indices = sources ? weld_keys(sources, 2, count) : NULL;
    bool ok = indices && arena_adopt(arena, indices);
    for (size_t i = 0; ok && i < count; i++) {
        if (indices[i] == i)
            sources[kept] = sources[i];
        indices[i] = indices[i] == i ? (uint32_t)kept++ : indices[indices[i]];
    }
    *mesh = polygons.vertices;
    mesh->indices = indices;
    mesh->vertex_count = (uint32_t)kept;
    mesh->triangle_count = (uint32_t)(count / 3);
    ok = ok && gather(&mesh->positions, 3, sources, false, kept, arena) &&
         gather(&mesh->normals, 3, sources, false, kept, arena) &&
         gather(&mesh->colors, 3, sources, false, kept, arena) &&
         gather(&mesh->alphas, 1, sources, false, kept, arena) &&
         gather(&mesh->tangents, 4, sources, false, kept, arena) &&
         gather(&mesh->uvs, 2, sources, true, kept, arena) &&
         gather(&mesh->uvs2, 2, sources, true, kept, arena);
    arena_free(&scratch);
    return ok;
}
