#include "compile/dicing/alone.h"

#include "base/limits.h"
#include "compile/dicing/dice.h"
#include "scene/shape_types.h"

bool dice_alone(const Object *shape, Arena *arena, Mesh *mesh) {
    const double edges_across = 256, most_wanted = 1 << 21;
    if (!mesh_of_shape(shape, arena, mesh))
        return false;
    if (!shape_is_diced(shape) || mesh->triangle_count == 0)
        return true;
    Box bounds = box_empty();
    for (size_t i = 0; i < mesh->vertex_count; i++)
        bounds = box_grow(bounds, vec3_load(&mesh->positions[3 * i]));
    DiceOrder order = {shape, NULL, dice_own_gauge(shape, bounds)};
    if (gauge_is_open(&order.gauge)) {
        order.gauge.longest = vec3_length(box_size(bounds)) / edges_across;
        order.gauge.coarseness =
            fmax(sqrt(gauge_estimate(&order.gauge, mesh).by_area / most_wanted), 1);
    }
    if (demand_at(gauge_estimate(&order.gauge, mesh), 1) > MOST_GENERATED_TRIANGLES)
        return dice_refuse(shape);
    Cache cache = {0};
    HeightMaps maps;
    DiceOutcome outcome = DICING_FAILED;
    if (height_maps_compile(&shape, shape_is_displaced(shape), &cache, NULL, &maps)) {
        order.map = maps.maps;
        outcome = dice(&order, MOST_GENERATED_TRIANGLES, NULL, arena, mesh, &(double){0});
    }
    height_maps_free(&maps);
    cache_free(&cache);
    return outcome == DICED || (outcome == DICED_TOO_FINELY && dice_refuse(shape));
}
