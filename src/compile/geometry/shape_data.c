#include "compile/geometry/shape_data.h"

#include "compile/geometry/centers.h"
#include "compile/splats/subject.h"
#include "scene/array.h"
#include "scene/scene.h"
#include "scene/shape_types.h"

Vec3 shape_offset(const Object *shape) {
    ShapeType type = (ShapeType)object_type_number(shape);
    return type == SHAPE_MESH                              ? object_array(shape, "positions").offset
           : type == SHAPE_CURVES                          ? object_array(shape, "points").offset
           : type == SHAPE_SPHERES || type == SHAPE_SPLATS ? object_array(shape, "centers").offset
                                                           : object_vec3(shape, "center");
}

// An array that is not there differs from any that is.
static Digest digest_array(Digest seed, const void *words, size_t count, size_t width) {
    return words ? digest_bytes(seed, words, count * width * sizeof(float))
                 : digest_number(seed, 0);
}

// Spheres.

Spheres shape_spheres(const Object *shape) {
    static const float at_offset[3] = {0};
    double radius = object_number(shape, "radius");
    if (object_type_number(shape) == SHAPE_SPHERE)
        return (Spheres){1, at_offset, .radius = radius};
    Array centers = object_array(shape, "centers");
    Array radii = object_array(shape, "radii"), colors = object_array(shape, "colors");
    return (Spheres){centers.count, centers.data, radii.count ? radii.data : NULL,
                     colors.count ? colors.data : NULL, radius};
}

Box spheres_bounds(const Spheres *spheres) {
    Box box = box_empty();
    for (size_t i = 0; i < spheres->count; i++) {
        double radius = spheres->radii ? spheres->radii[i] : spheres->radius;
        Vec3 center = vec3_load(&spheres->centers[3 * i]), reach = vec3(radius, radius, radius);
        box = box_union(box, (Box){vec3_sub(center, reach), vec3_add(center, reach)});
    }
    return box;
}

Digest spheres_digest(const Spheres *spheres) {
    Digest digest =
        digest_array(digest_of(0, spheres->radius), spheres->centers, spheres->count, 3);
    return digest_array(digest_array(digest, spheres->radii, spheres->count, 1), spheres->colors,
                        spheres->count, 3);
}

static bool check_spheres(const Object *shape) {
    const float *values;
    if (!object_has(shape, "centers"))
        return report_error(shape->scene->report, shape->location, "spheres need 'centers'");
    return view_for_centers(shape, "radii", &values) && view_for_centers(shape, "colors", &values);
}

static bool study_spheres(const Object *shape, ShapeData *data) {
    if (!check_spheres(shape))
        return false;
    Spheres spheres = shape_spheres(shape);
    data->sphere_count = spheres.count;
    data->bounds = spheres_bounds(&spheres);
    data->topology = data->contents = spheres_digest(&spheres);
    return clumps_of_spheres(&spheres, data->bounds, &data->clumps) ||
           report_no_memory(shape->scene->report);
}

// Curves and splats.

static Digest digest_arrays(Digest digest, const Object *shape) {
    Params params = shape->type->own;
    for (size_t i = 0; i < params.count; i++) {
        const Param *param = &params.items[i];
        Array array = param->type >= PARAM_POINTS ? object_array(shape, param->name) : (Array){0};
        digest = digest_array(digest, array.data, array.count, (size_t)array_width(param));
    }
    return digest;
}

// All that is in the box counts as the model.
static Clump filled_clump(Box box) {
    double size = vec3_largest(box_size(box));
    return box_is_empty(box) ? clump_empty() : (Clump){box, size * size};
}

static bool study_curves(const Object *shape, ShapeData *data) {
    Strands *strands = &data->strands;
    if (!strands_of_shape(shape, &data->arena, strands))
        return false;
    Transform identity = transform_identity();
    data->sphere_count = strands_knot_count(strands);
    data->bounds = strands_bounds(strands, &identity);
    data->clumps.whole = filled_clump(data->bounds); // Strands are thin, yet they show.
    Digest form = digest_number(digest_number(SHAPE_CURVES, strands->basis),
                                2u * strands->is_flat + strands->has_caps);
    data->topology = data->contents = digest_arrays(digest_of(form, strands->radius), shape);
    return true;
}

static bool study_splats(const Object *shape, ShapeData *data) {
    Gaussians *gaussians = &data->gaussians;
    if (!gaussians_of_shape(shape, gaussians))
        return false;
    Subject subject;
    if (!subject_find(gaussians, &subject))
        return report_no_memory(shape->scene->report);
    data->sphere_count = gaussians->count;
    data->bounds = subject.whole;
    data->clumps.whole = filled_clump(subject.box);
    data->topology = data->contents = digest_arrays(SHAPE_SPLATS, shape);
    return true;
}

// Meshes.

// False when memory is out.
static bool find_unused_vertices(ShapeData *data) {
    const Mesh *mesh = &data->mesh;
    if (!mesh->indices)
        return true;
    bool *is_used = calloc((size_t)mesh->vertex_count + 1, sizeof *is_used);
    if (!is_used)
        return false;
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++)
        is_used[mesh->indices[i]] = true;
    if (memchr(is_used, false, mesh->vertex_count))
        data->is_used = is_used;
    else
        free(is_used);
    return true;
}

// False when memory is out.
static bool study_mesh(ShapeData *data) {
    const Mesh *mesh = &data->mesh;
    size_t count = mesh->vertex_count;
    data->bounds = box_empty();
    for (size_t i = 0; i < count; i++)
        data->bounds = box_grow(data->bounds, vec3_load(&mesh->positions[3 * i]));

    Digest digest = digest_array(count, mesh->indices, mesh->triangle_count, 3);
    digest = digest_array(digest, mesh->colors, count, 3);
    digest = digest_array(digest, mesh->alphas, count, 1);
    digest = digest_array(digest, mesh->uvs2, count, 2);
    digest = digest_array(digest, mesh->uvs, count, 2);
    digest = digest_array(digest, mesh->positions, count, 3);
    digest = digest_array(digest, mesh->normals, count, 3);
    data->topology = data->contents = digest_array(digest, mesh->tangents, count, 4);
    data->sums = mesh_sum_faces(mesh);
    return find_unused_vertices(data) && clumps_of_mesh(mesh, &data->sums, &data->clumps);
}

static void release(void *value) {
    ShapeData *data = value;
    free(data->is_used);
    list_free(&data->clumps.parts);
    free(data->tangents[0]);
    free(data->tangents[1]);
    arena_free(&data->arena);
}

static bool study_triangles(const Object *shape, ShapeData *data) {
    return mesh_of_shape(shape, &data->arena, &data->mesh) &&
           (study_mesh(data) || report_no_memory(shape->scene->report));
}

typedef bool Study(const Object *shape, ShapeData *data);

static ShapeData *find_or_study(Cache *cache, Digest key, const Object *shape, Study *study) {
    ShapeData *found = cache_find(cache, key), data = {.arena.shares_no_blocks = true};
    if (found)
        return found;
    if (!study(shape, &data))
        release(&data);
    else if (!(found = cache_add(cache, key, &data, sizeof data, release)))
        report_set_no_memory(shape->scene->report);
    return found;
}

ShapeData *shape_data_find(Cache *cache, const Object *shape) {
    return find_or_study(cache, object_digest_own(shape), shape, study_triangles);
}

ShapeData *shape_data_find_exact(Cache *cache, const Object *shape) {
    ShapeType type = (ShapeType)object_type_number(shape);
    return find_or_study(cache, digest_text(object_digest_own(shape), "exact"), shape,
                         type == SHAPE_CURVES   ? study_curves
                         : type == SHAPE_SPLATS ? study_splats
                                                : study_spheres);
}

ShapeData *shape_data_adopt(Cache *cache, Digest key, const Mesh *mesh, Arena *arena) {
    ShapeData data = {*mesh, .arena = *arena};
    *arena = (Arena){0};
    if (study_mesh(&data))
        return cache_add(cache, key, &data, sizeof data, release);
    release(&data);
    return NULL;
}

ShapeData *shape_data_of_plane(Cache *cache, double core, Vec3 slide) {
    Digest key = digest_of(digest_of(SHAPE_PLANE, core), slide);
    ShapeData *found = cache_find(cache, key), data = {.arena.shares_no_blocks = true};
    if (found)
        return found;
    bool ok = mesh_of_plane(core, &data.arena, &data.mesh);
    float *uvs = (float *)data.mesh.uvs;
    for (size_t i = 0; ok && i < data.mesh.vertex_count; i++) {
        uvs[2 * i] += (float)slide.x;
        uvs[2 * i + 1] -= (float)slide.z;
    }
    ok = ok && study_mesh(&data);
    data.topology = SHAPE_PLANE;
    if (ok)
        return cache_add(cache, key, &data, sizeof data, release);
    release(&data);
    return NULL;
}
