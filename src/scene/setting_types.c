#include "scene/setting_types.h"

#include "scene/scene.h"
#include "scene/types.h"

const PassType pass_table[PASS_COUNT] = {
    {"color", "RGBA"},  {"noisy", "RGBA"}, {"alpha", "X"},          {"depth", "Z"},
    {"normal", "XYZ"},  {"albedo", "RGB"}, {"position", "XYZ"},     {"uv", "UV"},
    {"object", "X"},    {"material", "X"}, {"samples", "X"},        {"roughness", "X"},
    {"metalness", "X"}, {"flow", "UV"},    {"backward_flow", "UV"},
};

#define QUOTED(text) #text
#define TEXT_OF(number) QUOTED(number)

// clang-format off
#define USUAL_RADII TEXT_OF(BOX_FILTER_RADIUS) " for box, " TEXT_OF(TENT_FILTER_RADIUS) \
    " for tent, and " TEXT_OF(SMOOTH_FILTER_RADIUS) " for the others."
// clang-format on

static const Param image[] = {
    {"size", PARAM_SIZE, "Width and height in pixels.", DEFAULT(1024, 1024), RANGE(1, 32768)},
    {"filter", PARAM_WORD, "How samples spread around a pixel. none samples centres only.",
     .words = "blackman-harris|none|box|tent|gaussian",
     OPTIONS({"Sampling", "--filter", "NAME", .unsets = "filter_radius|filter_sigma"})},
    {"filter_radius", PARAM_NUMBER, "In pixels. If unset: " USUAL_RADII,
     DEFAULT(SMOOTH_FILTER_RADIUS), RANGE(0.01, 16), OPTIONAL},
    {"filter_sigma", PARAM_NUMBER,
     "The gaussian's standard deviation, in pixels. If unset, a third of its radius.", DEFAULT(0.5),
     RANGE(0.001, 1000), OPTIONAL},
    {"background", PARAM_COLOR,
     "What the camera sees behind the scene. A colour is laid in after tone mapping.", UNIT,
     .words = "env|transparent", .word_by_default = true, .merge_may_change = true,
     OPTIONS({"Light and backdrop", "--background", "WHAT", "env, transparent or R,G,B"})},
    {"tonemap", PARAM_WORD, "For integer formats. none only clips and rounds, with no dither.",
     .words = "neutral|aces|agx|none", DISPLAY, OPTIONS({"Output", "--tonemap", "NAME"})},
    {"exposure", PARAM_NUMBER,
     "In stops, for integer formats. auto meters the picture. incident meters the light that falls "
     "on the scene, and a model gets it by default.",
     DEFAULT(0), RANGE(-64, 64), .words = "auto|incident", DISPLAY,
     OPTIONS({"Output", "--exposure", "STOPS|auto",
              "brighten or darken integer formats; or incident"})},
    {"white_balance", PARAM_NUMBER,
     "For integer formats. If set, light of this temperature comes out white. In kelvin.",
     DEFAULT(6500), RANGE(2000, 100000), OPTIONAL, DISPLAY,
     OPTIONS({"Output", "--white-balance", "KELVIN", "show light of this temperature as white"})},
    {"encoding", PARAM_WORD, "The transfer curve of integer formats.", .words = "srgb|linear",
     DISPLAY},
    {"dither", PARAM_FLAG, "Hides banding with noise of one level.", DEFAULT(1), DISPLAY},
    {"quality", PARAM_INTEGER, "For JPEG and WebP.", DEFAULT(DEFAULT_IMAGE_QUALITY), RANGE(1, 100),
     DISPLAY, OPTIONS({"Output", "--quality", "N", "for JPEG and WebP, in percent"})},
    {"ascii", PARAM_FLAG, "Writes PPM as text.", DISPLAY,
     OPTIONS({"Output", "--ascii", NULL, "write PPM as text"})},
    {"passes", PARAM_TEXT, "What is saved besides the colour.",
     .words = "color|noisy|alpha|depth|normal|albedo|position|uv|object|material|samples|"
              "roughness|metalness|flow|backward_flow",
     DISPLAY,
     OPTIONS({"Output", "--passes", "LIST",
              "such as depth,normal: layers of an EXR, or files named by {pass}"})},
};

static const Param render[] = {
#define SETTING(type, field, ...) {__VA_ARGS__},
#define CUSTOM_SETTING(...) {__VA_ARGS__},
#include "world/render_settings.h"
};

static const Param stage[] = {
    {"up", PARAM_WORD, "The axis that the camera, ground and environment take as up.",
     .words = "y|z", OPTIONS({"Camera", "--up", "y|z", "the scene's up axis"})},
    {"ground", PARAM_WORD,
     "A floor under the lowest point. The camera sees only the shadow on it, or all of it. "
     "auto is a plane where the background is black, and else none.",
     .words = "none|shadow|plane|auto", OPTIONS({"Light and backdrop", "--ground", "WHAT"})},
    {"ground_color", PARAM_COLOR, "The floor's reflectance.", DEFAULT(0.6, 0.6, 0.6), UNIT},
    {"normalize", PARAM_FLAG,
     "Gives cameras, passes and rays coordinates in which the scene just fits the cube from -0.5 "
     "to 0.5."},
    {"low", PARAM_VECTOR,
     "If set with high, a box that framing, the ground and normalize count as part of the scene. "
     "It holds them still through an animation.",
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
    {"animation", PARAM_TEXT, "The name or position of the animation that poses the model.",
     OPTIONS({"Scene", "--animation", "NAME", "pose the model by this animation"})},
    {"time", PARAM_NUMBER, "Seconds into the animation, or into the first if none is named."},
    {"variant", PARAM_TEXT, "The name or position of one of the file's variants.",
     OPTIONS({"Scene", "--variant", "NAME|all", "use this variant, or render each as {variant}"})},
    {"scene", PARAM_TEXT, "The name or position of one of the file's scenes."},
    {"subdivide", PARAM_WORD,
     "If set, the scheme that smooths the model's meshes. auto is Loop for triangles, and else "
     "Catmull-Clark.",
     .words = "auto|catmull-clark|loop|none", OPTIONAL,
     OPTIONS({"Scene", "--subdivide", "SCHEME"})},
};

static const ObjectType types[] = {
    {"image", "The picture and how it is shown.", PARAMS(image)},
    {"render", "How light is traced.", PARAMS(render)},
    {"stage", "What a model stands on, and in.", PARAMS(stage)},
    {"import", "How a model is read. Set animation, scene and subdivide before loading it.",
     PARAMS(import_params)},
};

const KindTable settings_table = {"settings", types, COUNT_OF(types)};

Ground scene_ground(const Scene *scene) {
    const Object *backdrop = scene->slots[SLOT_IMAGE];
    Ground ground = object_word(scene->slots[SLOT_STAGE], "ground");
    if (ground != GROUND_AUTO)
        return ground;
    bool is_black = object_word(backdrop, "background") == BACKGROUND_COLOR &&
                    vec3_largest(object_vec3(backdrop, "background")) == 0;
    return is_black ? GROUND_PLANE : GROUND_NONE;
}
