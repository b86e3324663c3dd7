// Times building and tracing beside Embree, turn and turn about, and checks every hit against its.
//
// Tracing runs on one thread and is timed by that thread's CPU time; building by the wall clock.
// Each figure is a median over the runs, and a ratio is the median of the runs' ratios.
// Scenes of slivers meet Embree's high-quality build, and are also timed beside their aligned
// twins.
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/sort.h"
#include "base/system.h"
#include "bench.h"
#include "kernel/lanes/float_mode.h"

enum { OWN, PEER, SIDES };
enum { BUILD = RAY_KINDS, MEASURES, MOST_RUNS = 99, TRIAL_RUNS = 3 };

// The least that Embree's time may be, over Irradia's.
static const struct {
    const char *name;
    double target, sliver_target;
} measures[MEASURES] = {
    {"camera", 3, 1}, {"bounce", 1.5, 1}, {"shadow", 1.5, 1}, {"build", 1 / 1.2, 1 / 1.2}};

// The most that a ray among slivers may cost, over one in the aligned twin.
#define MOST_OVER_ALIGNED 30

// Hits on different primitives agree if their distances do, to this share.
#define SAME_DISTANCE 1e-4f
// Embree's default test is not watertight, and the two round differently at silhouettes.
#define MOST_DISAGREEING 1e-4

typedef struct {
    const Contender *contenders[SIDES];
    void *selves[SIDES];
    int runs;
    bool has_slivers;
    double seconds[MEASURES][SIDES][MOST_RUNS];
    size_t rays[RAY_KINDS], disagreements[RAY_KINDS];
    size_t at_edges[RAY_KINDS]; // Of those. Counted among slivers, which are nearly all edge.
    const char *camera_call;    // Embree's.
    double packet_gain;         // Its speed over that of single rays.
} Contest;

static double thread_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double median(double *values, int count) {
    sort_doubles(values, (size_t)count);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

// Leaves both built.
static void time_builds(Contest *contest, const Geometry *geometry, size_t vertex_count) {
    for (int run = 0; run < contest->runs; run++) {
        for (int side = 0; side < SIDES; side++) {
            if (run > 0)
                contest->contenders[side]->clear(contest->selves[side]);
            double start = system_seconds();
            contest->contenders[side]->build(contest->selves[side], geometry, vertex_count);
            contest->seconds[BUILD][side][run] = system_seconds() - start;
        }
    }
}

static void time_tracing(Contest *contest, const Workload *workload, int side, int run) {
    Hit hits[BATCH_RAYS];
    double before = thread_seconds();
    for (size_t i = 0; i < workload->calls.count; i++) {
        Call call = workload->calls.items[i];
        contest->contenders[side]->trace(contest->selves[side], call.kind,
                                         workload->rays.items + call.first, call.count, hits);
        double after = thread_seconds();
        contest->seconds[call.kind][side][run] += after - before;
        before = after;
    }
}

// The least of a few runs.
static double embree_camera_seconds(const Contest *contest, const Workload *workload) {
    double least = INFINITY;
    for (int run = 0; run < TRIAL_RUNS; run++) {
        Hit hits[BATCH_RAYS];
        double start = thread_seconds();
        for (size_t i = 0; i < workload->calls.count; i++) {
            Call call = workload->calls.items[i];
            if (call.kind == RAYS_CAMERA)
                contest->contenders[PEER]->trace(contest->selves[PEER], call.kind,
                                                 workload->rays.items + call.first, call.count,
                                                 hits);
        }
        least = fmin(least, thread_seconds() - start);
    }
    return least;
}

// Gives Embree its quickest call for camera rays. The first takes single rays.
static void choose_camera_call(Contest *contest, const Workload *workload) {
    size_t best = 0;
    double singly = 0, least = INFINITY;
    for (size_t call = 0; embree_choose_camera_call(contest->selves[PEER], call); call++) {
        double seconds = embree_camera_seconds(contest, workload);
        if (call == 0)
            singly = seconds;
        if (seconds < least) {
            least = seconds;
            best = call;
        }
    }
    contest->camera_call = embree_choose_camera_call(contest->selves[PEER], best);
    contest->packet_gain = singly / least;
}

static bool hits_agree(RayKind kind, const Hit *own, const Hit *peer) {
    if (kind == RAYS_SHADOW || own->primitive == NO_PRIMITIVE || peer->primitive == NO_PRIMITIVE)
        return (own->primitive == NO_PRIMITIVE) == (peer->primitive == NO_PRIMITIVE);
    bool same = own->primitive == peer->primitive && own->instance == peer->instance;
    return fabsf(own->t - peer->t) <= SAME_DISTANCE * (peer->t + (same ? 1.0f : 0.0f));
}

// Whether the nearer of the two sides' hits is one that rounding could have made or lost.
static bool differ_at_edge(const Contest *contest, const Shapes *shapes, const Ray *ray) {
    Hit nearer = {INFINITY, .primitive = NO_PRIMITIVE};
    for (int side = 0; side < SIDES; side++) {
        Hit hit;
        contest->contenders[side]->trace(contest->selves[side], RAYS_BOUNCE, ray, 1, &hit);
        if (hit.primitive != NO_PRIMITIVE && hit.t < nearer.t)
            nearer = hit;
    }
    return grazes_edge(shapes, ray, &nearer);
}

static void compare_hits(Contest *contest, const Shapes *shapes, const Workload *workload) {
    for (size_t i = 0; i < workload->calls.count; i++) {
        Call call = workload->calls.items[i];
        Hit hits[SIDES][BATCH_RAYS];
        for (int side = 0; side < SIDES; side++)
            contest->contenders[side]->trace(contest->selves[side], call.kind,
                                             workload->rays.items + call.first, call.count,
                                             hits[side]);
        contest->rays[call.kind] += call.count;
        for (uint32_t k = 0; k < call.count; k++) {
            if (hits_agree(call.kind, &hits[OWN][k], &hits[PEER][k]))
                continue;
            contest->disagreements[call.kind]++;
            contest->at_edges[call.kind] +=
                contest->has_slivers &&
                differ_at_edge(contest, shapes, &workload->rays.items[call.first + k]);
        }
    }
}

// Returns whether the target is met and the hits agree.
static bool print_measure(Contest *contest, int measure, size_t count) {
    double ratios[MOST_RUNS], *own = contest->seconds[measure][OWN];
    double *peer = contest->seconds[measure][PEER];
    for (int run = 0; run < contest->runs; run++)
        ratios[run] = peer[run] / own[run];
    double ratio = median(ratios, contest->runs), millions = 1e-6 * (double)count;
    double target =
        contest->has_slivers ? measures[measure].sliver_target : measures[measure].target;
    bool is_met = ratio >= target, agree = true;
    printf("  %-8s %9zu %9.2f %9.2f %6.2fx %6.2fx", measures[measure].name, count,
           millions / median(own, contest->runs), millions / median(peer, contest->runs), ratio,
           target);
    if (measure != BUILD) {
        printf(" %9zu", contest->disagreements[measure]);
        if (contest->at_edges[measure] > 0)
            printf(" (%zu at edges)", contest->at_edges[measure]);
        agree = (double)(contest->disagreements[measure] - contest->at_edges[measure]) <=
                MOST_DISAGREEING * (double)count;
    }
    printf("%s%s\n", is_met ? "" : "  MISSED", agree ? "" : "  HITS DIFFER");
    return is_met && agree;
}

// Irradia alone, in the aligned twin of a scene.
typedef struct {
    Stage stage;
    Geometry geometry;
    Contest contest;
    Workload workload;
} Twin;

static void twin_open(Twin *twin, const Subject *subject) {
    void *self = irradia_contender.start(1);
    twin->contest = (Contest){{&irradia_contender}, {self}};
    subject->make_aligned(&twin->stage);
    twin->geometry = geometry_of(&twin->stage.shapes);
    irradia_contender.build(self, &twin->geometry, twin->stage.shapes.vertices.count);
    twin->workload = record_workload(&twin->stage, &irradia_contender, self);
}

static void twin_close(Twin *twin) {
    irradia_contender.clear(twin->contest.selves[OWN]);
    irradia_contender.stop(twin->contest.selves[OWN]);
    workload_free(&twin->workload);
    shapes_free(&twin->stage.shapes);
}

static double seconds_a_ray(const Contest *contest, const Workload *workload, int run) {
    double seconds = 0;
    for (int kind = 0; kind < RAY_KINDS; kind++)
        seconds += contest->seconds[kind][OWN][run];
    return seconds / (double)workload->rays.count;
}

// Returns whether the target is met.
static bool print_over_twin(const Contest *contest, const Workload *workload, const Twin *twin) {
    double ratios[MOST_RUNS];
    for (int run = 0; run < contest->runs; run++)
        ratios[run] = seconds_a_ray(contest, workload, run) /
                      seconds_a_ray(&twin->contest, &twin->workload, run);
    double ratio = median(ratios, contest->runs);
    printf("  A ray takes %.1fx as long as in the aligned twin; the target is %dx.%s\n", ratio,
           MOST_OVER_ALIGNED, ratio <= MOST_OVER_ALIGNED ? "" : "  MISSED");
    return ratio <= MOST_OVER_ALIGNED;
}

// Returns how many measures fall short.
static int compete(Contest *contest, const Subject *subject, const Stage *stage) {
    Geometry geometry = geometry_of(&stage->shapes);
    time_builds(contest, &geometry, stage->shapes.vertices.count);
    Workload workload = record_workload(stage, contest->contenders[OWN], contest->selves[OWN]);
    choose_camera_call(contest, &workload);
    compare_hits(contest, &stage->shapes, &workload);
    Twin twin = {0};
    if (contest->has_slivers)
        twin_open(&twin, subject);
    for (int run = 0; run < contest->runs; run++) {
        for (int side = 0; side < SIDES; side++)
            time_tracing(contest, &workload, side, run);
        time_tracing(&twin.contest, &twin.workload, OWN, run);
    }

    size_t items = geometry.triangles.count + geometry.spheres.count + geometry.instances.count;
    printf("%s: %.1f bytes a shape (Embree %.1f%s)\n", subject->name,
           (double)contest->contenders[OWN]->bytes(contest->selves[OWN]) / (double)items,
           (double)contest->contenders[PEER]->bytes(contest->selves[PEER]) / (double)items,
           contest->has_slivers ? ", at high quality" : "");
    printf("  Embree's camera rays take %s, at %.2fx the speed of single rays.\n",
           contest->camera_call, contest->packet_gain);
    int misses = 0;
    for (int measure = 0; measure < MEASURES; measure++)
        misses +=
            !print_measure(contest, measure, measure == BUILD ? items : contest->rays[measure]);
    if (contest->has_slivers) {
        misses += !print_over_twin(contest, &workload, &twin);
        twin_close(&twin);
    }
    fflush(stdout);
    workload_free(&workload);
    return misses;
}

static int run_subject(const Subject *subject, int runs, int threads) {
    Stage stage = {0};
    int misses = MEASURES;
    if (subject->make(&stage)) {
        bool has_slivers = subject->make_aligned;
        Contest contest = {
            {&irradia_contender, has_slivers ? &embree_splitting_contender : &embree_contender},
            .runs = runs,
            has_slivers};
        for (int side = 0; side < SIDES; side++)
            contest.selves[side] = contest.contenders[side]->start(threads);
        misses = compete(&contest, subject, &stage);
        for (int side = 0; side < SIDES; side++) {
            contest.contenders[side]->clear(contest.selves[side]);
            contest.contenders[side]->stop(contest.selves[side]);
        }
    }
    shapes_free(&stage.shapes);
    return misses;
}

static int print_usage(void) {
    fprintf(stderr, "usage: trace [-r RUNS] [-t BUILD_THREADS] [SCENE...]\nscenes:");
    for (size_t i = 0; i < subject_count; i++)
        fprintf(stderr, " %s", subjects[i].name);
    fprintf(stderr, "\n");
    return 2;
}

// A bit for each subject that is named, or all if none is. 0 if a name is unknown.
static unsigned choose_subjects(char **names) {
    unsigned chosen = *names ? 0 : ~0u;
    for (; *names; names++) {
        size_t i = 0;
        while (i < subject_count && strcmp(*names, subjects[i].name) != 0)
            i++;
        if (i == subject_count)
            return 0;
        chosen |= 1u << i;
    }
    return chosen;
}

int main(int argc, char **argv) {
    long runs = 9, threads = system_cpu_count();
    for (int option; (option = getopt(argc, argv, "r:t:")) != -1;) {
        if (option == '?')
            return print_usage();
        *(option == 'r' ? &runs : &threads) = strtol(optarg, NULL, 10);
    }
    unsigned chosen = choose_subjects(argv + optind);
    if (!chosen || runs < 1 || runs > MOST_RUNS || threads < 1 || threads > 1024)
        return print_usage();

    float_mode_enter(); // Embree asks for the same.
    printf("Millions a second, beside Embree %s. Medians of %ld runs; %ld threads build.\n",
           embree_version, runs, threads);
    printf("%20s %9s %9s %7s %7s %9s\n", "count", "Irradia", "Embree", "ratio", "target",
           "disagree");
    int misses = 0;
    for (size_t i = 0; i < subject_count; i++)
        if (chosen >> i & 1)
            misses += run_subject(&subjects[i], (int)runs, (int)threads);
    printf("Targets missed or not measured: %d\n", misses);
    return misses > 0;
}
