// Where the layers of OpenPBR Surface 1.1 differ from glTF's. Each function leaves the other lanes'
// bits alone, and reads the inputs from OPENPBR_FIRST_INPUT on, which are looked up only if some
// lane follows OpenPBR.
#pragma once

INLINE vmask openpbr_lanes(const V3 *inputs) {
    return inputs[PRINCIPLED_OPENPBR].x != 0;
}

// `otherwise` is for the lanes that do not follow OpenPBR.
INLINE vfloat openpbr_number(const V3 *inputs, int input, float otherwise) {
    return vselect(openpbr_lanes(inputs), inputs[input].x, otherwise);
}

INLINE Spectrum openpbr_color(const Shading *at, int input, Spectrum otherwise) {
    return spectrum_select(openpbr_lanes(at->inputs), input_color(at, input), otherwise);
}

// The colours of the four kinds of base, by their shares. Unlike the rest, any caller may use it.
static inline V3 principled_color(const V3 *inputs) {
    V3 color = inputs[PRINCIPLED_COLOR];
    if (!any(openpbr_lanes(inputs)))
        return color;
    V3 dielectric = v3_lerp(
        v3_lerp(color, inputs[PRINCIPLED_SUBSURFACE_COLOR], inputs[PRINCIPLED_SUBSURFACE].x),
        inputs[PRINCIPLED_TRANSMISSION_COLOR], inputs[PRINCIPLED_TRANSMISSION].x);
    return v3_select(openpbr_lanes(inputs),
                     v3_lerp(dielectric, color, inputs[PRINCIPLED_METALLIC].x), color);
}

// Of the matte base and what scatters under it, together.
static Spectrum openpbr_matte_color(const Shading *at) {
    Spectrum color = input_color(at, PRINCIPLED_COLOR);
    vfloat share = openpbr_number(at->inputs, PRINCIPLED_SUBSURFACE, 0);
    if (!any(share > 0))
        return color;
    Spectrum under = input_color(at, PRINCIPLED_SUBSURFACE_COLOR);
    FOR_CHANNELS (i)
        color.c[i] = vlerp(color.c[i], under.c[i], share);
    return color;
}

// The relative index that reflects `specular_weight` times as much head-on.
INLINE vfloat openpbr_weighted_index(const V3 *inputs, vfloat eta) {
    const float strongest = 0.998f; // That of the greatest `ior`.
    vfloat weight = openpbr_number(inputs, PRINCIPLED_SPECULAR_WEIGHT, 1);
    vfloat amplitude = vclamp(head_on_amplitude(eta) * vsqrt(weight), -strongest, strongest);
    return vselect(weight == 1, eta, (1 + amplitude) / (1 - amplitude));
}

// Anisotropy keeps the mean of the two alphas' squares.
INLINE V2 openpbr_alphas(vfloat roughness, vfloat anisotropy) {
    vfloat along = square(roughness) * vsqrt(2 / (1 + square(1 - anisotropy)));
    return (V2){vclamp(along, LEAST_ALPHA, 1), vclamp(along * (1 - anisotropy), LEAST_ALPHA, 1)};
}

// Stretches the facets in the lanes that have any anisotropy.
static Ggx openpbr_stretch(const V3 *inputs, Ggx ggx, V3 wo, vfloat roughness, int input) {
    vfloat anisotropy = openpbr_number(inputs, input, 0);
    vmask stretches = anisotropy > 0;
    if (!any(stretches))
        return ggx;
    V2 alpha = openpbr_alphas(roughness, anisotropy);
    V2 tangent = tangent_at_degrees(inputs[PRINCIPLED_ANISOTROPY_ROTATION].x);
    return ggx_from_alpha(
        wo,
        (V2){vselect(stretches, alpha.x, ggx.alpha.x), vselect(stretches, alpha.y, ggx.alpha.y)},
        (V2){vselect(stretches, tangent.x, ggx.tangent.x),
             vselect(stretches, tangent.y, ggx.tangent.y)});
}

// A rough coat blurs the base, since light crosses it twice.
INLINE vfloat openpbr_roughness(const V3 *inputs) {
    vfloat own = inputs[PRINCIPLED_ROUGHNESS].x;
    vfloat variance = square(square(own)) + 2 * square(square(inputs[PRINCIPLED_COAT_ROUGHNESS].x));
    return vlerp(own, vsqrt(vsqrt(vmin(variance, 1))), openpbr_number(inputs, PRINCIPLED_COAT, 0));
}

// What the coat's absorption leaves, if the light's way in is as long as its way out.
static Spectrum openpbr_coat_tint(const Shading *at, vfloat cos_refracted) {
    Spectrum tint = openpbr_color(at, PRINCIPLED_COAT_COLOR, WHITE);
    vfloat length = 1 / vmax(cos_refracted, GRAZING_COSINE);
    FOR_CHANNELS (i)
        if (any(tint.c[i] != 1))
            tint.c[i] = vlerp(1, vpow(vmin(tint.c[i], 1), length), at->inputs[PRINCIPLED_COAT].x);
    return tint;
}

// How a metal departs from Schlick's curve: Kutz, Hašan and Edmondson's (2021) "F82 tint".
typedef struct {
    Spectrum dip;
    vfloat scale;
} MetalEdge;

INLINE vfloat edge_shape(vfloat cosine) {
    return cosine * (1 - cosine) * pow5(1 - cosine);
}

// `tint` multiplies the curve at a cosine of 1/7, which is about 82 degrees.
INLINE MetalEdge metal_edge_prepare(Spectrum head_on, Spectrum tint, vfloat scale) {
    MetalEdge edge = {.scale = scale};
    vfloat cosine = splat(1.f / 7);
    FOR_CHANNELS (i)
        edge.dip.c[i] =
            fresnel_schlick(cosine, head_on.c[i]) * (1 - tint.c[i]) / edge_shape(cosine);
    return edge;
}

INLINE Spectrum metal_edge_apply(const MetalEdge *edge, Spectrum schlick, vfloat cosine) {
    FOR_CHANNELS (i)
        schlick.c[i] = vselect(
            (edge->dip.c[i] == 0) & (edge->scale == 1), schlick.c[i],
            vclamp(edge->scale * (schlick.c[i] - edge->dip.c[i] * edge_shape(cosine)), 0, 1));
    return schlick;
}
