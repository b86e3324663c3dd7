#include "compile/curves/strands.h"

#include "base/limits.h"
#include "scene/scene.h"

#define fail(shape, ...) report_error((shape)->scene->report, (shape)->location, __VA_ARGS__)

// A shape with few strands may be seen from close by, and gets the finest step. With more, the step
// grows so as to keep to this many knots, up to the coarsest.
#define FINEST_STEP radians(2)
#define COARSEST_STEP radians(20)
enum { KNOTS_WANTED = 1 << 19, MOST_STEPS_IN_A_SPAN = 256 };

// A span is the piece of a strand that one run of `order` points shapes.
static const struct {
    uint32_t order, stride;
    double to_bezier[4][4];
} bases[] = {
    [BASIS_LINEAR] = {2, 1},
    [BASIS_BEZIER] = {4, 3, {{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}}},
    [BASIS_BSPLINE] = {4,
                       1,
                       {{1. / 6, 4. / 6, 1. / 6},
                        {0, 4. / 6, 2. / 6},
                        {0, 2. / 6, 4. / 6},
                        {0, 1. / 6, 4. / 6, 1. / 6}}},
    [BASIS_CATMULL_ROM] = {4,
                           1,
                           {{0, 1}, {-1. / 6, 1, 1. / 6}, {0, 1. / 6, 1, -1. / 6}, {0, 0, 1}}},
};

static uint32_t span_count(CurveBasis basis, uint32_t points) {
    return points < bases[basis].order ? 0
                                       : (points - bases[basis].order) / bases[basis].stride + 1;
}

static double radius_of(const Strands *strands, uint32_t strand, uint32_t point) {
    const StrandAttribute *radii = &strands->radii;
    return radii->values ? radii->values[radii->is_for_points ? point : strand] : strands->radius;
}

// How far a span turns, by its Bezier polygon, which turns at least as far. The radius counts as a
// fourth coordinate, so that a straight span's outline is followed too.
static double span_turn(const Strands *strands, uint32_t strand, uint32_t first_point) {
    if (strands->basis == BASIS_LINEAR)
        return 0;
    const double(*to_bezier)[4] = bases[strands->basis].to_bezier;
    double turn = 0, last_growth = 0;
    Vec3 last = {0};
    for (int leg = 0; leg < 3; leg++) {
        Vec3 way = {0};
        double growth = 0;
        for (uint32_t i = 0; i < 4; i++) {
            double weight = to_bezier[leg + 1][i] - to_bezier[leg][i];
            Vec3 point = vec3_sub(vec3_load(&strands->points[3 * (size_t)(first_point + i)]),
                                  vec3_load(&strands->points[3 * (size_t)first_point]));
            way = vec3_add(way, vec3_scale(point, weight));
            growth += weight * (radius_of(strands, strand, first_point + i) -
                                radius_of(strands, strand, first_point));
        }
        double length = sqrt(vec3_dot(way, way) + growth * growth);
        if (!(length > 0))
            continue;
        way = vec3_scale(way, 1 / length), growth /= length;
        Vec3 change = vec3_sub(way, last);
        if (vec3_dot(last, last) > 0 || last_growth != 0)
            turn +=
                sqrt(vec3_dot(change, change) + (growth - last_growth) * (growth - last_growth));
        last = way, last_growth = growth;
    }
    return turn;
}

static uint32_t span_steps(const Strands *strands, uint32_t strand, uint32_t first_point) {
    double steps = span_turn(strands, strand, first_point) / strands->step;
    return steps < MOST_STEPS_IN_A_SPAN ? 1 + (uint32_t)steps : MOST_STEPS_IN_A_SPAN;
}

static uint32_t spans_of(const Strands *strands, uint32_t strand) {
    const StrandStart *start = &strands->starts[strand];
    return span_count(strands->basis, start[1].point - start[0].point);
}

static uint32_t span_point(const Strands *strands, uint32_t strand, uint32_t span) {
    return strands->starts[strand].point + span * bases[strands->basis].stride;
}

// Reading the shape.

static bool view_attribute(const Object *shape, const char *name, size_t points, size_t strands,
                           StrandAttribute *attribute) {
    Array array = object_array(shape, name);
    *attribute = (StrandAttribute){array.count > 0 ? array.data : NULL, array.count == points};
    return array.count == 0 || array.count == points || array.count == strands ||
           fail(shape,
                "the curves have %zu %s; give one for each of the %zu points, or for each "
                "of the %zu strands",
                array.count, name, points, strands);
}

// Groomed hair often has strands that were cut away to one point, or none.
static bool check_strand(const Object *shape, CurveBasis basis, uint32_t strand, uint32_t points) {
    if (points < 2 || basis == BASIS_LINEAR)
        return true;
    if (basis == BASIS_BEZIER && points % 3 != 1)
        return fail(shape, "strand %u has %u points, but a Bezier curve has 4, 7, 10 and so on",
                    strand, points);
    return points >= 4 ||
           fail(shape, "strand %u has %u points, but a cubic curve has at least 4", strand, points);
}

static bool find_first_points(const Object *shape, size_t point_count, StrandStart *starts,
                              const Strands *strands) {
    Array counts = object_array(shape, "counts");
    uint64_t sum = 0;
    for (uint32_t i = 0; i < strands->count; i++) {
        uint32_t points =
            counts.count > 0 ? ((const uint32_t *)counts.data)[i] : (uint32_t)point_count;
        if (!check_strand(shape, strands->basis, i, points))
            return false;
        sum += points;
        starts[i + 1].point = (uint32_t)sum;
    }
    return sum == point_count || fail(shape,
                                      "the curves' 'counts' add up to %llu, but there are "
                                      "%zu points",
                                      (unsigned long long)sum, point_count);
}

static double choose_step(const Strands *strands) {
    double turn = 0;
    for (uint32_t i = 0; i < strands->count; i++)
        for (uint32_t span = 0; span < spans_of(strands, i); span++)
            turn += span_turn(strands, i, span_point(strands, i, span));
    return clamp(turn / KNOTS_WANTED, FINEST_STEP, COARSEST_STEP);
}

static bool find_first_knots(const Object *shape, StrandStart *starts, const Strands *strands) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < strands->count; i++) {
        for (uint32_t span = 0; span < spans_of(strands, i); span++)
            sum += span_steps(strands, i, span_point(strands, i, span)) + (span == 0);
        if (sum > MOST_CURVE_SEGMENTS)
            return fail(shape, "the curves would make more than %d segments", MOST_CURVE_SEGMENTS);
        starts[i + 1].knot = (uint32_t)sum;
    }
    return true;
}

bool strands_of_shape(const Object *shape, Arena *arena, Strands *strands) {
    if (!object_has(shape, "points"))
        return fail(shape, "curves need 'points'");
    Array points = object_array(shape, "points");
    size_t count = object_array(shape, "counts").count;
    count = count > 0 ? count : 1;
    if (points.count > INT32_MAX || count > INT32_MAX)
        return fail(shape, "there are too many curves for one shape; split them into several");
    StrandStart *starts = ARENA_NEW(arena, StrandStart, count + 1);
    if (!starts)
        return report_no_memory(shape->scene->report);
    *strands = (Strands){points.data,
                         .radius = object_number(shape, "radius"),
                         .basis = (CurveBasis)object_word(shape, "basis"),
                         .is_flat = object_word(shape, "profile") == 1,
                         .has_caps = object_flag(shape, "caps"),
                         .count = (uint32_t)count,
                         .starts = starts};
    if (!find_first_points(shape, points.count, starts, strands) ||
        !view_attribute(shape, "radii", points.count, count, &strands->radii) ||
        !view_attribute(shape, "colors", points.count, count, &strands->colors) ||
        !view_attribute(shape, "uvs", points.count, count, &strands->uvs))
        return false;
    strands->step = choose_step(strands);
    return find_first_knots(shape, starts, strands);
}

// Knots.

static void place_knot(const Strands *strands, double t, StrandKnot *knot) {
    const double s = 1 - t, bernstein[] = {s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t};
    const double(*to_bezier)[4] = bases[strands->basis].to_bezier;
    knot->center = vec3(0, 0, 0);
    knot->radius = 0;
    for (uint32_t i = 0; i < bases[strands->basis].order; i++) {
        double weight = i == 0 ? s : t;
        if (strands->basis != BASIS_LINEAR)
            weight = bernstein[0] * to_bezier[0][i] + bernstein[1] * to_bezier[1][i] +
                     bernstein[2] * to_bezier[2][i] + bernstein[3] * to_bezier[3][i];
        size_t point = knot->first_point + i;
        knot->weights[i] = weight;
        knot->center =
            vec3_add(knot->center, vec3_scale(vec3_load(&strands->points[3 * point]), weight));
        knot->radius += weight * radius_of(strands, knot->strand, (uint32_t)point);
    }
    knot->radius = knot->radius > 0 ? knot->radius : 0;
}

static void visit_strand(const Strands *strands, uint32_t strand, KnotVisitor *visit,
                         void *context) {
    StrandKnot knot = {.number = strands->starts[strand].knot, .strand = strand};
    for (uint32_t span = 0, spans = spans_of(strands, strand); span < spans; span++) {
        knot.first_point = span_point(strands, strand, span);
        uint32_t steps = span_steps(strands, strand, knot.first_point);
        for (uint32_t step = span > 0; step <= steps; step++, knot.number++) {
            double t = (double)step / steps;
            place_knot(strands, t, &knot);
            knot.along = (span + t) / spans;
            knot.is_first = step == 0;
            knot.is_last = step == steps && span + 1 == spans;
            visit(context, &knot);
        }
    }
}

void strands_visit(const Strands *strands, uint32_t first, uint32_t end, KnotVisitor *visit,
                   void *context) {
    uint32_t strand = 0;
    for (uint32_t high = strands->count; strand < high;) {
        uint32_t middle = strand + (high - strand) / 2;
        if (strands->starts[middle].knot < first)
            strand = middle + 1;
        else
            high = middle;
    }
    for (; strand < strands->count && strands->starts[strand].knot < end; strand++)
        visit_strand(strands, strand, visit, context);
}

void strands_blend(const Strands *strands, StrandAttribute attribute, int width,
                   const StrandKnot *knot, float *values) {
    for (int k = 0; attribute.values && k < width; k++) {
        double sum = 0;
        for (size_t i = 0; attribute.is_for_points && i < bases[strands->basis].order; i++)
            sum += knot->weights[i] * attribute.values[(knot->first_point + i) * width + k];
        values[k] = attribute.is_for_points ? (float)sum
                                            : attribute.values[(size_t)knot->strand * width + k];
    }
}

typedef struct {
    const Transform *transform;
    Box box;
} Measuring;

static void measure_knot(void *context, const StrandKnot *knot) {
    Measuring *measuring = context;
    measuring->box =
        box_union(measuring->box, transform_ball(measuring->transform, knot->center, knot->radius));
}

Box strands_bounds(const Strands *strands, const Transform *transform) {
    Measuring measuring = {transform, box_empty()};
    strands_visit(strands, 0, UINT32_MAX, measure_knot, &measuring);
    return measuring.box;
}
