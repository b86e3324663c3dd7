// Shows and saves developed passes, which come from a render or from a frame's bytes.
#pragma once

#include "api/render.h"

// What a render's settings say of its picture. A frame holds these bytes as they are.
typedef struct {
    int width, height;
    uint32_t passes;
    bool has_transmitted; // The film has that layer.
    Display display;
    bool auto_exposure;
    double reflectance;
    ImageFileOptions file_options;              // Without metadata.
    char denoising_error[DENOISING_ERROR_SIZE]; // Empty unless denoising failed.
} OutputSettings;

typedef struct {
    ir_context *context;
    ir_render *render; // NULL for a frame, whose passes are all there already.
    OutputSettings output;
    bool is_draft;   // It is not denoised, and has no passes that must be traced.
    PathList inputs; // The render's, or in the frame's bytes.
    json_t *metadata;
    Image images[PASS_COUNT];
} Developed;

// These three begin a public call on a render, give the picture its passes once, and end the call.
Developed picture_of_render(ir_render *render);
bool picture_develop(Developed *picture, uint32_t passes);
ir_status picture_finish(Developed *picture);

// For all passes. NULL after a report.
json_t *picture_metadata(const ir_render *render, bool is_denoised);

// Finds the pass, and checks that it can be read in that format into `size` bytes.
bool picture_check_read(const Developed *picture, const char *name, ir_format format, size_t size,
                        Pass *pass);
void picture_read(const Developed *picture, Pass pass, ir_format format, void *pixels);

void picture_save(Developed *picture, const char *path);
