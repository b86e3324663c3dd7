// Finds a point of a surface again in another state of its scene.
#pragma once

#include "base/map.h"
#include "kernel/kernel.h"
#include "render/develop/carry.h"

// MOMENT_BEFORE is where things were if the move that they make while the shutter is open had been
// made once before.
typedef enum { MOMENT_OPEN, MOMENT_CLOSE, MOMENT_BEFORE } Moment;

typedef struct {
    const World *world;
    Moment moment;
} SceneState;

// Of a camera or an instance with these keys.
Transform pose_at(const Affine *keys, uint32_t key_count, Moment moment);

// For each shape that was surveyed, where another world has it. A zeroed one is empty.
typedef struct {
    Map by_id;
    StrandStarts own_strands, other_strands;
    bool has_doubts; // As carry_is_in_doubt has it, for any shape.
} Counterparts;

// False when memory is out. counterparts_free is due either way.
bool counterparts_find(const World *world, const Survey *surveys, size_t count, const World *other,
                       Counterparts *counterparts);
void counterparts_free(Counterparts *counterparts);

// Gives the surveyed point in `world` and in the other state. Both are worked out in the same way,
// so they are equal where nothing has moved. False where the other state lacks the shape.
bool counterparts_follow(const Counterparts *counterparts, const World *world, const Survey *survey,
                         SceneState other, Vec3 *here, Vec3 *there);
