// Lambert's matte surface: equally bright from every direction.

MATERIAL_TYPE(DIFFUSE, diffuse, "Matte and opaque.", SURFACE_PARAMS,
              INPUT(DIFFUSE_COLOR, "color", PARAM_COLOR, "Its reflectance.", DEFAULT(0.8, 0.8, 0.8),
                    UNIT, TEXTURED))
WITH_BSDF(DIFFUSE, diffuse, Diffuse)

#ifdef KERNEL_SECTION

typedef struct {
    Spectrum color;
} Diffuse;

INLINE void diffuse_prepare(const Shading *at, Diffuse *diffuse) {
    diffuse->color = input_color(at, DIFFUSE_COLOR);
}

INLINE BsdfValue diffuse_evaluate(const Diffuse *diffuse, V3 wi) {
    vfloat pdf = vmax(wi.z, 0) * INV_PI;
    return (BsdfValue){spectrum_scale(diffuse->color, pdf), pdf};
}

INLINE BsdfSample diffuse_sample(const Diffuse *diffuse, vfloat u_lobe, V2 u) {
    (void)u_lobe;
    V3 wi = warp_to_cosine_hemisphere(u);
    return (BsdfSample){wi, diffuse->color, wi.z * INV_PI, NO_LANES, splat(1)};
}

#endif
