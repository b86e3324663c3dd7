#include "formats/polygons/cages.h"

#include "base/limits.h"
#include "base/weld.h"

// A triangle, or the fan of a polygon.
typedef struct {
    uint32_t first, size; // In the builder's indices, and in corners.
    uint32_t part;
    uint32_t taken_by; // The last part that took it, plus 1. So are the others of this name.
    bool is_hole;
} Face;

typedef struct {
    uint32_t first_face; // Where those around it start.
    uint32_t taken_by, grown_by, number_in_part;
    float sharpness;
} Point;

typedef struct {
    MeshBuilder *builder;
    Scene *scene;
    Arena arena;
    Face *faces;
    size_t face_count;
    bool has_only_triangles;
    const uint32_t *joints; // For each of the builder's indices, the vertex that faces share there.
    Point *points;          // For each vertex, and one more.
    uint32_t *faces_around;
    Map creases; // From the two ends to the Crease.
    size_t faces_taken;
} Whole;

static uint32_t place_of(const Face *face, uint32_t corner) {
    return face->first + (uint32_t)fan_place(corner % face->size);
}

// The whole model. These are false when memory is out.

static bool list_faces(Whole *whole) {
    const MeshBuilder *builder = whole->builder;
    size_t triangle_count = builder->indices.count / 3, polygon = 0, run = 0;
    if (!(whole->faces = ARENA_NEW(&whole->arena, Face, triangle_count)))
        return false;
    whole->has_only_triangles = builder->polygons.count == 0;
    for (uint32_t triangle = 0, size; triangle < triangle_count; triangle += size - 2) {
        bool is_fan =
            polygon < builder->polygons.count && builder->polygons.items[polygon] == triangle;
        size = is_fan ? builder->polygons.items[(polygon += 2) - 1] : 3;
        while (run + 1 < builder->runs.count && builder->runs.items[run + 1].first <= triangle)
            run++;
        whole->faces[whole->face_count++] =
            (Face){3 * triangle, size, builder->runs.count > 0 ? builder->runs.items[run].part : 0};
    }
    return true;
}

static bool find_joints(Whole *whole) {
    const MeshBuilder *builder = whole->builder;
    whole->joints = builder->cage.joints.items;
    if (builder->cage.kind == CAGE_OF_POLYGONS && !builder->cage.is_split)
        return true;
    uint32_t *joints = ARENA_NEW(&whole->arena, uint32_t, builder->indices.count);
    uint32_t *firsts =
        joints ? weld_points(builder->arrays[VERTEX_POSITION].items, builder_vertex_count(builder))
               : NULL;
    for (size_t i = 0; firsts && i < builder->indices.count; i++)
        joints[i] = firsts[builder->indices.items[i]];
    whole->joints = joints;
    bool ok = firsts;
    free(firsts);
    return ok;
}

static bool find_neighbours(Whole *whole) {
    size_t vertex_count = builder_vertex_count(whole->builder);
    Point *points = whole->points = ARENA_NEW(&whole->arena, Point, vertex_count + 1);
    whole->faces_around = ARENA_NEW(&whole->arena, uint32_t, whole->builder->indices.count);
    if (!points || !whole->faces_around)
        return false;
    for (const Face *face = whole->faces; face < whole->faces + whole->face_count; face++)
        for (uint32_t c = 0; c < face->size; c++)
            points[whole->joints[place_of(face, c)]].first_face++;
    for (size_t i = 0; i < vertex_count; i++)
        points[i + 1].first_face += points[i].first_face;
    for (uint32_t f = 0; f < whole->face_count; f++)
        for (uint32_t c = 0; c < whole->faces[f].size; c++)
            whole->faces_around[--points[whole->joints[place_of(&whole->faces[f], c)]].first_face] =
                f;
    return true;
}

static void order_ends(uint32_t ends[2], uint32_t a, uint32_t b) {
    ends[0] = a < b ? a : b;
    ends[1] = a < b ? b : a;
}

static Crease *crease_after(const Whole *whole, const Face *face, uint32_t corner) {
    uint32_t ends[2];
    order_ends(ends, whole->joints[place_of(face, corner)],
               whole->joints[place_of(face, corner + 1)]);
    const MapValue *entry = map_find(&whole->creases, ends, sizeof ends);
    return entry ? entry->pointer : NULL;
}

static bool apply_tags(Whole *whole) {
    const CageTags *tags = &whole->builder->cage.tags;
    for (size_t i = 0; i < tags->holes.count; i++)
        whole->faces[tags->holes.items[i]].is_hole = true;
    for (size_t i = 0; i < tags->creases.count; i++) {
        Crease *crease = &tags->creases.items[i];
        uint32_t ends[2];
        order_ends(ends, crease->ends[0], crease->ends[1]);
        if (ends[0] == ends[1]) {
            whole->points[ends[0]].sharpness = crease->sharpness;
            continue;
        }
        MapValue *entry = map_insert(&whole->creases, ends, sizeof ends);
        if (!entry)
            return false;
        entry->pointer = crease;
    }
    return true;
}

static void warn_of_stray_creases(const Whole *whole) {
    const CageTags *tags = &whole->builder->cage.tags;
    for (size_t i = 0; i < tags->creases.count; i++) {
        const Crease *crease = &tags->creases.items[i];
        uint32_t ends[2];
        order_ends(ends, crease->ends[0], crease->ends[1]);
        const MapValue *entry = map_find(&whole->creases, ends, sizeof ends);
        if (entry && ((const Crease *)entry->pointer)->taken_by == 0) {
            report_warning(whole->scene->report, (Location){whole->scene->at.file, crease->line},
                           "no edge joins vertices %u and %u, counted from 0; such creases are "
                           "ignored",
                           crease->ends[0], crease->ends[1]);
            return;
        }
    }
}

// One part.

typedef struct {
    uint32_t stamp; // Its number plus 1.
    IndexList faces;
    MeshBuilder vertices;
    IndexList counts, corners, uv_corners, drawn, creases, sharp_vertices;
    FloatList crease_sharpness, vertex_sharpness;
} Part;

static int compare_numbers(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

// Adds the faces that share a vertex with those that it has.
static bool add_ring(Whole *whole, Part *part) {
    for (size_t i = 0, count = part->faces.count; i < count; i++) {
        const Face *face = &whole->faces[part->faces.items[i]];
        for (uint32_t c = 0; c < face->size; c++) {
            Point *point = &whole->points[whole->joints[place_of(face, c)]];
            for (uint32_t k = point->first_face;
                 point->grown_by != part->stamp && k < point[1].first_face; k++) {
                uint32_t *taken_by = &whole->faces[whole->faces_around[k]].taken_by;
                if (*taken_by != part->stamp && !list_push(&part->faces, whole->faces_around[k]))
                    return false;
                *taken_by = part->stamp;
            }
            point->grown_by = part->stamp;
        }
    }
    return true;
}

static bool take_vertex(Whole *whole, Part *part, uint32_t vertex, IndexList *numbers) {
    Point *point = &whole->points[vertex];
    if (point->taken_by != part->stamp) {
        point->taken_by = part->stamp;
        point->number_in_part = (uint32_t)builder_vertex_count(&part->vertices);
        if (!builder_copy_vertex(&part->vertices, whole->builder, vertex) ||
            (point->sharpness > 0 && !(list_push(&part->sharp_vertices, point->number_in_part) &&
                                       list_push(&part->vertex_sharpness, point->sharpness))))
            return false;
    }
    return list_push(numbers, point->number_in_part);
}

static bool take_face(Whole *whole, Part *part, const Face *face) {
    const MeshBuilder *builder = whole->builder;
    const uint32_t *own = builder->indices.items;
    const uint32_t *shared = builder->cage.kind == CAGE_OF_POLYGONS ? whole->joints : own;
    bool ok = (face->part + 1 != part->stamp || face->is_hole ||
               list_push(&part->drawn, (uint32_t)part->counts.count)) &&
              list_push(&part->counts, face->size);
    for (uint32_t c = 0; ok && c < face->size; c++) {
        ok = take_vertex(whole, part, shared[place_of(face, c)], &part->corners) &&
             take_vertex(whole, part, own[place_of(face, c)], &part->uv_corners);
        Crease *crease = whole->creases.count > 0 ? crease_after(whole, face, c) : NULL;
        if (!crease || crease->taken_by == part->stamp)
            continue;
        crease->taken_by = part->stamp;
        ok = ok && take_vertex(whole, part, crease->ends[0], &part->creases) &&
             take_vertex(whole, part, crease->ends[1], &part->creases) &&
             list_push(&part->crease_sharpness, crease->sharpness);
    }
    return ok;
}

static void set_indices(Object *mesh, const char *name, const IndexList *list, size_t width) {
    object_set_array(mesh, name, FORMAT_UINT32, list->items, list->count / width, 0);
}

static void set_sharpness(Object *mesh, const char *of, const IndexList *list, const char *name,
                          const FloatList *sharpness) {
    if (sharpness->count == 0)
        return;
    set_indices(mesh, of, list, list->count / sharpness->count);
    object_set_array(mesh, name, FORMAT_FLOAT32, sharpness->items, sharpness->count, 0);
}

static Object *make_mesh(const Whole *whole, Part *part) {
    const CageDraft *cage = &whole->builder->cage;
    Object *mesh = builder_make_mesh(&part->vertices, whole->scene);
    if (!mesh || !object_unset(mesh, "indices"))
        return NULL;
    set_indices(mesh, "counts", &part->counts, 1);
    set_indices(mesh, "corners", &part->corners, 1);
    if (object_has(mesh, "uvs"))
        set_indices(mesh, "uv_corners", &part->uv_corners, 1);
    if (part->drawn.count < part->counts.count)
        set_indices(mesh, "faces", &part->drawn, 1);
    set_sharpness(mesh, "creases", &part->creases, "crease_sharpness", &part->crease_sharpness);
    set_sharpness(mesh, "sharp_vertices", &part->sharp_vertices, "vertex_sharpness",
                  &part->vertex_sharpness);
    if (cage->kind == CAGE_OF_POLYGONS) {
        object_unset(mesh, "normals");
        object_set_text(mesh, "subdivision", whole->has_only_triangles ? "loop" : "catmull-clark");
    }
    if (cage->tags.boundary)
        object_set_text(mesh, "boundary", cage->tags.boundary);
    if (cage->tags.linear_uvs)
        object_set_text(mesh, "linear_uvs", cage->tags.linear_uvs);
    return report_ok(whole->scene->report) ? mesh : NULL;
}

static void free_part(Part *part) {
    IndexList *const lists[] = {&part->faces,         &part->counts, &part->corners,
                                &part->uv_corners,    &part->drawn,  &part->creases,
                                &part->sharp_vertices};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        list_free(lists[i]);
    list_free(&part->crease_sharpness);
    list_free(&part->vertex_sharpness);
    builder_free(&part->vertices);
}

// The first ring shares the points on its border, and the second shapes the first. Takes over the
// list of its own faces. NULL after a report.
static Object *make_part(Whole *whole, uint32_t number, IndexList *own) {
    Part part = {number + 1, *own, {whole->builder->offset}};
    *own = (IndexList){0};
    for (size_t i = 0; i < part.faces.count; i++)
        whole->faces[part.faces.items[i]].taken_by = part.stamp;
    bool ok = true;
    for (int ring = 0; ok && ring < 2; ring++)
        ok = add_ring(whole, &part);
    if ((whole->faces_taken += part.faces.count) > whole->face_count + MOST_BORDER_FACES)
        ok = report_error(whole->scene->report, whole->scene->at,
                          "the borders between the model's materials and groups have more than %d "
                          "faces, which is too many to subdivide or displace; join some of them",
                          MOST_BORDER_FACES);
    qsort(part.faces.items, part.faces.count, sizeof(uint32_t), compare_numbers);
    for (size_t i = 0; ok && i < part.faces.count; i++)
        ok = take_face(whole, &part, &whole->faces[part.faces.items[i]]);
    Object *mesh = ok || report_no_memory(whole->scene->report) ? make_mesh(whole, &part) : NULL;
    free_part(&part);
    return mesh;
}

static bool make_parts(Whole *whole, Object **meshes) {
    uint32_t count = 0;
    for (size_t f = 0; f < whole->face_count; f++)
        count = whole->faces[f].part < count ? count : whole->faces[f].part + 1;
    IndexList *members = ARENA_NEW(&whole->arena, IndexList, count);
    bool ok = members;
    for (uint32_t f = 0; ok && f < whole->face_count; f++)
        ok = list_push(&members[whole->faces[f].part], f);
    for (uint32_t i = 0; members && i < count; i++) {
        ok = ok && (members[i].count == 0 || (meshes[i] = make_part(whole, i, &members[i])));
        list_free(&members[i]);
    }
    return ok;
}

bool cages_make_parts(MeshBuilder *builder, Scene *scene, Object **meshes) {
    Whole whole = {builder, scene};
    bool ok = list_faces(&whole) && find_joints(&whole) && find_neighbours(&whole) &&
              apply_tags(&whole) && make_parts(&whole, meshes);
    if (ok)
        warn_of_stray_creases(&whole);
    map_free(&whole.creases);
    arena_free(&whole.arena);
    return ok ? report_ok(scene->report) : report_no_memory(scene->report);
}
