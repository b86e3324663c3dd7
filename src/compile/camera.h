// The compiled camera, and how it is placed when the scene does not say.
#pragma once

#include "compile/geometry/affine.h"
#include "compile/settings.h"
#include "scene/camera_types.h"

// In camera space x is right, y is up, and the camera looks along -z.
typedef struct {
    CameraType type;
    // The picture's edges: on the plane at distance 1 for perspective, else in scene units.
    float left, right, bottom, top;
    float lens_radius, focus_distance, near;
    uint32_t key_count; // More than 1 for a camera that moves, as with an Instance.
    Affine keys[MOST_MOTION_KEYS];
    bool is_framed;     // Placed automatically, with the whole scene in view.
    bool is_underneath; // It could see a ground only from below.
    Vec3 from, at, up;  // These and the pose are in the user's coordinates, for reports.
    Transform pose;
} Camera;

typedef struct World World;

// The geometry of `world` must be ready, since framing looks at it. The settings give the aspect.
bool camera_compile(const Object *object, const World *world, const Settings *settings,
                    Camera *camera);

// Whether they would take the same picture.
bool camera_equal(const Camera *a, const Camera *b);
