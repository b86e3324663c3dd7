// OpenSubdiv's limit surfaces, for C.
//
// The adapter is a module of its own, since linking with OpenSubdiv would add a tenth to the time
// that every run takes to start. It exports one table of functions.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// OpenSubdiv prints what it objects to, so this must be sound: there are faces, Loop's are
// triangles, all numbers are in range, and each crease is an edge.
typedef struct {
    bool is_loop, has_sharp_boundary_corners;
    int linear_uvs; // The position among the words of that parameter.
    uint32_t vertex_count, face_count, corner_count, crease_count, sharp_vertex_count;
    const uint32_t *counts, *corners, *creases, *sharp_vertices;
    const float *crease_sharpness, *vertex_sharpness;

    // These must outlive the surface.
    const float *vertex_values; // The position first.
    const float *corner_values; // May be NULL.
    const uint32_t *value_of_corner;
    int vertex_width, corner_width;
} LimitCage;

enum { MOST_VERTEX_VALUES = 7, MOST_CORNER_VALUES = 4 };

typedef struct {
    double vertex[MOST_VERTEX_VALUES], du[MOST_VERTEX_VALUES], dv[MOST_VERTEX_VALUES];
    double corner[MOST_CORNER_VALUES];
} LimitPoint;

typedef struct LimitSurface LimitSurface; // Any number of threads may share one.
typedef struct LimitFace LimitFace;       // A thread's view of one face at a time.

// NULL and false mean that memory is out. The free functions take NULL.
typedef struct {
    LimitSurface *(*create_surface)(const LimitCage *cage);
    void (*free_surface)(LimitSurface *surface);
    LimitFace *(*create_face)(const LimitSurface *surface);
    void (*free_face)(LimitFace *face);
    bool (*choose_face)(LimitFace *face, uint32_t number);
    // Catmull-Clark cuts any face but a quad into a quad at each corner, which `subface` chooses.
    void (*evaluate)(const LimitFace *face, uint32_t subface, double u, double v,
                     LimitPoint *point);
} SubdivisionModule;

extern __attribute__((visibility("default"))) const SubdivisionModule irradia_subdivision_1;

#ifdef __cplusplus
}
#endif
