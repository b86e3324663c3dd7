// Walks the texture graph. Lanes may be at different nodes, of different types.
#pragma once

#include "kernel/splat/color.h"
#include "kernel/surface/surface.h"
#include "kernel/texture/image.h"
#include "kernel/texture/noise.h"

typedef struct {
    V3 value;
    vint texture, curve;
} InputLanes;
LANES_OF(InputLanes, Input, value, texture, curve);

typedef struct {
    vint type, mapping, channel, lookup;
} TextureLanes;
LANES_OF(TextureLanes, Texture, type, mapping, channel, lookup);

// The parameters of noise and scale nodes.
typedef struct {
    vfloat octaves, gain, contrast, exponent;
} ProcedureLanes;
LANES_OF(ProcedureLanes, Texture, octaves, gain, contrast, exponent);

// All that a texture may depend on.
typedef struct {
    V2 uv, uv2;
    V3 position;
    Rgba color;
} TexturePoint;

static void texture_point_at(const World *world, const Surface *surface, TexturePoint *point) {
    point->uv = point->uv2 = surface_uv(surface);
    point->position = surface->point;
    point->color = (Rgba){v3(1, 1, 1), splat(1)};
    if (any(surface->is_splat))
        point->color.rgb =
            v3_select(surface->is_splat, unpack_radiance(surface->weights), point->color.rgb);
    vmask has_extras = has_flag(load_parts(world, surface->part).flags, PART_HAS_EXTRAS);
    if (!any(has_extras))
        return;

    // A sphere has one record, which stands for all three corners. A curve's second is its next
    // knot's.
    vint offset = load_parts(world, surface->part).extra_offset;
    ExtraLanes corners[3];
    for (int i = 0; i < 3; i++) {
        vint number =
            vselect_int(surface->is_sphere, surface->primitive + (surface->is_curve & (i == 1)),
                        surface->vertices[i]);
        corners[i] =
            load_lanes(ExtraLanes, world->extras.items, add_offset(number, offset) & has_extras);
    }
    const ExtraLanes *a = &corners[0], *b = &corners[1], *c = &corners[2];
    V2 weights = {only_where(~surface->is_sphere | surface->is_curve, surface->weights.x),
                  only_where(~surface->is_sphere, surface->weights.y)};
    V3 rgb = blend_corners(a->color.rgb, b->color.rgb, c->color.rgb, weights);
    vfloat alpha = blend_corner_numbers(a->color.alpha, b->color.alpha, c->color.alpha, weights);
    V3 uv2 = blend_corners(v3(a->uv2.x, a->uv2.y, 0), v3(b->uv2.x, b->uv2.y, 0),
                           v3(c->uv2.x, c->uv2.y, 0), weights);
    point->color =
        (Rgba){v3_select(has_extras, rgb, point->color.rgb), vselect(has_extras, alpha, 1)};
    vmask has_uv2 = has_extras & ~surface->is_sphere;
    point->uv2 = (V2){vselect(has_uv2, uv2.x, point->uv.x), vselect(has_uv2, uv2.y, point->uv.y)};
}

INLINE V3 v3_mul(V3 a, V3 b) {
    return (V3){a.x * b.x, a.y * b.y, a.z * b.z};
}

static APART_ON_GPU V3 texture_value(const Textures *textures, vint node, const TexturePoint *point,
                                     vmask active);

// Only active lanes look their texture up.
INLINE V3 input_value(const Textures *textures, InputLanes input, const TexturePoint *point,
                      vmask active) {
    vint node = input.texture;
    active &= node != NO_TEXTURE;
    if (!any(active))
        return input.value;
#if defined(ISA_GPU) // Or all of the record that holds the point would have to be in memory.
    TexturePoint copy = *point;
    point = &copy;
#endif
    V3 texture = texture_value(textures, node & active, point, active);
    return v3_select(active, v3_mul(input.value, texture), input.value);
}

INLINE V3 mapped_point(const Texture *nodes, vint node, vint mapping, const TexturePoint *point) {
    V3 p = v3_select(
        mapping == MAPPING_UV, v3(point->uv.x, point->uv.y, 0),
        v3_select(mapping == MAPPING_UV2, v3(point->uv2.x, point->uv2.y, 0), point->position));
    Matrix matrix = matrix_of(load_member(AffineLanes, nodes, node, matrix));
    return matrix_point(&matrix, p);
}

INLINE V3 mean_where(vmask mask, V3 a) {
    vfloat mean = (a.x + a.y + a.z) / 3;
    return v3_select(mask, (V3){mean, mean, mean}, a);
}

INLINE V3 vertex_color(Rgba color, vint channel) {
    vfloat one = vselect(channel == CHANNEL_R, color.rgb.x,
                         vselect(channel == CHANNEL_G, color.rgb.y,
                                 vselect(channel == CHANNEL_B, color.rgb.z, color.alpha)));
    return v3_select((channel == CHANNEL_RGB) | (channel == CHANNEL_MEAN), color.rgb,
                     (V3){one, one, one});
}

// 0 on a's squares and 1 on b's.
INLINE vfloat checker_amount(V3 p) {
    const float nudge = 1e-4f; // So that a floor that lies between two layers of cubes shows one.
    vfloat sum = vfloor(p.x + nudge) + vfloor(p.y + nudge) + vfloor(p.z + nudge);
    return sum - 2 * vfloor(sum / 2);
}

// Checker, noise and mix all blend from a to b. The others do arithmetic on the two.
static V3 combined_value(const Textures *textures, vint node, vint type, V3 p,
                         const TexturePoint *point, vmask active) {
    const Texture *nodes = textures->nodes.items;
    ProcedureLanes shape = load_lanes(ProcedureLanes, nodes, node);
    vfloat amount =
        input_value(textures, load_member(InputLanes, nodes, node, amount), point, active).x;
    amount = vselect(type == TEXTURE_CHECKER, checker_amount(p), amount);
    vmask is_noise = active & (type == TEXTURE_NOISE), is_scale = active & (type == TEXTURE_SCALE);
    if (any(is_noise)) {
        vfloat noise = fractal_noise(p, only_where(is_noise, shape.octaves), shape.gain);
        amount = vselect(is_noise, 0.5f + 0.5f * shape.contrast * noise, amount);
    }
    amount = vclamp(amount, 0, 1);
    vmask compares = active & (type >= TEXTURE_RATIO), needs_both = is_scale | compares;
    V3 a = input_value(textures, load_member(InputLanes, nodes, node, a), point,
                       needs_both | (active & (amount < 1)));
    V3 b = input_value(textures, load_member(InputLanes, nodes, node, b), point,
                       needs_both | (active & (amount > 0)));
    V3 product = v3_mul(a, b);
    vmask is_raised = is_scale & (shape.exponent != 1);
    if (any(is_raised))
        product = v3_select(is_raised,
                            v3(vpow(vmax(product.x, 0), shape.exponent),
                               vpow(vmax(product.y, 0), shape.exponent),
                               vpow(vmax(product.z, 0), shape.exponent)),
                            product);
    if (any(compares)) {
        vfloat number = vselect(type == TEXTURE_STEP, only_where(a.x >= b.x, splat(1)),
                                only_where(b.x > 0, a.x / b.x));
        product = v3_select(compares, (V3){number, number, number}, product);
    }
    return v3_select(needs_both, product, add_scaled(scale(a, 1 - amount), b, amount));
}

static V3 texture_value(const Textures *textures, vint node, const TexturePoint *point,
                        vmask active) {
    const Texture *nodes = textures->nodes.items;
    TextureLanes texture = load_lanes(TextureLanes, nodes, node);
    vint type = texture.type, channel = texture.channel;
    V3 p = mapped_point(nodes, node, texture.mapping, point);
    vmask is_image = active & (type == TEXTURE_IMAGE);
    vmask is_source = is_image | (active & (type == TEXTURE_VERTEX_COLOR));

    V3 value = vertex_color(point->color, channel);
    if (any(is_image))
        value = v3_select(is_image,
                          image_lookup(textures, node, texture.lookup, (V2){p.x, p.y}, is_image),
                          value);
    V3 factor = load_member(InputLanes, nodes, node, a).value;
    V3 bias = load_member(InputLanes, nodes, node, b).value;
    value = add(v3_mul(mean_where(channel == CHANNEL_MEAN, value), factor), bias);
    if (any(active & ~is_source))
        value = v3_select(is_source, value,
                          combined_value(textures, node, type, p, point, active & ~is_source));
    return value;
}
