// Embree, with its default settings, or else the high-quality build, which splits triangles. It
// takes one ray at a time, as renderers commonly call it, and camera rays in packets too.
#include <stdatomic.h>
#include <stdio.h>

#if EMBREE_MAJOR >= 4
#include <embree4/rtcore.h>
#define intersect(scene, ray) rtcIntersect1(scene, ray, NULL)
#define occluded(scene, ray) rtcOccluded1(scene, ray, NULL)
#define intersect_packet(width, valid, scene, packet, is_coherent)                                 \
    rtcIntersect##width(                                                                           \
        valid, scene, packet,                                                                      \
        &(struct RTCIntersectArguments){.flags = (is_coherent) ? RTC_RAY_QUERY_FLAG_COHERENT : 0,  \
                                        .feature_mask = RTC_FEATURE_FLAG_ALL})
#else
#include <embree3/rtcore.h>
#define CONTEXT (&(struct RTCIntersectContext){.instID = {RTC_INVALID_GEOMETRY_ID}})
#define intersect(scene, ray) rtcIntersect1(scene, CONTEXT, ray)
#define occluded(scene, ray) rtcOccluded1(scene, CONTEXT, ray)
#define intersect_packet(width, valid, scene, packet, is_coherent)                                 \
    rtcIntersect##width(valid, scene,                                                              \
                        &(struct RTCIntersectContext){                                             \
                            .flags = (is_coherent) ? RTC_INTERSECT_CONTEXT_FLAG_COHERENT : 0,      \
                            .instID = {RTC_INVALID_GEOMETRY_ID}},                                  \
                        packet)
#endif

#include "bench.h"

const char embree_version[] = RTC_VERSION_STRING;

enum { ID_TRIANGLES, ID_SPHERES, ID_FIRST_INSTANCE };

enum { WIDEST_PACKET = 16 };

static const struct {
    const char *name;
    uint32_t width;
    bool is_coherent;
} camera_calls[] = {{"rtcIntersect1", 1},
                    {"rtcIntersect8", 8},
                    {"rtcIntersect8, coherent", 8, true},
                    {"rtcIntersect16", 16},
                    {"rtcIntersect16, coherent", 16, true}};

typedef struct {
    RTCDevice device;
    size_t camera_call;
    enum RTCBuildQuality quality;
    LIST(RTCScene) scenes; // One for each prototype.
    const Geometry *geometry;
    size_t vertex_count;
    atomic_long bytes;
} Peer;

static bool count_bytes(void *self, ssize_t bytes, bool is_after) {
    (void)is_after;
    ((Peer *)self)->bytes += bytes;
    return true;
}

static void *start(int threads) {
    char settings[32];
    snprintf(settings, sizeof settings, "threads=%d", threads);
    Peer *peer = calloc(1, sizeof *peer);
    if (!peer || !(peer->device = rtcNewDevice(settings)))
        abort();
    rtcSetDeviceMemoryMonitorFunction(peer->device, count_bytes, peer);
    peer->quality = RTC_BUILD_QUALITY_MEDIUM;
    return peer;
}

static void *start_splitting(int threads) {
    Peer *peer = start(threads);
    peer->quality = RTC_BUILD_QUALITY_HIGH;
    return peer;
}

static void attach(RTCScene scene, RTCGeometry shape, unsigned id) {
    rtcCommitGeometry(shape);
    rtcAttachGeometryByID(scene, shape, id);
    rtcReleaseGeometry(shape);
}

static RTCScene make_scene(const Peer *peer, const Prototype *prototype) {
    const Geometry *geometry = peer->geometry;
    RTCScene scene = rtcNewScene(peer->device);
    rtcSetSceneBuildQuality(scene, peer->quality);
    if (prototype->triangle_count > 0) {
        const Triangle *triangles = geometry->triangles.items + prototype->first_triangle;
        RTCGeometry mesh = rtcNewGeometry(peer->device, RTC_GEOMETRY_TYPE_TRIANGLE);
        rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                   geometry->vertices.items, 0, sizeof(Vertex), peer->vertex_count);
        rtcSetSharedGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, triangles, 0,
                                   sizeof(Triangle), prototype->triangle_count);
        attach(scene, mesh, ID_TRIANGLES);
    }
    if (prototype->sphere_count > 0) {
        RTCGeometry points = rtcNewGeometry(peer->device, RTC_GEOMETRY_TYPE_SPHERE_POINT);
        rtcSetSharedGeometryBuffer(points, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT4,
                                   geometry->spheres.items + prototype->first_sphere, 0,
                                   sizeof(Sphere), prototype->sphere_count);
        attach(scene, points, ID_SPHERES);
    }
    return scene;
}

static void build(void *self, const Geometry *geometry, size_t vertex_count) {
    Peer *peer = self;
    peer->vertex_count = vertex_count;
    peer->geometry = geometry;
    for (uint32_t i = 0; i < geometry->prototypes.count; i++) {
        must_push(&peer->scenes, make_scene(peer, &geometry->prototypes.items[i]));
        if (i > 0)
            rtcCommitScene(peer->scenes.items[i]);
    }
    if (peer->scenes.count == 0)
        abort();
    for (uint32_t i = 0; i < geometry->instances.count; i++) {
        const Instance *instance = &geometry->instances.items[i];
        RTCGeometry placed = rtcNewGeometry(peer->device, RTC_GEOMETRY_TYPE_INSTANCE);
        rtcSetGeometryInstancedScene(placed, peer->scenes.items[instance->prototype]);
        rtcSetGeometryTransform(placed, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR,
                                &geometry->keys.items[instance->first_key]);
        attach(peer->scenes.items[0], placed, ID_FIRST_INSTANCE + i);
    }
    rtcCommitScene(peer->scenes.items[0]);
}

static size_t bytes(const void *self) {
    return (size_t)((const Peer *)self)->bytes;
}

static Hit convert_hit(const Geometry *geometry, float t, const struct RTCHit *found) {
    Hit hit = {t, found->u, found->v, NO_PRIMITIVE, NO_INSTANCE};
    if (found->geomID == RTC_INVALID_GEOMETRY_ID)
        return hit;
    const Prototype *prototype = geometry->prototypes.items;
    if (found->instID[0] != RTC_INVALID_GEOMETRY_ID) {
        hit.instance = found->instID[0] - ID_FIRST_INSTANCE;
        prototype += geometry->instances.items[hit.instance].prototype;
    }
    hit.primitive = found->primID + (found->geomID == ID_TRIANGLES
                                         ? prototype->first_triangle
                                         : geometry->triangles.count + prototype->first_sphere);
    return hit;
}

// Inlined, so that `width` is a constant.
static inline __attribute__((always_inline)) void
trace_packet(const Peer *peer, uint32_t width, const Ray *rays, uint32_t count, Hit *hits) {
    union {
        struct RTCRayHit8 of_8;
        struct RTCRayHit16 of_16;
    } packet;
#define FIELD(name) (width == 8 ? packet.of_8.name : packet.of_16.name)
    _Alignas(64) int valid[WIDEST_PACKET];
    for (uint32_t i = 0; i < width; i++) {
        const Ray *ray = &rays[i < count ? i : 0];
        valid[i] = i < count ? -1 : 0;
        FIELD(ray.org_x)[i] = ray->origin[0];
        FIELD(ray.org_y)[i] = ray->origin[1];
        FIELD(ray.org_z)[i] = ray->origin[2];
        FIELD(ray.dir_x)[i] = ray->direction[0];
        FIELD(ray.dir_y)[i] = ray->direction[1];
        FIELD(ray.dir_z)[i] = ray->direction[2];
        FIELD(ray.tnear)[i] = FIELD(ray.time)[i] = 0;
        FIELD(ray.tfar)[i] = ray->t_max;
        FIELD(ray.mask)[i] = ~0u;
        FIELD(ray.flags)[i] = 0;
        FIELD(hit.geomID)[i] = FIELD(hit.instID[0])[i] = RTC_INVALID_GEOMETRY_ID;
    }
    bool is_coherent = camera_calls[peer->camera_call].is_coherent;
    if (width == 8)
        intersect_packet(8, valid, peer->scenes.items[0], &packet.of_8, is_coherent);
    else
        intersect_packet(16, valid, peer->scenes.items[0], &packet.of_16, is_coherent);
    for (uint32_t i = 0; i < width && i < count; i++) {
        struct RTCHit found = {.u = FIELD(hit.u)[i],
                               .v = FIELD(hit.v)[i],
                               .primID = FIELD(hit.primID)[i],
                               .geomID = FIELD(hit.geomID)[i],
                               .instID = {FIELD(hit.instID[0])[i]}};
        hits[i] = convert_hit(peer->geometry, FIELD(ray.tfar)[i], &found);
    }
#undef FIELD
}

static void trace_singly(const Peer *peer, RayKind kind, const Ray *rays, uint32_t count,
                         Hit *hits) {
    for (uint32_t i = 0; i < count; i++) {
        const float *o = rays[i].origin, *d = rays[i].direction;
        struct RTCRayHit query;
        query.ray = (struct RTCRay){o[0], o[1], o[2], 0, d[0], d[1], d[2], 0, rays[i].t_max, ~0u};
        if (kind == RAYS_SHADOW) {
            occluded(peer->scenes.items[0], &query.ray);
            hits[i].primitive = query.ray.tfar < 0 ? 0 : NO_PRIMITIVE;
        } else {
            query.hit.geomID = query.hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
            intersect(peer->scenes.items[0], &query);
            hits[i] = convert_hit(peer->geometry, query.ray.tfar, &query.hit);
        }
    }
}

static void trace(void *self, RayKind kind, const Ray *rays, uint32_t count, Hit *hits) {
    const Peer *peer = self;
    uint32_t width = kind == RAYS_CAMERA ? camera_calls[peer->camera_call].width : 1;
    if (width == 8)
        for (uint32_t i = 0; i < count; i += 8)
            trace_packet(peer, 8, rays + i, count - i, hits + i);
    else if (width == 16)
        for (uint32_t i = 0; i < count; i += 16)
            trace_packet(peer, 16, rays + i, count - i, hits + i);
    else
        trace_singly(peer, kind, rays, count, hits);
}

const char *embree_choose_camera_call(void *self, size_t call) {
    if (call >= COUNT_OF(camera_calls))
        return NULL;
    ((Peer *)self)->camera_call = call;
    return camera_calls[call].name;
}

static void clear(void *self) {
    Peer *peer = self;
    for (size_t i = 0; i < peer->scenes.count; i++)
        rtcReleaseScene(peer->scenes.items[i]);
    list_free(&peer->scenes);
}

static void stop(void *self) {
    rtcReleaseDevice(((Peer *)self)->device);
    free(self);
}

const Contender embree_contender = {start, build, bytes, trace, clear, stop};
const Contender embree_splitting_contender = {start_splitting, build, bytes, trace, clear, stop};
