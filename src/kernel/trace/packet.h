// Traversal of eight rays that leave one point in nearly one direction, as those of a pixel do.
//
// They share a stack, and one test of a node's children covers them all. At a leaf, the primitives
// that no ray can hit are culled all at once, and each of the others meets all the rays at once.
#pragma once

#include "kernel/trace/slabs.h"
#include "kernel/trace/tracer.h"

enum {
    PACKET_RAYS = BVH_WIDTH,
    // A packet that takes more steps covers so much detail that its rays are better off apart.
    PACKET_STEPS = 160,
    FEW_SURVIVORS = 2, // Of a cull. So few are likely to be hit, and not worth sifting.
};

typedef enum { PACKET_TRACED, PACKET_DIVERGES, PACKET_TOO_WIDE } PacketOutcome;

typedef struct {
    Rays rays[GROUPS]; // Their t_max is the nearest hit so far.
    struct {
        vfloat weights[3];
        vuint primitive, instance;
    } nearest[GROUPS];
    const uint32_t *list;
    int steps;
} Packet;

// Through memory, which spreads a number over the lanes for free.
INLINE V3 lane_of(const V3 *a, unsigned lane) {
    const float *x = (const float *)&a->x, *y = (const float *)&a->y, *z = (const float *)&a->z;
    return v3(x[lane], y[lane], z[lane]);
}

INLINE Corners corners_of(const Corners *corners, unsigned lane) {
    return (Corners){lane_of(&corners->a, lane), lane_of(&corners->b, lane),
                     lane_of(&corners->c, lane)};
}

// Keeps the hits of one group of rays on one primitive, where they are the nearest so far.
INLINE void keep_nearer(const Tracer *tracer, Packet *packet, int group, uint32_t instance,
                        uint32_t number, LinkKind kind, Intersection intersection) {
    vfloat *t_max = &packet->rays[group].t_max;
    if ((number & PRIMITIVE_FILTERED) || tracer->filter_all) {
        for (int lane = 0; lane < LANES; lane++)
            filter_intersection(tracer->filter_context, tracer->filter_all,
                                &tracer->rays[packet->list[group * LANES + lane]], instance,
                                (*t_max)[lane], splat_int((int32_t)number), lane_numbers() == lane,
                                kind, &intersection);
        number &= ~PRIMITIVE_FILTERED;
    }
    __auto_type nearest = &packet->nearest[group];
    vmask wins_tie = (instance < nearest->instance) |
                     ((instance == nearest->instance) & (number < nearest->primitive));
    vmask wins = intersection.found & ((intersection.t < *t_max) | wins_tie);
    *t_max = vselect(wins, intersection.t, *t_max);
    FOR_AXES (i) {
        vfloat weight =
            kind == LINK_SPHERES ? splat(i == 0 ? 1.0f : 0.0f) : intersection.weights[i];
        nearest->weights[i] = vselect(wins, weight, nearest->weights[i]);
    }
    nearest->primitive = (vuint)vselect_int(wins, (int32_t)number, (vint)nearest->primitive);
    nearest->instance = (vuint)vselect_int(wins, (int32_t)instance, (vint)nearest->instance);
}

INLINE RayShear shear_of_group(const Packet *packet, const Beam *beam, int group) {
    RayShear shear = beam->shears[group];
    shear.t_max = packet->rays[group].t_max;
    return shear;
}

// Where triangles are smaller than the beam is wide, most fall between its rays. Returns the
// others.
INLINE unsigned sift_triangles(const Corners *corners, unsigned lanes, const Beam *beam) {
    unsigned kept = 0;
    for (; lanes; lanes &= lanes - 1) {
        unsigned lane = (unsigned)__builtin_ctz(lanes);
        Corners one = corners_of(corners, lane);
        vfloat weights[3];
        vmask inside = NO_LANES;
        FOR_GROUPS (group)
            inside |= passes_inside(&one, &beam->shears[group], weights);
        kept |= (unsigned)any(inside) << lane;
    }
    return kept;
}

INLINE void packet_triangles(const Tracer *tracer, Packet *packet, const Beam *beam,
                             const TriangleLeaf *leaf) {
    for (int part = 0; part < GROUPS; part++) {
        Corners corners = load_corners(leaf, part, &beam->prepared);
        unsigned left = mask_bits(may_hit_triangles(&corners, beam));
        if (count_lanes(left) > FEW_SURVIVORS)
            left = sift_triangles(&corners, left, beam);
        for (; left; left &= left - 1) {
            unsigned lane = (unsigned)__builtin_ctz(left);
            Corners one = corners_of(&corners, lane);
            FOR_GROUPS (group) {
                RayShear shear = shear_of_group(packet, beam, group);
                keep_nearer(tracer, packet, group, beam->instance,
                            leaf->primitives[part * LANES + lane], LINK_TRIANGLES,
                            hit_triangles(&one, &shear));
            }
        }
    }
}

INLINE void packet_spheres(const Tracer *tracer, Packet *packet, const Beam *beam,
                           const SphereLeaf *leaf) {
    for (int part = 0; part < GROUPS; part++) {
        V3 centers = load_centers(leaf, part, &beam->prepared);
        vfloat radii = load_group(leaf->radii, part);
        for (unsigned left = mask_bits(may_hit_spheres(centers, radii, beam)); left;
             left &= left - 1) {
            unsigned lane = (unsigned)__builtin_ctz(left);
            FOR_GROUPS (group) {
                RayShear shear = shear_of_group(packet, beam, group);
                keep_nearer(tracer, packet, group, beam->instance,
                            leaf->primitives[part * LANES + lane], LINK_SPHERES,
                            hit_spheres(lane_of(&centers, lane), splat(radii[lane]), &shear));
            }
        }
    }
}

static void packet_curves(const Tracer *tracer, Packet *packet, const Beam *beam,
                          const CurveLeaf *leaf) {
    for (int part = 0; part < GROUPS; part++) {
        SegmentLanes all = load_curves(leaf, part, &beam->prepared);
        for (unsigned left = mask_bits(may_hit_curves(&all, beam)); left; left &= left - 1) {
            unsigned lane = (unsigned)__builtin_ctz(left);
            SegmentLanes one = {lane_of(&all.from, lane), lane_of(&all.to, lane),
                                splat(all.from_radius[lane]), splat(all.to_radius[lane]),
                                splat_int(all.knots[lane])};
            FOR_GROUPS (group) {
                RayShear shear = shear_of_group(packet, beam, group);
                keep_nearer(tracer, packet, group, beam->instance,
                            leaf->primitives[part * LANES + lane], LINK_CURVES,
                            hit_curves(&one, &shear));
            }
        }
    }
}

INLINE float farthest_t_max(const Packet *packet) {
    vfloat t_max = packet->rays->t_max;
    for (int group = 1; group < GROUPS; group++)
        t_max = vmax(t_max, packet->rays[group].t_max);
    return greatest_lane(t_max)[0];
}

static inline PacketOutcome packet_instance(Tracer *tracer, Packet *packet, Link link, size_t top);

// Traces `rays`, which are the packet's as `instance` sees them, using the stack from `bottom` up.
static inline PacketOutcome packet_tree(Tracer *tracer, Packet *packet, const Rays rays[GROUPS],
                                        uint32_t instance, Link link, size_t bottom) {
    Beam beam;
    if (!make_beam(rays, instance, &beam))
        return PACKET_DIVERGES;
    const char *lines = tracer->bvh.lines.items;
    beam.prepared.t_max = farthest_t_max(packet);
    for (size_t top = bottom; ++packet->steps < PACKET_STEPS; link = tracer->stack_links[top]) {
        LinkKind kind = link & LINK_KIND_MASK;
        if (kind == LINK_NODE) {
            const Node *node = link_target(lines, link, LINK_NODE);
            Crossings crossings = cross_children(node, &beam.prepared, beam.exit_inverse);
            top += push_children(&tracer->compressor, node, &crossings,
                                 node->order[beam.prepared.octant], tracer->stack_links + top,
                                 tracer->stack_distances + top);
        } else if (kind == LINK_ORIENTED) {
            const OrientedNode *oriented = link_target(lines, link, LINK_ORIENTED);
            Crossings crossings =
                cross_children(&oriented->node, &beam.prepared, beam.exit_inverse);
            cross_slabs_with_beam(oriented, &beam, &crossings);
            top += push_children_sorted(&oriented->node, &crossings, tracer->stack_links + top,
                                        tracer->stack_distances + top);
        } else {
            if (kind == LINK_TRIANGLES) {
                packet_triangles(tracer, packet, &beam, link_target(lines, link, LINK_TRIANGLES));
            } else if (kind == LINK_SPHERES) {
                packet_spheres(tracer, packet, &beam, link_target(lines, link, LINK_SPHERES));
            } else if (kind == LINK_CURVES) {
                packet_curves(tracer, packet, &beam, link_target(lines, link, LINK_CURVES));
            } else {
                PacketOutcome outcome = packet_instance(tracer, packet, link, top);
                if (outcome != PACKET_TRACED)
                    return outcome;
            }
            beam.prepared.t_max = farthest_t_max(packet);
        }
        int32_t limit = float_bits(beam.prepared.t_max)[0] | DISTANCE_SLACK;
        do {
            if (top == bottom)
                return PACKET_TRACED;
        } while (tracer->stack_distances[--top] > limit);
    }
    return PACKET_TOO_WIDE;
}

// A moving instance parts the rays' origins, and so ends the packet.
static inline PacketOutcome packet_instance(Tracer *tracer, Packet *packet, Link link, size_t top) {
    const InstanceLeaf *leaf = link_target(tracer->bvh.lines.items, link, LINK_INSTANCE);
    Rays rays[GROUPS];
    FOR_GROUPS (group) {
        rays[group] = packet->rays[group];
        enter_instances(&tracer->bvh, tracer->geometry, splat_int((int32_t)link), &rays[group]);
    }
    return packet_tree(tracer, packet, rays, leaf->instance, leaf->root, top);
}

// Traces the eight rays of `list`, or leaves their hits alone and says why.
INLINE PacketOutcome trace_packet(Tracer *tracer, const uint32_t *list) {
    Packet packet;
    packet.list = list;
    packet.steps = 0;
    FOR_GROUPS (group) {
        Rays *rays = &packet.rays[group];
        *rays = load_rays(tracer->rays, load_int_group(list, group));
        rays->t_max = vmin(FLT_MAX, rays->t_max);
        FOR_AXES (i)
            packet.nearest[group].weights[i] = splat(1.0f);
        packet.nearest[group].primitive = splat_uint(NO_PRIMITIVE);
        packet.nearest[group].instance = splat_uint(NO_INSTANCE);
    }
    // The first slot's stack is idle, but for the mark at its bottom.
    PacketOutcome outcome =
        packet_tree(tracer, &packet, packet.rays, NO_INSTANCE, tracer->bvh.root, 1);
    if (outcome != PACKET_TRACED)
        return outcome;
    FOR_GROUPS (group) {
        __auto_type nearest = &packet.nearest[group];
        vint index = load_int_group(list, group);
        V2 uv = weights_to_uv(nearest->weights);
        store_fields(Hits, tracer->hits, index, .t = packet.rays[group].t_max, .u = uv.x, .v = uv.y,
                     .primitive = (vint)nearest->primitive, .instance = (vint)nearest->instance);
    }
    return PACKET_TRACED;
}
