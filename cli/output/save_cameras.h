// The file that --save-cameras writes.
#pragma once

#include "series/rig.h"

// Aims the rig at every shot, and writes their cameras. It renders nothing.
Outcome save_cameras(Rig *rig, const char *path, bool keeps_pictures);
