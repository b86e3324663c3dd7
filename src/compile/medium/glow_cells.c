#include "compile/medium/glow_cells.h"

#include "compile/medium/heat.h"
#include "scene/scene.h"
#include "voxels/flames.h"

// Cells are as small as they can be, if there are to be no more than about this many.
enum { MOST_CELLS = 1 << 17, SMALLEST_CELL = 2, MOST_CELLS_IN_BRICK = 4 * 4 * 4 };

// How often a path measures the glow as it crosses the bright part.
#define MEASURES_ACROSS 8

typedef struct {
    GridDraft *draft;
    GlowSurvey *survey;
    HeatRow heats[HEAT_STEPS + 1];
    LIST(GlowCell) cells; // With their weights, in place of sums.
    double squares;
} Surveying;

// Of one brick.
typedef struct {
    float cells[MOST_CELLS_IN_BRICK], peak;
} Weights;

static float heat_of(const Surveying *job, float voxel) {
    float place = fminf(voxel * job->survey->record.to_heat, HEAT_STEPS);
    int row = place < HEAT_STEPS ? (int)place : HEAT_STEPS - 1;
    const float *a = job->heats[row].color, *b = job->heats[row + 1].color;
    float low = a[0] + a[1] + a[2], high = b[0] + b[1] + b[2];
    return (low + (high - low) * (place - (float)row)) / 3;
}

// By the trapezium rule, over a cube of a plane.
static float mean_in(const float *plane, const int corner[3], int side) {
    float sum = 0;
    for (int x = 0; x <= side; x++) {
        for (int y = 0; y <= side; y++) {
            const float *row =
                plane + ((corner[0] + x) * PLANE_SIDE + corner[1] + y) * PLANE_SIDE + corner[2];
            float along = (row[0] + row[side]) / 2;
            for (int z = 1; z < side; z++)
                along += row[z];
            sum += along * (x % side ? 1 : 0.5f) * (y % side ? 1 : 0.5f);
        }
    }
    return sum / (float)(side * side * side);
}

// The two factors are averaged apart, so no cell in which any blend glows has a weight of 0.
static Weights weigh_brick(const Surveying *job, const float *planes) {
    const Glow *glow = &job->survey->record;
    float heats[PLANE_VOXELS];
    for (int i = 0; glow->temperatures != NO_PLANE && i < PLANE_VOXELS; i++)
        heats[i] = heat_of(job, planes[glow->temperatures + i]);
    Weights weights = {0};
    int side = job->survey->cell_side, n = BRICK_SIDE / side;
    for (int i = 0; i < n * n * n; i++) {
        int corner[3] = {i / n / n * side, i / n % n * side, i % n * side};
        double weight =
            (double)(glow->temperatures != NO_PLANE ? mean_in(heats, corner, side) : 1) *
            (glow->emissions != NO_PLANE ? mean_in(planes + glow->emissions, corner, side) : 1);
        weights.cells[i] = (float)fmin(weight, FLT_MAX);
        weights.peak = fmaxf(weights.peak, weights.cells[i]);
    }
    return weights;
}

static bool list_cells(Surveying *job, size_t brick, const Weights *weights) {
    int32_t place[3], side = job->survey->cell_side, n = BRICK_SIDE / side;
    brick_place(job->draft, brick, place);
    for (int32_t i = 0; i < n * n * n; i++) {
        double weight = weights->cells[i];
        GlowCell cell = {.sum = weights->cells[i]};
        int32_t within[3] = {i / n / n, i / n % n, i % n};
        for (int axis = 0; axis < 3; axis++)
            cell.corner[axis] = (float)(place[axis] * n + within[axis]);
        job->survey->total += weight * side * side * side;
        job->squares += weight * weight * side * side * side;
        if (weight > 0 && !list_push(&job->cells, cell))
            return false;
    }
    return true;
}

// Leaves each brick's peak as its rate. False when memory is out.
static bool weigh_bricks(Surveying *job) {
    GridDraft *draft = job->draft;
    size_t count = 0;
    for (size_t i = 0; i < draft->bricks.count; i++)
        count += draft->bricks.items[i].first_voxel != 0;
    int side = BRICK_SIDE;
    for (; side > SMALLEST_CELL && (count *= 8) <= MOST_CELLS; side /= 2)
        continue;
    job->survey->cell_side = side;

    Weights weights = {0};
    int32_t weighed = 0; // Bricks in a tile share their planes.
    for (size_t i = 0; i < draft->bricks.count; i++) {
        Brick *brick = &draft->bricks.items[i];
        if (brick->first_voxel == 0)
            continue;
        if (brick->first_voxel != weighed)
            weights = weigh_brick(job, draft->words.items + (weighed = brick->first_voxel));
        brick->glow_rate = weights.peak;
        if (!list_cells(job, i, &weights))
            return false;
    }
    return true;
}

// By the root of the brightness, so that the dim parts are not left to rare, large measures.
static void set_rates(const Surveying *job) {
    const GlowSurvey *survey = job->survey;
    double typical = survey->total / survey->volume;
    for (size_t i = 0; i < job->draft->bricks.count; i++) {
        float *rate = &job->draft->bricks.items[i].glow_rate;
        if (*rate > 0)
            *rate = (float)fmin(MEASURES_ACROSS / cbrt(survey->volume) * sqrt(*rate / typical), 1);
    }
}

// Drops the cells that are too dim to move the sum.
static bool sum_cells(Surveying *job) {
    GlowSurvey *survey = job->survey;
    double side = survey->cell_side, to_chance = side * side * side / survey->total, sum = 0;
    size_t kept = 0;
    for (size_t i = 0; i < job->cells.count; i++) {
        GlowCell cell = job->cells.items[i];
        float before = (float)sum;
        sum = fmin(sum + cell.sum * to_chance, 1);
        if ((float)sum == before)
            continue;
        cell.sum = before;
        job->cells.items[kept++] = cell;
        Vec3 corner = vec3_load(cell.corner);
        survey->box = box_union(survey->box, (Box){corner, vec3_add(corner, vec3(1, 1, 1))});
    }
    job->cells.count = kept;
    survey->record.cell_count = (int32_t)kept;
    return list_push(&job->cells, (GlowCell){.sum = 1});
}

static bool add_heats(const VoxelSources *sources, Surveying *job) {
    const SparseGrid *temperatures = &sources->grids[FIELD_TEMPERATURE];
    const Object *medium = job->draft->medium;
    GlowSurvey *survey = job->survey;
    KelvinScale kelvins = heat_scale(medium, temperatures->peak, sources->has_flames);
    survey->is_cool = kelvins.offset + kelvins.scale * temperatures->peak < COOLEST_FLAME;
    survey->luminance = heat_tabulate(medium, kelvins, temperatures->peak, job->heats);
    survey->record.to_heat =
        temperatures->peak > 0 ? (float)fmin(HEAT_STEPS / temperatures->peak, FLT_MAX) : 0;
    survey->record.kelvin_offset = (float)kelvins.offset;
    survey->record.kelvin_scale = (float)kelvins.scale;
    return draft_append(job->draft, job->heats, sizeof job->heats, &survey->record.first_heat);
}

bool glow_survey(const VoxelSources *sources, GridDraft *draft, GlowSurvey *survey) {
    const int32_t *planes = draft->planes;
    bool is_hot = sources->has[FIELD_TEMPERATURE];
    *survey = (GlowSurvey){
        {.temperatures = planes[FIELD_TEMPERATURE],
         .emissions =
             planes[sources->has[FIELD_EMISSION] || is_hot ? FIELD_EMISSION : FIELD_DENSITY]},
        .luminance = 1,
        .box = box_empty()};
    Surveying job = {draft, survey};
    Report *report = draft->medium->scene->report;
    bool ok =
        (!is_hot || add_heats(sources, &job)) && (weigh_bricks(&job) || report_no_memory(report));
    if (ok && survey->total > 0) {
        survey->volume = survey->total * survey->total / job.squares;
        set_rates(&job);
        ok = (sum_cells(&job) || report_no_memory(report)) &&
             draft_append(draft, job.cells.items, job.cells.count * sizeof(GlowCell),
                          &survey->record.first_cell);
    }
    list_free(&job.cells);
    return ok;
}
