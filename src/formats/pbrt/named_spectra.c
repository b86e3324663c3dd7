#include "formats/pbrt/named_spectra.h"

#include <string.h>

#include "compile/material/metals.h"
#include "compile/spectrum/dispersion.h"
#include "world/material_types.h"

// pbrt-v4's figures for these are from other measurements than the presets', up to 7% apart in
// reflectance. They are sampled as the presets are. Magnesia and titania are clear.
// clang-format off
static const struct {
    const char *name;
    float values[METAL_SAMPLES];
} indices[] = {
    {"metal-Ag-eta", {0.199, 0.188, 0.173, 0.173, 0.167, 0.16, 0.158, 0.152, 0.143, 0.136, 0.131,
     0.13, 0.13, 0.13, 0.13, 0.13, 0.129, 0.125, 0.121, 0.12, 0.12, 0.121, 0.124, 0.127, 0.131,
     0.134, 0.137, 0.139, 0.14, 0.14, 0.14, 0.14, 0.142, 0.145, 0.146, 0.148, 0.147, 0.146, 0.145,
     0.144, 0.143}},
    {"metal-Ag-k", {1.718, 1.838, 1.951, 2.071, 2.183, 2.283, 2.375, 2.47, 2.567, 2.659, 2.746,
     2.83, 2.918, 3.01, 3.098, 3.178, 3.258, 3.34, 3.421, 3.501, 3.58, 3.657, 3.731, 3.805, 3.881,
     3.963, 4.045, 4.129, 4.21, 4.292, 4.371, 4.449, 4.523, 4.597, 4.671, 4.745, 4.821, 4.897,
     4.975, 5.052, 5.131}},
    {"metal-Al-eta", {0.442, 0.466, 0.49, 0.515, 0.539, 0.564, 0.591, 0.618, 0.646, 0.675, 0.705,
     0.736, 0.769, 0.803, 0.839, 0.876, 0.916, 0.959, 1.004, 1.049, 1.097, 1.148, 1.197, 1.248, 1.3,
     1.357, 1.415, 1.475, 1.536, 1.599, 1.674, 1.75, 1.837, 1.927, 2.037, 2.148, 2.27, 2.393, 2.49,
     2.584, 2.665}},
    {"metal-Al-k", {4.615, 4.741, 4.861, 4.98, 5.105, 5.23, 5.348, 5.469, 5.59, 5.716, 5.839, 5.96,
     6.078, 6.199, 6.323, 6.447, 6.562, 6.687, 6.807, 6.924, 7.036, 7.146, 7.257, 7.368, 7.481,
     7.588, 7.693, 7.794, 7.9, 8.008, 8.115, 8.221, 8.312, 8.403, 8.49, 8.572, 8.594, 8.617, 8.613,
     8.604, 8.569}},
    {"metal-Au-eta", {1.688, 1.671, 1.658, 1.641, 1.628, 1.61, 1.574, 1.508, 1.419, 1.321, 1.19,
     1.02, 0.851, 0.7, 0.572, 0.473, 0.398, 0.35, 0.317, 0.287, 0.26, 0.237, 0.22, 0.206, 0.194,
     0.184, 0.175, 0.168, 0.164, 0.161, 0.16, 0.16, 0.16, 0.161, 0.163, 0.164, 0.167, 0.169, 0.172,
     0.175, 0.177}},
    {"metal-Au-k", {1.918, 1.941, 1.956, 1.959, 1.952, 1.935, 1.911, 1.879, 1.843, 1.81, 1.796,
     1.814, 1.887, 2.018, 2.184, 2.371, 2.555, 2.714, 2.837, 2.91, 2.948, 2.969, 3, 3.03, 3.06,
     3.066, 3.09, 3.138, 3.275, 3.443, 3.633, 3.818, 3.964, 4.107, 4.237, 4.365, 4.479, 4.594,
     4.701, 4.808, 4.914}},
    {"metal-Cu-eta", {1.206, 1.178, 1.175, 1.179, 1.178, 1.174, 1.171, 1.166, 1.16, 1.154, 1.148,
     1.14, 1.134, 1.127, 1.111, 1.081, 1.033, 0.958, 0.861, 0.738, 0.603, 0.473, 0.39, 0.324, 0.272,
     0.246, 0.227, 0.217, 0.212, 0.209, 0.211, 0.213, 0.215, 0.217, 0.22, 0.223, 0.23, 0.236, 0.241,
     0.247, 0.251}},
    {"metal-Cu-k", {2.094, 2.196, 2.13, 2.186, 2.248, 2.301, 2.349, 2.394, 2.436, 2.477, 2.515,
     2.547, 2.574, 2.595, 2.602, 2.593, 2.582, 2.577, 2.593, 2.638, 2.71, 2.805, 2.943, 3.09, 3.241,
     3.378, 3.511, 3.638, 3.752, 3.861, 3.962, 4.062, 4.158, 4.253, 4.345, 4.436, 4.522, 4.607,
     4.692, 4.776, 4.861}},
    {"metal-MgO-eta", {1.7674, 1.7647, 1.7622, 1.76, 1.7579, 1.7559, 1.754, 1.7524, 1.7509, 1.7494,
     1.748, 1.7466, 1.7454, 1.7443, 1.7434, 1.7424, 1.7414, 1.7405, 1.7397, 1.7389, 1.7381, 1.7373,
     1.7367, 1.7361, 1.7354, 1.7348, 1.7342, 1.7337, 1.7332, 1.7327, 1.7323, 1.7319, 1.7314, 1.7309,
     1.7305, 1.7301, 1.7298, 1.7294, 1.729, 1.7287, 1.7287}},
    {"metal-TiO2-eta", {3.599, 3.475, 3.399, 3.267, 3.29, 3.245, 3.2, 3.165, 3.13, 3.105, 3.08,
     3.055, 3.03, 3.015, 3, 2.974, 2.97, 2.955, 2.94, 2.93, 2.92, 2.91, 2.9, 2.89, 2.88, 2.875,
     2.87, 2.86, 2.85, 2.845, 2.84, 2.835, 2.83, 2.825, 2.82, 2.815, 2.81, 2.81, 2.81, 2.805, 2.8}},
    {"metal-MgO-k"},
    {"metal-TiO2-k"},
};
// clang-format on

// From pbrt's name to one of Irradia's words.
typedef struct {
    const char *name, *word;
} Alias;

static const Alias glasses[] = {
    {"glass-BK7", "bk7"},     {"glass-BAF10", "baf10"}, {"glass-FK51A", "fk51a"},
    {"glass-LASF9", "lasf9"}, {"glass-F5", "sf5"},      {"glass-F10", "sf10"},
    {"glass-F11", "sf11"},
};

static const Alias illuminants[] = {
    {"stdillum-A", "a"},     {"stdillum-D50", "d50"}, {"stdillum-D65", "d65"},
    {"stdillum-F1", "f1"},   {"stdillum-F2", "f2"},   {"stdillum-F3", "f3"},
    {"stdillum-F4", "f4"},   {"stdillum-F5", "f5"},   {"stdillum-F6", "f6"},
    {"stdillum-F7", "f7"},   {"stdillum-F8", "f8"},   {"stdillum-F9", "f9"},
    {"stdillum-F10", "f10"}, {"stdillum-F11", "f11"}, {"stdillum-F12", "f12"},
};

// The position among `words` of the name's alias, or -1.
static int find_alias(const char *name, const Alias *aliases, size_t count, const char *words) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(name, aliases[i].name) == 0)
            return param_find_word(&(Param){.words = words}, aliases[i].word);
    return -1;
}

static bool find_light(const char *name, Spd *spd) {
    int position = find_alias(name, illuminants, COUNT_OF(illuminants), ILLUMINANT_WORDS);
    if (position < 0 && strcmp(name, "illum-acesD60") != 0)
        return false;
    *spd = position < 0 ? spd_daylight(0.32168, 0.33767) : spd_illuminant(position);
    spd_scale(spd, 1 / spd_luminance(spd));
    return true;
}

static const float *find_index(const char *name) {
    const Param *presets = &material_table.types[MATERIAL_METAL].own.items[METAL_PRESET];
    const MeasuredMetal *brass = metal_preset(param_find_word(presets, "brass"));
    for (size_t i = 0; i < COUNT_OF(indices); i++)
        if (strcmp(name, indices[i].name) == 0)
            return indices[i].values;
    return strcmp(name, "metal-CuZn-eta") == 0 ? brass->eta_samples
           : strcmp(name, "metal-CuZn-k") == 0 ? brass->k_samples
                                               : NULL;
}

bool pbrt_named_spectrum(const char *name, Spd *spd) {
    int glass = find_alias(name, glasses, COUNT_OF(glasses), GLASS_WORDS);
    const float *index = find_index(name);
    if (glass < 0 && !index)
        return find_light(name, spd);
    *spd = index ? spd_from_table(index, METAL_SAMPLES) : glass_preset_index(glass);
    return true;
}

typedef struct {
    double x, y;
} Chromaticity;

static Vec3 color_of(Chromaticity c) {
    return color_from_xyz(vec3(c.x, c.y, 1 - c.x - c.y));
}

Vec3 pbrt_convert_rgb(Vec3 rgb, ColorSpace from) {
    // From SMPTE RP 431-2, ITU-R BT.2020 and SMPTE ST 2065-1.
    static const Chromaticity primaries[][3] = {
        [COLOR_SPACE_P3] = {{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}},
        [COLOR_SPACE_2020] = {{0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}},
        [COLOR_SPACE_ACES] = {{0.7347, 0.2653}, {0, 1}, {0.0001, -0.077}},
    };
    if (from == COLOR_SPACE_SRGB)
        return rgb;
    const Chromaticity *p = primaries[from];
    Transform mixing =
        transform_from_axes(color_of(p[0]), color_of(p[1]), color_of(p[2]), vec3(0, 0, 0));
    Transform unmixing = transform_inverse(&mixing);
    return transform_vector(&mixing, vec3_mul(rgb, transform_vector(&unmixing, vec3(1, 1, 1))));
}
