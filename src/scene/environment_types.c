#include "scene/types.h"

static const Param common[] = {
    {"strength", PARAM_COLOR, "Multiplies its radiance.", DEFAULT(1, 1, 1), NOT_NEGATIVE, SPECTRUM,
     LIGHT},
    {"rotate", PARAM_NUMBER, "Turns it about the up axis, in degrees of azimuth."},
    {"transform", PARAM_TRANSFORM, "Then turns or mirrors it in any way."},
};

static const Param constant[] = {
    {"color", PARAM_COLOR, "Its radiance.", DEFAULT(1, 1, 1), NOT_NEGATIVE, SPECTRUM, LIGHT},
};

static const Param gradient[] = {
    {"bottom", PARAM_COLOR, "Its radiance straight down.", DEFAULT(1, 1, 1), NOT_NEGATIVE},
    {"top", PARAM_COLOR, "Its radiance straight up.", DEFAULT(0.5, 0.7, 1), NOT_NEGATIVE},
};

static const Param image[] = {
    {"path", PARAM_PATH, "An image file."},
    {"data", PARAM_BYTES, "An image file's contents, in place of path."},
    {"pixels", PARAM_FLOATS, "Linear RGB from the top row down, in place of path.", NOT_NEGATIVE,
     .width = 3},
    {"width", PARAM_INTEGER, "How many of pixels make a row.", DEFAULT(1), RANGE(1, 32768)},
    {"encoding", PARAM_WORD, "Of an integer image.", .words = "srgb|linear"},
    {"mapping", PARAM_WORD,
     "equirectangular has -z in the middle and +y at the top. equal_area is pbrt-v4's square, with "
     "+z in the middle.",
     .words = "equirectangular|equal_area"},
    {"follow", PARAM_FLAG, "Turns it with the camera's azimuth, as if the model turned instead."},
};

static const Param studio[] = {
    {"follow", PARAM_FLAG,
     "Turns it with the camera's azimuth. If off, it is set up for azimuth 0.", DEFAULT(1)},
};

static const Param sky[] = {
    {"sun_elevation", PARAM_NUMBER, "In degrees above the horizon.", DEFAULT(35), RANGE(-10, 90)},
    {"sun_azimuth", PARAM_NUMBER, "In degrees from +z toward +x.", DEFAULT(60)},
    {"sun_size", PARAM_NUMBER, "Its angular diameter in degrees. 0 hides the sun.", DEFAULT(0.53),
     RANGE(0, 30)},
    {"haze", PARAM_NUMBER, "The amount of aerosol; 1 is a clear day.", DEFAULT(1), RANGE(0, 100)},
    {"ground_albedo", PARAM_COLOR, "The reflectance of the land.", DEFAULT(0.3, 0.3, 0.3), UNIT},
};

static const ObjectType types[] = {
    {"constant", "The same light from everywhere.", PARAMS(constant), {PARAMS(common)}},
    {"gradient", "A blend by (y + 1) / 2 of the direction.", PARAMS(gradient), {PARAMS(common)}},
    {"image", "A panorama.", PARAMS(image), {PARAMS(common)}},
    {"sky", "Sun and sky, from scattering in the atmosphere.", PARAMS(sky), {PARAMS(common)}},
    {"studio",
     "Soft boxes in a neutral room, for product shots.",
     PARAMS(studio),
     {PARAMS(common)}},
};

const KindTable environment_table = {"environment", types, COUNT_OF(types)};
