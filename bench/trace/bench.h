// The parts of the benchmark of tracing. It gives up when memory is out.
#pragma once

#include "kernel/trace/ray.h"
#include "shapes.h"

typedef struct {
    Shapes shapes;
    Vec3 eye, target;
    Vec3 lamp; // Shadow rays go to a cube around it.
    double lamp_reach;
    bool is_slow; // For some tracer, so that fewer rays are recorded.
} Stage;

typedef struct {
    const char *name;
    bool (*make)(Stage *stage); // False, having said why, if its model can't be read.
    // For a scene of slivers: the same things, each turned to lie along an axis. Else NULL.
    bool (*make_aligned)(Stage *stage);
} Subject;

// The scenes of slivers.
bool make_rods(Stage *stage), make_aligned_rods(Stage *stage);
bool make_sticks(Stage *stage);
bool make_placed_sticks(Stage *stage), make_aligned_placed_sticks(Stage *stage);
bool make_truss(Stage *stage), make_aligned_truss(Stage *stage);
bool make_cables(Stage *stage), make_aligned_cables(Stage *stage);
bool make_pipes(Stage *stage), make_aligned_pipes(Stage *stage);

extern const Subject subjects[];
extern const size_t subject_count;

typedef enum { RAYS_CAMERA, RAYS_BOUNCE, RAYS_SHADOW, RAY_KINDS } RayKind;

enum { BATCH_RAYS = 1024 };

// A tracer under test. `trace` takes up to BATCH_RAYS.
typedef struct {
    void *(*start)(int threads);
    void (*build)(void *self, const Geometry *geometry, size_t vertex_count);
    size_t (*bytes)(const void *self);
    void (*trace)(void *self, RayKind kind, const Ray *rays, uint32_t count, Hit *hits);
    void (*clear)(void *self);
    void (*stop)(void *self);
} Contender;

extern const Contender irradia_contender, embree_contender, embree_splitting_contender;
extern const char embree_version[];

// Embree has several calls for camera rays: one ray at a time, and packets. Returns the name of the
// one chosen, or NULL, with nothing changed, if `call` is past the last.
const char *embree_choose_camera_call(void *self, size_t call);

typedef struct {
    RayKind kind;
    uint32_t first, count;
} Call;

// The rays of a render, and the calls in which a path tracer would trace them.
typedef struct {
    LIST(Ray) rays;
    LIST(Call) calls;
} Workload;

Workload record_workload(const Stage *stage, const Contender *contender, void *self);
void workload_free(Workload *workload);

// Whether the ray passes within rounding of an edge of the triangle that it hit. In doubles.
bool grazes_edge(const Shapes *shapes, const Ray *ray, const Hit *hit);
