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
    {"bump", PARAM_NUMBER, "A height map.", TEXTURED},
    {"bump_height", PARAM_NUMBER, "The height that 1 stands for, in scene units.", DEFAULT(0.01)},
    {"hide_back", PARAM_FLAG, "The camera sees through the back of the surface."},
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

static const Param conductor[] = {NESTED};

#define ROUGHNESS(initial)                                                                         \
    {                                                                                              \
        "roughness", PARAM_NUMBER, "The square root of GGX's alpha.", DEFAULT(initial), UNIT,      \
            TEXTURED                                                                               \
    }
#define ANISOTROPY                                                                                 \
    {                                                                                              \
        "anisotropy", PARAM_NUMBER,                                                                \
            "Raises alpha along the tangent to mix(alpha, 1, anisotropy^2).", UNIT, TEXTURED       \
    }
#define ANISOTROPY_ROTATION                                                                        \
    {                                                                                              \
        "anisotropy_rotation", PARAM_NUMBER, "Turns that tangent from u toward v, in degrees.",    \
            TEXTURED                                                                               \
    }
#define MULTISCATTER                                                                               \
    {                                                                                              \
        "multiscatter", PARAM_FLAG,                                                                \
            "Restores the energy that a rough surface loses to single scattering.", {              \
            1                                                                                      \
        }                                                                                          \
    }
#define THIN                                                                                       \
    { "thin", PARAM_FLAG, "The surface is a thin wall, not the boundary of a solid." }

static const Param diffuse[DIFFUSE_INPUTS] = {
    [DIFFUSE_COLOR] = {"color", PARAM_COLOR, "Its reflectance.", DEFAULT(0.8, 0.8, 0.8), UNIT,
                       TEXTURED},
};

static const Param metal[METAL_INPUTS] = {
    [METAL_COLOR] = {"color", PARAM_COLOR, "Its reflectance head-on; with a complex index, a tint.",
                     DEFAULT(1, 1, 1), UNIT, TEXTURED},
    [METAL_ROUGHNESS] = ROUGHNESS(0),
    [METAL_ANISOTROPY] = ANISOTROPY,
    [METAL_ANISOTROPY_ROTATION] = ANISOTROPY_ROTATION,
    [METAL_PRESET] = {"preset", PARAM_WORD, "A measured eta and k.",
                      .words = "none|aluminium|brass|chromium|copper|gold|iron|silver|titanium"},
    [METAL_ETA] = {"eta", PARAM_COLOR,
                   "The real part of its index of refraction, used where k is not 0.",
                   DEFAULT(1, 1, 1), NOT_NEGATIVE, TEXTURED, .is_data = true},
    [METAL_K] = {"k", PARAM_COLOR, "The imaginary part.", NOT_NEGATIVE, TEXTURED, .is_data = true},
    [METAL_MULTISCATTER] = MULTISCATTER,
};

static const Param glass[GLASS_INPUTS] = {
    [GLASS_COLOR] = {"color", PARAM_COLOR, "Tints light at each crossing.", DEFAULT(1, 1, 1), UNIT,
                     TEXTURED},
    [GLASS_IOR] = {"ior", PARAM_NUMBER, "Its index of refraction.", DEFAULT(1.5), IOR, TEXTURED},
    [GLASS_ROUGHNESS] = ROUGHNESS(0),
    [GLASS_ANISOTROPY] = ANISOTROPY,
    [GLASS_ANISOTROPY_ROTATION] = ANISOTROPY_ROTATION,
    [GLASS_THIN] = THIN,
    [GLASS_MULTISCATTER] = MULTISCATTER,
};

static const Param principled[PRINCIPLED_INPUTS] = {
    [PRINCIPLED_COLOR] = {"color", PARAM_COLOR, "The base colour.", DEFAULT(0.8, 0.8, 0.8), UNIT,
                          TEXTURED},
    [PRINCIPLED_METALLIC] = {"metallic", PARAM_NUMBER, "From dielectric to metal.", UNIT, TEXTURED},
    [PRINCIPLED_ROUGHNESS] = ROUGHNESS(0.5),
    [PRINCIPLED_IOR] = {"ior", PARAM_NUMBER, "The dielectric's index of refraction.", DEFAULT(1.5),
                        IOR, TEXTURED},
    [PRINCIPLED_SPECULAR] = {"specular", PARAM_NUMBER, "Scales the dielectric's reflection.",
                             DEFAULT(1), UNIT, TEXTURED},
    [PRINCIPLED_SPECULAR_COLOR] = {"specular_color", PARAM_COLOR, "Tints that reflection head-on.",
                                   DEFAULT(1, 1, 1), NOT_NEGATIVE, TEXTURED},
    [PRINCIPLED_ANISOTROPY] = ANISOTROPY,
    [PRINCIPLED_ANISOTROPY_ROTATION] = ANISOTROPY_ROTATION,
    [PRINCIPLED_ANISOTROPY_MAP] =
        {"anisotropy_map", PARAM_COLOR,
         "As in glTF: red and green give the tangent, and blue scales anisotropy.",
         DEFAULT(1, 0.5, 1), UNIT, TEXTURED, .is_data = true},
    [PRINCIPLED_TRANSMISSION] = {"transmission", PARAM_NUMBER, "From an opaque base to glass.",
                                 UNIT, TEXTURED},
    [PRINCIPLED_THIN] = THIN,
    [PRINCIPLED_DIFFUSE_TRANSMISSION] =
        {"diffuse_transmission", PARAM_NUMBER,
         "The share of diffuse light that leaves by the other side.", UNIT, TEXTURED},
    [PRINCIPLED_DIFFUSE_TRANSMISSION_COLOR] = {"diffuse_transmission_color", PARAM_COLOR,
                                               "The colour of that light.", DEFAULT(1, 1, 1), UNIT,
                                               TEXTURED},
    [PRINCIPLED_SUBSURFACE] = {"subsurface", PARAM_NUMBER,
                               "The share of diffuse light that spreads under the surface.", UNIT,
                               TEXTURED},
    [PRINCIPLED_SUBSURFACE_RADIUS] = {"subsurface_radius", PARAM_COLOR,
                                      "Its mean free path there, in scene units.",
                                      DEFAULT(0.05, 0.05, 0.05), NOT_NEGATIVE, TEXTURED,
                                      .is_data = true},
    [PRINCIPLED_COAT] = {"coat", PARAM_NUMBER, "The strength of a clear coat.", UNIT, TEXTURED},
    [PRINCIPLED_COAT_ROUGHNESS] = {"coat_roughness", PARAM_NUMBER, "Its roughness.", UNIT,
                                   TEXTURED},
    [PRINCIPLED_COAT_IOR] = {"coat_ior", PARAM_NUMBER, "Its index of refraction.", DEFAULT(1.5),
                             RANGE(1, 10), TEXTURED},
    [PRINCIPLED_COAT_DARKENING] =
        {"coat_darkening", PARAM_NUMBER,
         "How much reflection inside the coat deepens the base, as varnish does.", UNIT, TEXTURED},
    [PRINCIPLED_COAT_NORMAL] =
        {"coat_normal", PARAM_COLOR,
         "The coat's own normal map. Without one it follows the smooth surface.",
         DEFAULT(0.5, 0.5, 1), UNIT, TEXTURED, .is_data = true},
    [PRINCIPLED_SHEEN_COLOR] = {"sheen_color", PARAM_COLOR,
                                "The colour of fibres, as on velvet. Black is none.", UNIT,
                                TEXTURED},
    [PRINCIPLED_SHEEN_ROUGHNESS] = {"sheen_roughness", PARAM_NUMBER,
                                    "How far the sheen spreads from the rim.", DEFAULT(0.5), UNIT,
                                    TEXTURED},
    [PRINCIPLED_IRIDESCENCE] = {"iridescence", PARAM_NUMBER, "The strength of a thin film.", UNIT,
                                TEXTURED},
    [PRINCIPLED_IRIDESCENCE_IOR] = {"iridescence_ior", PARAM_NUMBER, "Its index of refraction.",
                                    DEFAULT(1.3), RANGE(1, 10), TEXTURED},
    [PRINCIPLED_IRIDESCENCE_THICKNESS] = {"iridescence_thickness", PARAM_NUMBER, "In nanometres.",
                                          DEFAULT(400), NOT_NEGATIVE, TEXTURED},
    [PRINCIPLED_MULTISCATTER] = MULTISCATTER,
    [PRINCIPLED_UNLIT] = {"unlit", PARAM_FLAG, "Shows the base colour as it is, with no shading."},
};

static const Param emissive[EMISSIVE_INPUTS] = {
    [EMISSIVE_COLOR] = {"color", PARAM_COLOR, "Its radiance, times emission if that is set.",
                        DEFAULT(1, 1, 1), NOT_NEGATIVE, TEXTURED, LIGHT},
    [EMISSIVE_STRENGTH] = {"strength", PARAM_NUMBER, "Multiplies color.", DEFAULT(1), NOT_NEGATIVE,
                           TEXTURED},
};

static const Param mix[MIX_INPUTS] = {
    [MIX_A] = {"a", PARAM_OBJECT, "The material at 0.", .kind = KIND_MATERIAL},
    [MIX_B] = {"b", PARAM_OBJECT, "The material at 1.", .kind = KIND_MATERIAL},
    [MIX_AMOUNT] = {"amount", PARAM_NUMBER, "The share of b.", DEFAULT(0.5), UNIT, TEXTURED},
};

static const Param volume[] = {
    MEDIUM,
    OUTSIDE_MEDIUM,
    {"priority", PARAM_INTEGER,
     "Where it overlaps other volumes or clear solids, the highest fills the space.", DEFAULT(0),
     RANGE(0, 100)},
};

static const ObjectType types[MATERIAL_TYPE_COUNT] = {
    [MATERIAL_PRINCIPLED] = {"principled",
                             "Layers that cover glTF's and Disney's materials.",
                             PARAMS(principled),
                             {PARAMS(solid), PARAMS(common)}},
    [MATERIAL_DIFFUSE] = {"diffuse", "Matte and opaque.", PARAMS(diffuse), {PARAMS(common)}},
    [MATERIAL_METAL] = {"metal",
                        "A conductor; a mirror at roughness 0.",
                        PARAMS(metal),
                        {PARAMS(conductor), PARAMS(common)}},
    [MATERIAL_GLASS] = {"glass",
                        "A clear or frosted dielectric.",
                        PARAMS(glass),
                        {PARAMS(solid), PARAMS(common)}},
    [MATERIAL_EMISSIVE] = {"emissive",
                           "A lamp that reflects nothing.",
                           PARAMS(emissive),
                           {PARAMS(common)}},
    [MATERIAL_MIX] = {"mix", "A blend of two materials.", PARAMS(mix), {PARAMS(common)}},
    [MATERIAL_VOLUME] = {"volume",
                         "No surface: only the boundary of a medium.",
                         {0},
                         {PARAMS(volume)}},
};

const KindTable material_table = {"material", types, COUNT_OF(types)};
