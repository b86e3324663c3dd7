#include "render/photons/aim.h"

#include "base/random.h"

// A target with more than this share of the photons is cut in two, so that its halves can differ.
#define MOST_CHANCE (1.0 / 512)

// A volley may miss something. So after it, these shares of the photons still go by the chances
// that it had, and by the prior.
#define KEPT_SHARE 0.25
#define PRIOR_SHARE 0.03

// The part of a large patch that lies beside useful ones may be useful too, and yet be missed. So
// this share goes to their surroundings, evenly over every scale of distance, which also gets those
// cut up.
#define ANCHOR_SHARE 0.1

enum { MOST_GUIDING_LAMPS = 16, MOST_CUTS = 48 };

// The prior.

static double view_guess(const Importance *importance, const Patch *patch) {
    double distance = vec3_length(vec3_sub(vec3_load(patch->center), importance->center));
    double gap = fmax(distance - patch->radius, 0) + importance->spread;
    return patch->area / (gap * gap + patch->area) * sqrt(importance->spread / gap);
}

// Roughly the share of a lamp's light that falls on a patch. This finds a narrow beam, and a small
// bulb's glass, which photons spread by area would miss.
static double lamp_guess(const Lamp *lamp, const Patch *patch) {
    Vec3 offset = vec3_sub(vec3_load(patch->center), vec3_load(lamp->position));
    double distance = vec3_length(offset);
    double depth = lamp->flags & LAMP_PUNCTUAL ? fmin(lamp->spot.edge_depth, 2) : 2;
    if (depth < 2 && distance > patch->radius) {
        Vec3 chord = vec3_sub(vec3_scale(offset, 1 / distance), vec3_load(lamp->spot.axis));
        double off_axis = 2 * asin(fmin(vec3_length(chord) / 2, 1));
        if (off_axis > 2 * asin(sqrt(depth / 2)) + asin(patch->radius / distance))
            return 0;
    }
    return patch->area / (2 * M_PI * depth * distance * distance + patch->area);
}

static float anchor_guess(const Aim *aim, const Patch *patch) {
    double sum = 0;
    for (const Patch *anchor = aim->anchors; anchor < aim->anchors + ANCHORS; anchor++) {
        double distance =
            vec3_length(vec3_sub(vec3_load(patch->center), vec3_load(anchor->center)));
        double gap = fmax(distance - patch->radius, 0) + 4 * anchor->radius;
        sum += anchor->radius > 0 ? patch->area / (gap * gap + patch->area) : 0;
    }
    return (float)sum;
}

static PatchTarget target_of(const Aim *aim, const Patch *patch) {
    const Lamps *lamps = &aim->world->lights.lamps;
    PatchTarget target = {*patch, (float)view_guess(aim->importance, patch),
                          .near_anchors = anchor_guess(aim, patch)};
    size_t step = lamps->records.count / MOST_GUIDING_LAMPS + 1;
    for (size_t i = 0; i < lamps->records.count && patch->area > 0; i += step)
        target.near_lamps += (float)lamp_guess(&lamps->records.items[i], patch);
    return target;
}

#define FOR_TARGETS(target, aim)                                                                   \
    for (PatchTarget *target = (aim)->targets.items;                                               \
         (target) < (aim)->targets.items + (aim)->targets.count; (target)++)

// Works out the priors and the chances from their parts.
static void blend_guesses(Aim *aim) {
    double near_view = 0, near_lamps = 0, near_anchors = 0;
    FOR_TARGETS (target, aim) {
        near_view += target->near_view;
        near_lamps += target->near_lamps;
        near_anchors += target->near_anchors;
    }
    FOR_TARGETS (target, aim) {
        target->prior =
            near_view > 0 ? target->near_view / near_view : 1 / (double)aim->targets.count;
        if (near_lamps > 0)
            target->prior = (target->prior + target->near_lamps / near_lamps) / 2;
        target->chance = near_anchors > 0 ? (1 - ANCHOR_SHARE) * target->learned +
                                                ANCHOR_SHARE * target->near_anchors / near_anchors
                                          : target->prior;
    }
}

// Halves each target whose chance is too great, once. `*has_cut` tells whether there was any.
static bool cut_targets(Aim *aim, bool *has_cut) {
    *has_cut = false;
    for (size_t i = 0, count = aim->targets.count; i < count; i++) {
        PatchTarget whole = aim->targets.items[i];
        Patch patches[2];
        if (whole.chance <= MOST_CHANCE || !patch_halve(aim->world, &whole.patch, patches))
            continue;
        PatchTarget halves[2];
        for (int half = 0; half < 2; half++) {
            halves[half] = target_of(aim, &patches[half]);
            halves[half].learned = whole.learned / 2;
        }
        aim->targets.items[i] = halves[0];
        if (!list_push(&aim->targets, halves[1]))
            return false;
        *has_cut = true;
    }
    blend_guesses(aim);
    return true;
}

static void sum_chances(Aim *aim) {
    double sum = 0;
    FOR_TARGETS (target, aim) {
        target->chances_before = sum;
        sum += target->chance;
    }
}

static bool refine(Aim *aim) {
    blend_guesses(aim);
    bool ok = true, has_cut = true;
    for (int pass = 0; ok && has_cut && pass < MOST_CUTS; pass++)
        ok = cut_targets(aim, &has_cut);
    sum_chances(aim);
    return ok;
}

bool aim_create(const World *world, const Importance *importance, Aim *aim) {
    *aim = (Aim){world, importance};
    PatchList patches = {0};
    bool ok = patches_find(world, &patches) && list_reserve(&aim->targets, patches.count);
    for (size_t i = 0; ok && i < patches.count; i++)
        aim->targets.items[aim->targets.count++] = target_of(aim, &patches.items[i]);
    list_free(&patches);
    return ok && refine(aim);
}

void aim_free(Aim *aim) {
    list_free(&aim->targets);
}

// Drawing.

// Where a photon falls among the summed chances.
static double place_among_chances(const Aim *aim, uint32_t key, uint32_t number, uint32_t all) {
    uint64_t bits = hash64((uint64_t)aim->world->settings.seed << 32 | key);
    return (number + (double)(bits >> 32) * 0x1p-32) / all;
}

// `from` is that target, or one before it.
static PatchTarget *target_at(const Aim *aim, PatchTarget *from, double place) {
    size_t count = aim->targets.count - (size_t)(from - aim->targets.items);
    if (count > 1 && from[1].chances_before > place)
        return from;
    while (count > 1) {
        size_t half = count / 2;
        from += from[half].chances_before <= place ? half : 0;
        count -= half;
    }
    return from;
}

void aim_photons(const Aim *aim, uint32_t key, uint32_t first, uint32_t count, uint32_t all,
                 PhotonStart *starts) {
    PatchTarget *target = aim->targets.items;
    for (uint32_t i = 0; i < count; i++) {
        double place = place_among_chances(aim, key, first + i, all);
        target = target_at(aim, target, place);
        starts[i] = patch_start(aim->world, &target->patch,
                                (place - target->chances_before) / target->chance);
        starts[i].weight = (float)(starts[i].weight / (target->chance * all));
    }
}

// Learning.
//
// Noise is least where each target's chance is in proportion to the root mean square of its
// photons' values. Most targets have too few photons to tell, so neighbours are pooled: space is
// halved for as long as there are enough, and each half keeps the share that it had as far as its
// evidence is weak.

typedef struct {
    PatchTarget *targets;
    size_t count;
    double prior, chance, shot, values, squares;
    double prior_squares; // As if the photons had been drawn by the prior.
} Region;

static Region region_of(PatchTarget *targets, size_t count) {
    Region region = {targets, count};
    for (const PatchTarget *target = targets; target < targets + count; target++) {
        region.prior += target->prior;
        region.chance += target->chance;
        region.shot += target->shot;
        region.values += target->values;
        region.squares += target->squares;
        region.prior_squares +=
            target->squares > 0 ? target->squares * target->chance / target->prior : 0;
    }
    return region;
}

static Vec3 place_of(const PatchTarget *target, bool is_by_normal) {
    return vec3_load(is_by_normal ? target->patch.normal : target->patch.center);
}

static Box box_of(const PatchTarget *targets, size_t count, bool is_by_normal) {
    Box box = box_empty();
    for (size_t i = 0; i < count; i++)
        box = box_grow(box, place_of(&targets[i], is_by_normal));
    return box;
}

// Halves the targets by the way that they face, if some face apart, and else by their place. Puts
// one half first, and returns its count.
static size_t partition_targets(PatchTarget *targets, size_t count) {
    const double facing_apart = 1.5;
    Box box = box_of(targets, count, true);
    bool is_by_normal = vec3_largest(box_size(box)) > facing_apart;
    if (!is_by_normal)
        box = box_of(targets, count, false);
    Vec3 size = box_size(box);
    int axis = size.x == vec3_largest(size) ? 0 : size.y == vec3_largest(size) ? 1 : 2;
    double middle = box_center(box).axis[axis];
    size_t below = 0;
    for (size_t i = 0; i < count; i++) {
        if (place_of(&targets[i], is_by_normal).axis[axis] < middle) {
            PatchTarget other = targets[below];
            targets[below++] = targets[i];
            targets[i] = other;
        }
    }
    return below > 0 && below < count ? below : count / 2;
}

// Sets what each target wants, and returns the sum.
static double share_out(Region region, int depth) {
    enum { FEWEST_PHOTONS = 12, DEEPEST = 96 };
    if (region.count == 1 || region.shot < FEWEST_PHOTONS || region.squares == 0 ||
        depth == DEEPEST) {
        double root_mean_square = region.prior > 0 ? sqrt(region.prior_squares / region.prior) : 0;
        for (PatchTarget *target = region.targets; target < region.targets + region.count; target++)
            target->wanted = target->prior * root_mean_square;
        return region.prior * root_mean_square;
    }
    size_t below = partition_targets(region.targets, region.count);
    const Region halves[] = {region_of(region.targets, below),
                             region_of(region.targets + below, region.count - below)};
    double found = share_out(halves[0], depth + 1), sum = 0;
    found += share_out(halves[1], depth + 1);
    for (const Region *half = halves; half < halves + 2; half++) {
        // Photons of the kind that make up the region's value, by the effective size of its sample.
        double expected = half->shot / region.shot * region.values * region.values / region.squares;
        double doubt = 1 / ((1 + expected / 2) * (1 + expected / 2));
        for (PatchTarget *target = half->targets; target < half->targets + half->count; target++)
            sum += target->wanted +=
                doubt * (found * target->chance / region.chance - target->wanted);
    }
    return sum;
}

static void take_up_lesson(Aim *aim) {
    double sum = 0, passed = 0;
    FOR_TARGETS (target, aim)
        sum += target->wanted;
    int anchor = 0;
    FOR_TARGETS (target, aim) {
        target->learned = (1 - KEPT_SHARE - PRIOR_SHARE) * target->wanted / sum +
                          KEPT_SHARE * target->chance + PRIOR_SHARE * target->prior;
        passed += target->wanted / sum;
        while (anchor < ANCHORS && anchor + 0.5 <= passed * ANCHORS)
            aim->anchors[anchor++] = target->patch;
    }
    FOR_TARGETS (target, aim)
        target->near_anchors = anchor_guess(aim, &target->patch);
}

bool aim_learn(Aim *aim, const double *values, uint32_t count, uint32_t key) {
    FOR_TARGETS (target, aim) {
        target->shot = 0;
        target->values = target->squares = 0;
    }
    PatchTarget *drawn = aim->targets.items;
    for (uint32_t i = 0; i < count; i++) {
        drawn = target_at(aim, drawn, place_among_chances(aim, key, i, count));
        drawn->shot++;
        drawn->values += values[i];
        drawn->squares += values[i] * values[i];
    }
    Region all = region_of(aim->targets.items, aim->targets.count);
    if (!(all.prior_squares > 0 && isfinite(all.prior_squares)))
        return true;
    share_out(all, 0);
    take_up_lesson(aim);
    return refine(aim);
}
