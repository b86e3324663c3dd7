// Turns polygons, as mesh files list them, into `mesh` shapes. A reader adds faces and positions,
// then calls these in the order that they are declared, leaving out what it does not need.
//
// A zeroed MeshBuilder is an empty one. Functions that take no scene fail only for lack of memory,
// and leave the report to their caller.
#pragma once

#include "scene/scene.h"

typedef LIST(float) FloatList;
typedef LIST(uint32_t) IndexList;
typedef LIST(Vec3) PointList;

typedef enum {
    VERTEX_POSITION,
    VERTEX_NORMAL,
    VERTEX_UV,
    VERTEX_UV2,
    VERTEX_COLOR,
    VERTEX_ALPHA,
    VERTEX_ARRAYS
} VertexArray;

static inline size_t vertex_width(VertexArray array) {
    return array == VERTEX_ALPHA ? 1 : array == VERTEX_UV || array == VERTEX_UV2 ? 2 : 3;
}

// Triangles that follow each other.
typedef struct {
    uint32_t first, count;
    uint32_t part;
} Run;

// A model that is to be displaced is made of triangles as usual, and one that is to be subdivided
// keeps its polygons. Either way its parts must join: see cages.h.
typedef enum { NO_CAGE, CAGE_OF_TRIANGLES, CAGE_OF_POLYGONS } CageKind;

typedef struct {
    uint32_t ends[2]; // The same twice, for a sharp vertex.
    float sharpness;
    int line;
    uint32_t taken_by; // For cages.c.
} Crease;

// What a file says of its subdivision. Its numbers must be in range.
typedef struct {
    LIST(Crease) creases;
    IndexList holes;
    const char *boundary, *linear_uvs; // Words of those parameters, or NULL.
} CageTags;

typedef struct {
    CageKind kind;
    bool is_split; // The format repeats a vertex along a seam, so faces join by their positions.
    CageTags tags;
    IndexList joints; // The builder's indices, before any vertex was split.
} CageDraft;

typedef struct {
    Vec3 offset;                     // Is added to the positions.
    Box bounds;                      // Of what can be seen, as the file gave it.
    double diagonal;                 // Of those bounds.
    FloatList arrays[VERTEX_ARRAYS]; // Each is empty, or has an element for every vertex.
    IndexList indices;
    IndexList polygons; // The first triangle and the corner count of each that is still a fan.
    LIST(Run) runs;
    CageDraft cage;
    bool has_flawed_values, has_collapsed_faces;
} MeshBuilder;

#define NO_INDEX UINT32_MAX
#define NO_COLOR (-FLT_MAX)

static inline size_t builder_vertex_count(const MeshBuilder *builder) {
    return builder->arrays[VERTEX_POSITION].count / 3;
}

static inline Vec3 builder_position(const MeshBuilder *builder, size_t vertex) {
    return vec3_load(&builder->arrays[VERTEX_POSITION].items[3 * vertex]);
}

// Adds numbers to a list. Those that a float cannot hold become 0.
static inline bool floats_add(FloatList *list, const double *values, size_t count) {
    if (!list_reserve(list, count))
        return false;
    for (size_t i = 0; i < count; i++)
        list->items[list->count++] = fabs(values[i]) <= FLT_MAX ? (float)values[i] : 0;
    return true;
}

// Adds one normal, UV, colour or alpha to a list of those. One that is not finite becomes unknown
// as a whole, and builder_take_positions warns of it.
static inline bool builder_add_value(MeshBuilder *builder, VertexArray kind, FloatList *list,
                                     const double *values) {
    size_t width = vertex_width(kind);
    if (!list_reserve(list, width))
        return false;
    bool is_finite = true;
    for (size_t i = 0; i < width; i++)
        is_finite &= fabs(values[i]) <= FLT_MAX;
    float unknown = kind == VERTEX_COLOR ? NAN : kind == VERTEX_ALPHA ? NO_COLOR : 0;
    for (size_t i = 0; i < width; i++)
        list->items[list->count++] = is_finite ? (float)values[i] : unknown;
    builder->has_flawed_values |= !is_finite;
    return true;
}

// The same, to the builder's own list.
static inline bool builder_add_to_vertex(MeshBuilder *builder, VertexArray array,
                                         const double *values) {
    return builder_add_value(builder, array, &builder->arrays[array], values);
}

// Adds what a polygon has at its corners to a list that has an entry for each corner of each
// triangle, in the order that builder_add_face uses.
static inline bool corners_add(IndexList *list, const uint32_t *corners, size_t count) {
    if (count < 3)
        return true;
    if (list->count + 3 * count > INT32_MAX || !list_reserve(list, 3 * (count - 2)))
        return false;
    for (size_t i = 2; i < count; i++, list->count += 3) {
        uint32_t *triangle = &list->items[list->count];
        triangle[0] = corners[0];
        triangle[1] = corners[i - 1];
        triangle[2] = corners[i];
    }
    return true;
}

// Where a polygon's corner is in the fan that corners_add made of it.
static inline size_t fan_place(size_t corner) {
    return corner < 2 ? corner : 3 * (corner - 2) + 2;
}

// Fills a list with `value` until it has `count` entries.
bool indices_pad(IndexList *list, size_t count, uint32_t value);

// The faces that follow belong to this part. Parts count from 0, which is where faces start.
bool builder_begin_part(MeshBuilder *builder, uint32_t part);

// A face of fewer than three corners adds nothing.
static inline bool builder_add_face(MeshBuilder *builder, const uint32_t *corners, size_t count) {
    return (count <= 3 || (list_push(&builder->polygons, (uint32_t)(builder->indices.count / 3)) &&
                           list_push(&builder->polygons, (uint32_t)count))) &&
           corners_add(&builder->indices, corners, count);
}

// Takes over the points, and narrows them to floats around their middle if that keeps precision.
// Those that are not finite are left out with their faces, after a warning; it is an error if that
// leaves nothing. Unused vertices and faces with no area do not count towards the bounds. Faces
// must use only points that there are.
bool builder_take_positions(MeshBuilder *builder, PointList *points, Scene *scene);

// Replaces the fans with triangles that cover exactly each polygon, and reorders the lists that
// corners_add filled alongside. An empty list is left alone, and so is a cage of polygons.
bool builder_triangulate(MeshBuilder *builder, IndexList *lists, size_t list_count);

// Drops normals that are all zero, as some programs write for "none". False if there are none now.
bool builder_keep_normals(MeshBuilder *builder);

#define GROUP_FLAT 0u
#define GROUP_BY_ANGLE UINT32_MAX

// Makes normals, splitting vertices along hard edges. `groups` has a number for each triangle, and
// an edge is soft between equal ones. Where it is NULL, all are GROUP_BY_ANGLE. A cage of
// polygons needs none.
bool builder_smooth(MeshBuilder *builder, const uint32_t *groups);

// Gives each corner the element of `values` that `corners` picks, splitting the vertices whose
// corners differ. NO_INDEX keeps what the vertex has, or zeros, or an alpha of 1. No `corners`
// changes nothing.
bool builder_attach(MeshBuilder *builder, VertexArray array, const FloatList *values,
                    const IndexList *corners);

// Appends a copy of a vertex.
bool builder_copy_vertex(MeshBuilder *to, const MeshBuilder *from, uint32_t vertex);

// Hands the arrays over to a new `mesh`, whatever the parts. NULL after a report.
Object *builder_make_mesh(MeshBuilder *builder, Scene *scene);

// Makes a `mesh` of each part that has triangles. The other entries of `meshes` are left alone.
bool builder_make_parts(MeshBuilder *builder, Scene *scene, Object **meshes);

// Hands the vertices, of which there must be some, over to a new `spheres` whose radius nearly
// closes the gaps between them. NULL after a report.
Object *builder_make_cloud(MeshBuilder *builder, Scene *scene);

void builder_free(MeshBuilder *builder);

// Gives back the memory past `size`, which a list does not use.
void *builder_shrink(void *memory, size_t size);

// Makes vertex colours linear. They are sRGB in every format, but white is 1, 255 or 65535, often
// whatever their declared type. It is taken as the least of those that holds them all, and that is
// no less than `least_white`. NO_COLOR becomes white, and NaN the colour before it.
void colors_decode(FloatList *colors, float least_white);

// Brings opacities to the range from 0 to 1, where their top is found as that of colours is. It
// empties a list that is opaque everywhere, or clear everywhere, as exporters write for "none".
void alphas_decode(FloatList *alphas);
