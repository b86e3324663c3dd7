// Elementary functions over lanes. They are truncated series on a reduced range, good to a few
// parts in 10^7, so results never depend on the host's maths library.
#pragma once

#include "kernel/lanes/lanes.h"

#define PI 3.14159265358979f
#define INV_PI 0.318309886183791f
#define ALMOST_ONE 0x1.fffffep-1f

INLINE vfloat square(vfloat x) {
    return x * x;
}

INLINE vfloat pow5(vfloat x) {
    return square(square(x)) * x;
}

// The root of something that rounding may have made negative.
INLINE vfloat safe_sqrt(vfloat x) {
    return vsqrt(vmax(x, 0));
}

INLINE vfloat lanes_lerp(vfloat a, vfloat b, vfloat t) {
    return vfma(b - a, t, a);
}

#define vlerp(a, b, t) lanes_lerp(splat(a), splat(b), splat(t))

INLINE vmask is_finite(vfloat x) {
    return vabs(x) < INFINITY;
}

// c[0] + c[1] x + c[2] x^2 + ...
INLINE vfloat horner(vfloat x, const float *c, int count) {
    vfloat sum = splat(c[count - 1]);
#pragma GCC unroll 16
    for (int i = count - 2; i >= 0; i--)
        sum = vfma(sum, x, c[i]);
    return sum;
}

#define polynomial(x, ...)                                                                         \
    horner(x, (const float[]){__VA_ARGS__}, sizeof((float[]){__VA_ARGS__}) / sizeof(float))

typedef struct {
    vfloat sin, cos;
} SinCos;

// Of an angle in whole turns, which reduces without error.
INLINE SinCos sincos_turns(vfloat turns) {
    vfloat quarters = vfloor(vfma(turns, 4, 0.5f));
    vfloat x = (turns - 0.25f * quarters) * (2 * PI), x2 = x * x;
    vfloat s = x * polynomial(x2, 1, -1.f / 6, 1.f / 120, -1.f / 5040, 1.f / 362880);
    vfloat c = polynomial(x2, 1, -1.f / 2, 1.f / 24, -1.f / 720, 1.f / 40320);
    vuint quadrant = (vuint)to_int(quarters);
    vmask odd = (quadrant & 1) != 0;
    return (SinCos){times_sign(vselect(odd, c, s), (vfloat)(quadrant << 30)),
                    times_sign(vselect(odd, s, c), (vfloat)((quadrant + 1) << 30))};
}

INLINE SinCos vsincos(vfloat angle) {
    return sincos_turns(angle * (0.5f * INV_PI));
}

// Exactly 0 below -87, and about 1.6e38 above 88.
INLINE vfloat vexp(vfloat x) {
    const float ln2_high = 0.693359375f, ln2_low = -2.12194440e-4f;
    vfloat bounded = vclamp(x, -87, 88);
    vfloat n = vfloor(vfma(bounded, 1.44269504f, 0.5f));
    vfloat r = bounded - n * ln2_high - n * ln2_low;
    vfloat e = polynomial(r, 1, 1, 1.f / 2, 1.f / 6, 1.f / 24, 1.f / 120, 1.f / 720, 1.f / 5040);
    return only_where(x >= -87, e * (vfloat)((to_int(n) + 127) << 23));
}

// For x >= 0. The logarithm of 0 comes out near -88.
INLINE vfloat vlog(vfloat x) {
    const int32_t sqrt_half = 0x3f3504f3;
    vint exponent = ((vint)vabs(x) - sqrt_half) >> 23;
    vfloat mantissa = (vfloat)((vuint)vabs(x) - ((vuint)exponent << 23));
    vfloat s = (mantissa - 1) / (mantissa + 1);
    return vfma(to_float(exponent), 0.693147181f,
                s * polynomial(s * s, 2, 2.f / 3, 2.f / 5, 2.f / 7, 2.f / 9));
}

// For x >= 0.
INLINE vfloat vpow(vfloat x, vfloat exponent) {
    return vexp(vlog(x) * exponent);
}

// 0 where both are 0.
INLINE vfloat vatan2(vfloat y, vfloat x) {
    vfloat small = vmin(vabs(x), vabs(y)), large = vmax(vmax(vabs(x), vabs(y)), 0x1p-126f);
    vmask past_eighth = small > 0.414213562f * large; // Then measure from the diagonal.
    vfloat t = (small - only_where(past_eighth, large)) / (large + only_where(past_eighth, small));
    vfloat angle = only_where(past_eighth, splat(PI / 4)) +
                   t * polynomial(t * t, 1, -1.f / 3, 1.f / 5, -1.f / 7, 1.f / 9, -1.f / 11,
                                  1.f / 13, -1.f / 15);
    angle = vselect(vabs(y) > vabs(x), PI / 2 - angle, angle);
    return times_sign(vselect(x < 0, PI - angle, angle), y);
}
