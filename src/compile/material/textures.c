// Turns texture objects into records. pictures.c gives them their pixels.
#include "compile/material/textures.h"

#include <string.h>

#include "base/limits.h"
#include "compile/geometry/affine.h"
#include "compile/material/pictures.h"
#include "compile/spectrum/measured.h"

static int32_t visits_of(const TextureBuilder *textures, Input input) {
    return input.texture == NO_TEXTURE ? 0 : textures->nodes.items[input.texture].visits;
}

// The graph is walked in RGB, so a curve lasts only where it is a factor of all that a node gives.
static int32_t curve_of_node(TextureBuilder *textures, Report *report, const Texture *node) {
    int32_t a = node->a.curve, b = node->b.curve;
    if (node->type == TEXTURE_SCALE && node->exponent == 1)
        return curves_multiply(&textures->curves, a, b, report);
    if (node->type != TEXTURE_SCALE && (a == b || input_is(node->a, 0) || input_is(node->b, 0)))
        return a == NO_CURVE ? b : a;
    if (a != NO_CURVE || b != NO_CURVE)
        report_warning(report, NOWHERE,
                       "a spectrum that is blended with another colour, or raised "
                       "to a power, counts as its own colour");
    return NO_CURVE;
}

static Input input_of_node(TextureBuilder *textures, Report *report, Texture *node) {
    node->visits = 1 + visits_of(textures, node->a) + visits_of(textures, node->b) +
                   visits_of(textures, node->amount);
    if (node->visits > MOST_TEXTURES_BLENDED) {
        report_set_error(report, NOWHERE,
                         "mixes of materials blend more than %d textures; nest them less deeply",
                         MOST_TEXTURES_BLENDED);
        return input_constant(vec3(0, 0, 0));
    }
    if (!list_push(&textures->mapped, NULL) || !list_push(&textures->nodes, *node)) {
        report_set_no_memory(report);
        return input_constant(vec3(0, 0, 0));
    }
    return (Input){
        {1, 1, 1}, (int32_t)textures->nodes.count - 1, curve_of_node(textures, report, node)};
}

static Texture plain_node(TextureType type) {
    Input zero = input_constant(vec3(0, 0, 0));
    return (Texture){.type = type, .a = zero, .b = zero, .amount = zero, .exponent = 1};
}

Input textures_vertex_color(TextureBuilder *textures, Report *report) {
    Texture node = plain_node(TEXTURE_VERTEX_COLOR);
    node.channel = CHANNEL_RGB;
    node.a = input_constant(vec3(1, 1, 1));
    return input_of_node(textures, report, &node);
}

Input textures_product(TextureBuilder *textures, Report *report, Input a, Input b) {
    if (input_is(a, 0) || input_is(b, 0))
        return input_constant(vec3(0, 0, 0));
    if (a.texture == NO_TEXTURE || b.texture == NO_TEXTURE) {
        Input product = input_constant(vec3_mul(vec3_load(a.value), vec3_load(b.value)));
        product.texture = a.texture == NO_TEXTURE ? b.texture : a.texture;
        product.curve = curves_multiply(&textures->curves, a.curve, b.curve, report);
        return product;
    }
    Texture node = plain_node(TEXTURE_SCALE);
    node.a = a;
    node.b = b;
    return input_of_node(textures, report, &node);
}

Input textures_mix(TextureBuilder *textures, Report *report, Input a, Input b, Input amount) {
    if (input_equal(a, b))
        return a;
    Texture node = plain_node(TEXTURE_MIX);
    node.a = a;
    node.b = b;
    node.amount = amount;
    if (a.texture == NO_TEXTURE && b.texture == NO_TEXTURE && amount.texture == NO_TEXTURE)
        return input_of_tint(
            (Tint){vec3_lerp(vec3_load(a.value), vec3_load(b.value), amount.value[0]),
                   curve_of_node(textures, report, &node)});
    return input_of_node(textures, report, &node);
}

Input textures_compare(TextureBuilder *textures, Report *report, TextureType type, Input a,
                       Input b) {
    if (a.texture == NO_TEXTURE && b.texture == NO_TEXTURE) {
        double x = a.value[0], y = b.value[0];
        double value = type == TEXTURE_STEP ? x >= y : y > 0 ? x / y : 0;
        return input_constant(vec3(value, value, value));
    }
    Texture node = plain_node(type);
    node.a = a;
    node.b = b;
    return input_of_node(textures, report, &node);
}

static Input constant_for(TextureUse use, Vec3 value) {
    bool is_grey = value.x == value.y && value.y == value.z;
    double mean = is_grey ? value.x : (value.x + value.y + value.z) / 3;
    return input_constant(use == USE_NUMBER ? vec3(mean, mean, mean) : value);
}

static Transform mapping_matrix(const Object *texture) {
    Vec3 scale = object_vec3(texture, "scale");
    scale.z = scale.x;
    Transform matrix = transform_compose(
        transform_rotate(vec3(0, 0, 1), object_number(texture, "rotate")), transform_scale(scale));
    matrix = transform_compose(transform_translate(object_vec3(texture, "offset")), matrix);
    return transform_compose(object_transform(texture, "transform"), matrix);
}

static void read_output(Texture *node, const Object *texture, TextureUse use) {
    node->channel = object_word(texture, "channel");
    if (use == USE_NUMBER && node->channel == CHANNEL_RGB)
        node->channel = CHANNEL_MEAN;
    node->a = constant_for(use, object_vec3(texture, "factor"));
    node->b = constant_for(use, object_vec3(texture, "bias"));
}

static bool read_image(TextureBuilder *textures, Texture *node, const Object *texture,
                       TextureUse use) {
    Encoding encoding = object_word(texture, "encoding");
    node->is_srgb = encoding == ENCODING_AUTO ? use <= USE_LIGHT : encoding == ENCODING_SRGB;
    node->texels.decoding =
        (encoding == ENCODING_AUTO ? WISH_FILES_ENCODING : 0) |
        (use <= USE_LIGHT && object_flag(texture, "unpremultiply") ? WISH_STRAIGHT_COLOR : 0);
    node->lookup = object_word(texture, "filter");
    node->wrap_u = object_word(texture, "wrap");
    node->wrap_v = object_word(texture, object_has(texture, "wrap_v") ? "wrap_v" : "wrap");
    return pictures_add(textures, texture, &node->texels.image);
}

static Input read_input(TextureBuilder *textures, const Object *object, const Param *param,
                        TextureUse use);

static Input read_child(TextureBuilder *textures, const Object *texture, const char *name,
                        TextureUse use) {
    return read_input(textures, texture, object_param(texture, name), use);
}

static Input read_spectrum(TextureBuilder *textures, const Object *spectrum, const Param *param,
                           TextureUse use) {
    if (use != USE_NUMBER)
        return input_of_tint(spectrum_tint(&textures->curves, spectrum, param, use == USE_LIGHT));
    double number = spectrum_number(&textures->curves, spectrum, param);
    return input_constant(vec3(number, number, number));
}

// False where there is nothing to show: the image is missing.
static bool read_texture(TextureBuilder *textures, const Object *texture, TextureUse use,
                         Input *input) {
    Report *report = texture->scene->report;
    Texture node = plain_node((TextureType)object_type_number(texture));
    if (node.type == TEXTURE_SCALE) {
        node.a = read_child(textures, texture, "texture", use);
        node.b = read_child(textures, texture, "by", use);
        node.exponent = (float)object_number(texture, "exponent");
        *input = node.exponent == 1 ? textures_product(textures, report, node.a, node.b)
                                    : input_of_node(textures, report, &node);
        return true;
    }
    if (node.type == TEXTURE_IMAGE || node.type == TEXTURE_VERTEX_COLOR) {
        read_output(&node, texture, use);
    } else {
        node.a = read_child(textures, texture, "a", use);
        node.b = read_child(textures, texture, "b", use);
    }
    if (node.type == TEXTURE_MIX) {
        node.amount = read_child(textures, texture, "amount", USE_NUMBER);
    }
    bool is_mapped = node.type != TEXTURE_MIX && node.type != TEXTURE_VERTEX_COLOR;
    if (is_mapped)
        node.mapping = object_word(texture, "mapping");
    if (node.type == TEXTURE_NOISE) {
        node.octaves = (float)object_number(texture, "octaves");
        node.gain = (float)object_number(texture, "gain");
        node.contrast = (float)object_number(texture, "contrast");
    }
    if (node.type == TEXTURE_IMAGE && !read_image(textures, &node, texture, use))
        return false;
    *input = input_of_node(textures, report, &node);
    if (is_mapped && input->texture != NO_TEXTURE)
        textures->mapped.items[input->texture] = texture;
    return true;
}

static Input read_input(TextureBuilder *textures, const Object *object, const Param *param,
                        TextureUse use) {
    Vec3 numbers = object_vec3(object, param->name);
    if (param->type == PARAM_NUMBER)
        numbers.y = numbers.z = numbers.x;
    Input input = constant_for(use, numbers);
    const Object *texture = object_link(object, param->name);
    if (!texture)
        return input;

    const uintptr_t key[] = {(uintptr_t)texture, use, is_spectrum(texture) ? (uintptr_t)param : 0};
    MapValue *known = map_insert(&textures->known_nodes, key, sizeof key);
    if (known && known->pointer)
        return *(const Input *)known->pointer;
    if (is_spectrum(texture))
        input = read_spectrum(textures, texture, param, use);
    else if (known && !read_texture(textures, texture, use, &input))
        return input;
    Input *kept = known ? ARENA_NEW(&textures->known_nodes.entries, Input, 1) : NULL;
    if (kept) {
        *kept = input;
        known->pointer = kept;
    } else {
        report_set_no_memory(object->scene->report);
    }
    return input;
}

// Spends one of `budget` on each node of the tree. A cycle runs out too.
static bool fits_budget(const Object *texture, int *budget) {
    if (--*budget < 0)
        return false;
    for (size_t i = 0; i < texture->type->own.count; i++) {
        const Object *child = object_link(texture, texture->type->own.items[i].name);
        if (child && !fits_budget(child, budget))
            return false;
    }
    return true;
}

Input textures_input(TextureBuilder *textures, const Object *object, const Param *param) {
    const Object *texture = object_link(object, param->name);
    if (texture && !fits_budget(texture, &(int){MOST_TEXTURES_IN_ONE})) {
        report_set_error(object->scene->report, texture->location,
                         "the texture contains itself, or more than %d others",
                         MOST_TEXTURES_IN_ONE);
        return input_constant(vec3(0, 0, 0));
    }
    TextureUse use = param->type == PARAM_NUMBER ? USE_NUMBER
                     : param->is_data            ? USE_DATA
                     : param->is_light           ? USE_LIGHT
                                                 : USE_COLOR;
    return read_input(textures, object, param, use);
}

// Far from the origin, a float would have no digits left for the pattern. A pattern that repeats
// loses nothing by an even shift toward zero, and noise looks the same anywhere.
static void narrow_mapping(Texture *node, const Object *texture, Vec3 origin) {
    const double period = 1024;
    Transform matrix = mapping_matrix(texture);
    if (node->mapping == MAPPING_POSITION)
        matrix = transform_compose(matrix, transform_translate(origin));
    const int32_t wraps[] = {node->wrap_u, node->wrap_v, WRAP_REPEAT};
    for (int i = 0; i < 3; i++)
        if (wraps[i] == WRAP_REPEAT || wraps[i] == WRAP_MIRROR)
            matrix.m[i][3] = remainder(matrix.m[i][3], period);
    node->matrix = affine_narrow(&matrix);
}

bool textures_finish(TextureBuilder *textures, Vec3 origin, Pool *pool, Report *report,
                     Textures *finished) {
    for (size_t i = 0; i < textures->nodes.count; i++)
        if (textures->mapped.items[i])
            narrow_mapping(&textures->nodes.items[i], textures->mapped.items[i], origin);
    return pictures_decode(textures, pool, report, finished) &&
           (buffer_adopt_list(&finished->nodes, &textures->nodes) || report_no_memory(report));
}

Vec3 textures_estimate(const Textures *textures, Input input, double u, double v) {
    if (input.texture == NO_TEXTURE)
        return vec3_load(input.value);
    const Texture *node = &textures->nodes.items[input.texture];
    Vec3 a = textures_estimate(textures, node->a, u, v);
    Vec3 b = textures_estimate(textures, node->b, u, v), value = vec3_lerp(a, b, 0.5);
    if (node->type == TEXTURE_SCALE) {
        value = vec3_mul(a, b);
    } else if (node->type == TEXTURE_VERTEX_COLOR ||
               (node->type == TEXTURE_IMAGE && node->mapping != MAPPING_UV)) {
        value = vec3_add(vec3_scale(a, 0.5), b);
    } else if (node->type == TEXTURE_IMAGE) {
        Transform matrix = affine_widen(&node->matrix);
        Vec3 at = transform_point(&matrix, vec3(u, v, 0));
        value = vec3_add(vec3_mul(a, picture_texel(textures, node, at.x, at.y)), b);
    }
    return vec3_mul(value, vec3_load(input.value));
}

static double own_step(const Texture *node) {
    const float(*m)[4] = node->matrix.m;
    double tiles[3];
    for (int i = 0; i < 3; i++)
        tiles[i] =
            vec3_length(vec3(m[i][0], m[i][1], node->mapping == MAPPING_POSITION ? m[i][2] : 0));
    if (node->type == TEXTURE_IMAGE) // Half a texel.
        return 0.5 / fmax(node->width * tiles[0], node->height * tiles[1]);
    if (node->type == TEXTURE_NOISE) // An eighth of the finest octave's cell, or less.
        return exp2(-fmax(node->octaves + 2, 8)) / fmax(tiles[0], fmax(tiles[1], tiles[2]));
    return INFINITY;
}

double textures_finest_step(const Textures *textures, Input input, bool by_position) {
    if (input.texture == NO_TEXTURE)
        return INFINITY;
    const Texture *node = &textures->nodes.items[input.texture];
    double step = (node->mapping == MAPPING_POSITION) == by_position ? own_step(node) : INFINITY;
    const Input children[] = {node->a, node->b, node->amount};
    for (size_t i = 0; i < COUNT_OF(children); i++)
        step = fmin(step, textures_finest_step(textures, children[i], by_position));
    return step;
}

bool textures_use_mapping(const TextureBuilder *textures, Input input, TextureMapping mapping) {
    if (input.texture == NO_TEXTURE)
        return false;
    const Texture *node = &textures->nodes.items[input.texture];
    return node->mapping == (int32_t)mapping || textures_use_mapping(textures, node->a, mapping) ||
           textures_use_mapping(textures, node->b, mapping);
}

void textures_free(TextureBuilder *textures) {
    pictures_free(textures);
    list_free(&textures->nodes);
    list_free(&textures->mapped);
    curves_free(&textures->curves);
    map_free(&textures->known_nodes);
    map_free(&textures->known_pictures);
}
