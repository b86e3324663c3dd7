// Times building and tracing beside Embree, turn and turn about, and checks every hit against its.
//
// Tracing runs on one thread and is timed by that thread's CPU time; building by the wall clock.
// Each figure is a median over the runs, and a ratio is the median of the runs' ratios.
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/sort.h"
#include "base/system.h"
#include "bench.h"
#include "kernel/lanes/float_mode.h"

enum { OWN, PEER, SIDES };
enum { BUILD = RAY_KINDS, MEASURES, MOST_RUNS = 99 };

static const Contender *const contenders[SIDES] = {&irradia_contender, &embree_contender};

// The least that Embree's time may be, over Irradia's.
static const struct {
    const char *name;
    double target;
} measures[MEASURES] = {{"camera", 3}, {"bounce", 1.5}, {"shadow", 1.5}, {"build", 1 / 1.2}};

// Hits on different primitives agree if their distances do, to this share.
#define SAME_DISTANCE 1e-4f
// Embree's default test is not watertight, and the two round differently at silhouettes.
#define MOST_DISAGREEING 1e-4

typedef struct {
    void *selves[SIDES];
    int runs;
    double seconds[MEASURES][SIDES][MOST_RUNS];
    size_t rays[RAY_KINDS], disagreements[RAY_KINDS];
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
                contenders[side]->clear(contest->selves[side]);
            double start = system_seconds();
            contenders[side]->build(contest->selves[side], geometry, vertex_count);
            contest->seconds[BUILD][side][run] = system_seconds() - start;
        }
    }
}

static void time_tracing(Contest *contest, const Workload *workload, int side, int run) {
    Hit hits[BATCH_RAYS];
    double before = thread_seconds();
    for (size_t i = 0; i < workload->calls.count; i++) {
        Call call = workload->calls.items[i];
        contenders[side]->trace(contest->selves[side], call.kind, workload->rays.items + call.first,
                                call.count, hits);
        double after = thread_seconds();
        contest->seconds[call.kind][side][run] += after - before;
        before = after;
    }
}

static bool hits_agree(RayKind kind, const Hit *own, const Hit *peer) {
    if (kind == RAYS_SHADOW || own->primitive == NO_PRIMITIVE || peer->primitive == NO_PRIMITIVE)
        return (own->primitive == NO_PRIMITIVE) == (peer->primitive == NO_PRIMITIVE);
    bool same = own->primitive == peer->primitive && own->instance == peer->instance;
    return fabsf(own->t - peer->t) <= SAME_DISTANCE * (peer->t + (same ? 1.0f : 0.0f));
}

static void compare_hits(Contest *contest, const Workload *workload) {
    for (size_t i = 0; i < workload->calls.count; i++) {
        Call call = workload->calls.items[i];
        Hit hits[SIDES][BATCH_RAYS];
        for (int side = 0; side < SIDES; side++)
            contenders[side]->trace(contest->selves[side], call.kind,
                                    workload->rays.items + call.first, call.count, hits[side]);
        contest->rays[call.kind] += call.count;
        for (uint32_t k = 0; k < call.count; k++)
            contest->disagreements[call.kind] +=
                !hits_agree(call.kind, &hits[OWN][k], &hits[PEER][k]);
    }
}

// Returns whether the target is met and the hits agree.
static bool print_measure(Contest *contest, int measure, size_t count) {
    double ratios[MOST_RUNS], *own = contest->seconds[measure][OWN];
    double *peer = contest->seconds[measure][PEER];
    for (int run = 0; run < contest->runs; run++)
        ratios[run] = peer[run] / own[run];
    double ratio = median(ratios, contest->runs), millions = 1e-6 * (double)count;
    bool is_met = ratio >= measures[measure].target, agree = true;
    printf("  %-8s %9zu %9.2f %9.2f %6.2fx %6.2fx", measures[measure].name, count,
           millions / median(own, contest->runs), millions / median(peer, contest->runs), ratio,
           measures[measure].target);
    if (measure != BUILD) {
        printf(" %9zu", contest->disagreements[measure]);
        agree = (double)contest->disagreements[measure] <= MOST_DISAGREEING * (double)count;
    }
    printf("%s%s\n", is_met ? "" : "  MISSED", agree ? "" : "  HITS DIFFER");
    return is_met && agree;
}

// Returns how many measures fall short.
static int compete(Contest contest, const char *name, const Stage *stage) {
    Geometry geometry = geometry_of(&stage->shapes);
    time_builds(&contest, &geometry, stage->shapes.vertices.count);
    Workload workload = record_workload(stage, contenders[OWN], contest.selves[OWN]);
    compare_hits(&contest, &workload);
    for (int run = 0; run < contest.runs; run++)
        for (int side = 0; side < SIDES; side++)
            time_tracing(&contest, &workload, side, run);

    size_t items = geometry.triangles.count + geometry.spheres.count + geometry.instances.count;
    printf("%s: %.1f bytes a shape (Embree %.1f)\n", name,
           (double)contenders[OWN]->bytes(contest.selves[OWN]) / (double)items,
           (double)contenders[PEER]->bytes(contest.selves[PEER]) / (double)items);
    int misses = 0;
    for (int measure = 0; measure < MEASURES; measure++)
        misses +=
            !print_measure(&contest, measure, measure == BUILD ? items : contest.rays[measure]);
    fflush(stdout);
    for (int side = 0; side < SIDES; side++)
        contenders[side]->clear(contest.selves[side]);
    list_free(&workload.rays);
    list_free(&workload.calls);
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
    Contest contest = {.runs = (int)runs};
    for (int side = 0; side < SIDES; side++)
        contest.selves[side] = contenders[side]->start((int)threads);
    printf("Millions a second, beside Embree %s. Medians of %ld runs; %ld threads build.\n",
           embree_version, runs, threads);
    printf("%20s %9s %9s %7s %7s %9s\n", "count", "Irradia", "Embree", "ratio", "target",
           "disagree");
    int misses = 0;
    for (size_t i = 0; i < subject_count; i++) {
        Stage stage = {0};
        if (chosen >> i & 1)
            misses +=
                subjects[i].make(&stage) ? compete(contest, subjects[i].name, &stage) : MEASURES;
        shapes_free(&stage.shapes);
    }
    for (int side = 0; side < SIDES; side++)
        contenders[side]->stop(contest.selves[side]);
    printf("Targets missed or not measured: %d\n", misses);
    return misses > 0;
}
