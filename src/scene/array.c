#include "scene/array.h"

#include <string.h>

#include "scene/scene.h"

static const size_t format_sizes[] = {
    [FORMAT_UINT8] = 1, [FORMAT_UINT16] = 2,  [FORMAT_UINT32] = 4,  [FORMAT_INT32] = 4,
    [FORMAT_INT64] = 8, [FORMAT_FLOAT32] = 4, [FORMAT_FLOAT64] = 8,
};

size_t array_format_size(Format format) {
    return (size_t)format < COUNT_OF(format_sizes) ? format_sizes[format] : 0;
}

int array_width(const Param *param) {
    return param->type == PARAM_POINTS ? 3 : param->width ? param->width : 1;
}

size_t array_element_bytes(const Param *param) {
    return param->type == PARAM_BYTES ? 1 : 4 * (size_t)array_width(param);
}

static double number_at(const Source *source, size_t element, int i) {
    const char *at = (const char *)source->data + element * source->stride +
                     (size_t)i * format_sizes[source->format];
#define READ(Type) (double)*(Type *)memcpy(&(Type){0}, at, sizeof(Type))
    switch (source->format) {
    case FORMAT_UINT8:
        return READ(uint8_t);
    case FORMAT_UINT16:
        return READ(uint16_t);
    case FORMAT_UINT32:
        return READ(uint32_t);
    case FORMAT_INT32:
        return READ(int32_t);
    case FORMAT_INT64:
        return READ(int64_t);
    case FORMAT_FLOAT32:
        return READ(float);
    default:
        return READ(double);
    }
#undef READ
}

// The middle of the points if they are far from the origin, compared with their spread.
static Vec3 choose_offset(const Source *source) {
    Box box = box_empty();
    for (size_t i = 0; i < source->count; i++)
        box = box_grow(
            box, vec3(number_at(source, i, 0), number_at(source, i, 1), number_at(source, i, 2)));
    bool is_far = vec3_length(box_center(box)) > vec3_length(box_size(box));
    return is_far ? box_center(box) : vec3(0, 0, 0);
}

static bool number_fits(const Param *param, double x) {
    if (param->type == PARAM_INDICES || param->type == PARAM_BYTES)
        return x >= 0 && x <= (param->type == PARAM_BYTES ? UINT8_MAX : INT32_MAX) && x == floor(x);
    return param->low == param->high ? fabs(x) <= FLT_MAX : x >= param->low && x <= param->high;
}

static bool check_format(Scene *scene, const Param *param, Format format) {
    return (format >= FORMAT_UINT8 && format <= FORMAT_FLOAT64) ||
           report_error(scene->report, scene->at, "'%s' is given an unknown format, %d",
                        param->name, (int)format);
}

// The loop is one that a compiler can vectorise.
bool array_is_ready(const Param *param, const Source *source) {
    enum { FLOAT_EXPONENT = 0x7f800000, EXPONENT_STEP = 0x00800000 };
    bool is_float = param->type != PARAM_INDICES;
    if (param->type == PARAM_BYTES || source->stride != array_element_bytes(param) ||
        param->low != param->high ||
        (is_float ? source->format != FORMAT_FLOAT32
                  : source->format != FORMAT_INT32 && source->format != FORMAT_UINT32))
        return false;
    // The top bit ends up set for an index that is too large, and a float that is not finite.
    uint32_t mask = is_float ? FLOAT_EXPONENT : UINT32_MAX, step = is_float ? EXPONENT_STEP : 0;
    uint32_t all = 0, bits;
    for (size_t at = 0; at < source->count * source->stride; at += sizeof bits) {
        memcpy(&bits, (const char *)source->data + at, sizeof bits);
        all |= (bits & mask) + step;
    }
    return all >> 31 == 0;
}

bool array_convert(Scene *scene, const Param *param, Source source, void *data, Array *array) {
    if (!check_format(scene, param, source.format))
        return false;
    int width = array_width(param);
    if (source.stride == 0)
        source.stride = (size_t)width * format_sizes[source.format];
    *array = (Array){data, source.count};
    if (param->type == PARAM_BYTES ? source.stride == 1 && source.format == FORMAT_UINT8
                                   : array_is_ready(param, &source)) {
        if (source.count > 0)
            memcpy(data, source.data, source.count * source.stride);
        return true;
    }
    if (param->type == PARAM_POINTS && source.format != FORMAT_FLOAT32)
        array->offset = choose_offset(&source);

    for (size_t element = 0, to = 0; element < source.count; element++) {
        for (int i = 0; i < width; i++, to++) {
            double x = number_at(&source, element, i);
            if (!number_fits(param, x))
                return report_error(scene->report, scene->at,
                                    "element %zu of '%s' holds %g, which is out of range", element,
                                    param->name, x);
            if (param->type == PARAM_BYTES)
                ((uint8_t *)data)[to] = (uint8_t)x;
            else if (param->type == PARAM_INDICES)
                ((uint32_t *)data)[to] = (uint32_t)x;
            else
                ((float *)data)[to] = (float)(x - array->offset.axis[i % 3]);
        }
    }
    return true;
}

static void put_number(Format format, void *data, size_t position, double x) {
    void *at = (char *)data + position * format_sizes[format];
#define WRITE(Type) memcpy(at, &(Type){(Type)x}, sizeof(Type))
    switch (format) {
    case FORMAT_UINT8:
        WRITE(uint8_t);
        break;
    case FORMAT_UINT16:
        WRITE(uint16_t);
        break;
    case FORMAT_UINT32:
    case FORMAT_INT32: // Indices are below 2^31, where both have the same bits.
        WRITE(uint32_t);
        break;
    case FORMAT_INT64:
        WRITE(int64_t);
        break;
    case FORMAT_FLOAT32:
        WRITE(float);
        break;
    default:
        WRITE(double);
    }
#undef WRITE
}

bool array_export(Scene *scene, const Param *param, Array array, Format format, void *data,
                  size_t count) {
    if (!check_format(scene, param, format))
        return false;
    Format stored = param->type == PARAM_BYTES     ? FORMAT_UINT8
                    : param->type == PARAM_INDICES ? FORMAT_UINT32
                                                   : FORMAT_FLOAT32;
    if (stored == FORMAT_FLOAT32 && format < FORMAT_FLOAT32)
        return report_error(scene->report, scene->at,
                            "'%s' does not hold whole numbers; read it as floats", param->name);
    double largest = format == FORMAT_UINT8    ? UINT8_MAX
                     : format == FORMAT_UINT16 ? UINT16_MAX
                                               : INFINITY;
    Source source = {stored, array.data, array.count, array_element_bytes(param)};
    int width = array_width(param);
    for (size_t element = 0, to = 0; element < count; element++) {
        for (int i = 0; i < width; i++, to++) {
            double x = number_at(&source, element, i);
            if (x > largest)
                return report_error(scene->report, scene->at,
                                    "element %zu of '%s' holds %.0f; read it in a wider format",
                                    element, param->name, x);
            put_number(format, data, to,
                       param->type == PARAM_POINTS ? x + array.offset.axis[i] : x);
        }
    }
    return true;
}
