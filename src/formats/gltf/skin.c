// Linear blend skinning.
#include "formats/gltf/geometry.h"
#include "formats/gltf/node.h"

// The frame sits at the first joint, so that floats stay precise far from the origin. A skinned
// mesh ignores its node's transform, but a mirrored node still swaps its front and back.
bool gltf_pose_skin(Gltf *gltf, const json_t *skin, bool is_mirrored, Deformation *deformation,
                    Transform *frame) {
    const json_t *joints = gltf_array(gltf, skin, "joints");
    const Accessor *binds = gltf_accessor(gltf, skin, "inverseBindMatrices", 16, 16);
    size_t count = json_array_size(joints);
    if (count == 0)
        return gltf_error(gltf, skin, "a skin needs joints");
    if (binds && binds->count < count)
        return gltf_error(gltf, skin, "the skin has %zu joints, but %zu inverse bind matrices",
                          count, binds->count);
    deformation->joints = gltf_scratch(gltf, count, sizeof(Transform));
    deformation->joint_count = count;
    for (size_t i = 0; deformation->joints && i < count; i++) {
        const Node *joint = gltf_listed_node(gltf, skin, "joints", i);
        if (!joint)
            return false;
        if (i == 0)
            *frame = transform_compose(transform_translate(transform_column(&joint->world, 3)),
                                       transform_scale(vec3(is_mirrored ? -1 : 1, 1, 1)));
        deformation->joints[i] = transform_compose(transform_inverse(frame), joint->world);
        if (binds) {
            double matrix[16];
            accessor_read(binds, i, matrix);
            deformation->joints[i] =
                transform_compose(deformation->joints[i], transform_from_columns(matrix));
        }
    }
    return gltf_ok(gltf);
}

// Four of each vertex's joints, and their weights.
typedef struct {
    const Accessor *joints, *weights;
} Influences;

typedef struct {
    Influences *sets;
    size_t set_count;
    const Deformation *deformation;
} Skinning;

static bool find_influences(Gltf *gltf, const json_t *primitive, const Geometry *geometry,
                            Skinning *skinning) {
    const json_t *attributes = gltf_get(primitive, "attributes");
    skinning->sets = gltf_scratch(gltf, json_object_size(attributes), sizeof(Influences));
    while (skinning->sets) {
        char joints[32], weights[32];
        snprintf(joints, sizeof joints, "JOINTS_%zu", skinning->set_count);
        snprintf(weights, sizeof weights, "WEIGHTS_%zu", skinning->set_count);
        Influences set = {gltf_attribute(gltf, attributes, joints, 4, 4, geometry),
                          gltf_attribute(gltf, attributes, weights, 4, 4, geometry)};
        if (!set.joints || !gltf_require(gltf, attributes, weights) || !set.weights)
            break;
        skinning->sets[skinning->set_count++] = set;
    }
    return gltf_ok(gltf);
}

// Weights are made to sum to 1. A vertex with none follows the first joint.
static bool blend_joints(Gltf *gltf, const Skinning *skinning, size_t element, Transform *blend) {
    const Deformation *deformation = skinning->deformation;
    Transform sum = {0};
    double total = 0;
    for (const Influences *set = skinning->sets; set < skinning->sets + skinning->set_count;
         set++) {
        double joints[4], weights[4];
        accessor_read(set->joints, element, joints);
        accessor_read(set->weights, element, weights);
        for (int i = 0; i < 4; i++) {
            if (!(weights[i] > 0))
                continue;
            if (!(joints[i] >= 0 && joints[i] < (double)deformation->joint_count))
                return gltf_error(gltf, set->joints->json,
                                  "vertex %zu uses joint %g, but the skin has %zu", element,
                                  joints[i], deformation->joint_count);
            total += weights[i];
            sum =
                transform_blend(&sum, &deformation->joints[(size_t)joints[i]], weights[i] / total);
        }
    }
    *blend = total > 0 ? sum : deformation->joints[0];
    return true;
}

static void turn(const Transform *transform, float *direction) {
    vec3_store(direction, vec3_normalize(transform_vector(transform, vec3_load(direction))));
}

bool gltf_skin_vertices(Gltf *gltf, const json_t *primitive, const Deformation *deformation,
                        Geometry *geometry) {
    Skinning skinning = {.deformation = deformation};
    if (!find_influences(gltf, primitive, geometry, &skinning))
        return false;
    float *normals = geometry->arrays[VERTEX_NORMAL], *tangents = geometry->arrays[VERTEX_TANGENT];
    for (size_t vertex = 0; vertex < geometry->vertex_count; vertex++) {
        Transform blend;
        if (!blend_joints(gltf, &skinning, geometry->sources[vertex], &blend))
            return false;
        float *position = geometry->arrays[VERTEX_POSITION] + 3 * vertex;
        Vec3 moved = transform_point(&blend, vec3_load(position));
        if (!(vec3_length(moved) <= FLT_MAX))
            return gltf_error(gltf, primitive,
                              "skinning gives a vertex a position that is not finite");
        vec3_store(position, moved);
        if (normals) {
            Transform for_normals = transform_for_normals(&blend);
            turn(&for_normals, normals + 3 * vertex);
        }
        if (tangents) {
            turn(&blend, tangents + 4 * vertex);
            tangents[4 * vertex + 3] *= transform_determinant(&blend) < 0 ? -1 : 1;
        }
    }
    return true;
}
