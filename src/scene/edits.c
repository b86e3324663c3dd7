#include "scene/edits.h"

#include "scene/array.h"
#include "scene/value.h"

// Objects are visited breadth first, since groups may nest deeply or hold themselves.
typedef struct {
    Edits *edits;
    LIST(const Object *) queue;
} Walk;

static Digest label_of(const Edits *edits, const Object *object) {
    const MapValue *label = map_find(&edits->labels, &object, sizeof(Object *));
    return label ? label->number : 0;
}

// An object keeps its first label. False when memory is out.
static bool discover(Walk *walk, const Object *object, Digest label) {
    MapValue *entry = map_insert(&walk->edits->labels, &object, sizeof(Object *));
    if (!entry || entry->number)
        return entry;
    entry->number = label | 1;
    return list_push(&walk->queue, object);
}

// The user's own objects are counted apart, since a better reader may list more before them.
static bool discover_section(Walk *walk, const Scene *scene, Section section) {
    const ObjectList *members = &scene->sections[section];
    Digest heading = digest_text(0, section_headings[section].name);
    size_t counts[2] = {0};
    for (size_t i = 0; i < members->count; i++) {
        const Object *member = members->items[i];
        bool is_made = member->authorship == MADE_BY_USER;
        size_t position = counts[is_made]++;
        Digest label = member->name && scene_named(scene, section, member->name) == member
                           ? digest_text(heading, member->name)
                           : digest_number(heading + 1 + is_made, position);
        if (!discover(walk, member, label))
            return false;
    }
    return true;
}

static bool discover_links(Walk *walk, const Object *object, const Param *param, Digest label) {
    size_t count;
    Object *const *links = object_links(object, param->name, &count);
    for (size_t i = 0; i < count; i++)
        if (!discover(walk, links[i], digest_number(digest_text(label, param->name), i)))
            return false;
    return true;
}

// The block keeps its digest, so that no array is hashed twice.
static Digest digest_array(const Object *object, const Param *param) {
    Array array = object_array(object, param->name);
    ArrayData *block = value_array_data(value_find(object, param->name));
    if (block->digest == 0)
        block->digest = digest_bytes(digest_bytes(3, array.offset.axis, sizeof array.offset.axis),
                                     array.data, array.count * array_element_bytes(param));
    return block->digest;
}

Digest edits_digest_value(const Edits *edits, const Object *object, const Param *param) {
    const char *text = object_text(object, param->name);
    if (text)
        return param->type == PARAM_PATH ? provenance_of_file(object->scene, text)
                                         : digest_text(1, text);
    size_t count;
    Object *const *links = object_links(object, param->name, &count);
    if (links) {
        Digest digest = 2;
        for (size_t i = 0; i < count; i++)
            digest = digest_number(digest, label_of(edits, links[i]));
        return digest;
    }
    if (param->type >= PARAM_POINTS)
        return digest_array(object, param);
    double numbers[12];
    count = (size_t)object_numbers(object, param->name, numbers);
    return digest_bytes(4, numbers, count * sizeof *numbers);
}

static int by_name(const void *a, const void *b) {
    return strcmp((*(const Param *const *)a)->name, (*(const Param *const *)b)->name);
}

static bool visit(Walk *walk, const Object *object, bool is_slot) {
    const Param *params[MOST_PARAMS];
    size_t count = object_params(object, params);
    qsort(params, count, sizeof(Param *), by_name);
    Digest label = label_of(walk->edits, object), sum = 0;
    if (object->authorship != MADE_BY_READER)
        sum = digest_text(label + (object->authorship == RETYPED_BY_USER), object->type->name);
    for (size_t i = 0; i < count; i++) {
        if (params[i]->kind && !discover_links(walk, object, params[i], label))
            return false;
        Origin origin = is_slot ? ORIGIN_DEFAULT : object_origin(object, params[i]->name);
        if (origin == ORIGIN_UNSET)
            sum += digest_text(label, params[i]->name);
        else if (origin == ORIGIN_USER)
            sum += digest_number(digest_text(label, params[i]->name),
                                 edits_digest_value(walk->edits, object, params[i]));
    }
    if (!is_slot)
        walk->edits->of_kind[object->kind] += sum;
    return true;
}

bool edits_find(const Scene *scene, Edits *edits) {
    *edits = (Edits){0};
    if (!scene->provenance.has_edits)
        return true;
    Walk walk = {edits};
    bool ok = true;
    for (Slot slot = 0; ok && slot < SLOT_COUNT; slot++)
        ok = !scene->slots[slot] ||
             discover(&walk, scene->slots[slot], digest_text(0, slot_headings[slot].name));
    size_t slot_count = walk.queue.count;
    for (Section section = 0; ok && section < SECTION_COUNT; section++)
        ok = section == SECTION_CAMERAS || discover_section(&walk, scene, section);
    for (size_t i = 0; ok && i < walk.queue.count; i++)
        ok = visit(&walk, walk.queue.items[i], i < slot_count);
    list_free(&walk.queue);
    return ok || report_no_memory(scene->report);
}

void edits_free(Edits *edits) {
    map_free(&edits->labels);
}
