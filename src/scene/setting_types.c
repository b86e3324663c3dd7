#include "scene/setting_types.h"

#include "scene/types.h"

const PassType pass_table[PASS_COUNT] = {
    {"color", "RGBA"}, {"noisy", "RGBA"}, {"alpha", "X"},      {"depth", "Z"},
    {"normal", "XYZ"}, {"albedo", "RGB"}, {"position", "XYZ"}, {"uv", "UV"},
    {"object", "X"},   {"material", "X"}, {"samples", "X"},
};

static const Param image[] = {
    {"size", PARAM_SIZE, "Width and height in pixels.", DEFAULT(1024, 1024), RANGE(1, 32768)},
    {"filter", PARAM_WORD, "How samples spread around a pixel. none samples centres only.",
     .words = "blackman-harris|none|box|tent|gaussian"},
    {"filter_radius", PARAM_NUMBER,
     "In pixels. If unset: 0.5 for box, 1 for tent, and 1.5 for the others.", DEFAULT(1.5),
     RANGE(0.01, 16), OPTIONAL},
    {"background", PARAM_COLOR,
     "What the camera sees behind the scene. A colour is laid in after tone mapping.", UNIT,
     .words = "env|transparent", .word_by_default = true},
    {"tonemap", PARAM_WORD, "For integer formats. none only clips and rounds, with no dither.",
     .words = "neutral|aces|agx|none"},
    {"exposure", PARAM_NUMBER,
     "In stops, for integer formats. auto meters the picture. incident meters the light that falls "
     "on the scene, and a model gets it by default.",
     DEFAULT(0), RANGE(-64, 64), .words = "auto|incident"},
    {"encoding", PARAM_WORD, "The transfer curve of integer formats.", .words = "srgb|linear"},
    {"dither", PARAM_FLAG, "Hides banding with noise of one level.", DEFAULT(1)},
    {"quality", PARAM_INTEGER, "For JPEG and WebP.", DEFAULT(92), RANGE(1, 100)},
    {"ascii", PARAM_FLAG, "Writes PPM as text."},
    {"passes", PARAM_TEXT, "What is saved besides the colour.",
     .words = "color|noisy|alpha|depth|normal|albedo|position|uv|object|material|samples"},
};

static const Param render[] = {
    {"integrator", PARAM_WORD,
     "simple is shadowless ambient and diffuse shading; reference is the plain scalar path tracer.",
     .words = "path|simple|reference"},
    {"spectral", PARAM_FLAG,
     "Traces wavelengths from 380 to 780 nm instead of red, green and blue."},
    {"spp", PARAM_INTEGER,
     "Samples for each pixel; with noise or time, the most. With none of the three set, a path "
     "tracer that is not unbiased goes to a noise target of its own instead.",
     DEFAULT(64), RANGE(1, MOST_SAMPLES)},
    {"noise", PARAM_NUMBER,
     "Pixels stop once their noise is this share of the range from black to white. 0 is no target.",
     DEFAULT(0), UNIT},
    {"time", PARAM_NUMBER, "The most seconds of tracing. 0 is no limit.", DEFAULT(0), NOT_NEGATIVE},
    {"denoise", PARAM_FLAG,
     "If unset, the path integrator denoises where Open Image Denoise is installed.", DEFAULT(1),
     OPTIONAL},
    {"bounces", PARAM_INTEGER,
     "The most scattering events on a path. If unset, only Russian roulette ends paths.",
     DEFAULT(1024), RANGE(0, 1024), OPTIONAL},
    {"seed", PARAM_INTEGER, "Chooses the noise.", DEFAULT(0), RANGE(0, 4294967295)},
    {"light_sampling", PARAM_WORD,
     "How light is found: by sampling lamps, by sampling the surface's BSDF, or both.",
     .words = "mis|light|bsdf"},
    {"light_choice", PARAM_WORD, "How one of many lamps is chosen. power is there for comparison.",
     .words = "tree|power"},
    {"unbiased", PARAM_FLAG,
     "Turns off denoise, noise, clamp, roughen, light_through_glass and smooth_terminator."},
    {"clamp", PARAM_NUMBER,
     "Firefly control: the most that one indirect sample may add to its own pixel, in multiples of "
     "the light that the camera typically sees. The rest is spread nearby. 0 is no limit.",
     DEFAULT(20), NOT_NEGATIVE},
    {"roughen", PARAM_NUMBER,
     "Firefly control: after a diffuse bounce, the least roughness of opaque surfaces that are "
     "smoother than 0.2. It blurs their caustics.",
     DEFAULT(0.45), UNIT},
    {"light_through_glass", PARAM_FLAG,
     "Lets lamps shine straight through clear glass, in place of its caustics.", DEFAULT(1)},
    {"smooth_terminator", PARAM_FLAG, "Hides the stepped shadow edge on coarse meshes.",
     DEFAULT(1)},
    {"hide_backs", PARAM_FLAG, "Obeys the hide_back of materials.", DEFAULT(1)},
    {"ambient", PARAM_NUMBER, "For simple: the light on surfaces that face away.", DEFAULT(0.3),
     UNIT},
    {"light", PARAM_VECTOR, "For simple: the direction toward the light.", DEFAULT(0, 1, 0.5)},
};

static const Param stage[] = {
    {"up", PARAM_WORD, "The axis that the camera, ground and environment take as up.",
     .words = "y|z"},
    {"ground", PARAM_WORD,
     "A floor under the lowest point. The camera sees only the shadow on it, or all of it.",
     .words = "none|shadow|plane"},
    {"ground_color", PARAM_COLOR, "The floor's reflectance.", DEFAULT(0.6, 0.6, 0.6), UNIT},
    {"normalize", PARAM_FLAG,
     "Gives cameras, passes and rays coordinates in which the scene just fits the cube from -0.5 "
     "to 0.5."},
    {"low", PARAM_VECTOR,
     "If set with high, a box that framing, the ground and normalize count as part of the scene. "
     "It holds "
     "them still through an animation.",
     OPTIONAL},
    {"high", PARAM_VECTOR, "If set, the opposite corner of that box.", OPTIONAL},
    {"medium", PARAM_OBJECT, "What fills the space around the shapes and the camera.",
     .kind = KIND_MEDIUM},
    {"medium_radius", PARAM_NUMBER,
     "How far a homogeneous one reaches from the scene's middle. auto is twice the scene's "
     "diagonal under a sky or sun, and otherwise has no end.",
     DEFAULT(1), POSITIVE, .words = "auto", .word_by_default = true},
};

const Param import_params[IMPORT_PARAM_COUNT] = {
    {"animation", PARAM_TEXT, "The name or position of the animation that poses the model."},
    {"time", PARAM_NUMBER, "Seconds into the animation, or into the first if none is named."},
    {"variant", PARAM_TEXT, "The name or position of a material variant."},
    {"scene", PARAM_TEXT, "The name or position of one of the file's scenes."},
};

static const ObjectType types[] = {
    {"image", "The picture and how it is shown.", PARAMS(image)},
    {"render", "How light is traced.", PARAMS(render)},
    {"stage", "What a model stands on, and in.", PARAMS(stage)},
    {"import", "How a model is read. Set animation and scene before loading it.",
     PARAMS(import_params)},
};

const KindTable settings_table = {"settings", types, COUNT_OF(types)};
