// What the readers of files with animations share.
#pragma once

#include "scene/scene.h"

// A file that can take other poses.
typedef struct {
    void *document; // NULL for one that holds still.
    // Moves what was read to another time, with the result of reading it at that time.
    bool (*pose)(void *document, double time);
    // The length of the animation that poses it, or 0 at rest.
    double (*seconds)(const void *document);
    void (*free)(void *document);

    // Only for a file that is read again for each pose, and else NULL.
    void (*choose_variant)(void *document, const char *interned_name); // For the next pose.
    const ObjectList *objects; // All that it refers to, which poses may add to.
} Animated;

// Sets numbers that depend on the pose, unless the user has set them since the first one.
bool animated_set(Object *object, const char *name, const double *values, size_t count,
                  bool is_first_pose);

// The same for a camera that looks down the -z of `pose`. It is aimed at the depth of the model's
// bounds, where a lens would then focus.
bool animated_aim_camera(Object *camera, const Transform *pose, Vec3 vertical, Box bounds,
                         double near, bool is_first_pose);
