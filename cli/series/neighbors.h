// The shots that a shot's optical flow leads to.
#pragma once

#include "output/outputs.h"
#include "series/rig.h"

// Gives the rig's render, which is aimed at the shot, those that its passes and outputs need.
Outcome neighbors_attach(Rig *rig, Shot shot, const Outputs *outputs);
