#include "compile/splats/subject.h"

#include "base/random.h"
#include "base/sort.h"

enum { SAMPLE_COUNT = 1 << 13 };

// Splats that stand for all.
typedef struct {
    struct {
        Vec3 center;
        double radius;
    } items[SAMPLE_COUNT];
    size_t count;
    double weight;               // How many each stands for.
    double sorted[SAMPLE_COUNT]; // One number of each, for quantiles.
} Samples;

// One at random from each stretch, since files may be sorted in any way.
static void take_samples(const Gaussians *gaussians, Samples *samples) {
    size_t stretch = (gaussians->count + SAMPLE_COUNT - 1) / SAMPLE_COUNT;
    samples->weight = (double)stretch;
    for (size_t first = 0; first < gaussians->count; first += stretch) {
        size_t i = first + hash64(first) % stretch;
        if (i >= gaussians->count || gaussian_at(gaussians, i).reach == 0)
            continue;
        samples->items[samples->count].center = vec3_load(&gaussians->centers[3 * i]);
        samples->items[samples->count++].radius = gaussian_radius(gaussians, i);
    }
}

static double quantile(const Samples *samples, double share) {
    return samples->sorted[lround(share * (double)(samples->count - 1))];
}

// Leaves out that share of the centres on each side.
static Box inner_box(Samples *samples, double share) {
    Box box;
    for (int axis = 0; axis < 3; axis++) {
        for (size_t i = 0; i < samples->count; i++)
            samples->sorted[i] = samples->items[i].center.axis[axis];
        sort_doubles(samples->sorted, samples->count);
        box.low.axis[axis] = quantile(samples, share);
        box.high.axis[axis] = quantile(samples, 1 - share);
    }
    return box;
}

static bool holds(Box box, Vec3 point) {
    return box_contains(box, (Box){point, point});
}

// Drops the samples that are more than `reach` of the inner box's longest side outside it.
static Box fence_in(Samples *samples, double share, double reach) {
    Box fence = inner_box(samples, share);
    fence = box_padded(fence, reach * vec3_largest(box_size(fence)));
    size_t kept = 0;
    for (size_t i = 0; i < samples->count; i++)
        if (holds(fence, samples->items[i].center))
            samples->items[kept++] = samples->items[i];
    samples->count = kept;
    return fence;
}

// How much of the view from the middle is covered by the splats beyond that distance.
static double cover_beyond(const Samples *samples, Vec3 middle, double distance) {
    enum { BANDS = 8, SECTORS = 16 }; // The cells have equal areas.
    double cover[BANDS][SECTORS] = {0}, sum = 0;
    for (size_t i = 0; i < samples->count; i++) {
        Vec3 way = vec3_sub(samples->items[i].center, middle);
        double length = vec3_length(way), sine = samples->items[i].radius / length;
        if (!(length > distance))
            continue;
        int band = (int)clamp((way.y / length + 1) / 2 * BANDS, 0, BANDS - 1);
        int sector = (int)clamp((atan2(way.x, way.z) / M_PI + 1) / 2 * SECTORS, 0, SECTORS - 1);
        cover[band][sector] += samples->weight * sine * sine / 4 * BANDS * SECTORS;
    }
    for (int band = 0; band < BANDS; band++)
        for (int sector = 0; sector < SECTORS; sector++)
            sum += fmin(cover[band][sector], 1);
    return sum / (BANDS * SECTORS);
}

// A few splats, as a scene's author places them, are all meant to be seen.
static void describe(const Gaussians *gaussians, Samples *samples, Subject *subject) {
    const size_t fewest_captured = 1000;
    const double least_cover = 0.6;
    Box all = box_empty(), fence = {all.high, all.low};
    double largest_radius = INFINITY;
    if (samples->count >= fewest_captured) {
        // Tukey's fences keep out a background, and the second, closer one a scatter of floaters.
        fence = fence_in(samples, 0.25, 3);
        fence = box_overlap(fence, fence_in(samples, 0.01, 0.1));
        subject->middle = inner_box(samples, 0.5).low;
        for (size_t i = 0; i < samples->count; i++)
            samples->sorted[i] = vec3_length(vec3_sub(samples->items[i].center, subject->middle));
        sort_doubles(samples->sorted, samples->count);
        subject->distance = quantile(samples, 0.5);
        subject->is_a_place =
            subject->distance > 0 &&
            cover_beyond(samples, subject->middle, 1.5 * subject->distance) > least_cover;
        if (subject->distance > 0) // Larger ones are haze.
            largest_radius = subject->distance / 4;
    }
    for (size_t i = 0; i < gaussians->count; i++) {
        Vec3 center = vec3_load(&gaussians->centers[3 * i]);
        double radius = gaussian_radius(gaussians, i);
        subject->whole = box_union(subject->whole, box_padded((Box){center, center}, radius));
        if (radius > 0 && holds(fence, center))
            all = box_union(all, box_padded((Box){center, center}, fmin(radius, largest_radius)));
    }
    subject->box = all;
}

bool subject_find(const Gaussians *gaussians, Subject *subject) {
    Samples *samples = calloc(1, sizeof *samples);
    if (!samples)
        return false;
    *subject = (Subject){box_empty()};
    take_samples(gaussians, samples);
    describe(gaussians, samples, subject);
    free(samples);
    return true;
}
