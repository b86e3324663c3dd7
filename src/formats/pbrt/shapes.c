#include "formats/pbrt/shapes.h"

#include <string.h>

#include "compile/geometry/mesh.h"
#include "formats/pbrt/curves.h"
#include "formats/pbrt/geometry.h"
#include "formats/pbrt/lights.h"
#include "formats/pbrt/media.h"
#include "formats/pbrt/textures.h"

// What pbrt takes for one primitive, and so gives the whole "power" of an area light.
typedef enum { EACH_TRIANGLE, EACH_PATCH, WHOLE_QUADRIC } Primitive;

typedef struct {
    const char *name;
    Tessellator *tessellate;
    Primitive primitive;
} ShapeKind;

static const ShapeKind kinds[] = {
    {"trianglemesh", pbrt_triangle_mesh},
    {"plymesh", pbrt_ply_mesh},
    {"loopsubdiv", pbrt_loop_mesh},
    {"heightfield", pbrt_height_field},
    {"bilinearmesh", pbrt_bilinear_mesh, EACH_PATCH},
    {"curve", .primitive = EACH_PATCH},
    {"sphere", pbrt_sphere, WHOLE_QUADRIC},
    {"disk", pbrt_disk, WHOLE_QUADRIC},
    {"cylinder", pbrt_cylinder, WHOLE_QUADRIC},
    {"cone", pbrt_cone, WHOLE_QUADRIC},
    {"paraboloid", pbrt_paraboloid, WHOLE_QUADRIC},
    {"hyperboloid", pbrt_hyperboloid, WHOLE_QUADRIC},
    {"nurbs"},
};

bool pbrt_place(const Statement *statement, Object *shape, Transform inner) {
    Transform start = transform_compose(pbrt_transform_at_shutter(statement, 0), inner);
    Transform end = transform_compose(pbrt_transform_at_shutter(statement, 1), inner);
    Transform identity = transform_identity();
    if (!transform_equal(&start, &end))
        object_set_transform(shape, "transform_end", end);
    return transform_equal(&start, &identity) || object_set_transform(shape, "transform", start);
}

// Twice the area, along the anticlockwise side.
static Vec3 area_vector(const Mesh *mesh, size_t triangle, const Transform *transform) {
    Vec3 p[3];
    for (int i = 0; i < 3; i++)
        p[i] = vec3_load(mesh->positions + 3 * (size_t)mesh_index(mesh, triangle, i));
    return vec3_cross(transform_vector(transform, vec3_sub(p[1], p[0])),
                      transform_vector(transform, vec3_sub(p[2], p[0])));
}

// pbrt measures a quadric before its transform, and anything else after.
static double primitive_area(const Statement *shape, Primitive primitive, const Mesh *mesh) {
    Transform transform = primitive == WHOLE_QUADRIC ? transform_identity() : shape->motion.at[0];
    double area = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        area += vec3_length(area_vector(mesh, i, &transform)) / 2;
    size_t count = mesh->triangle_count;
    if (primitive != EACH_TRIANGLE)
        statement_array(shape, "indices", 4, &count);
    if (count > 2)
        statement_warning(shape, "pbrt gives each face the light's \"power\"; here their total is "
                                 "spread evenly over the mesh");
    return area / fmax((double)count, 1);
}

// `area` is as pbrt_area_light takes it. A reversed shape's front is pbrt's back.
static const PbrtMaterial *finished_material(const Placement *placement, double area,
                                             bool is_reversed) {
    const Statement *shape = &placement->statement;
    Finish finish = pbrt_no_finish();
    if (!shape->pbrt->is_v3 || statement_is(shape, "trianglemesh") ||
        statement_is(shape, "plymesh"))
        finish.alpha = pbrt_float_input(shape, "alpha", 1);
    pbrt_finish_media(placement, is_reversed, &finish);
    if (placement->area_light) {
        pbrt_area_light(placement->area_light, area, &finish);
        if (is_reversed && finish.sides == GLOWS_IN_FRONT)
            finish.sides = GLOWS_BEHIND;
        if (input_is(finish.alpha, 0)) {
            statement_warning(shape, "a lamp with an \"alpha\" of 0 is not hidden");
            finish.alpha = input_number(1);
        }
    }
    return pbrt_material(shape, placement->material, finish);
}

static bool needs_area(const Placement *placement) {
    return placement->area_light && pbrt_light_needs_area(placement->area_light->statement);
}

// A mirroring transform turns pbrt's quadrics inside out, though not as it samples their light.
static bool is_inside_out(const Placement *placement, Primitive primitive) {
    bool is_mirrored = transform_determinant(&placement->statement.motion.at[0]) < 0;
    return placement->is_reversed !=
           (primitive == WHOLE_QUADRIC && is_mirrored && !placement->area_light);
}

// Without UVs, each of pbrt's triangles has the same three, so they can share no vertices.
static bool give_default_uvs(Object *object, Mesh *mesh) {
    static const float corner_uvs[3][2] = {{0, 0}, {1, 0}, {1, 1}};
    size_t count = 3 * (size_t)mesh->triangle_count;
    float *positions = array_alloc_shared(object->scene, count, 3 * sizeof(float));
    float *uvs = array_alloc_shared(object->scene, count, 2 * sizeof(float));
    float *normals =
        array_alloc_shared(object->scene, mesh->normals ? count : 0, 3 * sizeof(float));
    if (!positions || !uvs || !normals)
        return false;
    for (size_t i = 0; i < count; i++) {
        size_t from = mesh_index(mesh, i / 3, (int)(i % 3));
        memcpy(positions + 3 * i, mesh->positions + 3 * from, 3 * sizeof(float));
        memcpy(uvs + 2 * i, corner_uvs[i % 3], 2 * sizeof(float));
        if (mesh->normals)
            memcpy(normals + 3 * i, mesh->normals + 3 * from, 3 * sizeof(float));
    }
    if (mesh->normals)
        object_share_array(object, "normals", (Array){normals, count});
    object_share_array(object, "positions", (Array){positions, count, mesh->offset});
    object_share_array(object, "uvs", (Array){uvs, count});
    return object_unset(object, "indices") && mesh_of_shape(object, NULL, mesh);
}

static bool faces_away_from_normals(const Mesh *mesh, size_t triangle) {
    Transform identity = transform_identity();
    Vec3 sum = vec3(0, 0, 0);
    for (int i = 0; mesh->normals && i < 3; i++)
        sum = vec3_add(sum, vec3_load(mesh->normals + 3 * (size_t)mesh_index(mesh, triangle, i)));
    return vec3_dot(sum, area_vector(mesh, triangle, &identity)) < 0;
}

// pbrt's front is where the normals point, if there are any. Ours is always the anticlockwise side.
// The mesh is this reader's own, so its arrays are changed in place.
static bool orient(Object *object, const Mesh *mesh, bool is_reversed) {
    uint32_t *indices = (uint32_t *)mesh->indices;
    if (!indices &&
        !(indices = array_alloc_shared(object->scene, mesh->triangle_count, 3 * sizeof *indices)))
        return false;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        bool flips = faces_away_from_normals(mesh, i) != is_reversed;
        const uint32_t corners[] = {mesh_index(mesh, i, 0), mesh_index(mesh, i, flips ? 2 : 1),
                                    mesh_index(mesh, i, flips ? 1 : 2)};
        memcpy(indices + 3 * i, corners, sizeof corners);
    }
    if (is_reversed && object_has(object, "displacement")) // It goes by the file's normals.
        object_set_number(object, "displacement_height", -1);
    for (size_t i = 0; is_reversed && mesh->normals && i < 3 * (size_t)mesh->vertex_count; i++)
        ((float *)mesh->normals)[i] *= -1;
    return mesh->indices ||
           object_share_array(object, "indices", (Array){indices, mesh->triangle_count});
}

// Gives the shape's mesh, which may be NULL, its material, sides and place.
static Object *finish_mesh(const Placement *placement, const ShapeKind *kind, Object *object) {
    const Statement *shape = &placement->statement;
    Mesh mesh;
    if (!report_ok(shape->pbrt->report) || !object || !object_unset(object, "colors") ||
        !object_unset(object, "alphas") || !mesh_of_shape(object, NULL, &mesh))
        return NULL;
    double area = needs_area(placement) ? primitive_area(shape, kind->primitive, &mesh) : 0;
    const PbrtMaterial *material = finished_material(placement, area, false);
    bool ok = material && material->object &&
              (mesh.uvs || !material->uses_uvs || give_default_uvs(object, &mesh)) &&
              orient(object, &mesh, is_inside_out(placement, kind->primitive)) &&
              object_set_object(object, "material", material->object) &&
              pbrt_place(shape, object, transform_identity());
    return ok ? object : NULL;
}

// An exact sphere's front is its outside, so one that must face inward needs triangles.
static Object *make_whole_sphere(const Placement *placement, const ShapeKind *kind) {
    const Statement *shape = &placement->statement;
    double radius = statement_number(shape, "radius", 1);
    bool is_reversed = is_inside_out(placement, WHOLE_QUADRIC);
    const PbrtMaterial *material = finished_material(
        placement, needs_area(placement) ? 4 * M_PI * radius * radius : 0, is_reversed);
    if (!material || !material->object)
        return NULL;
    if (is_reversed && material->is_sided)
        return finish_mesh(placement, kind, kind->tessellate(shape));
    // pbrt's poles are on z, and its u starts at +x.
    Transform to_pbrt =
        transform_from_axes(vec3(0, -1, 0), vec3(0, 0, 1), vec3(-1, 0, 0), vec3(0, 0, 0));
    Object *sphere = object_create(shape->pbrt->scene, KIND_SHAPE, "sphere");
    bool ok = object_set_number(sphere, "radius", radius) &&
              object_set_object(sphere, "material", material->object) &&
              pbrt_place(shape, sphere, material->uses_uvs ? to_pbrt : transform_identity());
    return ok ? sphere : NULL;
}

static Object *make_curves(const Placement *placement, const ShapeKind *kind) {
    const Statement *shape = &placement->statement;
    if (needs_area(placement))
        statement_warning(shape,
                          "pbrt cannot share a light's \"power\" out over curves; give \"L\"");
    Object *object = pbrt_make_curves(shape, placement->curves);
    if (!object || strcmp(object->type->name, "mesh") == 0)
        return finish_mesh(placement, kind, object);
    const PbrtMaterial *material = finished_material(placement, 0, placement->is_reversed);
    bool ok = material && material->object &&
              object_set_object(object, "material", material->object) &&
              pbrt_place(shape, object, transform_identity());
    return ok ? object : NULL;
}

Object *pbrt_shape(const Placement *placement) {
    const Statement *shape = &placement->statement;
    const ShapeKind *kind = statement_choose(shape, "shape type", kinds);
    if (!kind)
        return NULL;
    if (!kind->tessellate && !placement->curves) {
        statement_warning(shape, "the shape \"%s\" is left out", kind->name);
        return NULL;
    }
    bool is_whole_sphere = kind->tessellate == pbrt_sphere && pbrt_sphere_is_whole(shape);
    Object *object = placement->curves ? make_curves(placement, kind)
                     : is_whole_sphere ? make_whole_sphere(placement, kind)
                                       : finish_mesh(placement, kind, kind->tessellate(shape));
    return object && statement_finish(shape) ? object : NULL;
}
