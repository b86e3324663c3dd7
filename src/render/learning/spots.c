// Finds the hot spots: small, bright patches that light the scene as lamps do, but that light
// sampling knows nothing of. They are clusters of the hot places where training paths have landed.
#include "render/learning/tables.h"

enum { MOST_LANDINGS = 4096, FEWEST_LANDINGS = 4, MOVES_FOR_A_SPOT = 6 };

// Hot spots must give this share of the picture's light.
#define LEAST_SHARE 0.02

// A spot's radius, in deviations of its landings from their mean. A quarter of an even disk reaches
// to 1.95.
#define RADIUS_IN_DEVIATIONS 2.1

typedef struct {
    Vec3 point;
    double light; // That it gave to its sample.
} Landing;

typedef struct {
    double weight;
    Vec3 sum, squares; // Measured from the spot's last centre.
} Cluster;

static Landing landing_after(const Evidence *evidence, const Step *step) {
    const Step *next = next_step(step);
    if (!next || step->matte == 0 || next->direct * evidence->to_unit <= HOT_LIGHT)
        return (Landing){0};
    return (Landing){vec3_load(next->point),
                     (double)next->throughput * next->direct * evidence->to_unit};
}

// Returns how many were kept, or 0 if they matter too little.
static size_t find_landings(const Evidence *evidence, Landing *landings) {
    size_t count = 0, kept = 0;
    double light = 0;
    FOR_STEPS (step, evidence->paths) {
        double own = landing_after(evidence, step).light;
        light += own;
        count += own > 0;
    }
    if (count < FEWEST_LANDINGS ||
        light < LEAST_SHARE * PATHS_IN_A_BATCH * (double)evidence->paths->count)
        return 0;
    size_t stride = count / MOST_LANDINGS + 1, seen = 0;
    FOR_STEPS (step, evidence->paths) {
        Landing landing = landing_after(evidence, step);
        if (landing.light > 0 && seen++ % stride == 0)
            landings[kept++] = landing;
    }
    return kept;
}

static void gather_clusters(const Landing *landings, size_t count, const Vec3 *centers,
                            uint32_t spot_count, Cluster *clusters) {
    for (uint32_t i = 0; i < spot_count; i++)
        clusters[i] = (Cluster){0};
    for (const Landing *landing = landings; landing < landings + count; landing++) {
        Cluster *nearest = clusters;
        Vec3 offset = vec3_sub(landing->point, centers[0]);
        for (uint32_t i = 1; i < spot_count; i++) {
            Vec3 other = vec3_sub(landing->point, centers[i]);
            if (vec3_dot(other, other) < vec3_dot(offset, offset)) {
                offset = other;
                nearest = &clusters[i];
            }
        }
        Vec3 weighted = vec3_scale(offset, landing->light);
        *nearest = (Cluster){nearest->weight + landing->light, vec3_add(nearest->sum, weighted),
                             vec3_add(nearest->squares, vec3_mul(weighted, offset))};
    }
}

// Moves the centre to the cluster's mean, and returns its variance along each axis.
static Vec3 recenter(const Cluster *cluster, Vec3 *center) {
    if (cluster->weight == 0)
        return vec3(0, 0, 0);
    Vec3 shift = vec3_scale(cluster->sum, 1 / cluster->weight);
    *center = vec3_add(*center, shift);
    return vec3_sub(vec3_scale(cluster->squares, 1 / cluster->weight), vec3_mul(shift, shift));
}

// Lloyd's k-means, with each new cluster cut from the one that is most spread out.
static void cluster_landings(const Landing *landings, size_t count, Learned *learned) {
    Vec3 centers[MOST_HOT_SPOTS] = {landings[0].point}, variances[MOST_HOT_SPOTS];
    Cluster clusters[MOST_HOT_SPOTS];
    for (uint32_t spots = 1;; spots++) {
        for (int move = 0; move < MOVES_FOR_A_SPOT; move++) {
            gather_clusters(landings, count, centers, spots, clusters);
            for (uint32_t i = 0; i < spots; i++)
                variances[i] = recenter(&clusters[i], &centers[i]);
        }
        if (spots == MOST_HOT_SPOTS)
            break;
        uint32_t widest = 0;
        for (uint32_t i = 1; i < spots; i++)
            if (clusters[i].weight * vec3_largest(variances[i]) >
                clusters[widest].weight * vec3_largest(variances[widest]))
                widest = i;
        Vec3 apart = {0};
        for (int axis = 0; axis < 3; axis++)
            if (variances[widest].axis[axis] == vec3_largest(variances[widest]))
                apart.axis[axis] = sqrt(fmax(variances[widest].axis[axis], 0)) / 2;
        centers[spots] = vec3_add(centers[widest], apart);
        centers[widest] = vec3_sub(centers[widest], apart);
    }
    for (int i = 0; i < MOST_HOT_SPOTS; i++) {
        double variance = variances[i].x + variances[i].y + variances[i].z;
        if (!(variance > 0))
            continue;
        HotSpot *spot = &learned->spots[learned->spot_count++];
        vec3_store(spot->center, centers[i]);
        spot->radius = (float)(RADIUS_IN_DEVIATIONS * sqrt(variance));
    }
}

bool learn_hot_spots(const Evidence *evidence, Tables *tables) {
    Landing *landings = malloc(MOST_LANDINGS * sizeof *landings);
    size_t count = landings ? find_landings(evidence, landings) : 0;
    if (count > 0)
        cluster_landings(landings, count, &tables->learned);
    free(landings);
    return landings;
}
