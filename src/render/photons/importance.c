#include "render/photons/importance.h"

#include "base/random.h"
#include "base/sort.h"
#include "compile/geometry/affine.h"
#include "render/prepare/metering.h"

enum { SEARCHES_FOR_A_ROUND = 4 * GRID_CELLS };

// A cell is about this share of the picture's side. Each then has some dozens of samples.
#define CELL_SHARE (1.0 / 20)

// Blurred searches are scattered widely, so they are counted in cells this many levels larger. So
// are the sharp ones, again: photons that land near the view then show the way to it.
enum { COARSE_LEVELS = 2 };

// The value of light in those cells. Its noise is averaged over many photons, or is not seen.
#define COARSE_VALUE 0.2

// No survey finds every place that matters, so any near the view counts as this share of one in it.
#define LEAST_VALUE 0.003

void importance_glance(Engine *engine, const Kernel *kernel, const Job *job,
                       Importance *importance) {
    const double share_kept = 0.98; // Lamps in view, and paths that met one by luck.
    Workspace *space = engine->workspaces[0];
    sample_grid(kernel, job, 0, space);
    float levels[GRID_CELLS];
    size_t count = 0;
    for (const Sample *sample = space->samples; sample < space->samples + GRID_CELLS; sample++) {
        float level = (float)vec3_largest(vec3_load(sample->color));
        if (sample->alpha > 0 && isfinite(level))
            levels[count++] = fmaxf(level, 0);
    }
    sort_floats(levels, count);
    double sum = 0;
    for (size_t i = 0; (double)i < share_kept * (double)count - 1; i++)
        sum += levels[i];
    *importance = (Importance){.brightness = sum / GRID_CELLS, .cover = (double)count / GRID_CELLS};
}

static void measure_pixels(const World *world, Importance *importance) {
    const Camera *camera = &world->camera;
    Transform pose = affine_widen(&camera->keys[camera->key_count / 2]);
    double width = fabs((double)camera->right - camera->left) / world->settings.width;
    importance->eye = transform_column(&pose, 3);
    importance->pixels = (double)world->settings.width * world->settings.height;
    if (camera->type == CAMERA_ORTHOGRAPHIC)
        importance->pixel_width = width * vec3_length(transform_column(&pose, 0));
    else
        importance->pixel_angle = width * (camera->type == CAMERA_EQUIRECTANGULAR ? M_PI : 1);
}

// The power of two that is the side of the cells around a point, with a fraction.
static double cell_level(const Importance *importance, Vec3 point) {
    double side = CELL_SHARE * sqrt(importance->pixels) * pixel_width_at(importance, point);
    return clamp(log2(side), -100, 100);
}

// Cells are offset, so that the usual floor at 0 lies as far from their middles as any typically
// does.
static Vec3 in_cells_of(int level, const float point[3]) {
    return vec3_add(vec3_scale(vec3_load(point), ldexp(1, -level)), vec3(0.25, 0.25, 0.25));
}

// The cell, or else a free one that can become it. NULL if the table is too crowded there.
static ImportanceCell *cell_at(const Importance *importance, int level, bool is_coarse,
                               bool is_in_medium, Vec3 in_cells, uint32_t *key) {
    const uint64_t most_probes = 8;
    uint64_t hash = 4 * (uint64_t)level + (is_coarse ? 2 : 0) + is_in_medium;
    for (int i = 0; i < 3; i++)
        hash = hash * 0x9e3779b97f4a7c15u +
               (uint64_t)(int64_t)floor(clamp(in_cells.axis[i], -1e15, 1e15));
    hash = hash64(hash);
    *key = (uint32_t)(hash >> 32) | 1;
    for (uint64_t i = 0; i < most_probes; i++) {
        ImportanceCell *cell = &importance->cells[(hash + i) % IMPORTANCE_CELLS];
        if (cell->key == *key || cell->key == 0)
            return cell;
    }
    return NULL;
}

// Shares a search among the eight nearest cells, which smooths them.
static void add_search(Importance *importance, const PhotonSearch *search, int level,
                       bool is_coarse, double samples) {
    double inverse_side = ldexp(1, -level);
    Vec3 low = vec3_sub(in_cells_of(level, search->point), vec3(0.5, 0.5, 0.5));
    // A surface's weight is shared with the cells above and below it too, which loses a quarter.
    double density = search->weight / samples * inverse_side * inverse_side *
                     (search->is_in_medium ? inverse_side : 4.0 / 3);
    for (int corner = 0; corner < 8; corner++) {
        Vec3 place = low;
        double share = density;
        for (int i = 0; i < 3; i++) {
            double fraction = low.axis[i] - floor(low.axis[i]);
            place.axis[i] += corner >> i & 1;
            share *= corner >> i & 1 ? fraction : 1 - fraction;
        }
        uint32_t key;
        ImportanceCell *cell =
            cell_at(importance, level, is_coarse, search->is_in_medium, place, &key);
        if (!cell)
            continue;
        cell->key = key;
        *(search->is_blurred ? &cell->blurred : &cell->sharp) += (float)share;
    }
}

static void add_searches(Importance *importance, const PhotonSearches *found, bool is_coarse,
                         double samples) {
    for (const PhotonSearch *search = found->items; search < found->items + found->count;
         search++) {
        if ((search->is_blurred && !is_coarse) || !(search->weight > 0 && isfinite(search->weight)))
            continue;
        // A photon nearby may round to either of two levels.
        int level = (int)floor(cell_level(importance, vec3_load(search->point)));
        for (int i = 0; i < 2; i++)
            add_search(importance, search, level + i + (is_coarse ? COARSE_LEVELS : 0), is_coarse,
                       samples);
    }
}

// Medians, since a plane reaches the horizon. `scratch` has room for a number from each search.
static void find_center(const PhotonSearches *searches, float *scratch, Importance *importance) {
    const double spread_share = 0.7;
    importance->center = importance->eye;
    for (int axis = 0; axis <= 3; axis++) {
        size_t count = 0;
        for (uint32_t i = 0; i < searches->count; i += 4) {
            const PhotonSearch *search = &searches->items[i];
            double distance = vec3_length(vec3_sub(vec3_load(search->point), importance->center));
            if (!search->is_blurred && isfinite(distance))
                scratch[count++] = axis < 3 ? search->point[axis] : (float)distance;
        }
        sort_floats(scratch, count);
        if (count > 0 && axis < 3)
            importance->center.axis[axis] = scratch[count / 2];
        else if (count > 0)
            importance->spread = scratch[(size_t)(spread_share * (double)count)];
    }
}

typedef struct {
    Engine *engine;
    const Kernel *kernel;
    Job job;
    PhotonSearches found[MOST_SURVEY_ROUNDS];
} ImportanceSurvey;

static void survey_round(void *context, size_t round, int worker) {
    ImportanceSurvey *survey = context;
    Job job = survey->job;
    job.searches = &survey->found[round];
    sample_grid(survey->kernel, &job, (uint32_t)round, survey->engine->workspaces[worker]);
}

bool importance_survey(Engine *engine, const Kernel *kernel, const Job *job, uint32_t rounds,
                       Importance *importance) {
    const PhotonMap no_photons = {.radiance_limit = INFINITY};
    const size_t room = SEARCHES_FOR_A_ROUND + 1;
    ImportanceSurvey survey = {engine, kernel, *job};
    survey.job.photons = &no_photons;
    PhotonSearch *searches = malloc(rounds * room * sizeof *searches);
    float *scratch = malloc(room * sizeof *scratch);
    importance_free(importance);
    importance->cells = calloc(IMPORTANCE_CELLS, sizeof *importance->cells);
    bool ok = searches && scratch && importance->cells;
    if (ok) {
        for (size_t round = 0; round < rounds; round++)
            survey.found[round] =
                (PhotonSearches){searches + round * room, 0, SEARCHES_FOR_A_ROUND};
        pool_for(engine->pool, rounds, survey_round, &survey);
        measure_pixels(job->world, importance);
        find_center(&survey.found[0], scratch, importance);
        if (!(importance->spread > 0)) {
            importance->center = box_center(job->world->bounds);
            importance->spread = vec3_length(box_size(job->world->bounds));
        }
    }
    for (size_t round = 0; ok && round < rounds; round++)
        add_searches(importance, &survey.found[round], false, rounds * GRID_CELLS);
    if (ok)
        add_searches(importance, &survey.found[0], true, GRID_CELLS);
    free(searches);
    free(scratch);
    return ok;
}

void importance_free(Importance *importance) {
    free(importance->cells);
    importance->cells = NULL;
}

static ImportanceCell importance_at(const Importance *importance, const Photon *photon, int level,
                                    bool is_coarse) {
    const ImportanceCell *cell =
        cell_at(importance, level, is_coarse, photon->tags & PHOTON_IN_MEDIUM,
                in_cells_of(level, photon->point), &(uint32_t){0});
    return cell ? *cell : (ImportanceCell){0};
}

Worth photon_worth(const Importance *importance, const Photon *photon) {
    Vec3 point = vec3_load(photon->point);
    bool is_in_medium = photon->tags & PHOTON_IN_MEDIUM;
    int level = (int)lround(cell_level(importance, point));
    ImportanceCell fine = importance_at(importance, photon, level, false);
    ImportanceCell coarse = importance_at(importance, photon, level + COARSE_LEVELS, true);
    double reach = importance->spread + vec3_length(vec3_sub(point, importance->center));
    double in_view =
        importance->spread / (4 * M_PI * reach * reach * reach * (is_in_medium ? 4 * reach : 1));
    double flux = photon_strength(photon);
    return (Worth){flux * (fine.sharp + coarse.blurred),
                   flux * (fine.sharp + COARSE_VALUE * (coarse.sharp + coarse.blurred) +
                           LEAST_VALUE * in_view)};
}
