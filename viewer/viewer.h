// The viewer's state. input.c changes it, and main.c renders and shows it.
#pragma once

#include "viewed_scene.h"
#include "window.h"

// How far the picture has come since the camera or scene last changed.
typedef enum {
    STAGE_STALE,     // Next: one sample, at a size that keeps up with the mouse.
    STAGE_PREVIEWED, // Next, once the camera rests: one sample at full size.
    STAGE_REFINING,
    STAGE_FINISHED
} Stage;

typedef struct {
    const Arguments *arguments;
    const Series *series;
    ir_context *context;
    ViewedScene viewed;
    Window window;

    // What the user has chosen. It outlasts a reload.
    Orbit orbit;
    bool has_moved, has_exposure;
    double exposure;
    const char *pass;
    SceneVariants variants; // That the one on show comes from: the options', or else the file's.
    const SceneVariant *variant;

    Stage stage;
    double fraction;      // Of the work done.
    double preview_scale; // Of the full size.
    double stage_began, slice_began, files_checked;
    char *error; // Why the files' latest state is not on show, or NULL.
    bool wants_picture, wants_reload, wants_next_variant, wants_save, wants_to_quit;
} Viewer;

// Handles all waiting events, after waiting that long for the first.
void viewer_take_input(Viewer *viewer, double seconds);

// Whether the user is waiting for an answer. It calls nothing in the library.
bool input_is_waiting(void);

extern const char viewer_keys[];
