// One scene, set up for each shot of a series in turn. It is read once, and built for each frame.
// Framing and exposure are settled first, from the whole series, so that they hold still and do not
// depend on which pictures a run skips.
#pragma once

#include "series/series.h"
#include "series/variants.h"

typedef struct {
    const Arguments *arguments;
    const Series *series;
    ir_context *context;
    const char *path;
    const SceneVariant *variant; // The caller may change it between shots.
    ir_scene *earlier_load;      // Of the same file, whose build it takes. May be NULL.
    bool keeps_scene;            // Even where there is only one shot.

    // The rest starts as zeros.
    ir_scene *scene; // NULL where no shot will change it.
    ir_render *render;
    const SceneVariant *built_variant;
    char *passes; // The list that the scene and the options ask for.
    long frame, builds;

    double seconds;   // The length of the animation.
    Vector low, high; // Around all the frames.
    Vector middle;    // Of the scene, in the camera's coordinates.
    Pose pose;        // The scene's own.
    bool is_framed;
    double orbit[2];          // The scene's own.
    double distance, size[2]; // That fit every view. Only an orthographic camera has a size.
    const char *metering;     // "auto" or "incident" where the exposure is locked, and else NULL.
    double exposure;
} Rig;

// Makes `render` ready to take the shot.
Outcome rig_aim(Rig *rig, Shot shot);

// Another render, of any shot, even one beyond the series. The rig must have been aimed, and its
// own render stays as it is.
Outcome rig_snapshot(Rig *rig, Shot shot, ir_render **render);

void rig_free(Rig *rig);
