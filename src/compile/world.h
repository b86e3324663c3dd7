// A snapshot of a scene as flat arrays and indices: all that the kernel reads.
//
// Its coordinates, "the world", are the scene's own less `origin`, so that floats stay precise
// however far out the scene lies.
#pragma once

#include "bvh/bvh.h"
#include "compile/camera.h"
#include "compile/light/lights.h"
#include "compile/material/materials.h"
#include "compile/settings.h"
#include "world/spectra.h"

enum { PART_HAS_EXTRAS = 1 << 0, PART_HAS_TANGENTS = 1 << 1, PART_IS_SAMPLED = 1 << 2 };

// The primitives of one shape. Offsets are added, modulo 2^32, to the number of a primitive (or,
// for the extras of triangles, of a vertex) to find its record.
typedef struct {
    uint32_t material, flags, object, first_primitive;
    uint32_t emitter_offset, extra_offset, tangent_offset, primitive_count;
} Part;

// What an instance changes about its prototype's parts.
typedef struct {
    uint32_t material; // UINT32_MAX keeps theirs.
    uint32_t object;
} Placement;

// What few vertices and spheres have.
typedef struct {
    float color[4];
    float uv2[2], padding[2];
} Extra;

typedef struct {
    float corner[3][4];
} Tangents;

typedef struct {
    uint32_t first, count;
} VertexRun;

struct World {
    Arena arena;
    Vec3 origin;
    Transform stage; // From a frame where y is up into the world's.
    Box bounds;      // Without planes. Never empty.
    Box reserved;    // Counts as part of the scene. In its own coordinates, and most often empty.
    Vec3 way_out;    // A direction that leaves every plane with a solid or medium under it, if any
                     // does.
    bool has_motion; // Of shapes.

    // Cameras, passes and the caller's rays use the scene's own coordinates, unless it is
    // normalised. Either way, this is their origin in the world, and their length of its unit.
    Vec3 user_origin;
    double user_scale;

    Geometry geometry;
    VertexRun *vertices_of; // For each prototype, without planes.
    Part *parts;
    uint32_t part_count, emitter_count, light_count, plane_triangles;
    Placement *placements;
    Extra *extras;
    Tangents *tangents;
    size_t geometry_bytes;
    Bvh bvh; // Left for the caller to build.

    Materials materials;
    // For each record: its position from 1 among the scene's "materials", or else one after them.
    uint32_t *material_ids, material_id_count;
    Lights lights;
    Spectra spectra;
    Camera camera;
    Settings settings;
};

// The scene's `file` shapes must have been read. After a failure there is nothing to free.
bool scene_compile(Scene *scene, Pool *pool, World *world);
void world_free(World *world);

// Gives it another camera, and turns an environment that follows the camera.
void world_set_camera(World *world, const Camera *camera);

static inline Vec3 world_to_user(const World *world, Vec3 point) {
    return vec3_scale(vec3_sub(point, world->user_origin), world->user_scale);
}

static inline Vec3 user_to_world(const World *world, Vec3 point) {
    return vec3_add(vec3_scale(point, 1 / world->user_scale), world->user_origin);
}
