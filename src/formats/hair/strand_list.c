#include "formats/hair/strand_list.h"

bool strand_list_add(StrandList *list, Vec3 point, double radius) {
    const double largest = 1e18; // A float holds its square.
    const double surveyed = 1e4; // Farther out, floats are too coarse for a hair's width.
    bool is_sound = fabs(point.x) + fabs(point.y) + fabs(point.z) <= largest && radius >= 0 &&
                    radius <= largest;
    if (list->radii.count == 0)
        list->offset = is_sound && vec3_length(point) > surveyed ? point : vec3(0, 0, 0);
    list->is_flawed |= !is_sound;
    return list->radii.count < INT32_MAX &&
           floats_add(&list->points, vec3_sub(point, list->offset).axis, 3) &&
           floats_add(&list->radii, &radius, 1);
}

bool strand_list_end_strand(StrandList *list) {
    size_t length = strand_list_length(list);
    bool is_kept = !list->is_flawed && length >= 2;
    list->has_lost_strands |= list->is_flawed;
    list->is_flawed = false;
    list->radii.count = list->strand_start += is_kept ? length : 0;
    list->points.count = 3 * list->strand_start;
    return !is_kept || list_push(&list->counts, (uint32_t)length);
}

Object *strand_list_make_curves(StrandList *list, Scene *scene, const char *basis) {
    if (list->has_lost_strands)
        report_warning(scene->report, scene->at,
                       "strands with numbers that are not finite or are out of range are left out");
    size_t points = list->radii.count, strands = list->counts.count;
    Object *curves = object_create(scene, KIND_SHAPE, "curves");
    object_set_text(curves, "basis", basis);
    object_adopt_array(curves, "points",
                       (Array){builder_shrink(list->points.items, 3 * points * sizeof(float)),
                               points, list->offset});
    object_adopt_array(curves, "radii",
                       (Array){builder_shrink(list->radii.items, points * sizeof(float)), points});
    object_adopt_array(
        curves, "counts",
        (Array){builder_shrink(list->counts.items, strands * sizeof(uint32_t)), strands});
    *list = (StrandList){0};
    return report_ok(scene->report) ? curves : NULL;
}

void strand_list_free(StrandList *list) {
    list_free(&list->points);
    list_free(&list->radii);
    list_free(&list->counts);
}
