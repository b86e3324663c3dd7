// A snapshot of a scene: all that the kernel reads.
//
// Its records refer to each other by number, and hold no pointers. Every array is a row of one
// table, so sharing, freeing, measuring or uploading a world is one loop. A plain copy of a World
// is a view of it; world_hold makes that an owner.
//
// Its coordinates are the scene's own less `origin`, so that floats stay precise however far out
// the scene lies.
#pragma once

#include "bvh/bvh.h"
#include "world/camera.h"
#include "world/lights.h"
#include "world/materials.h"
#include "world/media.h"
#include "world/outline.h"
#include "world/parts.h"
#include "world/settings.h"
#include "world/spectra.h"
#include "world/splats.h"

typedef struct {
    Vec3 origin;
    Transform stage; // From a frame where y is up into the world's.
    Box bounds;      // Of what can be seen, without planes. Never empty.
    Box reserved;    // Counts as part of the scene. In its own coordinates, and most often empty.
    Vec3 way_out;    // Leaves every plane with a solid or medium under it, if any direction does.
    bool has_motion; // Of shapes.

    // Cameras, passes and the caller's rays use the scene's own coordinates, unless it is
    // normalised. Either way, this is their origin in the world, and their length of its unit.
    Vec3 user_origin;
    double user_scale;

    Geometry geometry;
    Bvh bvh;
    Splats splats;
    BUFFER(Part) parts;
    BUFFER(Placement) placements; // For each instance.
    BUFFER(PartTag) part_tags;
    BUFFER(InstanceTag) instance_tags; // The world's own, and then one for each instance.
    BUFFER(Extra) extras;
    BUFFER(Tangents) tangents;
    BUFFER(VertexRun) vertices_of;          // For each prototype, without planes.
    BUFFER(Box) vertex_boxes, sphere_boxes; // For framing: see compile/geometry/outline.h.
    Framed framed;
    uint32_t emitter_count, light_count, plane_triangles;

    Materials materials;
    Textures textures;
    Media media;
    Lights lights;
    Spectra spectra;
    Camera camera;
    Settings settings;
} World;

typedef struct {
    const char *name;
    size_t item_size;
    Buffer *buffer;
} BufferRow;

// The table: the buffers that every world has, and then one for each image.
size_t world_buffer_count(const World *world);
BufferRow world_buffer(const World *world, size_t row);

void world_hold(const World *world);
// Safe on a zeroed one, and leaves it so.
void world_release(World *world);
size_t world_bytes(const World *world);

// The same for a struct that is like one member of a world, such as `lights.lamps`.
#define world_member_hold(member, copy) buffers_hold(copy, offsetof(World, member), sizeof *(copy))
#define world_member_release(member, copy)                                                         \
    buffers_release(copy, offsetof(World, member), sizeof *(copy))
void buffers_hold(const void *copy, size_t offset, size_t size);
void buffers_release(void *copy, size_t offset, size_t size);

static inline bool world_has(const World *world, int32_t material_flags) {
    return world->materials.all_flags & material_flags;
}

static inline bool has_splats(const World *world) {
    return world->splats.placed.count > 0;
}

// For camera rays: see kernel/splat/splats.h.
static inline bool has_veils(const World *world) {
    return has_splats(world) && !world_has(world, HAS_MEDIUM);
}

static inline bool has_glowing_media(const World *world) {
    return world->media.glows.count > 0;
}

// A shadow ray must then find what is nearest: a pane would shift it, perhaps past what lies
// beyond.
static inline bool may_have_panes(const World *world) {
    return world_has(world, IS_SOLID) && !has_only_lamps(&world->lights);
}

// Whether all of its rays count as starting in the same solids and media.
static inline bool camera_is_one_point(const World *world) {
    const Camera *camera = &world->camera;
    return camera->type != CAMERA_ORTHOGRAPHIC && camera->key_count == 1 && camera->near == 0 &&
           !world->has_motion;
}

// From underneath, the shadow's ground is hidden from all rays: it has no shadow to show there, and
// would leave the model's base black.
static inline bool hides_ground(const World *world) {
    return world->camera.is_underneath && world_has(world, IS_GROUND);
}

// The material flags of the surfaces whose backs the camera does not see.
static inline int32_t hidden_backs_of(const World *world) {
    return world->settings.hide_backs ? HIDES_BACK : IS_GROUND;
}

static inline Vec3 world_to_user(const World *world, Vec3 point) {
    return vec3_scale(vec3_sub(point, world->user_origin), world->user_scale);
}

static inline Vec3 user_to_world(const World *world, Vec3 point) {
    return vec3_add(vec3_scale(point, 1 / world->user_scale), world->user_origin);
}
