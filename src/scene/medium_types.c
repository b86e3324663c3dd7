#include "scene/medium_types.h"

#include "base/limits.h"
#include "scene/types.h"

static const Param common[] = {
    {"scattering", PARAM_COLOR, "How often light scatters, for each unit of length.",
     DEFAULT(1, 1, 1), NOT_NEGATIVE, SPECTRUM},
    {"absorption", PARAM_COLOR, "How often it is absorbed, for each unit of length.", NOT_NEGATIVE,
     SPECTRUM},
    {"density", PARAM_NUMBER, "Multiplies both.", DEFAULT(1), NOT_NEGATIVE},
    {"anisotropy", PARAM_NUMBER, "The mean cosine of scattering. Above 0, light keeps its course.",
     RANGE(-0.999, 0.999)},
};

static const Param grid[] = {
    {"path", PARAM_PATH, "A Mitsuba .vol or NumPy .npy file."},
    {"voxels", PARAM_FLOATS, "Densities in place of path. x runs fastest, then y.", NOT_NEGATIVE,
     .width = 1},
    {"resolution", PARAM_TRIPLE, "How many of those there are along x, y and z.", DEFAULT(1, 1, 1),
     RANGE(1, MOST_VOXELS_ACROSS)},
    {"low", PARAM_VECTOR, "The corner of the box where the first voxel is.",
     DEFAULT(-0.5, -0.5, -0.5)},
    {"high", PARAM_VECTOR, "The opposite corner.", DEFAULT(0.5, 0.5, 0.5)},
    {"transform", PARAM_TRANSFORM, "Places the box in the scene."},
    {"follow_file", PARAM_FLAG, "In a file that is placed, the box goes wherever the file does."},
    {"edge", PARAM_WORD,
     "Past the centres of the outer voxels, their density holds, or fades toward empty neighbours.",
     .words = "hold|fade"},
};

static const ObjectType types[] = {
    [MEDIUM_HOMOGENEOUS] = {"homogeneous", "The same everywhere.", {0}, {PARAMS(common)}},
    [MEDIUM_GRID] = {"grid",
                     "Its density is multiplied by a box of voxels, and is 0 outside it.",
                     PARAMS(grid),
                     {PARAMS(common)}},
};

const KindTable medium_table = {"medium", types, COUNT_OF(types)};
