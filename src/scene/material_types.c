// The parameter tables of materials. Each type's own are in its file in plugins/material/.
#include "world/material_types.h"

#include "scene/types.h"

#define IOR RANGE(0.1, 1000)

#define MEDIUM                                                                                     \
    { "medium", PARAM_OBJECT, "What fills the shape, behind the surface.", .kind = KIND_MEDIUM }
#define OUTSIDE_MEDIUM                                                                             \
    {                                                                                              \
        "outside_medium", PARAM_OBJECT,                                                            \
            "If set, what is in front of the surface, which then need not be closed.",             \
            .kind = KIND_MEDIUM                                                                    \
    }

#define NESTED                                                                                     \
    {                                                                                              \
        "nested", PARAM_FLAG,                                                                      \
            "Takes the index outside from the solid around it. If false, its own is the ratio of " \
            "the two.",                                                                            \
            DEFAULT(1)                                                                             \
    }

static const Param common[] = {
    {"emission", PARAM_COLOR, "The radiance that the surface gives off.", NOT_NEGATIVE, TEXTURED,
     LIGHT},
    {"emission_strength", PARAM_NUMBER, "Multiplies emission.", DEFAULT(1), NOT_NEGATIVE},
    {"temperature", PARAM_NUMBER, "If set, tints what it gives off as a black body, in kelvin.",
     DEFAULT(6500), RANGE(500, 100000), OPTIONAL},
    {"sides", PARAM_WORD, "Which sides give off light.", .words = "both|front|back"},
    {"alpha", PARAM_NUMBER, "The share of the surface that is there.", DEFAULT(1), UNIT, TEXTURED},
    {"alpha_cutoff", PARAM_NUMBER,
     "If set, the surface is whole where alpha reaches this, and gone elsewhere.", NOT_NEGATIVE,
     OPTIONAL},
    {"normal", PARAM_OBJECT, "A tangent-space normal map, with green along v.", TEXTURED,
     .is_data = true},
    {"normal_strength", PARAM_NUMBER, "Multiplies the normal map's slope.", DEFAULT(1)},
    {"normal_right_handed", PARAM_FLAG,
     "The normal map's green runs along normal x u, whichever way v runs, as in pbrt."},
    {"bump", PARAM_NUMBER, "A height map.", TEXTURED},
    {"bump_height", PARAM_NUMBER, "The height that 1 stands for, in scene units.", DEFAULT(0.01)},
    {"relief_on_both_sides", PARAM_FLAG,
     "What its normal and bump maps raise on the front is raised on the back too, and not hollow."},
    {"hide_back", PARAM_FLAG, "The camera sees through the back of the surface."},
    {"hide", PARAM_FLAG,
     "The camera sees through both its sides. It still shines, casts shadows and is reflected."},
    MEDIUM,
    OUTSIDE_MEDIUM,
};

static const Param solid[] = {
    {"abbe", PARAM_NUMBER,
     "If set, it disperses light: (n_d - 1) / (n_F - n_C), where n_d is ior. Lower is stronger.",
     DEFAULT(50), RANGE(1, FLT_MAX), OPTIONAL},
    {"sellmeier", PARAM_FLOATS,
     "Pairs of Sellmeier's B and C, with C in square micrometres, in place of ior.", .width = 2},
    {"preset", PARAM_WORD, "A measured index and dispersion, in place of ior.",
     .words = GLASS_WORDS},
    {"absorption_color", PARAM_COLOR,
     "What is left of white light after absorption_distance inside.", DEFAULT(1, 1, 1), UNIT,
     SPECTRUM},
    {"absorption_distance", PARAM_NUMBER, "In scene units.", DEFAULT(1), POSITIVE},
    {"priority", PARAM_INTEGER,
     "Where clear solids overlap, the highest fills the space; among equals, the last entered.",
     DEFAULT(0), RANGE(0, 100)},
    NESTED,
};

static const Param layered[] = {
    {"emission_under_coat", PARAM_FLAG, "The coat dims emission by what it reflects, as in glTF."},
    // Those of OpenPBR Surface 1.1 that are not inputs.
    {"base_weight", PARAM_NUMBER, "OpenPBR: multiplies the base colour.", DEFAULT(1), UNIT,
     TEXTURED},
    {"base_color", PARAM_COLOR, "OpenPBR: color.", DEFAULT(0.8, 0.8, 0.8), UNIT, TEXTURED},
    {"base_metalness", PARAM_NUMBER, "OpenPBR: metallic.", UNIT, TEXTURED},
    {"specular_roughness", PARAM_NUMBER, "OpenPBR: roughness.", DEFAULT(0.3), UNIT, TEXTURED},
    {"specular_ior", PARAM_NUMBER, "OpenPBR: ior.", DEFAULT(1.5), RANGE(0.1, 1000), TEXTURED},
    {"transmission_weight", PARAM_NUMBER, "OpenPBR: transmission.", UNIT, TEXTURED},
    {"transmission_depth", PARAM_NUMBER,
     "OpenPBR: how far white light goes inside to become transmission_color. At 0, that tints the "
     "surface.",
     NOT_NEGATIVE},
    {"transmission_scatter", PARAM_COLOR,
     "OpenPBR: the coefficient of scattering inside, times that depth.", NOT_NEGATIVE},
    {"transmission_scatter_anisotropy", PARAM_NUMBER,
     "OpenPBR: the mean cosine of that scattering.", RANGE(-1, 1)},
    {"transmission_dispersion_scale", PARAM_NUMBER, "OpenPBR: the strength of dispersion.", UNIT},
    {"transmission_dispersion_abbe_number", PARAM_NUMBER, "OpenPBR: abbe, at a strength of 1.",
     DEFAULT(20), RANGE(1, FLT_MAX)},
    {"subsurface_weight", PARAM_NUMBER, "OpenPBR: subsurface.", UNIT, TEXTURED},
    {"subsurface_radius_scale", PARAM_COLOR, "OpenPBR: multiplies subsurface_radius.",
     DEFAULT(1, 0.5, 0.25), NOT_NEGATIVE, TEXTURED, .is_data = true},
    {"subsurface_scatter_anisotropy", PARAM_NUMBER,
     "OpenPBR: the mean cosine of scattering under the surface.", RANGE(-1, 1)},
    {"coat_weight", PARAM_NUMBER, "OpenPBR: coat.", UNIT, TEXTURED},
    {"fuzz_color", PARAM_COLOR, "OpenPBR: the colour of the fuzz.", DEFAULT(1, 1, 1), UNIT,
     TEXTURED},
    {"fuzz_roughness", PARAM_NUMBER, "OpenPBR: from upright fibres to dust.", DEFAULT(0.5), UNIT,
     TEXTURED},
    {"thin_film_weight", PARAM_NUMBER, "OpenPBR: iridescence.", UNIT, TEXTURED},
    {"thin_film_thickness", PARAM_NUMBER, "OpenPBR: the film's thickness, in micrometres.",
     DEFAULT(0.5), RANGE(0, 1e6), TEXTURED},
    {"thin_film_ior", PARAM_NUMBER, "OpenPBR: iridescence_ior.", DEFAULT(1.4), RANGE(1, 10),
     TEXTURED},
    {"emission_luminance", PARAM_NUMBER,
     "OpenPBR: the radiance of a white emission_color. Beside lights in candelas, it is in nits.",
     NOT_NEGATIVE, TEXTURED},
    {"emission_color", PARAM_COLOR, "OpenPBR: multiplies emission_luminance.", DEFAULT(1, 1, 1),
     NOT_NEGATIVE, TEXTURED, LIGHT},
    {"geometry_opacity", PARAM_NUMBER, "OpenPBR: multiplies alpha.", DEFAULT(1), UNIT, TEXTURED},
    {"geometry_thin_walled", PARAM_FLAG, "OpenPBR: thin."},
};

static const Param immersed[] = {NESTED};

static const Param boundary[] = {
    MEDIUM,
    OUTSIDE_MEDIUM,
    {"priority", PARAM_INTEGER,
     "Where it overlaps other volumes or clear solids, the highest fills the space.", DEFAULT(0),
     RANGE(0, 100)},
};

// What a type may share with others.
#define SURFACE_PARAMS PARAMS(common)
#define IMMERSED_PARAMS PARAMS(immersed), PARAMS(common)
#define SOLID_PARAMS PARAMS(solid), PARAMS(common)
#define LAYERED_PARAMS PARAMS(layered), SOLID_PARAMS
#define BOUNDARY_PARAMS PARAMS(boundary)

// Inputs that several types have.
#define ROUGHNESS(initial)                                                                         \
    "roughness", PARAM_NUMBER, "The square root of GGX's alpha.", DEFAULT(initial), UNIT, TEXTURED
#define ANISOTROPY                                                                                 \
    "anisotropy", PARAM_NUMBER, "Raises alpha along the tangent to mix(alpha, 1, anisotropy^2).",  \
        UNIT, TEXTURED
#define ANISOTROPY_ROTATION                                                                        \
    "anisotropy_rotation", PARAM_NUMBER, "Turns that tangent from u toward v, in degrees.", TEXTURED
#define MULTISCATTER                                                                               \
    "multiscatter", PARAM_FLAG,                                                                    \
        "Restores the energy that a rough surface loses to single scattering.", DEFAULT(1)
#define THIN "thin", PARAM_FLAG, "The surface is a thin wall, not the boundary of a solid."

// Each has a spare row, since a type may have no inputs and an array cannot be empty.
#define INPUT(CONSTANT, ...)                                                                       \
    { __VA_ARGS__ }
#define MATERIAL_TYPE(NAME, name, description, shared, ...)                                        \
    static const Param name##_inputs[NAME##_INPUTS + 1] = {__VA_ARGS__};
#include "plugins/materials.h"

static const ObjectType types[MATERIAL_TYPE_COUNT] = {
#define MATERIAL_TYPE(NAME, name, description, shared, ...)                                        \
    {#name, description, {name##_inputs, NAME##_INPUTS}, {shared}},
#include "plugins/materials.h"
};

const KindTable material_table = {"material", types, COUNT_OF(types)};
