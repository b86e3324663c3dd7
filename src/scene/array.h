// Turns a caller's array, in any format and stride, into the packed one that a parameter holds, and
// back.
#pragma once

#include "scene/object.h"

typedef struct {
    Format format;
    const void *data;
    size_t count, stride;
} Source;

// Refuses numbers that are not finite or out of range, naming the element. `data` has room for
// them all.
bool array_convert(Scene *scene, const Param *param, Source source, void *data, Array *array);

// Whether the source is already as the parameter holds it, and all of it fits.
bool array_is_ready(const Param *param, const Source *source);

// Copies the first `count` elements out again, packed. Refuses a format that cannot hold them.
bool array_export(Scene *scene, const Param *param, Array array, Format format, void *data,
                  size_t count);

// The bytes in one number, or 0 for what is no format.
size_t array_format_size(Format format);

size_t array_element_bytes(const Param *param);

// How many numbers make one element of an array parameter.
int array_width(const Param *param);
