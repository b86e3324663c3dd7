#include "render/learning/cells.h"

#include <float.h>
#include <string.h>

// The tree is built over a sample of the steps.
enum { SAMPLE_STRIDE = 16, DEEPEST_CELL = 24 };

// This much of the sample goes by the light that steps brought to their pixels, so cells are finer
// on the way to the light.
#define SHARE_BY_LIGHT 0.7

typedef struct {
    float at[3];
} Point;

typedef struct {
    Cells *cells;
    size_t most_in_a_cell;
} Divider;

// Cuts at the mean, across the axis of most variance. Returns how many points are then before the
// cut.
static size_t cut_points(Point *points, size_t count, CellNode *node) {
    double sums[3] = {0}, squares[3] = {0};
    for (size_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            double offset = (double)points[i].at[axis] - points[0].at[axis];
            sums[axis] += offset;
            squares[axis] += offset * offset;
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        squares[axis] -= sums[axis] * sums[axis] / (double)count;
        node->axis = squares[axis] > squares[node->axis] ? axis : node->axis;
    }
    node->split = (float)(points[0].at[node->axis] + sums[node->axis] / (double)count);
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        Point point = points[i];
        points[i] = points[below];
        points[below] = point;
        below += point.at[node->axis] < node->split;
    }
    return below;
}

static bool divide(const Divider *divider, int32_t number, Point *points, size_t count, int depth) {
    Cells *cells = divider->cells;
    CellNode *node = &cells->nodes.items[number];
    size_t below = count > divider->most_in_a_cell && depth < DEEPEST_CELL
                       ? cut_points(points, count, node)
                       : 0;
    if (below == 0 || below == count) {
        node->link = ~(int32_t)cells->count++;
        return true;
    }
    int32_t first = node->link = (int32_t)cells->nodes.count;
    const CellNode child = {.parent = number};
    if (!list_reserve(&cells->nodes, 2))
        return false;
    cells->nodes.items[first] = cells->nodes.items[first + 1] = child;
    cells->nodes.count += 2;
    return divide(divider, first, points, below, depth + 1) &&
           divide(divider, first + 1, points + below, count - below, depth + 1);
}

typedef struct {
    const TrainingPaths *paths;
    const CellNode *nodes;
} Placing;

static void place_steps(void *context, size_t batch, int worker) {
    (void)worker;
    const Placing *placing = context;
    const PathBatch *own = &placing->paths->items[batch];
    for (Step *step = own->steps; step < own->steps + own->count; step++) {
        const CellNode *node = &placing->nodes[step->side];
        while (node->link >= 0)
            node = &placing->nodes[node->link + (step->point[node->axis] >= node->split)];
        step->node = (uint32_t)(node - placing->nodes);
    }
}

static double capped_light(const Step *step, double most) {
    double light = light_brought(step);
    return light < most ? light : most;
}

static double sum_capped_light(const TrainingPaths *paths, double most) {
    double sum = 0;
    FOR_STEPS (step, paths)
        sum += capped_light(step, most);
    return sum;
}

// Each side has `room` for its points.
static void sample_steps(const TrainingPaths *paths, size_t step_count, Point *points, size_t room,
                         size_t counts[CELL_SIDES]) {
    const double most_over_mean = 16; // Or a few lucky steps would be the whole sample.
    double most = most_over_mean * sum_capped_light(paths, FLT_MAX) / (double)step_count;
    double sum = sum_capped_light(paths, most), due = 0;
    double by_light = sum > 0 ? SHARE_BY_LIGHT * (double)step_count / sum : 0;
    FOR_STEPS (step, paths) {
        due += sum > 0 ? 1 - SHARE_BY_LIGHT + by_light * capped_light(step, most) : 1;
        while (due >= SAMPLE_STRIDE) {
            memcpy(&points[step->side * room + counts[step->side]++], step->point, sizeof(Point));
            due -= SAMPLE_STRIDE;
        }
    }
}

// Both the number of cells and the steps in each go with the root of the steps' count.
bool cells_build(const TrainingPaths *paths, Pool *pool, Cells *cells) {
    size_t step_count = 0, counts[CELL_SIDES] = {0};
    for (size_t i = 0; i < paths->count; i++)
        step_count += paths->items[i].count;
    size_t room = step_count / SAMPLE_STRIDE + 2;
    Point *points = malloc(CELL_SIDES * room * sizeof *points);
    cells->nodes.count = 0;
    cells->count = PLAIN_CELL + 1;
    bool ok = points && list_reserve(&cells->nodes, CELL_SIDES);
    if (ok)
        sample_steps(paths, step_count, points, room, counts);
    for (int side = 0; ok && side < CELL_SIDES; side++)
        cells->nodes.items[cells->nodes.count++] = (CellNode){.parent = NO_PARENT};
    Divider divider = {cells, (size_t)(2.5 * sqrt((double)step_count) / SAMPLE_STRIDE) + 1};
    for (int side = 0; ok && side < CELL_SIDES; side++)
        ok = divide(&divider, side, points + (size_t)side * room, counts[side], 0);
    free(points);
    if (ok)
        pool_for(pool, paths->count, place_steps, &(Placing){paths, cells->nodes.items});
    return ok;
}

void cells_sum_up(const Cells *cells, float *rows, size_t width) {
    for (size_t node = cells->nodes.count; node-- > CELL_SIDES;) {
        float *restrict sum = rows + (size_t)parent_of(cells, node) * width;
        const float *restrict own = rows + node * width;
        for (size_t i = 0; i < width; i++)
            sum[i] += own[i];
    }
}
