// The node hierarchy, and its pose at one moment.
#pragma once

#include "formats/gltf/document.h"

// Translation, rotation and scale, laid out as accessors and the JSON give them.
typedef struct {
    double translation[3], rotation[4], scale[3];
} Pose;

#define POSE_AT_REST ((Pose){{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}})

typedef struct NodeMesh NodeMesh;

typedef struct Node {
    const json_t *json;
    struct Node *parent;
    Pose pose;
    double *weights; // Of morph targets. NULL where the mesh's own apply.
    size_t weight_count;
    bool is_animated, has_world_transform;
    bool morphs; // The animation drives its weights.

    // Once settled:
    Transform world;
    bool in_scene, is_visible;
    bool has_moved; // Since the last pose.

    // What it has become in the scene. Each may be NULL.
    NodeMesh *node_mesh;
    Object *light, *camera;
    int light_type;
    Vec3 light_color;
    double camera_near;
} Node;

// The node for an item of "nodes". NULL for a NULL item.
static inline Node *gltf_node(Gltf *gltf, const json_t *json) {
    return gltf_memo(gltf, json, sizeof(Node));
}

// The node that item `i` of the owner's array `key` refers to.
Node *gltf_listed_node(Gltf *gltf, const json_t *owner, const char *key, size_t i);

Transform pose_transform(const Pose *pose);
// From a 4x4 matrix in column order.
Transform transform_from_columns(const double matrix[16]);
bool same_transform(const Transform *a, const Transform *b);
// Reports one that floats can't hold.
bool gltf_check_transform(Gltf *gltf, const json_t *owner, const Transform *transform);

// Reads the owner's "weights", if it has any.
bool gltf_read_weights(Gltf *gltf, const json_t *owner, double **weights, size_t *count);

// Once for the document.
bool gltf_link_nodes(Gltf *gltf);
void gltf_find_morphing_nodes(Gltf *gltf);

// The three steps to a pose. With a NULL scene, all nodes are in it.
bool gltf_reset_poses(Gltf *gltf);
bool gltf_animate(Gltf *gltf, const json_t *animation, double time);
bool gltf_compute_world_transforms(Gltf *gltf, const json_t *scene);

// What settled nodes hold. Cameras come last, as they look at the meshes' bounds.
bool gltf_place_mesh(Gltf *gltf, Node *node);
bool gltf_place_light(Gltf *gltf, Node *node, const json_t *lights);
bool gltf_place_cameras(Gltf *gltf);

// Bring what was placed to the node's new pose, in the memory that it has.
bool gltf_pose_mesh(Gltf *gltf, const Node *node);
bool gltf_pose_light(Gltf *gltf, const Node *node);
bool gltf_pose_camera(Gltf *gltf, const Node *node);
