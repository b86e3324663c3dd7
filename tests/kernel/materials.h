// Materials for the tests of scattering: described in plain numbers, then spread over lanes.
#pragma once

#include "check.h"
#include "kernel/bsdf/albedo.h"
#include "kernel/bsdf/bsdf.h"
#include "scene/types.h"

typedef struct {
    MaterialType type;
    float inputs[MOST_INPUTS][3];
    float wo[3], coat_normal[3];
    bool from_back;
    float outside_ior;
} Recipe;

static AlbedoTables tables;

static inline int fill_tables(__attribute__((unused)) void **state) {
    albedo_tables_fill(&tables, NEEDS_ALBEDO | USES_TANGENT | MAY_BE_CLEAR);
    return 0;
}

static inline void set_color(Recipe *recipe, int input, float red, float green, float blue) {
    memcpy(recipe->inputs[input], (float[]){red, green, blue}, sizeof recipe->inputs[input]);
}

static inline void set(Recipe *recipe, int input, float value) {
    set_color(recipe, input, value, value, value);
}

static inline void set_direction(float direction[3], float cosine, float azimuth) {
    float sine = sqrtf(1 - cosine * cosine);
    memcpy(direction, (float[]){sine * cosf(azimuth), sine * sinf(azimuth), cosine},
           3 * sizeof(float));
}

// The type's defaults, but white, and seen from some 50 degrees.
static inline Recipe white(MaterialType type) {
    Recipe recipe = {type, .coat_normal = {0, 0, 1}, .outside_ior = 1};
    Params params = material_table.types[type].own;
    for (size_t input = 0; input < params.count; input++)
        for (int i = 0; i < 3; i++)
            recipe.inputs[input][i] = (float)params.items[input].initial[i];
    set(&recipe, INPUT_COLOR, 1);
    set_direction(recipe.wo, 0.65f, 0.6f);
    return recipe;
}

// A number that is each end of its range a fifth of the time.
static inline float random_or_end(Random *random, float low, float high) {
    return fminf(fmaxf(low + (high - low) * random_between(random, -1.f / 3, 4.f / 3), low), high);
}

static inline bool random_flag(Random *random) {
    return random_bits(random) & 1;
}

static inline float random_input(Random *random, const Param *param) {
    if (param->type == PARAM_FLAG)
        return random_flag(random);
    if (param->high == 0)
        return random_or_end(random, 0, 400);
    if (param->high == 1)
        return random_or_end(random, 0, 1);
    if (param->low < 0)
        return random_or_end(random, (float)param->low, (float)param->high);
    if (random_flag(random)) // Half are everyday values, and half span the range.
        return fmaxf(random_or_end(random, 0.5f, 1) * 2 * (float)param->initial[0],
                     (float)param->low);
    float low = fmaxf((float)param->low, 1e-6f);
    float value = expf(random_or_end(random, logf(low), logf((float)param->high) - 1e-4f));
    return value < 2e-6f ? 0 : fmaxf(value, low);
}

// Any material that the parameter table allows, from any view.
static inline Recipe random_recipe(Random *random, MaterialType type) {
    Recipe recipe = white(type);
    Params params = material_table.types[type].own;
    for (size_t input = 0; input < params.count; input++) {
        const Param *param = &params.items[input];
        set(&recipe, (int)input, random_input(random, param));
        if (param->type == PARAM_COLOR && random_flag(random))
            for (int i = 1; i < 3; i++)
                recipe.inputs[input][i] = random_input(random, param);
    }
    float cosine = fmaxf(powf(random_or_end(random, 0, 1), 3), 1e-30f);
    float azimuth = random_or_end(random, 0, 2 * PI);
    set_direction(recipe.wo, cosine, azimuth);
    set_direction(recipe.coat_normal, random_or_end(random, 0.7f, 1), azimuth);
    recipe.from_back = random_flag(random);
    recipe.outside_ior = random_or_end(random, 1, 1.5f);
    return recipe;
}

static inline void put_lane(V3 *to, int lane, const float from[3]) {
    to->x[lane] = from[0];
    to->y[lane] = from[1];
    to->z[lane] = from[2];
}

// The recipes, which are of one type, are repeated to fill the lanes.
static inline Bsdf prepare(const Recipe *recipes, int count) {
    Shading at = {.albedo = &tables};
    for (int lane = 0; lane < LANES; lane++) {
        const Recipe *recipe = &recipes[lane % count];
        for (int input = 0; input < MOST_INPUTS; input++)
            put_lane(&at.inputs[input], lane, recipe->inputs[input]);
        put_lane(&at.wo, lane, recipe->wo);
        put_lane(&at.coat_normal, lane, recipe->coat_normal);
        at.from_back[lane] = -(int)recipe->from_back;
        at.outside_ior[lane] = recipe->outside_ior;
    }
    Bsdf bsdf;
    bsdf_prepare(recipes->type, &at, &bsdf);
    return bsdf;
}

// The BSDF times |wi.z|, in one channel.
static inline float value_toward(const Recipe *recipe, const float wi[3], int channel) {
    Bsdf bsdf = prepare(recipe, 1);
    return bsdf_evaluate(recipe->type, &bsdf, v3_splat(wi)).value.c[channel][0];
}

typedef struct {
    double c[CHANNELS];
} Albedo;

// The share of power that is scattered, from a rank-1 lattice of samples.
static inline Albedo albedo_of(const Recipe *recipe) {
    enum { POINTS = 4096 };
    Bsdf bsdf = prepare(recipe, 1);
    Albedo albedo = {0};
    for (int first = 0; first < POINTS; first += LANES) {
        vint i = first + lane_numbers();
        V2 u = {(to_float(i * 1571 % POINTS) + 0.5f) / POINTS,
                (to_float(i * 1397 % POINTS) + 0.5f) / POINTS};
        BsdfSample sample = bsdf_sample(recipe->type, &bsdf, (to_float(i) + 0.5f) / POINTS, u);
        FOR_CHANNELS (c)
            FOR_LANES (lane)
                albedo.c[c] += sample.weight.c[c][lane] * square(sample.eta)[lane] / POINTS;
    }
    return albedo;
}

static inline void print_recipe(const Recipe *recipe) {
    const ObjectType *type = &material_table.types[recipe->type];
    print_message("%s, wo (%g, %g, %g), from_back %d, outside_ior %g", type->name, recipe->wo[0],
                  recipe->wo[1], recipe->wo[2], recipe->from_back, recipe->outside_ior);
    for (size_t input = 0; input < type->own.count; input++)
        if (recipe->inputs[input][0] != (float)type->own.items[input].initial[0])
            print_message(", %s %g", type->own.items[input].name, recipe->inputs[input][0]);
    print_message("\n");
}

#define assert_for(recipe, condition)                                                              \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            print_recipe(recipe);                                                                  \
            fail_msg("%s", #condition);                                                            \
        }                                                                                          \
    } while (0)
