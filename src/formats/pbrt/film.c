// The film, filter, sampler and integrator, as the scene's settings.
#include <string.h>

#include "formats/pbrt/inputs.h"
#include "formats/pbrt/media.h"
#include "formats/pbrt/view.h"

bool pbrt_read_shutter(Pbrt *pbrt) {
    double open = statement_number(pbrt->camera, "shutteropen", 0);
    double close = statement_number(pbrt->camera, "shutterclose", 1);
    if (close < open)
        statement_warning(
            pbrt->camera,
            "\"shutterclose\" is before \"shutteropen\"; they are swapped, as in pbrt");
    pbrt->shutter[0] = fmin(open, close);
    pbrt->shutter[1] = fmax(open, close);
    // pbrt-v4 exposes its film for that long.
    return pbrt->is_v3 || open != close ||
           statement_error(pbrt->camera, "\"shutterclose\" must be later than \"shutteropen\"");
}

// Whole pixels of the picture.
static bool read_crop(const Statement *film, const int size[2], Crop *crop) {
    const double *shares = statement_tuple(film, "cropwindow", 4);
    const double *pixels = statement_tuple(film, "pixelbounds", 4);
    for (int axis = 0; axis < 2; axis++) {
        double ends[2] = {0, size[axis]};
        for (int end = 0; end < 2 && (shares || pixels); end++) {
            // In floats, as pbrt has it, so that the same sides round up.
            double at =
                shares ? (float)shares[2 * axis + end] * (float)size[axis] : pixels[2 * axis + end];
            ends[end] = clamp(ceil(at), 0, size[axis]);
        }
        crop->low[axis] = fmin(ends[0], ends[1]) / size[axis];
        crop->high[axis] = fmax(ends[0], ends[1]) / size[axis];
        if (ends[0] == ends[1])
            return statement_error(film, "the crop leaves no pixels; give x0 x1 y0 y1");
    }
    return true;
}

static double read_gain(const Statement *film) {
    const Pbrt *pbrt = film->pbrt;
    double gain = pbrt->is_v3 ? statement_number(film, "scale", 1)
                              : statement_number(film, "iso", 100) / 100 *
                                    (pbrt->shutter[1] - pbrt->shutter[0]);
    if (gain <= 0)
        statement_error(film, "the film's \"iso\" or \"scale\" must be above 0");
    if (strcmp(statement_text(film, "sensor", "cie1931"), "cie1931") != 0)
        statement_warning(film, "\"sensor\" is ignored: the film has the CIE 1931 response");
    return gain;
}

static bool set_film_and_camera(Pbrt *pbrt) {
    static const char *const types[] = {"rgb", "image", "gbuffer", "spectral"};
    const Statement *film = pbrt->film;
    if (!statement_choose(film, "film type", types))
        return false;
    if (statement_is(film, "gbuffer") || statement_is(film, "spectral")) {
        statement_warning(film, "the film \"%s\" records only colour", film->type);
        statement_ignore(film, "coordinatesystem nbuckets lambdamin lambdamax");
    }
    Object *image = pbrt->scene->slots[SLOT_IMAGE];
    int largest = (int)object_param(image, "size")->high;
    int size[2] = {statement_integer(film, "xresolution", 1280, 1, largest),
                   statement_integer(film, "yresolution", 720, 1, largest)};
    Crop crop;
    if (!read_crop(film, size, &crop))
        return false;
    double cropped[2] = {round(size[0] * (crop.high[0] - crop.low[0])),
                         round(size[1] * (crop.high[1] - crop.low[1]))};
    pbrt->film_gain = read_gain(film);
    double kelvin = statement_number(film, "whitebalance", 0);
    if (kelvin > 0)
        input_set(image, "white_balance", input_number(kelvin));
    statement_ignore(film,
                     "filename savefp16 diagonal"); // A scene never chooses where output goes.
    return object_set_numbers(image, "size", cropped, 2) && statement_finish(film) &&
           pbrt_set_camera(pbrt, (double)size[0] / size[1], crop);
}

typedef struct {
    const char *name, *becomes;
    double radius, our_radius; // The defaults.
} FilterType;

// pbrt-v3's Gaussian is exp(-alpha x^2).
static double read_sigma(const Statement *filter) {
    const char *name = statement_either(filter, "alpha", "sigma");
    bool is_alpha = strcmp(name, "alpha") == 0;
    double given = statement_number(filter, name, 0.5);
    if (given > 0)
        return is_alpha ? 1 / sqrt(2 * given) : given;
    statement_refuse(filter, statement_find(filter, name), "above 0");
    return 1;
}

static bool set_filter(Pbrt *pbrt) {
    static const FilterType types[] = {
        {"box", "box", 0.5, 0.5},
        {"triangle", "tent", 2, 1},
        {"gaussian", "gaussian", 1.5, 1.5},
        {"mitchell"},
        {"sinc"},
    };
    const Statement *filter = pbrt->filter;
    Object *image = pbrt->scene->slots[SLOT_IMAGE];
    pbrt->scene->at = filter->at;
    if (pbrt->is_v3 && filter->at.line == 0)
        return object_set_text(image, "filter", "box");
    const FilterType *type = statement_choose(filter, "filter", types);
    if (!type)
        return false;
    if (!type->becomes) {
        statement_warning(filter, "the filter \"%s\" is replaced by blackman-harris", type->name);
        return true;
    }
    bool is_gaussian = statement_is(filter, "gaussian");
    double usual = is_gaussian && pbrt->is_v3 ? 2 : type->radius;
    double x = statement_number(filter, statement_either(filter, "xwidth", "xradius"), usual);
    double y = statement_number(filter, statement_either(filter, "ywidth", "yradius"), usual);
    if (x != y)
        statement_warning(filter, "the filter has one radius: the mean of the two");
    double radius = (x + y) / 2, sigma = is_gaussian ? read_sigma(filter) : 0;
    bool has_own_sigma = is_gaussian && radius != 3 * sigma;
    object_set_text(image, "filter", type->becomes);
    if (radius != type->our_radius || has_own_sigma)
        input_set(image, "filter_radius", input_number(radius));
    if (has_own_sigma)
        input_set(image, "filter_sigma", input_number(sigma));
    return statement_finish(filter);
}

// Two of pbrt's integrators count their own samples, and pass over the sampler.
static double read_sample_count(const Pbrt *pbrt, int most) {
    const Statement *sampler = pbrt->sampler, *integrator = pbrt->integrator;
    bool is_sparse = statement_is(sampler, "independent") || statement_is(sampler, "random");
    double samples = statement_integer(sampler, "pixelsamples", is_sparse ? 4 : 16, 1, most);
    if (statement_is(sampler, "stratified"))
        samples = (double)statement_integer(sampler, "xsamples", 4, 1, most) *
                  statement_integer(sampler, "ysamples", 4, 1, most);
    statement_ignore(sampler, "pixelsamples seed randomization jitter dimensions");
    if (statement_is(integrator, "mlt"))
        return statement_integer(integrator, "mutationsperpixel", 100, 1, most);
    if (!statement_is(integrator, "sppm"))
        return samples;
    const char *name = statement_either(integrator, "iterations", "numiterations");
    return pbrt->is_v3 || statement_find(integrator, name)
               ? statement_integer(integrator, name, 64, 1, most)
               : samples;
}

// All of these converge to the picture that the renderer makes. How each gets there is of no use.
static void ignore_tuning(const Statement *integrator) {
    static const struct {
        const char *name, *tuning;
    } types[] = {
        {"path", ""},
        {"volpath", ""},
        {"bdpt", "visualizestrategies visualizeweights"},
        {"mlt", "bootstrapsamples chains largestepprobability sigma"},
        {"sppm", "photonsperiteration radius seed imagewritefrequency"},
    };
    statement_ignore(integrator, "lightsampler lightsamplestrategy rrthreshold");
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (statement_is(integrator, types[i].name)) {
            statement_ignore(integrator, types[i].tuning);
            return;
        }
    }
    statement_warning(integrator, "the integrator \"%.100s\" is replaced by the path tracer",
                      integrator->type);
    statement_ignore_all(integrator);
}

static bool set_sampling(Pbrt *pbrt) {
    const Statement *sampler = pbrt->sampler, *integrator = pbrt->integrator;
    Object *render = pbrt->scene->slots[SLOT_RENDER];
    pbrt->scene->at = sampler->at;
    input_set(render, "spp",
              input_number(read_sample_count(pbrt, (int)object_param(render, "spp")->high)));
    pbrt->scene->at = integrator->at;
    input_set(render, "bounces",
              input_number(statement_integer(integrator, "maxdepth", 5, 0, INT32_MAX)));
    ignore_tuning(integrator);
    return statement_finish(sampler) && statement_finish(integrator);
}

bool pbrt_set_view(Pbrt *pbrt) {
    return set_film_and_camera(pbrt) && set_filter(pbrt) && set_sampling(pbrt) &&
           pbrt_set_camera_medium(pbrt);
}
