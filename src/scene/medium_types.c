#include "scene/medium_types.h"

#include "base/limits.h"
#include "scene/types.h"

static const Param common[] = {
    {"scattering", PARAM_COLOR, "How often light scatters, for each unit of length.",
     DEFAULT(1, 1, 1), NOT_NEGATIVE, SPECTRUM},
    {"absorption", PARAM_COLOR, "How often it is absorbed, for each unit of length.", NOT_NEGATIVE,
     SPECTRUM},
    {"density", PARAM_NUMBER,
     "Multiplies both. auto makes a grid thick enough to see well, whatever its size and values.",
     DEFAULT(1), NOT_NEGATIVE, .words = "auto"},
    {"anisotropy", PARAM_NUMBER, "The mean cosine of scattering. Above 0, light keeps its course.",
     RANGE(-0.999, 0.999)},
    {"emission", PARAM_COLOR,
     "The radiance that it adds for each unit of length. If unset, it is white where there is a "
     "temperature or an emission grid, and else black.",
     NOT_NEGATIVE, SPECTRUM, LIGHT, OPTIONAL},
    {"emission_strength", PARAM_NUMBER,
     "Multiplies emission. auto makes a fire bright enough to see well. If unset, it is 1 where "
     "emission is set, and else auto.",
     DEFAULT(1), NOT_NEGATIVE, .words = "auto", OPTIONAL},
    {"temperature", PARAM_NUMBER, "If set, emission multiplies a black body at this many kelvin.",
     DEFAULT(1500), RANGE(0, 1000000), OPTIONAL},
    {"blackbody", PARAM_WORD,
     "How a black body brightens with heat: by Planck's law from a luminance of 1 at 1500 K, by "
     "the fourth power from 1 at 1000 K, or with its spectrum's peak held at 1.",
     .words = "planck|power|peak"},
};

static const Param grid[] = {
    {"path", PARAM_PATH, "An OpenVDB .vdb, NanoVDB .nvdb, Mitsuba .vol or NumPy .npy file."},
    {"density_grid", PARAM_TEXT, "The name of the file's grid of densities. Guessed if unset.",
     OPTIONAL},
    {"temperature_grid", PARAM_TEXT, "The name of its grid of temperatures, for fire."},
    {"emission_grid", PARAM_TEXT,
     "The name of a grid that multiplies emission. With neither this nor temperatures, the "
     "densities do."},
    {"temperature_path", PARAM_PATH, "The file with the temperatures, if it is another."},
    {"temperature_scale", PARAM_NUMBER,
     "Multiplies those to give kelvin. auto is 1 if they pass 255, or flames reach 798, and else "
     "makes the hottest 2000 K.",
     DEFAULT(1), NOT_NEGATIVE, .words = "auto", .word_by_default = true},
    {"temperature_offset", PARAM_NUMBER,
     "Is then added. If unset, it is 1100 where auto rescales them, and else 0.", OPTIONAL},
    {"voxels", PARAM_FLOATS, "Densities in place of path. x runs fastest, then y.", NOT_NEGATIVE,
     .width = 1},
    {"temperatures", PARAM_FLOATS, "The same in place of temperature_grid.", NOT_NEGATIVE,
     .width = 1},
    {"emissions", PARAM_FLOATS, "The same in place of emission_grid.", NOT_NEGATIVE, .width = 1},
    {"resolution", PARAM_TRIPLE, "How many of those there are along x, y and z.", DEFAULT(1, 1, 1),
     RANGE(1, MOST_VOXELS_ACROSS)},
    {"low", PARAM_VECTOR,
     "The corner of the box where the first voxel is. A .vdb or .nvdb file places its own.",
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
