#include "compile/settings.h"

#include <string.h>

#include "base/limits.h"

// `x` runs from -1 to 1 across the filter. A Gaussian's radius is `sigmas` standard deviations.
static double filter_weight(FilterType type, double sigmas, double x) {
    switch (type) {
    case FILTER_TENT:
        return 1 - fabs(x);
    case FILTER_GAUSSIAN: // Lowered to end at 0.
        return exp(-sigmas * sigmas / 2 * x * x) - exp(-sigmas * sigmas / 2);
    case FILTER_BLACKMAN_HARRIS:
        return 0.35875 + 0.48829 * cos(M_PI * x) + 0.14128 * cos(2 * M_PI * x) +
               0.01168 * cos(3 * M_PI * x);
    default:
        return 1;
    }
}

static void tabulate_filter(const Object *image, float quantiles[FILTER_STEPS + 1]) {
    enum { SLICES = 2048 };
    static const double usual_radius[] = {[FILTER_BLACKMAN_HARRIS] = SMOOTH_FILTER_RADIUS,
                                          [FILTER_BOX] = BOX_FILTER_RADIUS,
                                          [FILTER_TENT] = TENT_FILTER_RADIUS,
                                          [FILTER_GAUSSIAN] = SMOOTH_FILTER_RADIUS};
    FilterType type = object_word(image, "filter");
    double radius = type != FILTER_NONE && object_has(image, "filter_radius")
                        ? object_number(image, "filter_radius")
                        : usual_radius[type];
    double sigmas = 3;
    if (type == FILTER_GAUSSIAN && object_has(image, "filter_sigma")) {
        // Beyond this lies next to nothing, and the outermost steps would spread samples over it.
        const double most_sigmas = 4;
        double sigma = object_number(image, "filter_sigma");
        radius = fmin(radius, most_sigmas * sigma);
        sigmas = radius / sigma;
    }
    double below[SLICES + 1] = {0};
    for (int i = 0; i < SLICES; i++)
        below[i + 1] = below[i] + filter_weight(type, sigmas, (2 * i + 1.0) / SLICES - 1);
    for (int step = 0, i = 0; step <= FILTER_STEPS; step++) {
        double wanted = below[SLICES] * step / FILTER_STEPS;
        while (i < SLICES - 1 && below[i + 1] < wanted)
            i++;
        double slice = i + (wanted - below[i]) / (below[i + 1] - below[i]);
        quantiles[step] = (float)(radius * (2 * slice / SLICES - 1));
    }
}

static Display read_display(const Object *image) {
    Display display = {
        .tonemap = object_word(image, "tonemap"),
        .exposure = (float)object_number(image, "exposure"),
        .linear_encoding = object_word(image, "encoding") == 1,
        .white_balance =
            object_has(image, "white_balance") ? (float)object_number(image, "white_balance") : 0,
        .dither = object_flag(image, "dither"),
        .keep_alpha = object_word(image, "background") == BACKGROUND_TRANSPARENT,
    };
    // Formats without alpha show a transparent background as white.
    vec3_store(display.backdrop,
               display.keep_alpha ? vec3(1, 1, 1) : object_vec3(image, "background"));
    return display;
}

// All are 0 where the renderer is free to choose.
static StoppingRules read_stopping_rules(const Object *render, bool is_biased) {
    StoppingRules rules = {.noise = (float)object_number(render, "noise"),
                           .seconds = object_number(render, "time")};
    if (rules.noise > 0 && !is_biased) {
        report_warning(render->scene->report, render->location,
                       "the noise target is ignored, as only the path integrator samples "
                       "adaptively, and not when it is unbiased");
        rules.noise = 0;
    }
    bool is_free = is_biased && !object_has(render, "noise");
    if (object_has(render, "spp") || (rules.noise == 0 && rules.seconds == 0 && !is_free))
        rules.samples = (uint32_t)object_number(render, "spp");
    return rules;
}

static DenoiseChoice read_denoise(const Object *render, bool is_biased) {
    if (!object_has(render, "denoise"))
        return is_biased ? DENOISE_IF_INSTALLED : DENOISE_NEVER;
    if (!object_flag(render, "denoise"))
        return DENOISE_NEVER;
    if (!object_flag(render, "unbiased"))
        return DENOISE_ALWAYS;
    report_warning(render->scene->report, render->location,
                   "'denoise' is ignored, as the render is unbiased");
    return DENOISE_NEVER;
}

bool pass_named(const char *name, size_t length, Location where, Pass *pass, Report *report) {
    char known[256] = "";
    for (*pass = 0; *pass < PASS_COUNT; ++*pass) {
        const char *candidate = pass_table[*pass].name;
        if (strlen(candidate) == length && strncmp(candidate, name, length) == 0)
            return true;
        snprintf(known + strlen(known), sizeof known - strlen(known), ", %s", candidate);
    }
    return report_error(report, where, "there is no pass '%.*s'; use %s", (int)length, name,
                        known + 2);
}

static bool read_passes(const Object *image, uint32_t *passes) {
    static const char gaps[] = ", ";
    const char *list = object_text(image, "passes");
    *passes = 1u << PASS_COLOR;
    while (list && *(list += strspn(list, gaps))) {
        Pass pass;
        size_t length = strcspn(list, gaps);
        if (!pass_named(list, length, image->location, &pass, image->scene->report))
            return false;
        *passes |= 1u << pass;
        list += length;
    }
    return true;
}

// A number, a flag, or the position of a word.
static double read_setting(const Object *render, const char *name, bool is_biased) {
    const Param *param = type_find_param(render->type, name);
    if (param->is_biased && !is_biased)
        return 0;
    return param->type == PARAM_WORD ? object_word(render, name) : object_number(render, name);
}

// 0 and false asked for what is now always so.
static void notice_retired(const Object *render) {
    const Param *param;
    for (size_t i = 0; (param = type_param(render->type, i)); i++)
        if (param->is_retired && object_has(render, param->name) &&
            object_number(render, param->name) != 0)
            report_notice(render->scene->report, render->location,
                          "render.%s has no effect, and can be removed. %s", param->name,
                          param->description);
}

bool settings_compile(const Scene *scene, Settings *settings) {
    const Object *image = scene->slots[SLOT_IMAGE], *render = scene->slots[SLOT_RENDER];
    Vec3 size = object_vec3(image, "size");
    if (size.x * size.y > MOST_PIXELS)
        return report_error(scene->report,
                            (Location){scene->files.count ? scene->files.items[0] : NULL},
                            "a picture of %.0f x %.0f is too large; the limit is %d pixels", size.x,
                            size.y, MOST_PIXELS);
    notice_retired(render);
    bool is_biased =
        !object_flag(render, "unbiased") && object_word(render, "integrator") == INTEGRATOR_PATH;
    *settings = (Settings){
#define SETTING(type, field, name, ...) .field = (type)read_setting(render, name, is_biased),
#define CUSTOM_SETTING(...)
#include "world/render_settings.h"
        .is_biased = is_biased,
        .stop = read_stopping_rules(render, is_biased),
        .denoise = read_denoise(render, is_biased),
        .bounces =
            object_has(render, "bounces") ? (int)object_number(render, "bounces") : NO_BOUNCE_LIMIT,
        .width = (int)size.x,
        .height = (int)size.y,
        .shows_environment = object_word(image, "background") == BACKGROUND_ENV,
        .display = read_display(image),
        .metering = object_word(image, "exposure") + 1,
        .file_options = {(int)object_number(image, "quality"), object_flag(image, "ascii")},
    };
    vec3_store(settings->light, vec3_normalize(object_vec3(render, "light")));
    tabulate_filter(image, settings->filter);
    return read_passes(image, &settings->passes);
}
