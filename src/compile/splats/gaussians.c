#include "compile/splats/gaussians.h"

#include "compile/geometry/centers.h"
#include "world/splats.h"

#define fail(shape, ...) report_error((shape)->scene->report, (shape)->location, __VA_ARGS__)

// A splat is at least this share of its length thick, which keeps its matrix within a float's
// range.
#define THINNEST_SPLAT 1e-4

bool gaussians_of_shape(const Object *shape, Gaussians *gaussians) {
    Array centers = object_array(shape, "centers"), harmonics = object_array(shape, "harmonics");
    size_t count = centers.count, each = count > 0 ? harmonics.count / count : 0;
    if (!object_has(shape, "centers") || (count > 0 && object_array(shape, "scales").count == 0))
        return fail(shape, "splats need 'centers' and 'scales'");
    if (each * count != harmonics.count || (each != 0 && each != 3 && each != 8 && each != 15))
        return fail(shape, "there are %zu harmonics for %zu centers; give 3, 8 or 15 for each",
                    harmonics.count, count);
    *gaussians = (Gaussians){count, centers.data, .harmonics = each > 0 ? harmonics.data : NULL,
                             .harmonic_count = (uint32_t)each};
    return view_for_centers(shape, "scales", &gaussians->scales) &&
           view_for_centers(shape, "rotations", &gaussians->rotations) &&
           view_for_centers(shape, "opacities", &gaussians->opacities) &&
           view_for_centers(shape, "colors", &gaussians->colors);
}

static double opacity_of(const Gaussians *gaussians, size_t number) {
    return gaussians->opacities ? gaussians->opacities[number] : 1;
}

// The quaternion may have any length, and turns nothing if it has none.
static void find_axes(const float *quaternion, Vec3 axes[3]) {
    double x = quaternion[0], y = quaternion[1], z = quaternion[2], w = quaternion[3];
    double norm = sqrt(x * x + y * y + z * z + w * w), s = norm > 0 ? 1 / norm : 0;
    Transform turn = transform_from_quaternion((Quaternion){s * x, s * y, s * z, s * w});
    for (int i = 0; i < 3; i++)
        axes[i] = transform_column(&turn, i);
}

Gaussian gaussian_at(const Gaussians *gaussians, size_t number) {
    static const float unturned[4] = {0};
    Gaussian gaussian = {vec3_load(&gaussians->centers[3 * number])};
    find_axes(gaussians->rotations ? &gaussians->rotations[4 * number] : unturned, gaussian.axes);
    Vec3 scales = vec3_load(&gaussians->scales[3 * number]);
    double thinnest = THINNEST_SPLAT * vec3_largest(scales);
    for (int i = 0; i < 3; i++)
        gaussian.deviations[i] = scales.axis[i] > thinnest ? scales.axis[i] : thinnest;
    float strength = (float)opacity_of(gaussians, number) / LEAST_SPLAT_ALPHA;
    gaussian.reach = strength > 1 && thinnest > FLT_MIN ? sqrtf(2 * logf(strength)) : 0;
    return gaussian;
}

Box gaussian_bounds(const Gaussian *gaussian) {
    Vec3 squares = {0};
    for (int i = 0; i < 3; i++) {
        Vec3 half = vec3_scale(gaussian->axes[i], gaussian->deviations[i] * gaussian->reach);
        squares = vec3_add(squares, vec3_mul(half, half));
    }
    Vec3 reach = vec3(sqrt(squares.x), sqrt(squares.y), sqrt(squares.z));
    return (Box){vec3_sub(gaussian->center, reach), vec3_add(gaussian->center, reach)};
}

double gaussian_radius(const Gaussians *gaussians, size_t number) {
    const double deviations_seen = 2;
    Vec3 scales = vec3_load(&gaussians->scales[3 * number]);
    // By its second longest axis, or a needle would count as a ball of its length.
    double middle = fmax(fmin(scales.x, scales.y), fmin(fmax(scales.x, scales.y), scales.z));
    return deviations_seen * middle * sqrt(opacity_of(gaussians, number));
}
