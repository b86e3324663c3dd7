// The smooth spectrum of an RGB reflectance.
//
// Each knot of a coarse grid of colours has a sigmoid of a quadratic in the wavelength (Jakob and
// Hanika 2019). The paper blends the quadratics, which takes a table of 9 MB to be accurate. This
// blends the spectra of four knots. Colour is linear in those, so it comes out exact from 12 kB.
#pragma once

#include "kernel/spectrum/spectrum.h"
#include "world/spectra.h"

// A place along one axis of the grid.
typedef struct {
    vfloat fraction; // Past the knot below it.
    vint step;       // From that knot's entry to the next one's.
} GridAxis;

INLINE GridAxis find_knot(vfloat channel, int step, vint *entry) {
    vfloat place = channel * (KNOT_GAPS * KNOT_GAPS);
    vfloat knot = vmin(vfloor(vsqrt(place)), KNOT_GAPS - 1);
    *entry += to_int(knot) * step;
    return (GridAxis){vmax((place - square(knot)) / vfma(knot, 2, 1), 0), splat_int(step)};
}

INLINE void order_axes(GridAxis *a, GridAxis *b) {
    vint swap = (a->step ^ b->step) & (a->fraction < b->fraction);
    vfloat greater = vmax(a->fraction, b->fraction);
    *b = (GridAxis){vmin(a->fraction, b->fraction), b->step ^ swap};
    *a = (GridAxis){greater, a->step ^ swap};
}

typedef struct {
    vfloat terms[3];
} QuadraticLanes;
LANES_OF(QuadraticLanes, Quadratic, terms);

INLINE void add_knot(Spectrum *sum, QuadraticLanes quadratic, vfloat share,
                     const Spectrum *variable) {
    FOR_CHANNELS (i) {
        vfloat t = variable->c[i];
        vfloat x = vfma(vfma(quadratic.terms[2], t, quadratic.terms[1]), t, quadratic.terms[0]);
        sum->c[i] = vfma(share, 1 + x / vsqrt(vfma(x, x, 1)), sum->c[i]);
    }
}

// For channels in [0, 1]. The result is in [0, 1] too. The knots are those of the tetrahedron
// around the colour, in a cube that is cut along the diagonal on which greys lie.
INLINE Spectrum upsample(const Quadratic *table, V3 rgb, Spectrum nanometres) {
    Spectrum variable, sum = BLACK;
    FOR_CHANNELS (i)
        variable.c[i] = QUADRATIC_VARIABLE(nanometres.c[i]);
    vint entry = {0};
    GridAxis axes[] = {find_knot(rgb.x, KNOTS * KNOTS, &entry),
                       find_knot(rgb.y, KNOTS, &entry),
                       find_knot(rgb.z, 1, &entry),
                       {{0}}};
    order_axes(&axes[0], &axes[1]);
    order_axes(&axes[1], &axes[2]);
    order_axes(&axes[0], &axes[1]);
    vfloat left = splat(1);
#pragma GCC unroll 4
    for (int corner = 0; corner < 4; corner++) {
        add_knot(&sum, load_lanes(QuadraticLanes, table, entry),
                 0.5f * (left - axes[corner].fraction), &variable);
        left = axes[corner].fraction;
        entry += axes[corner].step;
    }
    return sum;
}
