#include "scene/edits.h"

#include "scene/array.h"
#include "scene/value.h"

typedef struct {
    const Object *object;
    Digest label;
} Labelled;

// Objects are visited breadth first, since groups may nest deeply or hold themselves.
typedef struct {
    Edits *edits;
    LIST(Labelled) queue;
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
    return list_push(&walk->queue, (Labelled){object, entry->number});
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
        bool owns_name = member->name && (!member->may_share_name ||
                                          scene_named(scene, section, member->name) == member);
        Digest label = owns_name ? digest_text(heading, member->name)
                                 : digest_number(heading + 1 + is_made, position);
        if (!discover(walk, member, label))
            return false;
    }
    return true;
}

static int by_name(const void *a, const void *b) {
    return strcmp((*(const Value *const *)a)->param->name, (*(const Value *const *)b)->param->name);
}

// In the order of the parameters' names, since an object keeps the first label that it gets.
static bool discover_links(Walk *walk, Labelled owner) {
    enum { MOST_PARAMS = 128 }; // More than any type has.
    const Value *values[MOST_PARAMS];
    size_t count = 0;
    for (const Value *value = owner.object->values; value && count < MOST_PARAMS;
         value = value->next)
        if (value->holds == HOLDS_OBJECTS)
            values[count++] = value;
    if (count > 1)
        qsort(values, count, sizeof(Value *), by_name);
    for (size_t i = 0; i < count; i++) {
        Object *const *links;
        Digest label = digest_text(owner.label, values[i]->param->name);
        for (size_t j = 0, link_count = value_links(values[i], &links); j < link_count; j++)
            if (!discover(walk, links[j], digest_number(label, j)))
                return false;
    }
    return true;
}

// The block keeps its digest, so that no array is hashed twice.
static Digest digest_array(const Object *object, const Value *value) {
    ArrayData *block = value_array_data(value);
    if (block->digest == 0) {
        Array array = object_array(object, value->param->name);
        block->digest = digest_bytes(digest_bytes(3, array.offset.axis, sizeof array.offset.axis),
                                     array.data, array.count * array_element_bytes(value->param));
    }
    return block->digest;
}

static Digest digest_value(const Edits *edits, const Object *object, const Value *value) {
    if (value->holds == HOLDS_NUMBERS)
        return digest_bytes(4, value->data, value->size);
    if (value->holds == HOLDS_ARRAY)
        return digest_array(object, value);
    if (value->holds == HOLDS_TEXT) {
        const char *text = (const char *)value->data;
        return value->param->type == PARAM_PATH ? provenance_of_file(object->scene, text)
                                                : digest_text(1, text);
    }
    Object *const *links;
    Digest digest = 2;
    for (size_t i = 0, count = value_links(value, &links); i < count; i++)
        digest = digest_number(digest, label_of(edits, links[i]));
    return digest;
}

Digest edits_digest_value(const Edits *edits, const Object *object, const Param *param) {
    return digest_value(edits, object, value_find(object, param->name));
}

// Of what the user did to one object, whose links have their labels.
static Digest digest_object(const Edits *edits, Labelled item) {
    const Object *object = item.object;
    Digest sum = 0;
    if (object->authorship != MADE_BY_READER)
        sum = digest_text(item.label + (object->authorship == RETYPED_BY_USER), object->type->name);
    for (const Value *value = object->values; value; value = value->next) {
        if (value->holds == HOLDS_NOTHING)
            sum += digest_text(item.label, value->param->name);
        else if (value->is_set_by_user)
            sum += digest_number(digest_text(item.label, value->param->name),
                                 digest_value(edits, object, value));
    }
    return sum;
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
    for (size_t i = 0; ok && i < walk.queue.count; i++) {
        Labelled item = walk.queue.items[i];
        ok = discover_links(&walk, item);
        if (ok && i >= slot_count)
            edits->of_kind[item.object->kind] += digest_object(edits, item);
    }
    list_free(&walk.queue);
    return ok || report_no_memory(scene->report);
}

void edits_free(Edits *edits) {
    map_free(&edits->labels);
}
