#include "compile/geometry/layout.h"

#include "base/random.h"
#include "compile/curves/tubes.h"
#include "compile/geometry/census.h"
#include "scene/shape_types.h"

// What a shape inherits from those around it.
typedef struct {
    const Transform *start, *end; // One pointer for a shape that stands still.
    const Transform *carried;     // From the shape to what moves; the identity if nothing does.
    const Object *material;       // The outermost one wins.
    uint32_t object;
    const Transform *file_pose; // Of the nearest file around it, as the shutter opens. May be NULL.
    ShapeId id;
} Place;

// Something inside a prototype that cannot be part of it, and is placed anew with each instance.
typedef struct {
    const Object *thing;
    Place place;
} Uninstanced;

typedef LIST(Uninstanced) UninstancedList;

typedef struct {
    Scene *scene;
    MaterialBuilder *materials;
    Layout *layout;
    Census census;
    Map prototype_of;
    LIST(bool) is_used;                // For each material record.
    LIST(UninstancedList) uninstanced; // For each prototype.
    uint32_t prototype;                // The one that is being gathered.
    const Object *root;                // Its shape.
    double copied;
    uint32_t default_material;
} Walk;

const Transform identity_transform = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

static bool no_memory(const Walk *walk) {
    return report_no_memory(walk->scene->report);
}

static const Transform *composed(Walk *walk, const Transform *outer, const Transform *inner) {
    if (transform_equal(inner, &identity_transform))
        return outer;
    Transform *both = ARENA_NEW(&walk->layout->arena, Transform, 1);
    if (both)
        *both = transform_compose(*outer, *inner);
    return both;
}

static Place unmoved(const Object *material, uint32_t object) {
    return (Place){&identity_transform, &identity_transform, &identity_transform, material, object};
}

// Leaves the place's poses at start and end as they are, with nothing carried.
static bool fold(Walk *walk, Place *place) {
    place->start = composed(walk, place->start, place->carried);
    place->end = composed(walk, place->end, place->carried);
    place->carried = &identity_transform;
    return (place->start && place->end) || no_memory(walk);
}

// For a file that stands at `inner` within the place.
static bool enter_file(Walk *walk, Place *place, const Transform *inner) {
    const Transform *outer = composed(walk, place->start, place->carried);
    place->file_pose = outer ? composed(walk, outer, inner) : NULL;
    return place->file_pose || no_memory(walk);
}

// What stands still inside a moving shape is kept apart from the motion, so that it swings around
// with a turn and does not cut across it.
static bool nest(Walk *walk, Place *place, Place inner) {
    place->material = place->material ? place->material : inner.material;
    place->id += inner.id;
    if (inner.file_pose && !enter_file(walk, place, inner.file_pose))
        return false;
    bool inner_moves = !transform_equal(inner.start, inner.end);
    if (place->start != place->end && !inner_moves)
        return (place->carried = composed(walk, place->carried, inner.start)) || no_memory(walk);
    if (!fold(walk, place))
        return false;
    place->start = composed(walk, place->start, inner.start);
    place->end = inner_moves ? composed(walk, place->end, inner.end) : place->start;
    place->carried = inner.carried;
    return (place->start && place->end) || no_memory(walk);
}

// Takes on the shape's own transform and material.
static bool enter(Walk *walk, const Object *shape, Place *place) {
    Transform start = object_transform(shape, "transform");
    Transform end =
        object_has(shape, "transform_end") ? object_transform(shape, "transform_end") : start;
    return nest(walk, place,
                (Place){&start, &end, &identity_transform, object_link(shape, "material"),
                        .id = hash64(shape->serial)});
}

static bool note_use(Walk *walk, const Object *material, const Transform *file_pose,
                     uint32_t number) {
    while (walk->is_used.count <= number)
        if (!list_push(&walk->is_used, false))
            return no_memory(walk);
    if (walk->is_used.items[number])
        return true;
    walk->is_used.items[number] = true;
    MaterialUse use = {material, NULL, number, walk->materials->records.items[number].flags};
    if (!list_reserve(&walk->layout->uses, 1) ||
        (file_pose && !(use.file_pose = malloc(sizeof *file_pose))))
        return no_memory(walk);
    if (file_pose)
        *use.file_pose = *file_pose;
    walk->layout->uses.items[walk->layout->uses.count++] = use;
    return true;
}

static bool use_material(Walk *walk, const Object *material, const Transform *file_pose,
                         uint32_t *number) {
    return materials_add(walk->materials, material, file_pose, number) &&
           note_use(walk, material, file_pose, *number);
}

static bool find_material(Walk *walk, const Place *place, uint32_t *number, int32_t *flags) {
    const Object *material = place->material;
    *number = walk->default_material;
    if (material && !use_material(walk, material, NULL, number))
        return false;
    *flags = walk->materials->records.items[*number].flags;
    bool needs_pose = (*flags & FOLLOWS_FILE) && walk->prototype == 0 && place->file_pose &&
                      can_be_inverted(place->file_pose);
    return !needs_pose || use_material(walk, material, place->file_pose, number);
}

static bool keep_uninstanced(Walk *walk, const Object *thing, Place place) {
    return list_push(&walk->uninstanced.items[walk->prototype], (Uninstanced){thing, place}) ||
           no_memory(walk);
}

static bool put(Walk *walk, const Object *thing, Place place);

// A material that replaces a prototype's own may need more of its pieces: tangents, spheres that
// keep their turn, or curves that are tubes. Those with the same needs share a prototype.
static bool gather_prototype(Walk *walk, const Object *shape, const Object *material, int32_t flags,
                             uint32_t *prototype) {
    uintptr_t needs = flags & (USES_TANGENT | TANGENT_FROM_UV2 | HAS_TEXTURES | EMITS |
                               (walk->census.has_curves ? HAS_INTERIOR : 0));
    const uintptr_t key[] = {(uintptr_t)shape, needs};
    MapValue *known = map_insert(&walk->prototype_of, key, sizeof key);
    if (!known)
        return no_memory(walk);
    bool ok = true;
    if (known->number == 0) {
        known->number = walk->layout->prototypes.count;
        if (!list_push(&walk->layout->prototypes, (PieceList){0}) ||
            !list_push(&walk->uninstanced, (UninstancedList){0}))
            return no_memory(walk);
        walk->prototype = (uint32_t)known->number;
        walk->root = shape;
        ok = put(walk, shape, unmoved(needs ? material : object_link(shape, "material"), 0));
        walk->prototype = 0;
        walk->root = NULL;
    }
    *prototype = (uint32_t)known->number;
    return ok;
}

static bool put_instance(Walk *walk, const Object *shape, Place place) {
    if (object_type_number(shape) == SHAPE_SPLATS)
        place.material = NULL;
    LaidInstance instance = {0,         NO_MATERIAL,   place.object,  place.start,
                             place.end, place.carried, .id = place.id};
    int32_t flags = 0;
    if ((place.material && !find_material(walk, &place, &instance.material, &flags)) ||
        !gather_prototype(walk, shape, place.material, flags, &instance.prototype))
        return false;
    if (walk->layout->prototypes.items[instance.prototype].count > 0 &&
        !list_push(&walk->layout->instances, instance))
        return no_memory(walk);
    for (size_t i = 0; i < walk->uninstanced.items[instance.prototype].count; i++) {
        Uninstanced item = walk->uninstanced.items[instance.prototype].items[i];
        Place inside = place;
        if (!nest(walk, &inside, item.place) || !put(walk, item.thing, inside))
            return false;
    }
    return true;
}

static bool is_worth_sharing(Walk *walk, const Object *shape) {
    Count *count = census_find(&walk->census, shape);
    double extra = (count->uses - 1) * count->primitives;
    if (!count->is_copied && extra <= MOST_COPIED_FOR_ONE_SHAPE &&
        (extra == 0 || walk->copied + extra <= MOST_COPIED)) {
        count->is_copied = true;
        walk->copied += extra;
    }
    return !count->is_copied;
}

// For an `instance` or a `file`.
static bool put_reference(Walk *walk, const Object *shape, Place place) {
    const Object *target = shape_target(shape);
    bool is_shared = is_worth_sharing(walk, target);
    if (is_shared && walk->prototype != 0)
        return keep_uninstanced(walk, shape, place);
    uint32_t material;
    int32_t flags;
    if (!enter(walk, target, &place) ||
        (object_type_number(shape) == SHAPE_FILE &&
         !enter_file(walk, &place, &identity_transform)) ||
        !find_material(walk, &place, &material, &flags))
        return false;
    if (is_shared && !is_lamp(flags) && can_be_inverted(place.start) && place.start == place.end &&
        object_type_number(target) != SHAPE_PLANE)
        return put_instance(walk, target, place);
    return put(walk, target, place);
}

static bool put_group(Walk *walk, const Object *group, Place place) {
    size_t count;
    Object *const *shapes = object_links(group, "objects", &count);
    for (size_t i = 0; i < count; i++) {
        Place inside = place;
        if (!enter(walk, shapes[i], &inside) || !put(walk, shapes[i], inside))
            return false;
    }
    Object *const *lights = object_links(group, "lights", &count);
    for (size_t i = 0; i < count; i++)
        if (!put(walk, lights[i], place))
            return false;
    return true;
}

// Whether a sphere is still a sphere after the transform; with `upright`, also not turned.
static bool keeps_spheres(const Transform *transform, bool upright) {
    double size = vec3_length(transform_column(transform, 0));
    for (int i = 0; upright && i < 3; i++)
        if (transform->m[i][i] < (1 - SHAPE_TOLERANCE * SHAPE_TOLERANCE) * size)
            return false;
    return transform_keeps_shapes(transform);
}

// Splats are always the one piece of a prototype.
static bool put_splats(Walk *walk, const Object *shape, Place place) {
    Piece piece = {shape, shape_data_find_exact(walk->layout->cache, shape),
                   .transform = place.start, shape_offset(shape)};
    if (!piece.data)
        return false;
    if (piece.data->sphere_count == 0 || !can_be_inverted(place.start))
        return true;
    if (shape != walk->root)
        return walk->prototype == 0 ? put_instance(walk, shape, place)
                                    : keep_uninstanced(walk, shape, place);
    return materials_add_for_splats(walk->materials, walk->scene->report, &piece.material) &&
           note_use(walk, NULL, NULL, piece.material) &&
           (list_push(&walk->layout->prototypes.items[walk->prototype], piece) || no_memory(walk));
}

// Rays never leave a true curve from inside, and lamps are not sampled on one.
static bool needs_tubes(const Strands *strands, int32_t flags) {
    return (flags & HAS_INTERIOR) || (is_lamp(flags) && tubes_are_few(strands));
}

static bool put_leaf(Walk *walk, const Object *shape, Place place) {
    ShapeType type = (ShapeType)object_type_number(shape);
    Piece piece = {shape, .transform = place.start, shape_offset(shape), .object = place.object,
                   .id = place.id};
    Cache *cache = walk->layout->cache;
    int32_t flags;
    bool has_arrays = type == SHAPE_SPHERES || type == SHAPE_CURVES;
    if (!find_material(walk, &place, &piece.material, &flags) ||
        (has_arrays && !(piece.data = shape_data_find_exact(cache, shape))))
        return false;
    bool is_diced = shape_is_diced(shape);
    walk->layout->has_cages |= is_diced;
    bool is_exact = type == SHAPE_CURVES
                        ? !needs_tubes(&piece.data->strands, flags)
                        : (type == SHAPE_SPHERE && !is_diced) || type == SHAPE_SPHERES;
    bool shows_turn = type == SHAPE_SPHERE && (flags & (HAS_TEXTURES | USES_TANGENT));
    bool is_distorted = is_exact && !keeps_spheres(place.start, shows_turn);
    if (walk->prototype != 0 && shape != walk->root &&
        (is_lamp(flags) || (flags & FOLLOWS_FILE) || is_distorted || type == SHAPE_PLANE))
        return keep_uninstanced(walk, shape, place);

    if (type == SHAPE_PLANE)
        return !can_be_inverted(place.start) || list_push(&walk->layout->planes, piece) ||
               no_memory(walk);
    if (is_exact && !can_be_inverted(place.start))
        return true;
    if (is_distorted && !(is_lamp(flags) && type == SHAPE_SPHERE))
        return put_instance(walk, shape, place);
    if (is_distorted || !is_exact) {
        if (!(piece.data = shape_data_find(cache, shape)))
            return false;
        piece.mesh = &piece.data->mesh;
    }
    return piece_primitive_count(&piece) == 0 ||
           list_push(&walk->layout->prototypes.items[walk->prototype], piece) || no_memory(walk);
}

static bool put_moving(Walk *walk, const Object *shape, Place place) {
    if (object_type_number(shape) != SHAPE_PLANE && can_be_inverted(place.start) &&
        can_be_inverted(place.end) && can_be_inverted(place.carried) &&
        transform_determinant(place.start) * transform_determinant(place.end) > 0)
        return put_instance(walk, shape, place);
    report_warning(walk->scene->report, shape->location,
                   "a plane, or a shape that turns flat or inside out, cannot move; it stays at "
                   "its first transform");
    if (!fold(walk, &place))
        return false;
    place.end = place.start;
    return put(walk, shape, place);
}

// `place` already has the shape's own transform and material.
static bool put(Walk *walk, const Object *thing, Place place) {
    bool moves = place.start != place.end;
    if (walk->prototype != 0 && (moves || thing->kind == KIND_LIGHT))
        return keep_uninstanced(walk, thing, place);
    if (thing->kind == KIND_LIGHT) {
        PlacedLight light = {thing, transform_compose(*place.start, *place.carried)};
        return list_push(&walk->layout->lights, light) || no_memory(walk);
    }
    ShapeType type = (ShapeType)object_type_number(thing);
    if (type == SHAPE_INSTANCE || type == SHAPE_FILE)
        return put_reference(walk, thing, place);
    if (moves)
        return put_moving(walk, thing, place);
    if (type == SHAPE_SPLATS)
        return put_splats(walk, thing, place);
    return type == SHAPE_GROUP ? put_group(walk, thing, place) : put_leaf(walk, thing, place);
}

// Of the pieces from `first` on.
static size_t count_primitives(const PieceList *pieces, size_t first) {
    size_t count = 0;
    for (size_t i = first; i < pieces->count; i++)
        count += piece_primitive_count(&pieces->items[i]);
    return count;
}

// For one of the scene's "objects".
static bool put_object(Walk *walk, const Object *object, uint32_t number) {
    Layout *layout = walk->layout;
    Place place = unmoved(NULL, number);
    const LargeObject *mover = movers_find(layout->last_movers, object);
    uint32_t material;
    int32_t flags = 0;
    if (!enter(walk, object, &place) || (mover && !find_material(walk, &place, &material, &flags)))
        return false;
    bool is_instance = mover && !is_lamp(flags) && place.start == place.end &&
                       can_be_inverted(place.start) && object_type_number(object) != SHAPE_PLANE;
    size_t first = layout->prototypes.items[0].count;
    if (!(is_instance ? put_instance(walk, object, place) : put(walk, object, place)))
        return false;
    size_t primitives =
        is_instance ? mover->primitives : count_primitives(layout->prototypes.items, first);
    return movers_note(&layout->movers, object, primitives, mover) || no_memory(walk);
}

static bool walk_scene(Walk *walk) {
    const Scene *scene = walk->scene;
    if (!list_push(&walk->layout->prototypes, (PieceList){0}) ||
        !list_push(&walk->uninstanced, (UninstancedList){0}))
        return no_memory(walk);
    if (!census_take(scene, &walk->census))
        return false;
    const ObjectList *objects = &scene->sections[SECTION_OBJECTS];
    for (size_t i = 0; i < objects->count; i++)
        if (!put_object(walk, objects->items[i], (uint32_t)i + 1))
            return false;
    const ObjectList *lights = &scene->sections[SECTION_LIGHTS];
    for (size_t i = 0; i < lights->count; i++)
        if (!put(walk, lights->items[i], unmoved(NULL, 0)))
            return false;
    return true;
}

bool layout_build(Scene *scene, uint32_t default_material, Layout *layout) {
    Walk walk = {scene, layout->materials, layout, .default_material = default_material};
    bool ok = walk_scene(&walk);
    for (size_t i = 0; i < walk.uninstanced.count; i++)
        list_free(&walk.uninstanced.items[i]);
    list_free(&walk.uninstanced);
    map_free(&walk.prototype_of);
    list_free(&walk.is_used);
    census_free(&walk.census);
    return ok;
}

void material_uses_free(MaterialUses *uses) {
    for (size_t i = 0; i < uses->count; i++)
        free(uses->items[i].file_pose);
    list_free(uses);
}

void layout_free(Layout *layout) {
    material_uses_free(&layout->uses);
    list_free(&layout->movers.objects);
    for (size_t i = 0; i < layout->prototypes.count; i++)
        list_free(&layout->prototypes.items[i]);
    list_free(&layout->prototypes);
    list_free(&layout->planes);
    list_free(&layout->instances);
    list_free(&layout->lights);
    arena_free(&layout->arena);
}
