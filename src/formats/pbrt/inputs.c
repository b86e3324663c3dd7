#include "formats/pbrt/inputs.h"

#include <string.h>

#include "base/limits.h"
#include "compile/spectrum/upsampling.h"
#include "formats/survey.h"
#include "world/texture_types.h"

Input input_measured(Pbrt *pbrt, const Spd *spd, Vec3 color) {
    Measured measured = {.color = color};
    FOR_SPD (i) {
        measured.pairs[i][0] = (float)spd_wavelength(i);
        measured.pairs[i][1] = (float)fmin(fmax(spd->at[i], 0), FLT_MAX);
    }
    MapValue *known = map_insert(&pbrt->spectra, &measured, sizeof measured);
    if (!known)
        report_set_no_memory(pbrt->report);
    else if (!known->pointer &&
             (known->pointer = array_alloc_shared(pbrt->scene, 1, sizeof measured)))
        *(Measured *)known->pointer = measured;
    return (Input){color, .measured = known ? known->pointer : NULL};
}

// What a measured constant has been multiplied by. It is kept grey where only rounding colours it.
static Vec3 factor_of(Input constant) {
    const double rounding = 1e-9;
    Vec3 own = constant.measured->color, factor;
    double whole = vec3_largest(own) > 0 ? vec3_largest(constant.value) / vec3_largest(own) : 1;
    for (int c = 0; c < 3; c++) {
        double ratio = own.axis[c] > 0 ? constant.value.axis[c] / own.axis[c] : whole;
        factor.axis[c] = fabs(ratio - whole) > rounding * whole ? ratio : whole;
    }
    return factor;
}

Spd input_spectrum(Input constant) {
    double size = fmax(vec3_largest(constant.value), 1);
    Spd spd = upsampling_spectrum(vec3_scale(constant.value, 1 / size));
    if (constant.measured) {
        size = input_mean(input_color(factor_of(constant)));
        FOR_SPD (i)
            spd.at[i] = constant.measured->pairs[i][1];
    }
    spd_scale(&spd, size);
    return spd;
}

double input_peak(Input constant) {
    double peak = vec3_largest(constant.value);
    if (constant.measured) {
        Spd spd = input_spectrum(constant);
        FOR_SPD (i)
            peak = fmax(peak, spd.at[i]);
    }
    return peak;
}

static Object *make_spectrum(Scene *scene, Input constant) {
    Object *spectrum = object_create(scene, KIND_TEXTURE, "spectrum");
    object_share_array(spectrum, "values", (Array){constant.measured->pairs, SPD_COUNT});
    object_set_number(spectrum, "normalize", false);
    object_set_vec3(spectrum, "rgb", constant.measured->color);
    object_set_vec3(spectrum, "factor", factor_of(constant));
    return spectrum;
}

bool input_is(Input input, double x) {
    return !input.texture && input.value.x == x && input.value.y == x && input.value.z == x;
}

// A texture that is too large for `budget` is refused when it is compiled.
static bool has_hue(Input input, int *budget) {
    const Object *texture = input.texture;
    if (!texture || --*budget < 0)
        return !texture && !input_is(input, input.value.x);
    TextureType type = (TextureType)object_type_number(texture);
    if (type == TEXTURE_IMAGE)
        return object_word(texture, "channel") == CHANNEL_RGB &&
               (object_has(texture, "pixels") || survey_texture(texture).has_hue);
    const Param *param;
    for (size_t i = 0; (param = type_param(texture->type, i)); i++)
        if (param->type == PARAM_COLOR && has_hue(input_get(texture, param->name), budget))
            return true;
    return false;
}

bool input_has_hue(Input input) {
    return has_hue(input, &(int){MOST_TEXTURES_IN_ONE});
}

Input input_times(Scene *scene, Input a, Input b) {
    if (!a.texture && !b.texture && !(a.measured && b.measured))
        return (Input){vec3_mul(a.value, b.value),
                       .measured = a.measured ? a.measured : b.measured};
    if (input_is(a, 1) || input_is(b, 0))
        return b;
    if (input_is(b, 1) || input_is(a, 0))
        return a;
    Object *product = object_create(scene, KIND_TEXTURE, "scale");
    input_set(product, "texture", a);
    input_set(product, "by", b);
    return (Input){.texture = product};
}

Input input_power(Scene *scene, Input base, double exponent) {
    if (!base.texture) {
        for (int c = 0; c < 3; c++)
            base.value.axis[c] = pow(fmax(base.value.axis[c], 0), exponent);
        return input_color(base.value);
    }
    Object *power = object_create(scene, KIND_TEXTURE, "scale");
    input_set(power, "texture", base);
    object_set_number(power, "exponent", exponent);
    return (Input){.texture = power};
}

Input input_mix(Scene *scene, Input a, Input b, Input amount) {
    if (!a.texture && !b.texture && !amount.texture && !a.measured && !b.measured)
        return input_color(vec3_lerp(a.value, b.value, input_mean(amount)));
    Object *mix = object_create(scene, KIND_TEXTURE, "mix");
    input_set(mix, "a", a);
    input_set(mix, "b", b);
    input_set(mix, "amount", amount);
    return (Input){.texture = mix};
}

Input input_plus(Scene *scene, Input a, Input b) {
    return input_times(scene, input_mix(scene, a, b, input_number(0.5)), input_number(2));
}

Input input_complement(Scene *scene, Input a) {
    return input_plus(scene, input_number(1), input_times(scene, a, input_number(-1)));
}

Input input_blend(Scene *scene, Input a, Input b, Input amount) {
    Input first = input_times(scene, a, input_complement(scene, amount));
    return input_plus(scene, first, input_times(scene, b, amount));
}

Input input_get(const Object *object, const char *name) {
    Input input = {object_vec3(object, name), object_link(object, name)};
    if (object_param(object, name)->type == PARAM_NUMBER)
        input.value.y = input.value.z = input.value.x;
    return input;
}

bool input_set(Object *object, const char *name, Input input) {
    if (input.texture)
        return object_set_object(object, name, input.texture);
    const Param *param = object_param(object, name);
    if (!param)
        return false;
    const double unnoticed = 0.02; // As when a vivid spectrum falls just outside the gamut.
    for (int c = 0; c < 3 && param->low < param->high; c++) {
        double x = input.value.axis[c];
        input.value.axis[c] = clamp(x, param->low, param->high);
        if (fabs(input.value.axis[c] - x) > unnoticed)
            report_warning(object->scene->report, object->scene->at,
                           "a value that becomes '%s' is limited to the range %g to %g", name,
                           param->low, param->high);
    }
    bool takes_spectrum = param->kind && (param->type == PARAM_COLOR || strcmp(name, "ior") == 0);
    if (input.measured && takes_spectrum && !input_is(input, 0))
        return object_set_object(object, name, make_spectrum(object->scene, input));
    if (param->type == PARAM_COLOR)
        return object_set_vec3(object, name, input.value);
    bool is_grey = input_is(input, input.value.x); // Its mean might round out of the range.
    return object_set_number(object, name, is_grey ? input.value.x : input_mean(input));
}
