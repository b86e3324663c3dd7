// A render that is split among processes, and joined where there is no scene.
//
// A finished part is a checkpoint with more chunks. They hold all that would be traced later:
//   meter    a Meter
//   guides   the denoiser's Guide for each pixel
//   glare    its Glare for each pixel, where the scene can have any
//   depth, normal and so on: the floats of that pass for each pixel
//   inputs   a PathList of the files that the scene read or named
//   record   JSON for the caller: the settings, and what a picture's metadata says
// Pixels are in the order of the tiles, and row by row in each, with zeros past the picture's edge.
#pragma once

#include "base/path.h"
#include "render/state/checkpoint.h"

typedef struct {
    double brightness, reflectance;
} Meter;

// Saves the render's share of the tiles, with the passes that its settings list. The render must
// be prepared.
bool part_save(Render *render, const char *record, const PathList *inputs, bool has_guides,
               const char *path);

typedef struct {
    Checkpoint *items; // In order, once they are read.
    size_t count;
} Parts;

// Refuses all but every finished part of one render, once each. parts_free is due either way.
bool parts_read(const char *const *paths, size_t count, Parts *parts, Report *report);
void parts_free(Parts *parts);

// Adds the files that the parts' scene read or named, on each machine that made one.
bool parts_list_inputs(const Parts *parts, PathList *inputs, Report *report);

// Fills a render that was created for a merge. The parts must have what its settings ask for.
bool parts_join(const Parts *parts, Render *render);
