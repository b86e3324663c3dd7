#include "scene/types.h"

static const Param common[] = {
    {"color", PARAM_COLOR, "Multiplies its strength.", DEFAULT(1, 1, 1), NOT_NEGATIVE, SPECTRUM,
     LIGHT},
    {"temperature", PARAM_NUMBER, "If set, tints it as a black body, in kelvin.", DEFAULT(6500),
     RANGE(500, 100000), OPTIONAL},
    {"from", PARAM_VECTOR, "Where the light comes from.", DEFAULT(0, 1, 0)},
};

static const Param aimed[] = {
    {"at", PARAM_VECTOR, "The point that it shines toward."},
};

#define INTENSITY                                                                                  \
    { "intensity", PARAM_NUMBER, "Power for each steradian.", DEFAULT(1), NOT_NEGATIVE }
#define REACH                                                                                      \
    {                                                                                              \
        "range", PARAM_NUMBER,                                                                     \
            "If above 0, the distance by which it has faded to nothing, as in glTF.", NOT_NEGATIVE \
    }
#define IRRADIANCE                                                                                 \
    { "irradiance", PARAM_NUMBER, "On a surface that faces it.", DEFAULT(3), NOT_NEGATIVE }

static const Param point[] = {INTENSITY, REACH};

static const Param spot[] = {
    INTENSITY,
    REACH,
    {"angle", PARAM_NUMBER, "From its axis to its edge, in degrees.", DEFAULT(30),
     RANGE(0.001, 180)},
    {"inner_angle", PARAM_NUMBER, "Where it starts to fade. If unset, 0.8 of angle.", DEFAULT(24),
     RANGE(0, 180), OPTIONAL},
    {"falloff", PARAM_WORD, "The fade, over the cosine: as in pbrt, or as in glTF.",
     .words = "smoothstep|squared"},
};

static const Param directional[] = {IRRADIANCE};

static const Param sun[] = {
    IRRADIANCE,
    {"size", PARAM_NUMBER, "Its angular diameter, in degrees.", DEFAULT(0.53), RANGE(0.01, 180)},
};

static const ObjectType types[] = {
    {"point", "Shines equally in all directions.", PARAMS(point), {PARAMS(common)}},
    {"spot", "Shines in a cone.", PARAMS(spot), {PARAMS(common), PARAMS(aimed)}},
    {"directional",
     "Parallel light, with hard shadows.",
     PARAMS(directional),
     {PARAMS(common), PARAMS(aimed)}},
    {"sun", "A distant disk, with soft shadows.", PARAMS(sun), {PARAMS(common), PARAMS(aimed)}},
};

const KindTable light_table = {"light", types, COUNT_OF(types)};
