#include "formats/gltf/node.h"

Transform pose_transform(const Pose *pose) {
    const double *t = pose->translation, *r = pose->rotation, *s = pose->scale;
    // Rounding, quantisation and cubic splines all leave quaternions off unit length.
    double length = sqrt(r[0] * r[0] + r[1] * r[1] + r[2] * r[2] + r[3] * r[3]);
    Quaternion unit = {0, 0, 0, 1};
    if (length > 0)
        unit = (Quaternion){r[0] / length, r[1] / length, r[2] / length, r[3] / length};
    return transform_compose(transform_translate(vec3(t[0], t[1], t[2])),
                             transform_compose(transform_from_quaternion(unit),
                                               transform_scale(vec3(s[0], s[1], s[2]))));
}

Transform transform_from_columns(const double matrix[16]) {
    Transform transform;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            transform.m[row][column] = matrix[4 * column + row];
    return transform;
}

bool same_transform(const Transform *a, const Transform *b) {
    bool is_same = true;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            is_same &= a->m[row][column] == b->m[row][column];
    return is_same;
}

bool gltf_read_weights(Gltf *gltf, const json_t *owner, double **weights, size_t *count) {
    *count = json_array_size(gltf_array(gltf, owner, "weights"));
    *weights = *count > 0 ? gltf_scratch(gltf, *count, sizeof **weights) : NULL;
    return *weights ? gltf_numbers(gltf, owner, "weights", *weights, *count) : gltf_ok(gltf);
}

Node *gltf_listed_node(Gltf *gltf, const json_t *owner, const char *key, size_t i) {
    return gltf_node(gltf, gltf_pick(gltf, owner, key, json_array_get(gltf_get(owner, key), i),
                                     gltf_get(gltf->root, "nodes")));
}

static bool link_children(Gltf *gltf, Node *node) {
    size_t count = json_array_size(gltf_array(gltf, node->json, "children"));
    for (size_t i = 0; i < count; i++) {
        Node *child = gltf_listed_node(gltf, node->json, "children", i);
        if (!child)
            return false;
        if (child->parent)
            return gltf_error(gltf, node->json,
                              "child %zu already has a parent; nodes must form trees", i);
        child->parent = node;
    }
    return gltf_ok(gltf);
}

bool gltf_link_nodes(Gltf *gltf) {
    const json_t *nodes = gltf_get(gltf->root, "nodes");
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        Node *node = gltf_node(gltf, json_array_get(nodes, i));
        if (!node)
            return false;
        node->json = json_array_get(nodes, i);
        if (!link_children(gltf, node))
            return false;
    }
    return true;
}

bool gltf_reset_poses(Gltf *gltf) {
    const json_t *nodes = gltf_get(gltf->root, "nodes");
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        Node *node = gltf_node(gltf, json_array_get(nodes, i));
        node->pose = POSE_AT_REST;
        node->is_animated = false;
        gltf_numbers(gltf, node->json, "translation", node->pose.translation, 3);
        gltf_numbers(gltf, node->json, "rotation", node->pose.rotation, 4);
        gltf_numbers(gltf, node->json, "scale", node->pose.scale, 3);
        if (!gltf_read_weights(gltf, node->json, &node->weights, &node->weight_count))
            return false;
    }
    return gltf_ok(gltf);
}

bool gltf_check_transform(Gltf *gltf, const json_t *owner, const Transform *transform) {
    bool fits = true;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            fits &= fabs(transform->m[row][column]) <= FLT_MAX;
    return fits || gltf_error(gltf, owner, "its transform is not finite");
}

// The node's parent must have its own.
static bool compute_world_transform(Gltf *gltf, Node *node) {
    Transform before = node->world;
    double matrix[16];
    bool has_matrix = gltf_numbers(gltf, node->json, "matrix", matrix, 16) && !node->is_animated;
    node->world = has_matrix ? transform_from_columns(matrix) : pose_transform(&node->pose);
    node->is_visible =
        gltf_flag(gltf, gltf_extension(gltf, node->json, "KHR_node_visibility"), "visible", true);
    if (node->parent) {
        node->world = transform_compose(node->parent->world, node->world);
        node->is_visible &= node->parent->is_visible;
        node->in_scene |= node->parent->in_scene;
    }
    node->has_moved = !gltf->is_posed || !same_transform(&before, &node->world);
    return gltf_check_transform(gltf, node->json, &node->world) && gltf_ok(gltf);
}

// Whoever has `count` ancestors, in a file of `count` nodes, is in a cycle or below one.
static bool report_cycle(Gltf *gltf, const json_t *nodes) {
    size_t count = json_array_size(nodes);
    for (size_t i = 0; i < count; i++) {
        Node *node = gltf_node(gltf, json_array_get(nodes, i));
        if (node->has_world_transform)
            continue;
        for (size_t step = 0; step < count; step++)
            node = node->parent;
        return gltf_error(gltf, node->json, "the node is its own ancestor; nodes must form trees");
    }
    return false;
}

// Breadth first, from a queue, so that no depth can overflow the stack.
bool gltf_compute_world_transforms(Gltf *gltf, const json_t *scene) {
    for (size_t i = 0; i < json_array_size(gltf_array(gltf, scene, "nodes")); i++) {
        Node *node = gltf_listed_node(gltf, scene, "nodes", i);
        if (!node)
            return false;
        node->in_scene = true;
    }
    const json_t *nodes = gltf_get(gltf->root, "nodes");
    size_t count = json_array_size(nodes), queued = 0;
    Node **queue = gltf_scratch(gltf, count, sizeof(Node *));
    if (!queue)
        return false;
    for (size_t i = 0; i < count; i++) {
        Node *node = gltf_node(gltf, json_array_get(nodes, i));
        node->in_scene |= !scene;
        if (!node->parent)
            queue[queued++] = node;
    }
    for (size_t next = 0; next < queued; next++) {
        Node *node = queue[next];
        if (!compute_world_transform(gltf, node))
            return false;
        node->has_world_transform = true;
        for (size_t i = 0; i < json_array_size(gltf_get(node->json, "children")); i++)
            queue[queued++] = gltf_listed_node(gltf, node->json, "children", i);
    }
    return queued == count ? gltf_ok(gltf) : report_cycle(gltf, nodes);
}
