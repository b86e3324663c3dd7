// Which pictures a second run leaves alone: those that are whole, and hold all that it asks for.
#pragma once

#include "output/outputs.h"
#include "series/rig.h"

// Both take those out of the outputs.

// For --skip-existing. Where there is a picture to judge, the rig is aimed at the shot. Unless
// `has_checkpoint`, it refuses to replace a picture of the same scene by one with fewer samples.
Outcome finished_drop(Rig *rig, Shot shot, bool has_checkpoint, Outputs *outputs);

// For a shot that a series' journal lists. The series' checkpoint vouches for the scene, so only
// the options are looked at.
Outcome finished_drop_listed(const Arguments *arguments, Outputs *outputs);

// Whether the file is one that an interruption left.
bool picture_was_interrupted(const char *path);
