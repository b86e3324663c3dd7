// Choosing a lamp by descending a tree, toward the children that seem to light the receiver most
// (Conty Estevez and Kulla 2018). Their bounds on angles are replaced by linear ones, which need no
// trigonometry and are still zero only where no light can arrive.
#pragma once

#include "kernel/light/distribution.h"

// Keeps the inverse square finite at a point light itself.
#define LEAST_DISTANCE_SQUARED 1e-20f

typedef struct {
    V3 center;
    vfloat radius;
    V3 beam;
    vfloat glow;
} ClusterLanes;
LANES_OF(ClusterLanes, LampCluster, center, radius, beam, glow);

// Irradiance for each unit of peak intensity.
INLINE vfloat cluster_importance(ClusterLanes cluster, vfloat slack, const Receiver *receiver) {
    V3 offset = sub(cluster.center, receiver->point);
    vfloat softening =
        vfma(square(cluster.radius), CLUSTER_SOFTENING * CLUSTER_SOFTENING, LEAST_DISTANCE_SQUARED);
    vfloat inverse = 1 / vsqrt(dot(offset, offset) + softening);
    vfloat least_arriving = only_where(is_two_sided(receiver), splat(1));
    vfloat arriving =
        vclamp((dot(offset, receiver->normal) + vabs(cluster.radius)) * inverse, least_arriving, 1);
    vfloat ahead = -dot(offset, cluster.beam);
    ahead = vmax(ahead, times_sign(ahead, cluster.radius));
    vfloat leaving = vclamp(vfma(ahead + slack, inverse, cluster.glow), 0, 1);
    return arriving * leaving * square(inverse);
}

// A node for each lane.
typedef struct {
    vint index;
    const LampNode *nodes;
    bool is_root;
    vint row; // Among the learned visibilities.
} TreeNode;

// What a node has for each of its children, besides the cluster.
typedef struct {
    Quad slack, peak;
    vint link[LAMP_NODE_WIDTH], first_lamp[LAMP_NODE_WIDTH];
} ChildLanes;
LANES_OF(ChildLanes, LampNode, slack, peak, link, first_lamp);

INLINE ChildLanes load_children(TreeNode node) {
    return node.is_root ? broadcast_lanes(ChildLanes, node.nodes)
                        : load_lanes(ChildLanes, node.nodes, node.index);
}

INLINE vfloat child_weight(TreeNode node, const ChildLanes *children, int i,
                           const Receiver *receiver) {
    ClusterLanes cluster = node.is_root
                               ? broadcast_lanes(ClusterLanes, &node.nodes->child[i])
                               : load_member(ClusterLanes, node.nodes, node.index, child[i]);
    return children->peak.at[i] * cluster_importance(cluster, children->slack.at[i], receiver);
}

// The importance of each child.
INLINE Quad child_weights(TreeNode node, const Receiver *receiver) {
    ChildLanes children = load_children(node);
    Quad weights = {
        {child_weight(node, &children, 0, receiver), child_weight(node, &children, 1, receiver)}};
    if (any(children.peak.at[2] > 0)) {
        weights.at[2] = child_weight(node, &children, 2, receiver);
        weights.at[3] = child_weight(node, &children, 3, receiver);
    }
    const Learned *learned = receiver->learned;
    if (learned) { // It then has visibilities.
        Quad visible = load_quad(learned->visibilities,
                                 4 * (receiver->cell * (learned->lamp_rows + 1) + node.row));
        for (int i = 0; i < LAMP_NODE_WIDTH; i++)
            weights.at[i] *= visible.at[i];
    }
    return weights;
}

// A child for each lane, as whether it comes after the first, the second and the third.
typedef struct {
    vmask past[LAMP_NODE_WIDTH - 1];
} Branch;

INLINE vfloat branch_pick(Branch branch, Quad values) {
    return vselect(branch.past[1], vselect(branch.past[2], values.at[3], values.at[2]),
                   vselect(branch.past[0], values.at[1], values.at[0]));
}

INLINE vint branch_link(Branch branch, TreeNode node) {
    ChildLanes children = load_children(node);
    return vselect_int(branch.past[1],
                       vselect_int(branch.past[2], children.link[3], children.link[2]),
                       vselect_int(branch.past[0], children.link[1], children.link[0]));
}

// A way down the tree. A lane has arrived once its link is negative.
typedef struct {
    vint link;
    vfloat chance;
    vint row;
} Descent;

INLINE void tree_step(Descent *at, TreeNode node, const Receiver *receiver, Branch branch,
                      vfloat chance) {
    if (receiver->learned) {
        vint row = 4 * at->row + 1 - branch.past[0] - branch.past[1] - branch.past[2];
        at->row =
            vselect_int(row < receiver->learned->lamp_rows, row, receiver->learned->lamp_rows);
    }
    vmask descending = at->link >= 0;
    at->chance *= vselect(descending, chance, 1);
    at->link = vselect_int(descending, branch_link(branch, node), at->link);
}

// Returns what is left of the random number. Where no child gives light, the chance becomes NaN.
INLINE vfloat tree_step_at_random(Descent *at, TreeNode node, const Receiver *receiver, vfloat u) {
    Quad weights = child_weights(node, receiver);
    const vfloat *w = weights.at;
    Quad before = {{{0}, w[0], w[0] + w[1], w[0] + w[1] + w[2]}};
    vfloat total = before.at[3] + w[3], place = unit_interval(u) * total;
    vmask is_inside = place < total;
    Branch branch = {{is_inside & (place >= before.at[1]), is_inside & (place >= before.at[2]),
                      is_inside & (place >= before.at[3])}};
    vfloat weight = branch_pick(branch, weights);
    tree_step(at, node, receiver, branch, weight / total);
    return (place - branch_pick(branch, before)) / weight;
}

INLINE void tree_step_toward(Descent *at, TreeNode node, const Receiver *receiver, vint lamp) {
    Quad weights = child_weights(node, receiver);
    vfloat total = weights.at[0] + weights.at[1] + weights.at[2] + weights.at[3];
    ChildLanes children = load_children(node);
    Branch branch = {{lamp >= children.first_lamp[1], lamp >= children.first_lamp[2],
                      lamp >= children.first_lamp[3]}};
    tree_step(at, node, receiver, branch, branch_pick(branch, weights) / total);
}

// Lanes that have arrived wait at the root.
INLINE TreeNode next_node(const LampNode *nodes, const Descent *at) {
    return (TreeNode){at->link & (at->link >= 0), nodes, false, at->row};
}

// There must be at least two lamps. Idle lanes get the first.
INLINE DiscreteSample tree_choose(const LampNode *nodes, const Receiver *receiver, vfloat u,
                                  vmask active) {
    Descent at = {~active, splat(1)};
    u = tree_step_at_random(&at, (TreeNode){.nodes = nodes, .is_root = true}, receiver, u);
    while (any(at.link >= 0))
        u = tree_step_at_random(&at, next_node(nodes, &at), receiver, u);
    return (DiscreteSample){.item = ~at.link, .chance = vmax(at.chance, 0)};
}

// The chance that tree_choose gives this lamp.
INLINE vfloat tree_chance(const LampNode *nodes, const Receiver *receiver, vint lamp,
                          vmask active) {
    Descent at = {~active, splat(1)};
    tree_step_toward(&at, (TreeNode){.nodes = nodes, .is_root = true}, receiver, lamp);
    while (any(at.link >= 0))
        tree_step_toward(&at, next_node(nodes, &at), receiver, lamp);
    return vmax(at.chance, 0);
}
