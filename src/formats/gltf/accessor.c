#include "formats/gltf/accessor.h"

#include <string.h>

#include "formats/gltf/buffer.h"

// glTF itself has no use for MAT2 and MAT3, whose columns are padded.
static const char *const types[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT4", NULL};
static const int type_widths[] = {1, 2, 3, 4, 16};

// 0 for a number that is no component type.
static size_t component_size(size_t component) {
    switch (component) {
    case COMPONENT_INT8:
    case COMPONENT_UINT8:
        return 1;
    case COMPONENT_INT16:
    case COMPONENT_UINT16:
        return 2;
    case COMPONENT_UINT32:
    case COMPONENT_FLOAT:
        return 4;
    default:
        return 0;
    }
}

static bool is_unsigned(Component component) {
    return component == COMPONENT_UINT8 || component == COMPONENT_UINT16 ||
           component == COMPONENT_UINT32;
}

// glTF is little-endian, as are the machines that Irradia runs on.
#define LOAD(Type, at) (*(Type *)memcpy(&(Type){0}, at, sizeof(Type)))

static uint32_t load_unsigned(const Elements *elements, size_t element) {
    if (!elements->data)
        return 0;
    const char *at = elements->data + element * elements->stride;
    return elements->component == COMPONENT_UINT8    ? LOAD(uint8_t, at)
           : elements->component == COMPONENT_UINT16 ? LOAD(uint16_t, at)
                                                     : LOAD(uint32_t, at);
}

static double normalize(double value, double largest, bool normalized) {
    return normalized ? fmax(value / largest, -1) : value;
}

static double load_number(const char *element, int i, Component component, bool normalized) {
    switch (component) {
    case COMPONENT_INT8:
        return normalize(LOAD(int8_t, element + i), INT8_MAX, normalized);
    case COMPONENT_UINT8:
        return normalize(LOAD(uint8_t, element + i), UINT8_MAX, normalized);
    case COMPONENT_INT16:
        return normalize(LOAD(int16_t, element + 2 * i), INT16_MAX, normalized);
    case COMPONENT_UINT16:
        return normalize(LOAD(uint16_t, element + 2 * i), UINT16_MAX, normalized);
    case COMPONENT_UINT32:
        return LOAD(uint32_t, element + 4 * i);
    default:
        return LOAD(float, element + 4 * i);
    }
}

// Where an element is: among the sparse values, at a new position, or else among the dense ones.
static const Elements *locate(const Accessor *accessor, size_t *element) {
    for (size_t low = 0, high = accessor->sparse_count; low < high;) {
        size_t middle = (low + high) / 2, index = load_unsigned(&accessor->sparse_indices, middle);
        if (index == *element) {
            *element = middle;
            return &accessor->sparse_values;
        }
        if (index < *element)
            low = middle + 1;
        else
            high = middle;
    }
    return &accessor->dense;
}

void accessor_read(const Accessor *accessor, size_t element, double *numbers) {
    const Elements *from = locate(accessor, &element);
    for (int i = 0; i < accessor->width; i++)
        numbers[i] = from->data ? load_number(from->data + element * from->stride, i,
                                              from->component, accessor->normalized)
                                : 0;
}

uint32_t accessor_index(const Accessor *accessor, size_t element) {
    const Elements *from = locate(accessor, &element);
    return load_unsigned(from, element);
}

bool accessor_check_indices(Gltf *gltf, const Accessor *accessor) {
    return (is_unsigned(accessor->dense.component) && !accessor->normalized) ||
           gltf_error(gltf, accessor->json, "indices must be unsigned integers");
}

static bool read_component(Gltf *gltf, const json_t *owner, Component *component) {
    size_t number = gltf_size(gltf, owner, "componentType", 0);
    *component = (Component)number;
    return gltf_require(gltf, owner, "componentType") &&
           (component_size(number) > 0 ||
            gltf_error(gltf, owner, "%zu is not a componentType of glTF 2.0", number));
}

// Points `elements`, whose component is set, at the owner's buffer view and offset.
static bool find_elements(Gltf *gltf, const json_t *owner, size_t count, int width,
                          Elements *elements) {
    Bytes bytes;
    if (!gltf_view_bytes(gltf, owner, &bytes))
        return false;
    const json_t *view = gltf_link(gltf, owner, "bufferView", "bufferViews");
    size_t size = (size_t)width * component_size(elements->component);
    size_t start = gltf_size(gltf, owner, "byteOffset", 0);
    size_t stride = gltf_size(gltf, view, "byteStride", 0);
    stride = stride > 0 ? stride : size;
    if (stride < size)
        return gltf_error(gltf, owner, "its elements take %zu bytes, but are %zu apart", size,
                          stride);
    if (count == 0)
        return gltf_ok(gltf);
    if (start + size > bytes.size || count - 1 > (bytes.size - start - size) / stride)
        return gltf_error(gltf, owner,
                          "%zu elements, %zu bytes apart from byte %zu, overrun a buffer view of "
                          "%zu bytes",
                          count, stride, start, bytes.size);
    elements->data = bytes.data + start;
    elements->stride = stride;
    return gltf_ok(gltf);
}

static bool read_sparse(Gltf *gltf, const json_t *sparse, Accessor *accessor) {
    const json_t *indices = gltf_object(gltf, sparse, "indices");
    const json_t *values = gltf_object(gltf, sparse, "values");
    size_t count = gltf_size(gltf, sparse, "count", 0);
    accessor->sparse_values.component = accessor->dense.component;
    if (!gltf_require(gltf, sparse, "indices") || !gltf_require(gltf, sparse, "values") ||
        !read_component(gltf, indices, &accessor->sparse_indices.component) ||
        !find_elements(gltf, indices, count, 1, &accessor->sparse_indices) ||
        !find_elements(gltf, values, count, accessor->width, &accessor->sparse_values))
        return false;
    if (!is_unsigned(accessor->sparse_indices.component))
        return gltf_error(gltf, indices, "indices must be unsigned integers");
    for (size_t i = 0, least = 0; i < count; i++) {
        size_t index = load_unsigned(&accessor->sparse_indices, i);
        if (index < least || index >= accessor->count)
            return gltf_error(gltf, indices, "index %zu is %zu; they must rise, and stay below %zu",
                              i, index, accessor->count);
        least = index + 1;
    }
    accessor->sparse_count = count;
    return true;
}

static bool read_accessor(Gltf *gltf, const json_t *json, Accessor *accessor) {
    Accessor read = {json, gltf_size(gltf, json, "count", 0),
                     type_widths[gltf_word(gltf, json, "type", types)],
                     gltf_flag(gltf, json, "normalized", false)};
    if (!gltf_require(gltf, json, "count") || !gltf_require(gltf, json, "type") ||
        !read_component(gltf, json, &read.dense.component))
        return false;
    if (gltf_get(json, "bufferView") &&
        !find_elements(gltf, json, read.count, read.width, &read.dense))
        return false;
    const json_t *sparse = gltf_object(gltf, json, "sparse");
    if (sparse && !read_sparse(gltf, sparse, &read))
        return false;
    if (read.count > gltf->bytes_held || read.count > INT32_MAX)
        return gltf_error(gltf, json, "a count of %zu is more than the file can hold", read.count);
    *accessor = read;
    return gltf_ok(gltf);
}

const Accessor *gltf_accessor(Gltf *gltf, const json_t *owner, const char *key, int least_width,
                              int most_width) {
    const json_t *json = gltf_link(gltf, owner, key, "accessors");
    Accessor *accessor = gltf_memo(gltf, json, sizeof *accessor);
    if (!accessor || (!accessor->json && !read_accessor(gltf, json, accessor)))
        return NULL;
    if (accessor->width >= least_width && accessor->width <= most_width)
        return accessor;
    gltf_set_error(gltf, json, "its elements have %d numbers, but '%s' takes %d", accessor->width,
                   key, accessor->width < least_width ? least_width : most_width);
    return NULL;
}
