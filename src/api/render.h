#pragma once

#include <sys/stat.h>

#include "api/context.h"
#include "render/render.h"

struct ir_render {
    ir_context *context;
    Render render;
    Digest dicing_view; // What its shapes were diced for, or 0: see compile/dicing/dicing.h.
    double load_seconds, build_seconds;
    PathList inputs;                                  // That no output may replace.
    json_t *files;                                    // The paths of those that were read.
    json_t *settings, *object_names, *material_names; // For the metadata. Names may be NULL.
    json_t *record; // What the parts of a merged render say of their scene. Else NULL.
};

// One with no snapshot yet, for ir_render_destroy. NULL after a report.
ir_render *new_render(ir_context *context);

// Notes a file that the render is made from, and that it must not overwrite.
bool remember_input(ir_render *render, const char *path);
