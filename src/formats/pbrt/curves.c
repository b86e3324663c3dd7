#include "formats/pbrt/curves.h"

#include "compile/cache.h"

// The Bézier points of a segment, as weights of its control points: by whether it is a B-spline's,
// and then by its degree less 2.
static const double to_bezier[2][2][4][4] = {
    {{{1}, {1. / 3, 2. / 3}, {0, 2. / 3, 1. / 3}, {0, 0, 1}},
     {{1}, {0, 1}, {0, 0, 1}, {0, 0, 0, 1}}},
    {{{1. / 2, 1. / 2}, {1. / 6, 5. / 6}, {0, 5. / 6, 1. / 6}, {0, 1. / 2, 1. / 2}},
     {{1. / 6, 4. / 6, 1. / 6},
      {0, 4. / 6, 2. / 6},
      {0, 2. / 6, 4. / 6},
      {0, 1. / 6, 4. / 6, 1. / 6}}}};

typedef struct {
    const char *type;
    const double *points, *normals; // Only a ribbon has normals, one at each joint.
    size_t degree, segment_count;
    bool is_bspline;
    double widths[2];
} Curve;

// The one of `words`, which end with NULL, that the parameter holds. The first is the default.
static const char *read_word(const Statement *shape, const char *name, const char *const *words,
                             const char *wanted) {
    const char *given = statement_text(shape, name, words[0]);
    for (const char *const *word = words; *word; word++)
        if (strcmp(*word, given) == 0)
            return *word;
    statement_refuse(shape, statement_find(shape, name), wanted);
    return words[0];
}

static bool read_curve(const Statement *shape, Curve *curve) {
    const char *basis = read_word(shape, "basis", (const char *[]){"bezier", "bspline", NULL},
                                  "\"bezier\" or \"bspline\"");
    size_t count, normal_count;
    double width = statement_number(shape, "width", 1);
    *curve = (Curve){read_word(shape, "type", (const char *[]){"flat", "cylinder", "ribbon", NULL},
                               "\"flat\", \"cylinder\" or \"ribbon\""),
                     statement_array(shape, "P", 3, &count),
                     statement_array(shape, "N", 3, &normal_count),
                     (size_t)statement_integer(shape, "degree", 3, 2, 3),
                     .is_bspline = strcmp(basis, "bspline") == 0,
                     .widths = {statement_number(shape, "width0", width),
                                statement_number(shape, "width1", width)}};
    statement_ignore(shape, "splitdepth");
    if (!report_ok(shape->pbrt->report))
        return false;
    bool is_ribbon = strcmp(curve->type, "ribbon") == 0;
    curve->normals = is_ribbon ? curve->normals : NULL;
    curve->segment_count = curve->is_bspline ? count - curve->degree : (count - 1) / curve->degree;
    if (count <= curve->degree || (!curve->is_bspline && (count - 1) % curve->degree != 0))
        return statement_error(shape,
                               "the curve's %zu points do not make whole segments of degree %zu",
                               count, curve->degree);
    return !is_ribbon || normal_count == curve->segment_count + 1 ||
           statement_error(shape,
                           "the ribbon needs %zu normals in \"N\", one for each end of a segment",
                           curve->segment_count + 1);
}

static Vec3 vector_at(const double *values, size_t number) {
    return vec3(values[3 * number], values[3 * number + 1], values[3 * number + 2]);
}

static Vec3 bezier_point(const Curve *curve, size_t segment, size_t number) {
    const double *weights = to_bezier[curve->is_bspline][curve->degree - 2][number];
    size_t first = curve->is_bspline ? segment : segment * curve->degree;
    Vec3 sum = {0};
    for (size_t i = 0; i <= curve->degree; i++)
        sum = vec3_add(sum, vec3_scale(vector_at(curve->points, first + i), weights[i]));
    return sum;
}

// The transform must keep shapes. False when memory is out.
static bool add_curve(const Curve *curve, const Transform *transform, CurveBatch *batch) {
    double scale = vec3_length(transform_column(transform, 0));
    size_t last = 3 * curve->segment_count, before = batch->strands.counts.count;
    bool ok = true;
    for (size_t i = 0; ok && i <= last; i++) {
        Vec3 point =
            i < last ? bezier_point(curve, i / 3, i % 3) : bezier_point(curve, i / 3 - 1, 3);
        double along = (double)i / (double)last;
        double width = (1 - along) * curve->widths[0] + along * curve->widths[1];
        ok = strand_list_add(&batch->strands, transform_point(transform, point),
                             scale * fabs(width) / 2);
    }
    ok = ok && strand_list_end_strand(&batch->strands);
    bool needs_normals = curve->normals && batch->strands.counts.count > before;
    for (size_t i = 0; ok && needs_normals && i < 2 * curve->segment_count; i++) {
        Vec3 normal = transform_vector(transform, vector_at(curve->normals, (i + 1) / 2));
        ok = floats_add(&batch->normals, vec3_normalize(normal).axis, 3);
    }
    return ok;
}

// Batches.

static Digest digest_parameter(Digest digest, const Parameter *p) {
    digest =
        digest_number(digest_number(digest_text(digest, p->name), p->declared), p->color_space);
    digest = digest_bytes(digest, p->textures, sizeof p->textures);
    for (size_t i = 0; i < p->count; i++)
        digest = p->texts ? digest_text(digest, p->texts[i]) : digest_of(digest, p->numbers[i]);
    return digest;
}

// Of all that a batch's curves must share. Naming a texture may make its definition, so a statement
// that names a new one must be kept.
static Digest batch_key(const Placement *placement, const Definition *object, const char *type) {
    const void *state[] = {object, placement->material, placement->area_light, placement->inside,
                           placement->outside};
    Digest digest = digest_number(digest_text(digest_of(0, state), type), placement->is_reversed);
    digest = digest_of(digest, placement->statement.motion);
    for (const Parameter *p = placement->statement.parameters; p; p = p->earlier)
        if (p->declared == DECLARED_TEXTURE ||
            !word_is_among((Word){p->name, strlen(p->name)},
                           "P type width0 width1 width basis degree N splitdepth"))
            digest = digest_parameter(digest, p);
    return digest;
}

// A transform that keeps shapes and sides goes into the points, so that it parts no batches.
static Transform take_transform(Statement *shape) {
    Transform start = shape->motion.at[0], identity = transform_identity();
    if (!transform_equal(&start, &shape->motion.at[1]) || !transform_keeps_shapes(&start) ||
        !(transform_determinant(&start) > 0))
        return identity;
    shape->motion = (Motion){{identity, identity}};
    return start;
}

bool pbrt_gather_curve(Placement *placement, const Definition *object) {
    Pbrt *pbrt = placement->statement.pbrt;
    Curve curve;
    if (!read_curve(&placement->statement, &curve))
        return false;
    Transform transform = take_transform(&placement->statement);
    Digest key = batch_key(placement, object, curve.type);
    MapValue *known = map_insert(&pbrt->batch_of_key, &key, sizeof key);
    if (known && !known->pointer && (known->pointer = pbrt_alloc(pbrt, 1, sizeof(CurveBatch)))) {
        placement->curves = known->pointer;
        *placement->curves = (CurveBatch){pbrt->batches, curve.type};
        pbrt->batches = placement->curves;
    }
    return (known && known->pointer && add_curve(&curve, &transform, known->pointer)) ||
           report_no_memory(pbrt->report);
}

Object *pbrt_make_curves(const Statement *shape, CurveBatch *batch) {
    if (batch->strands.counts.count == 0) {
        statement_warning(shape, "a curve whose numbers are out of range is left out");
        return NULL;
    }
    if (strcmp(batch->type, "ribbon") == 0)
        return pbrt_make_ribbons(shape, batch);
    Object *curves = strand_list_make_curves(&batch->strands, shape->pbrt->scene, "bezier");
    const char *profile = strcmp(batch->type, "flat") == 0 ? "flat" : "round";
    return object_set_text(curves, "profile", profile) && object_set_number(curves, "caps", 0)
               ? curves
               : NULL;
}

void pbrt_free_curves(Pbrt *pbrt) {
    for (CurveBatch *batch = pbrt->batches; batch; batch = batch->next) {
        strand_list_free(&batch->strands);
        list_free(&batch->normals);
    }
    map_free(&pbrt->batch_of_key);
}
