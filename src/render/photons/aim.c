#include "render/photons/aim.h"

#include "base/random.h"

// A target with more than this share of the photons is cut in two, so that its halves can differ.
#define MOST_CHANCE (1.0 / 512)

// A volley may miss something. So after it, these shares of the photons still go by the chances
// that it had, and by the prior.
#define KEPT_SHARE 0.25
#define PRIOR_SHARE 0.03

enum { MOST_GUIDING_LAMPS = 16, MOST_FIRST_CUTS = 48, CUTS_AFTER_LEARNING = 4 };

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

static Target target_of(const Aim *aim, const Patch *patch) {
    const Lamps *lamps = &aim->world->lights.lamps;
    Target target = {*patch, (float)view_guess(aim->importance, patch)};
    size_t step = lamps->records.count / MOST_GUIDING_LAMPS + 1;
    for (size_t i = 0; i < lamps->records.count && patch->area > 0; i += step)
        target.near_lamps += (float)lamp_guess(&lamps->records.items[i], patch);
    return target;
}

#define FOR_TARGETS(target, aim)                                                                   \
    for (Target *target = (aim)->targets.items;                                                    \
         (target) < (aim)->targets.items + (aim)->targets.count; (target)++)

static void blend_priors(Aim *aim) {
    double near_view = 0, near_lamps = 0;
    FOR_TARGETS (target, aim) {
        near_view += target->near_view;
        near_lamps += target->near_lamps;
    }
    FOR_TARGETS (target, aim) {
        target->prior =
            near_view > 0 ? target->near_view / near_view : 1 / (double)aim->targets.count;
        if (near_lamps > 0)
            target->prior = (target->prior + target->near_lamps / near_lamps) / 2;
    }
}

// Halves each target whose chance is too great, once. `*has_cut` tells whether there was any.
static bool cut_targets(Aim *aim, bool *has_cut) {
    *has_cut = false;
    for (size_t i = 0, count = aim->targets.count; i < count; i++) {
        Target whole = aim->targets.items[i];
        Patch patches[2];
        if (whole.chance <= MOST_CHANCE || !patch_halve(aim->world, &whole.patch, patches))
            continue;
        Target halves[2];
        for (int half = 0; half < 2; half++) {
            halves[half] = target_of(aim, &patches[half]);
            halves[half].chance = whole.chance / 2;
        }
        aim->targets.items[i] = halves[0];
        if (!list_push(&aim->targets, halves[1]))
            return false;
        *has_cut = true;
    }
    blend_priors(aim);
    return true;
}

static void sum_chances(Aim *aim) {
    double sum = 0;
    FOR_TARGETS (target, aim) {
        target->chances_before = sum;
        sum += target->chance;
    }
}

bool aim_create(const World *world, const Importance *importance, Aim *aim) {
    *aim = (Aim){world, importance};
    PatchList patches = {0};
    bool ok = patches_find(world, &patches) && list_reserve(&aim->targets, patches.count);
    for (size_t i = 0; ok && i < patches.count; i++)
        aim->targets.items[aim->targets.count++] = target_of(aim, &patches.items[i]);
    list_free(&patches);
    blend_priors(aim);
    bool has_cut = true;
    for (int pass = 0; ok && has_cut; pass++) {
        FOR_TARGETS (target, aim)
            target->chance = target->prior;
        has_cut = false;
        ok = pass == MOST_FIRST_CUTS || cut_targets(aim, &has_cut);
    }
    sum_chances(aim);
    return ok;
}

void aim_free(Aim *aim) {
    list_free(&aim->targets);
}

// Drawing.

// Where a photon falls among the summed chances.
static double photon_place(const Aim *aim, uint32_t key, uint32_t number, uint32_t all) {
    uint64_t bits = hash64((uint64_t)aim->world->settings.seed << 32 | key);
    return (number + (double)(bits >> 32) * 0x1p-32) / all;
}

// `from` is that target, or one before it.
static Target *target_at(const Aim *aim, Target *from, double place) {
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
    Target *target = aim->targets.items;
    for (uint32_t i = 0; i < count; i++) {
        double place = photon_place(aim, key, first + i, all);
        target = target_at(aim, target, place);
        const Patch *patch = &target->patch;
        double along = (place - target->chances_before) / target->chance * patch->count;
        double share = (double)patch->size[0] * patch->size[1] * patch->count;
        starts[i] = (PhotonStart){patch->first_primitive +
                                      (along < patch->count ? (uint32_t)along : patch->count - 1),
                                  patch->instance, (float)(share / (target->chance * all)),
                                  .corner = {patch->corner[0], patch->corner[1]},
                                  .size = {patch->size[0], patch->size[1]}};
    }
}

// Learning.
//
// Noise is least where each target's chance is in proportion to the root mean square of its
// photons' values. Most targets have too few photons to tell, so neighbours are pooled: space is
// halved for as long as there are enough, and each half leans on its parent as far as its own
// evidence is weak.

typedef struct {
    Target *targets;
    size_t count;
    double prior, shot, values, squares;
    double prior_squares; // As if the photons had been drawn by the prior.
} Region;

static Region region_of(Target *targets, size_t count) {
    Region region = {targets, count};
    for (const Target *target = targets; target < targets + count; target++) {
        region.prior += target->prior;
        region.shot += target->shot;
        region.values += target->values;
        region.squares += target->squares;
        region.prior_squares +=
            target->squares > 0 ? target->squares * target->chance / target->prior : 0;
    }
    return region;
}

static Vec3 place_of(const Target *target, bool is_by_normal) {
    return vec3_load(is_by_normal ? target->patch.normal : target->patch.center);
}

static Box box_of(const Target *targets, size_t count, bool is_by_normal) {
    Box box = box_empty();
    for (size_t i = 0; i < count; i++)
        box = box_grow(box, place_of(&targets[i], is_by_normal));
    return box;
}

// Halves the targets by the way that they face, if some face apart, and else by their place. Puts
// one half first, and returns its count.
static size_t partition_targets(Target *targets, size_t count) {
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
            Target other = targets[below];
            targets[below++] = targets[i];
            targets[i] = other;
        }
    }
    return below > 0 && below < count ? below : count / 2;
}

// `mean_square` is the region's, for each unit of the prior.
static void share_out(Region region, double mean_square, int depth) {
    enum { FEWEST_PHOTONS = 12, DEEPEST = 96 };
    if (region.count == 1 || region.shot < FEWEST_PHOTONS || region.squares == 0 ||
        depth == DEEPEST) {
        for (Target *target = region.targets; target < region.targets + region.count; target++)
            target->learned = target->prior * sqrt(mean_square);
        return;
    }
    size_t below = partition_targets(region.targets, region.count);
    const Region halves[] = {region_of(region.targets, below),
                             region_of(region.targets + below, region.count - below)};
    for (const Region *half = halves; half < halves + 2; half++) {
        // Photons of the kind that make up the region's value, by the effective size of its sample.
        double expected = half->shot / region.shot * region.values * region.values / region.squares;
        double doubt = 1 / ((1 + expected / 2) * (1 + expected / 2));
        double own = half->prior > 0 ? half->prior_squares / half->prior : 0;
        share_out(*half, own + (mean_square - own) * doubt, depth + 1);
    }
}

bool aim_learn(Aim *aim, const double *values, uint32_t count, uint32_t key) {
    FOR_TARGETS (target, aim) {
        target->shot = 0;
        target->values = target->squares = 0;
    }
    Target *drawn = aim->targets.items;
    for (uint32_t i = 0; i < count; i++) {
        drawn = target_at(aim, drawn, photon_place(aim, key, i, count));
        drawn->shot++;
        drawn->values += values[i];
        drawn->squares += values[i] * values[i];
    }
    Region all = region_of(aim->targets.items, aim->targets.count);
    if (!(all.prior_squares > 0 && isfinite(all.prior_squares)))
        return true;
    share_out(all, all.prior_squares, 0);

    double sum = 0;
    FOR_TARGETS (target, aim)
        sum += target->learned;
    FOR_TARGETS (target, aim)
        target->chance = (1 - KEPT_SHARE - PRIOR_SHARE) * target->learned / sum +
                         KEPT_SHARE * target->chance + PRIOR_SHARE * target->prior;
    bool ok = true, has_cut = true;
    for (int pass = 0; ok && has_cut && pass < CUTS_AFTER_LEARNING; pass++)
        ok = cut_targets(aim, &has_cut);
    sum_chances(aim);
    return ok;
}
