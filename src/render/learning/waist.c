// Where the rays cross a plane, a Gaussian is fitted by expectation-maximisation, with the rays'
// other densities as the rest of the mixture. A search moves and tilts the plane meanwhile, for the
// greatest likelihood. Rath et al. 2023, "Focal path guiding", look for the same places with
// voxels.
#include "render/learning/waist.h"

#include "base/list.h"

enum { STARTS = 8, CYCLES_FOR_A_START = 8, CYCLES_FOR_THE_BEST = 24, TURNS_TO_TRY = 12 };

// A waist must add this much to the log-likelihood of the mean ray, and rest on this many.
#define LEAST_GAIN 0.05
#define FEWEST_RAYS 4

// A Gaussian is at least this wide, as a share of the rays' way to it.
#define LEAST_WIDTH 2e-3

typedef struct {
    Plane plane;
    double distance;  // The mean along the rays that belong to it,
    double ray_count; // and their effective count.
    double share, gain;
    float belonging[MOST_BUNDLE_RAYS]; // How much of each ray it explains.
} Fit;

typedef struct {
    double x, y;
    double distance;
    double stretch; // Area for each unit of solid angle, or 0 if the ray does not cross.
} Crossing;

static void axes_of(Vec3 normal, Vec3 axes[2]) {
    axes[0] =
        vec3_normalize(vec3_cross(normal, fabs(normal.x) < 0.6 ? vec3(1, 0, 0) : vec3(0, 1, 0)));
    axes[1] = vec3_cross(normal, axes[0]);
}

static void cross_plane(const Bundle *bundle, Plane plane, const Vec3 axes[2],
                        Crossing *crossings) {
    const double least_cosine = 0.05;
    for (size_t i = 0; i < bundle->count; i++) {
        const BundleRay *ray = &bundle->rays[i];
        Vec3 start = vec3_sub(ray->origin, plane.center);
        double cosine = vec3_dot(ray->direction, plane.normal);
        double t = -vec3_dot(start, plane.normal) / cosine;
        Vec3 point = vec3_add(start, vec3_scale(ray->direction, t));
        crossings[i] = t > 0 && fabs(cosine) > least_cosine
                           ? (Crossing){vec3_dot(point, axes[0]), vec3_dot(point, axes[1]), t,
                                        t * t / fabs(cosine)}
                           : (Crossing){0};
    }
}

typedef struct {
    double x, y;
    double xx, xy, yy; // The covariance.
} Gaussian;

// A few rays may lie close together by chance.
static double widening(double ray_count) {
    return 1 + FEWEST_RAYS / ray_count;
}

// Also sets the fit's distance, count and share. These are NaN if no ray belongs.
static Gaussian maximise(const Bundle *bundle, const Crossing *crossings, Fit *fit) {
    Gaussian sum = {0};
    double all = 0, weights = 0, squares = 0, distances = 0;
    for (size_t i = 0; i < bundle->count; i++) {
        Crossing at = crossings[i];
        double w = at.stretch > 0 ? bundle->rays[i].weight * fit->belonging[i] : 0;
        sum = (Gaussian){sum.x + w * at.x, sum.y + w * at.y, sum.xx + w * at.x * at.x,
                         sum.xy + w * at.x * at.y, sum.yy + w * at.y * at.y};
        all += bundle->rays[i].weight;
        weights += w;
        squares += w * w;
        distances += w * at.distance;
    }
    fit->distance = distances / weights;
    fit->ray_count = weights * weights / squares;
    fit->share = 0.95 * weights / all;
    double x = sum.x / weights, y = sum.y / weights, scale = pow(widening(fit->ray_count), 2);
    double least = pow(LEAST_WIDTH * fit->distance, 2);
    return (Gaussian){x, y, scale * (sum.xx / weights - x * x) + least,
                      scale * (sum.xy / weights - x * y),
                      scale * (sum.yy / weights - y * y) + least};
}

// Sets the fit's `belonging` and gain.
static void expect(const Bundle *bundle, const Crossing *crossings, Gaussian g, Fit *fit) {
    const double farthest_squared = 40; // In deviations.
    double inverse = 1 / (g.xx * g.yy - g.xy * g.xy), gain = 0, all = 0;
    double peak = fit->share / (1 - fit->share) * sqrt(inverse) / (2 * M_PI);
    for (size_t i = 0; i < bundle->count; i++) {
        const BundleRay *ray = &bundle->rays[i];
        double x = crossings[i].x - g.x, y = crossings[i].y - g.y;
        double squared = (x * x * g.yy - 2 * x * y * g.xy + y * y * g.xx) * inverse;
        fit->belonging[i] = 0;
        all += ray->weight;
        if (!(squared < farthest_squared))
            continue;
        double odds = peak * expf((float)squared / -2) * crossings[i].stretch / ray->density;
        fit->belonging[i] = (float)(odds / (1 + odds));
        gain += ray->weight * logf((float)(1 + odds));
    }
    fit->gain = gain / all + log(1 - fit->share);
}

// One step of each kind, on a plane that may have moved. Returns whether the fit is better for it,
// and otherwise leaves it as it was.
static bool try_plane(const Bundle *bundle, Plane plane, Fit *fit) {
    Crossing crossings[MOST_BUNDLE_RAYS];
    Vec3 axes[2];
    axes_of(plane.normal, axes);
    cross_plane(bundle, plane, axes, crossings);
    Fit trial = *fit;
    Gaussian g = maximise(bundle, crossings, &trial);
    expect(bundle, crossings, g, &trial);
    if (!(trial.gain > fit->gain))
        return false;
    Vec3 shift = vec3_add(vec3_scale(axes[0], g.x), vec3_scale(axes[1], g.y));
    trial.plane = (Plane){vec3_add(plane.center, shift), plane.normal};
    *fit = trial;
    return true;
}

// Each kind of move grows while it succeeds, and otherwise turns back and shrinks.
static void search(const Bundle *bundle, int cycles, double first_move, Fit *fit) {
    double moves[3] = {-first_move, first_move, first_move};
    for (int cycle = 0; cycle < cycles; cycle++) {
        try_plane(bundle, fit->plane, fit);
        for (int kind = 0; kind < 3; kind++) {
            Plane plane = fit->plane;
            Vec3 axes[2];
            axes_of(plane.normal, axes);
            if (kind == 0)
                plane.center =
                    vec3_add(plane.center, vec3_scale(plane.normal, moves[0] * fit->distance));
            else
                plane.normal =
                    vec3_normalize(vec3_add(plane.normal, vec3_scale(axes[kind - 1], moves[kind])));
            moves[kind] *= try_plane(bundle, plane, fit) ? 1.3 : -0.6;
        }
    }
}

// The ray at that share of the weight, among those that are not yet found easily.
static const BundleRay *ray_at(const Bundle *bundle, double share) {
    double all = 0;
    for (size_t i = 0; i < bundle->count; i++)
        all += bundle->rays[i].weight / bundle->rays[i].density;
    const BundleRay *ray = bundle->rays;
    for (double left = share * all; ray + 1 < bundle->rays + bundle->count; ray++)
        if ((left -= ray->weight / ray->density) < 0)
            break;
    return ray;
}

typedef struct {
    const Bundle *bundle;
    Fit fits[STARTS + MOST_HINTS];
} Starts;

// Across a ray: at its end, where a bright patch would be, or on its way, where an opening would.
static Plane plane_across(const BundleRay *ray, size_t start) {
    const double places[] = {1, 0.5, 1, 0.75};
    double distance = ray->length * places[start % COUNT_OF(places)];
    return (Plane){vec3_add(ray->origin, vec3_scale(ray->direction, distance)), ray->direction};
}

// From the rays that pass near a plane's centre.
static void run_start(void *context, size_t number, int worker) {
    (void)worker;
    const double width = 0.15; // As a share of a ray's way there.
    Starts *starts = context;
    const Bundle *bundle = starts->bundle;
    const BundleRay *ray = ray_at(bundle, ((double)(number % STARTS) + 0.5) / STARTS);
    Plane plane = number < STARTS ? plane_across(ray, number) : bundle->hints[number - STARTS];
    double distance = vec3_length(vec3_sub(plane.center, ray->origin));
    double variance = pow(width * distance, 2);
    Fit *fit = &starts->fits[number];
    *fit = (Fit){plane, distance, .share = 0.5};
    Crossing crossings[MOST_BUNDLE_RAYS];
    Vec3 axes[2];
    axes_of(fit->plane.normal, axes);
    cross_plane(bundle, fit->plane, axes, crossings);
    expect(bundle, crossings, (Gaussian){.xx = variance, .yy = variance}, fit);
    fit->gain = -INFINITY;
    search(bundle, CYCLES_FOR_A_START, 0.3, fit);
}

// By the fourth moment, which unlike the second tells a square's sides from its diagonals. It is a
// fifth for an even spread from -1 to 1.
static double half_extent(const Bundle *bundle, const Fit *fit, const Crossing *crossings, double x,
                          double y) {
    double sum = 0, weights = 0;
    for (size_t i = 0; i < bundle->count; i++) {
        double w = bundle->rays[i].weight * fit->belonging[i];
        double along = crossings[i].x * x + crossings[i].y * y;
        sum += w * along * along * along * along;
        weights += w;
    }
    const double margin = 1.25; // Missing light costs more than wasting samples.
    return fmax(margin * widening(fit->ray_count) * sqrt(sqrt(5 * sum / weights)),
                2 * LEAST_WIDTH * fit->distance);
}

// The geometric mean.
static double mean_stretch(const Bundle *bundle, const Fit *fit, const Crossing *crossings) {
    double sum = 0, weights = 0;
    for (size_t i = 0; i < bundle->count; i++) {
        double w = crossings[i].stretch > 0 ? bundle->rays[i].weight * fit->belonging[i] : 0;
        sum += w > 0 ? w * log(crossings[i].stretch) : 0;
        weights += w;
    }
    return exp(sum / weights);
}

// Tries turns of the rectangle, and then finer ones around the best.
static Waist smallest_rectangle(const Bundle *bundle, const Fit *fit) {
    Crossing crossings[MOST_BUNDLE_RAYS];
    Vec3 axes[2];
    axes_of(fit->plane.normal, axes);
    cross_plane(bundle, fit->plane, axes, crossings);
    Waist waist = {fit->plane.center, .share = fit->share};
    double least_area = INFINITY, best = 0, step = M_PI / 2 / TURNS_TO_TRY;
    for (int pass = 0; pass < 3; pass++) {
        double first = best - step * TURNS_TO_TRY / 2;
        for (int turn = 0; turn < TURNS_TO_TRY; turn++) {
            double angle = first + turn * step, c = cos(angle), s = sin(angle);
            double along = half_extent(bundle, fit, crossings, c, s);
            double across = half_extent(bundle, fit, crossings, -s, c);
            if (!(along * across < least_area))
                continue;
            least_area = along * across;
            best = angle;
            Vec3 axis = vec3_add(vec3_scale(axes[0], c), vec3_scale(axes[1], s));
            waist.axes[along > across] = vec3_scale(axis, along);
            waist.axes[along <= across] = vec3_scale(vec3_cross(fit->plane.normal, axis), across);
        }
        step *= 2.0 / TURNS_TO_TRY;
    }
    waist.solid_angle = 4 * least_area / mean_stretch(bundle, fit, crossings);
    return waist;
}

bool bundle_find_waist(const Bundle *bundle, Pool *pool, Waist *waist) {
    if (bundle->count < FEWEST_RAYS)
        return false;
    Starts starts = {bundle};
    pool_for(pool, STARTS + bundle->hint_count, run_start, &starts);
    Fit *best = NULL;
    for (Fit *fit = starts.fits; fit < starts.fits + STARTS + bundle->hint_count; fit++)
        if (fit->ray_count >= FEWEST_RAYS && fit->gain > (best ? best->gain : LEAST_GAIN / 2))
            best = fit;
    if (!best)
        return false;
    search(bundle, CYCLES_FOR_THE_BEST, 0.1, best);
    if (best->gain < LEAST_GAIN || best->ray_count < FEWEST_RAYS)
        return false;
    *waist = smallest_rectangle(bundle, best);
    return true;
}
