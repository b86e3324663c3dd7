#include "compile/light/panorama.h"

#include <stdatomic.h>

#include "compile/light/build.h"

// A finer table than this finds a sun no better, and misses the cache more.
enum { MOST_CELLS = 2048 * 1024 };

// Scattered rays find the even part of a sky well enough, so samples favour what stands above this
// fraction of the mean (Karlik et al. 2019). Every texel keeps a fraction of its weight, so that
// light sampling works on its own too.
#define EVEN_FRACTION 0.8f
#define KEPT_FRACTION 0.03f

typedef struct {
    Panorama *map;
    Vec3 strength;
    float even_level;
    _Atomic float peak;
} Finisher;

static int cell_count(const Panorama *map, int texels) {
    return ((texels - 1) >> map->cell_shift) + 1;
}

static bool cell_table_create(const Panorama *map, CellTable *table) {
    return distribution_create(&table->rows, cell_count(map, map->height), 1) &&
           distribution_create(&table->columns, cell_count(map, map->width), table->rows.count);
}

bool panorama_create(Panorama *map, Mapping mapping, int width, int height) {
    *map = (Panorama){.mapping = mapping, .width = width, .height = height};
    while ((int64_t)cell_count(map, width) * cell_count(map, height) > MOST_CELLS)
        map->cell_shift++;
    return buffer_allocate(&map->texels, ((size_t)width + 2) * ((size_t)height + 2)) &&
           cell_table_create(map, &map->by_brightness);
}

// Clarberg's mapping (2008), from a square that runs from -1 to 1.
static Vec3 equal_area_direction(double u, double v) {
    double inside = 1 - fabs(u) - fabs(v), r = 1 - fabs(inside), radius = r * sqrt(2 - r * r);
    double angle = M_PI / 4 * (r > 0 ? (fabs(v) - fabs(u)) / r + 1 : 1);
    return vec3(copysign(radius * cos(angle), u), copysign(radius * sin(angle), v),
                copysign(1 - r * r, inside));
}

Vec3 panorama_direction(const Panorama *map, int x, int y) {
    if (map->mapping == MAPPING_EQUAL_AREA)
        return equal_area_direction((2 * x + 1.0) / map->width - 1,
                                    (2 * y + 1.0) / map->height - 1);
    double around = 2 * M_PI * (x + 0.5) / map->width, down = M_PI * (y + 0.5) / map->height;
    return vec3(-sin(down) * sin(around), cos(down), sin(down) * cos(around));
}

double panorama_texel_size(const Panorama *map, int y) {
    double band = map->mapping == MAPPING_EQUAL_AREA
                      ? 2.0 / map->height
                      : cos(M_PI * y / map->height) - cos(M_PI * (y + 1) / map->height);
    return band * 2 * M_PI / map->width;
}

// The texels of a cell, along one side: [begin, end).
typedef struct {
    int begin, end;
} Span;

static Span cell_span(const Panorama *map, int cell, int texels) {
    int end = (cell + 1) << map->cell_shift;
    return (Span){cell << map->cell_shift, end < texels ? end : texels};
}

// The three passes below each take a row of cells. The first leaves each texel's brightness in its
// `density`, and the first two leave the row's total in the table of rows.

static void scale_radiance(void *context, size_t row, int worker) {
    (void)worker;
    Finisher *finisher = context;
    const Panorama *map = finisher->map;
    Span lines = cell_span(map, (int)row, map->height);
    double total = 0;
    float peak = 0;
    for (int y = lines.begin; y < lines.end; y++) {
        double size = panorama_texel_size(map, y);
        for (int x = 0; x < map->width; x++) {
            PanoramaTexel *texel = &panorama_row(map, y)[x];
            float *color = texel->radiance;
            for (int c = 0; c < 3; c++) {
                color[c] = (float)clamp(color[c] * finisher->strength.axis[c], 0, MOST_RADIANCE);
                peak = color[c] > peak ? color[c] : peak;
            }
            texel->density = (color[0] + color[1] + color[2]) * (1.f / 3);
            total += size * texel->density;
        }
    }
    distribution_row(&map->by_brightness.rows, 0)[row] = (float)total;
    float so_far = finisher->peak;
    while (peak > so_far && !atomic_compare_exchange_weak(&finisher->peak, &so_far, peak))
        continue;
}

static void weigh_cells(void *context, size_t row, int worker) {
    (void)worker;
    const Finisher *finisher = context;
    const Panorama *map = finisher->map;
    Span lines = cell_span(map, (int)row, map->height);
    float *weights = distribution_row(&map->by_brightness.columns, (int)row);
    for (int y = lines.begin; y < lines.end; y++) {
        float size = (float)panorama_texel_size(map, y);
        for (int x = 0; x < map->width; x++) {
            float level = panorama_row(map, y)[x].density, kept = KEPT_FRACTION * level;
            float above = level - finisher->even_level;
            weights[x >> map->cell_shift] += size * (above > kept ? above : kept);
        }
    }
    distribution_row(&map->by_brightness.rows, 0)[row] =
        (float)distribution_finish_row(&map->by_brightness.columns, (int)row);
}

static void set_densities(void *context, size_t row, int worker) {
    (void)worker;
    const Panorama *map = ((const Finisher *)context)->map;
    Span lines = cell_span(map, (int)row, map->height);
    const float *row_sums = distribution_row(&map->by_brightness.rows, 0);
    const float *sums = distribution_row(&map->by_brightness.columns, (int)row);
    float row_density = (row_sums[row + 1] - row_sums[row]) * (float)map->width *
                        (float)map->height / (float)(lines.end - lines.begin);
    for (int cell = 0; cell < map->by_brightness.columns.count; cell++) {
        Span span = cell_span(map, cell, map->width);
        float density =
            row_density * (sums[cell + 1] - sums[cell]) / (float)(span.end - span.begin);
        for (int y = lines.begin; y < lines.end; y++)
            for (int x = span.begin; x < span.end; x++)
                panorama_row(map, y)[x].density = density;
    }
}

// An equirectangular picture wraps around, and is mirrored at the poles. Each edge of the
// equal-area square meets itself, end to end.
static void fill_border(const Panorama *map) {
    bool is_square = map->mapping == MAPPING_EQUAL_AREA;
    int right = map->width - 1, bottom = map->height - 1;
    for (int y = 0; y <= bottom; y++) {
        const PanoramaTexel *from = panorama_row(map, is_square ? bottom - y : y);
        panorama_row(map, y)[-1] = from[is_square ? 0 : right];
        panorama_row(map, y)[right + 1] = from[is_square ? right : 0];
    }
    for (int x = -1; x <= right + 1; x++) {
        panorama_row(map, -1)[x] = panorama_row(map, 0)[is_square ? right - x : x];
        panorama_row(map, bottom + 1)[x] = panorama_row(map, bottom)[is_square ? right - x : x];
    }
}

double panorama_finish(Panorama *map, Vec3 strength, Pool *pool) {
    Finisher finisher = {map, strength};
    size_t row_count = (size_t)map->by_brightness.rows.count;
    pool_for(pool, row_count, scale_radiance, &finisher);
    map->peak = finisher.peak;
    double mean = 0;
    for (size_t row = 0; row < row_count; row++)
        mean += distribution_row(&map->by_brightness.rows, 0)[row] / (4 * M_PI);
    finisher.even_level = EVEN_FRACTION * (float)mean;
    pool_for(pool, row_count, weigh_cells, &finisher);
    distribution_finish_row(&map->by_brightness.rows, 0);
    pool_for(pool, row_count, set_densities, &finisher);
    fill_border(map);
    return mean;
}

// In an equirectangular row, the height along `up` is a sinusoid; a rotation steps through it.
static void weigh_row_on_ground(const Panorama *map, int y, Vec3 up, float *weights) {
    double step = 2 * M_PI / map->width, step_cos = cos(step), step_sin = sin(step);
    double size = panorama_texel_size(map, y);
    Vec3 w = panorama_direction(map, 0, y);
    for (int x = 0; x < map->width; x++) {
        double height = vec3_dot(w, up);
        if (height > 0)
            weights[x >> map->cell_shift] +=
                (float)(size * height * brightness(vec3_load(panorama_row(map, y)[x].radiance)));
        w = vec3(w.x * step_cos - w.z * step_sin, w.y, w.z * step_cos + w.x * step_sin);
    }
}

typedef struct {
    const Panorama *map;
    const CellTable *table;
    Vec3 up;
} GroundWeigher;

static void weigh_cells_on_ground(void *context, size_t row, int worker) {
    (void)worker;
    const GroundWeigher *weigher = context;
    const CellTable *table = weigher->table;
    Span lines = cell_span(weigher->map, (int)row, weigher->map->height);
    for (int y = lines.begin; y < lines.end; y++)
        weigh_row_on_ground(weigher->map, y, weigher->up,
                            distribution_row(&table->columns, (int)row));
    distribution_row(&table->rows, 0)[row] =
        (float)distribution_finish_row(&table->columns, (int)row);
}

bool panorama_weigh_on_ground(const Panorama *map, Vec3 up, Pool *pool, CellTable *table,
                              float *irradiance) {
    if (!cell_table_create(map, table))
        return false;
    pool_for(pool, (size_t)table->rows.count, weigh_cells_on_ground,
             &(GroundWeigher){map, table, up});
    *irradiance = (float)distribution_finish_row(&table->rows, 0);
    return true;
}
