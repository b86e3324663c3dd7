#include "formats/pbrt/media.h"

#include <string.h>

#include "base/limits.h"
#include "formats/pbrt/spectra.h"
#include "voxels/volume_file.h"

static Input read_coefficient(const Statement *statement, const char *name, Input fallback) {
    const Parameter *parameter = statement_find(statement, name);
    if (parameter &&
        (parameter->declared == DECLARED_NUMBERS || parameter->declared == DECLARED_RGB))
        for (size_t i = 0; i < parameter->count; i++)
            if (parameter->numbers[i] < 0)
                statement_refuse(statement, parameter, "0 or more");
    return parameter ? pbrt_ratio(statement, parameter) : fallback;
}

Coefficients pbrt_coefficients(const Statement *statement, Coefficients fallback) {
    return (Coefficients){read_coefficient(statement, "sigma_s", fallback.scattering),
                          read_coefficient(statement, "sigma_a", fallback.absorption)};
}

static void set_coefficients(Object *medium, Coefficients sigma) {
    input_set(medium, "scattering", sigma.scattering);
    input_set(medium, "absorption", sigma.absorption);
}

// Returns the absorption.
static Input fill_coefficients(const Statement *statement, Object *medium) {
    Coefficients fallback = statement->pbrt->is_v3
                                ? pbrt_whole_milk()
                                : (Coefficients){input_number(1), input_number(1)};
    pbrt_preset(statement, "preset", &fallback);
    Coefficients sigma = pbrt_coefficients(statement, fallback);
    set_coefficients(medium, sigma);
    return sigma.absorption;
}

// In pbrt a medium gives off as much as it absorbs, times the radiance of "Le" or of a black body.
static void set_emission(const Statement *statement, Object *medium, Input absorption, bool is_hot,
                         double strength) {
    Pbrt *pbrt = statement->pbrt;
    if (!is_hot && !statement_find(statement, "Le"))
        return;
    // pbrt does not scale a medium's black body as it does its lights, and its film gives an even
    // spectrum of 1 the area under the curve of luminance.
    const double even_luminance = 106.857;
    Input light = is_hot ? input_number(even_luminance) : pbrt_emission(statement, "Le");
    input_set(medium, "emission", input_times(pbrt->scene, light, input_color(absorption.value)));
    object_set_number(medium, "emission_strength",
                      strength * statement_number(statement, "scale", 1));
    if (!is_hot)
        return;
    double scale = statement_number(statement, "temperaturescale", 1);
    double offset = statement_number(
        statement, statement_either(statement, "temperatureoffset", "temperaturecutoff"), 0);
    object_set_text(medium, "blackbody", "peak");
    object_set_number(medium, "temperature_scale", scale);
    object_set_number(medium, "temperature_offset", -offset * scale);
}

static void fill_homogeneous(const Statement *statement, Object *medium) {
    set_emission(statement, medium, fill_coefficients(statement, medium), false,
                 statement_number(statement, "Lescale", 1));
}

static void place_grid(const Statement *statement, Object *medium) {
    object_set_transform(medium, "transform", statement->motion.at[0]);
    if (!statement->pbrt->import->is_whole_scene)
        object_set_number(medium, "follow_file", true);
}

// Returns how many voxels there are.
static size_t set_box(const Statement *statement, Object *medium) {
    Vec3 size;
    for (int i = 0; i < 3; i++)
        size.axis[i] = statement_integer(statement, (const char *[]){"nx", "ny", "nz"}[i], 1, 1,
                                         MOST_VOXELS_ACROSS);
    object_set_vec3(medium, "resolution", size);
    object_set_vec3(medium, "low", statement_vec3(statement, "p0", vec3(0, 0, 0)));
    object_set_vec3(medium, "high", statement_vec3(statement, "p1", vec3(1, 1, 1)));
    object_set_text(medium, "edge", "fade");
    place_grid(statement, medium);
    return (size_t)(size.x * size.y * size.z);
}

// `width` numbers for each voxel. NULL where the parameter is absent, and after an error.
static const double *read_voxels(const Statement *statement, const char *name, size_t count,
                                 size_t width) {
    const Parameter *p = statement_find(statement, name);
    if (!p)
        return NULL;
    bool fits =
        p->declared == (width == 1 ? DECLARED_NUMBERS : DECLARED_RGB) && p->count == count * width;
    for (size_t i = 0; fits && i < p->count; i++)
        fits = p->numbers[i] >= 0;
    char wanted[96];
    snprintf(wanted, sizeof wanted, "nx * ny * nz = %zu %s values of 0 or more", count,
             width == 1 ? "float" : "rgb");
    return fits || statement_refuse(statement, p, wanted) ? p->numbers : NULL;
}

static void fill_grid(const Statement *statement, Object *medium) {
    Input absorption = fill_coefficients(statement, medium);
    size_t count = set_box(statement, medium);
    const double *densities = read_voxels(statement, "density", count, 1);
    if (!densities) {
        statement_error(statement, "the grid needs a \"float density\"");
        return;
    }
    object_set_array(medium, "voxels", FORMAT_FLOAT64, densities, count, 0);
    const double *temperatures = read_voxels(statement, "temperature", count, 1);
    const double *scales = read_voxels(statement, "Lescale", count, 1);
    set_emission(statement, medium, absorption, temperatures, 1);
    if (temperatures)
        object_set_array(medium, "temperatures", FORMAT_FLOAT64, temperatures, count, 0);
    double *emissions = object_has(medium, "emission") && (temperatures || scales)
                            ? pbrt_alloc(statement->pbrt, count, sizeof *emissions)
                            : NULL;
    for (size_t i = 0; emissions && i < count; i++)
        emissions[i] = densities[i] * (scales ? scales[i] : 1);
    if (emissions)
        object_set_array(medium, "emissions", FORMAT_FLOAT64, emissions, count, 0);
}

// A grid of temperatures that the file lacks is no error. False after a report.
static bool find_grid(Pbrt *pbrt, const char *path, const char *name, bool *has) {
    VolumeFile file = {.where = {path}, .report = pbrt->report};
    bool ok = scene_read_file(pbrt->scene, path, &file.bytes) && volume_list(&file);
    for (size_t i = 0; ok && i < file.grids.count; i++)
        *has |= strcmp(file.grids.items[i].name, name) == 0;
    list_free(&file.grids);
    free(file.bytes.data);
    return ok;
}

static void fill_nanovdb(const Statement *statement, Object *medium) {
    Input absorption = fill_coefficients(statement, medium);
    const char *name = statement_text(statement, "filename", NULL);
    if (!name) {
        statement_error(statement, "the medium needs a \"string filename\"");
        return;
    }
    const char *path = pbrt_require_file(statement->pbrt, statement->at, name);
    const char *density = statement_text(statement, "gridname", "density");
    const char *temperature = statement_text(statement, "temperaturename", "temperature");
    double strength =
        statement_number(statement, statement_either(statement, "Lescale", "LeScale"), 1);
    statement_ignore(statement, "temperatureoffset temperaturecutoff temperaturescale");
    bool is_hot = false;
    if (!path || !find_grid(statement->pbrt, path, temperature, &is_hot))
        return;
    object_set_text(medium, "path", path);
    object_set_text(medium, "density_grid", density);
    place_grid(statement, medium);
    if (is_hot && strength > 0) {
        set_emission(statement, medium, absorption, true, strength);
        object_set_text(medium, "temperature_grid", temperature);
        object_set_text(medium, "emission_grid", density);
    }
}

// Each voxel keeps its extinction, summed over the channels. The whole keeps its colours.
static void fill_rgb_grid(const Statement *statement, Object *medium) {
    size_t count = set_box(statement, medium);
    const double *sigmas[] = {read_voxels(statement, "sigma_s", count, 3),
                              read_voxels(statement, "sigma_a", count, 3)};
    if (!sigmas[0] && !sigmas[1]) {
        statement_error(statement, "the grid needs an \"rgb sigma_s\" or an \"rgb sigma_a\"");
        return;
    }
    double *densities = pbrt_alloc(statement->pbrt, count, sizeof *densities), total = 0;
    if (!densities)
        return;
    Vec3 sums[2] = {0};
    for (size_t i = 0; i < count; i++) {
        for (int k = 0; k < 2; k++) {
            const double *rgb = sigmas[k] ? sigmas[k] + 3 * i : (const double[]){1, 1, 1};
            sums[k] = vec3_add(sums[k], vec3(rgb[0], rgb[1], rgb[2]));
            densities[i] += rgb[0] + rgb[1] + rgb[2];
        }
        total += densities[i];
    }
    double share = total > 0 ? 1 / total : 0;
    set_coefficients(medium, (Coefficients){input_color(vec3_scale(sums[0], share)),
                                            input_color(vec3_scale(sums[1], share))});
    object_set_array(medium, "voxels", FORMAT_FLOAT64, densities, count, 0);
    statement_warning(statement, "an \"rgbgrid\" has one colour here: its mean");
}

typedef struct {
    const char *name, *becomes;
    void (*fill)(const Statement *statement, Object *medium); // NULL where it is left out.
} PbrtMediumType;

// NULL for one that is left out.
static Object *build(const Definition *definition) {
    static const PbrtMediumType types[] = {
        {"homogeneous", "homogeneous", fill_homogeneous},
        {"uniformgrid", "grid", fill_grid},
        {"heterogeneous", "grid", fill_grid},
        {"rgbgrid", "grid", fill_rgb_grid},
        {"cloud"},
        {"nanovdb", "grid", fill_nanovdb},
    };
    const Statement *statement = definition->statement;
    Pbrt *pbrt = statement->pbrt;
    const PbrtMediumType *type = statement_choose(statement, "medium type", types);
    if (!type)
        return NULL;
    if (!type->fill) {
        statement_warning(statement, "the medium \"%s\" is left out", type->name);
        return NULL;
    }
    if (statement_is(pbrt->integrator, "path") || (pbrt->is_v3 && pbrt->integrator->at.line == 0)) {
        statement_warning(
            statement,
            "media are left out, as pbrt's \"path\" integrator has none; use \"volpath\"");
        return NULL;
    }
    Object *medium = object_create(pbrt->scene, KIND_MEDIUM, type->becomes);
    if (!medium)
        return NULL;
    type->fill(statement, medium);
    object_set_number(medium, "density", statement_number(statement, "scale", 1));
    input_set(medium, "anisotropy", input_number(statement_number(statement, "g", 0)));
    bool ok = statement_finish(statement) &&
              (!pbrt->import->is_whole_scene ||
               scene_list(pbrt->scene, SECTION_MEDIA, medium, definition->name));
    return ok ? medium : NULL;
}

// NULL for none.
static Object *medium_of(const Statement *user, Definition *definition) {
    if (definition && !definition->is_built && pbrt_enter(user, definition, "medium")) {
        definition->medium = build(definition);
        pbrt_leave(user->pbrt, definition);
        user->pbrt->scene->at = user->at;
    }
    return definition ? definition->medium : NULL;
}

// What pbrt's "" stands for. Around a placed file, that is what the scene has there.
static Object *no_medium(Pbrt *pbrt, bool is_outside) {
    Object *around = object_link(pbrt->scene->slots[SLOT_STAGE], "medium");
    if (around && is_outside && !pbrt->import->is_whole_scene)
        return around;
    if (!pbrt->vacuum) {
        pbrt->vacuum = object_create(pbrt->scene, KIND_MEDIUM, "homogeneous");
        object_set_number(pbrt->vacuum, "density", 0);
    }
    return pbrt->vacuum;
}

bool pbrt_set_camera_medium(Pbrt *pbrt) {
    Object *medium = medium_of(pbrt->camera, pbrt->camera_medium);
    if (medium)
        object_set_object(pbrt->scene->slots[SLOT_STAGE], "medium", medium);
    return report_ok(pbrt->report);
}

void pbrt_finish_media(const Placement *placement, bool is_reversed, Finish *finish) {
    const Statement *shape = &placement->statement;
    Object *inside = medium_of(shape, placement->inside),
           *outside = medium_of(shape, placement->outside);
    if (inside == outside) // As in pbrt, light then stays in whatever medium it came through.
        return;
    inside = inside ? inside : no_medium(shape->pbrt, false);
    outside = outside ? outside : no_medium(shape->pbrt, true);
    finish->behind = is_reversed ? outside : inside;
    finish->in_front = is_reversed ? inside : outside;
}
