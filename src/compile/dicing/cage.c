#include "compile/dicing/cage.h"

#include "base/weld.h"
#include "scene/scene.h"

#define NO_CORNER UINT32_MAX

// Triangles come split wherever their normals or UVs differ. Polygons for subdivision are joined as
// their author meant, and may touch without being one.
static const uint32_t *weld_vertices(const Object *shape, Cage *cage) {
    const Mesh *mesh = &cage->polygons.vertices;
    size_t count = mesh->vertex_count;
    if (cage->scheme != SUBDIVISION_NONE && object_has(shape, "corners")) {
        uint32_t *themselves = ARENA_NEW(&cage->arena, uint32_t, count);
        for (uint32_t i = 0; themselves && i < count; i++)
            themselves[i] = i;
        return themselves;
    }
    uint32_t *firsts = weld_points(mesh->positions, count);
    return firsts && arena_adopt(&cage->arena, firsts) ? firsts : NULL;
}

static bool find_near_faces(Cage *cage) {
    const Polygons *polygons = &cage->polygons;
    bool *is_used = ARENA_NEW(&cage->arena, bool, polygons->vertices.vertex_count);
    if (!is_used || !(cage->is_near = ARENA_NEW(&cage->arena, bool, polygons->face_count)))
        return false;
    for (uint32_t face = 0; face < polygons->face_count; face++)
        for (uint32_t c = polygons->starts[face]; c < polygons->starts[face + 1]; c++)
            is_used[cage->vertices[c]] |= polygons->is_drawn[face];
    for (uint32_t face = 0; face < polygons->face_count; face++)
        for (uint32_t c = polygons->starts[face]; c < polygons->starts[face + 1]; c++)
            cage->is_near[face] |= is_used[cage->vertices[c]];
    return true;
}

void cage_list_edges(const Cage *cage, EdgeKey *keys) {
    const uint32_t *starts = cage->polygons.starts;
    for (uint32_t face = 0; face < cage->polygons.face_count; face++)
        for (uint32_t next = starts[face], c = starts[face + 1] - 1; next < starts[face + 1];
             c = next++)
            keys[c] = edge_key(cage->vertices[c], cage->vertices[next]);
}

static bool find_owners(Cage *cage) {
    const Polygons *polygons = &cage->polygons;
    size_t corner_count = polygons_corner_count(polygons);
    cage->vertex_owners = ARENA_NEW(&cage->arena, uint32_t, polygons->vertices.vertex_count);
    EdgeKey *keys = cage->vertex_owners ? calloc(corner_count + 1, sizeof *keys) : NULL;
    if (!keys)
        return false;
    cage_list_edges(cage, keys);
    for (uint32_t face = polygons->face_count; face-- > 0;) {
        for (uint32_t c = polygons->starts[face + 1]; c-- > polygons->starts[face];) {
            if (cage->is_near[face])
                cage->vertex_owners[cage->vertices[c]] = c;
            else
                keys[c] = edge_key(NO_CORNER, NO_CORNER);
        }
    }
    cage->edge_owners = weld_keys(keys, 2, corner_count);
    free(keys);
    return cage->edge_owners && arena_adopt(&cage->arena, cage->edge_owners);
}

// False when memory is out.
static bool connect_faces(const Object *shape, Cage *cage) {
    Polygons *polygons = &cage->polygons;
    if (!(cage->welded = weld_vertices(shape, cage)) ||
        (cage->scheme != SUBDIVISION_CATMULL_CLARK &&
         !polygons_triangulate(polygons, &cage->arena)) ||
        !polygons_drop_collapsed(polygons, cage->welded, &cage->arena) ||
        !(cage->vertices = ARENA_NEW(&cage->arena, uint32_t, polygons_corner_count(polygons))))
        return false;
    for (size_t c = 0; c < polygons_corner_count(polygons); c++)
        cage->vertices[c] = cage->welded[polygons->corners[c]];
    return find_near_faces(cage) && find_owners(cage);
}

bool cage_of_shape(const Object *shape, Cage *cage) {
    *cage = (Cage){shape_subdivision(shape)};
    return polygons_of_shape(shape, &cage->arena, &cage->polygons) &&
           (connect_faces(shape, cage) || report_no_memory(shape->scene->report)) &&
           (cage->scheme == SUBDIVISION_NONE || cage->polygons.face_count == 0 ||
            cage_make_limit(shape, cage));
}

void cage_free(Cage *cage) {
    if (cage->limit)
        cage->module->free_surface(cage->limit);
    arena_free(&cage->arena);
}
