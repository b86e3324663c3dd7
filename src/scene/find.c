// Follows a path such as "objects.table.objects.2.material" to the objects that it stands for.
#include <string.h>

#include "base/spelling.h"
#include "scene/scene.h"

typedef struct {
    Scene *scene;
    const char *path;
    char *steps;    // Those not yet taken, or NULL.
    bool wants_all; // Or only the first of several that share a name.
    ObjectList found;
} Search;

static bool add(Search *search, Object *object) {
    return object && (list_push(&search->found, object) || report_no_memory(search->scene->report));
}

static bool add_named(Search *search, Object *const *objects, size_t count, const char *name) {
    for (size_t i = 0; i < count && (search->wants_all || search->found.count == 0); i++)
        if (objects[i]->name && strcmp(objects[i]->name, name) == 0 && !add(search, objects[i]))
            return false;
    return true;
}

// A material that stands in for a placed file's has its name, and is the one that shows.
static bool add_replacements(Search *search, const char *name) {
    const ObjectList *files = &search->scene->file_shapes;
    for (size_t i = 0, count; i < files->count; i++) {
        Object *const *replacements = object_links(files->items[i], "materials", &count);
        if (!add_named(search, replacements, count, name))
            return false;
    }
    return true;
}

static bool is_a_name(const Map *names, const char *text, size_t length) {
    const MapValue *named = map_find(names, text, length);
    return named && named->pointer;
}

// Names may hold dots, as "Material.001" does, so the longest run of steps that is a name wins.
static bool find_members(Search *search, Section section) {
    Scene *scene = search->scene;
    char *name = search->steps, *end = name + strlen(name);
    while (end && !is_a_name(&scene->names[section], name, (size_t)(end - name)))
        end = memrchr(name, '.', (size_t)(end - name));
    end = end ? end : name + strcspn(name, ".");
    search->steps = *end ? end + 1 : NULL;
    *end = '\0';
    Object *first = scene_named(scene, section, name);
    if (!first || !search->wants_all)
        return add(search, scene_member(scene, section, name));
    const ObjectList *members = &scene->sections[section];
    return (first->may_share_name ? add_named(search, members->items, members->count, name)
                                  : add(search, first)) &&
           (section != SECTION_MATERIALS || add_replacements(search, name));
}

static bool find_start(Search *search) {
    Scene *scene = search->scene;
    const char *heading = strsep(&search->steps, ".");
    int slot = heading_find(slot_headings, SLOT_COUNT, heading);
    int section = heading_find(section_headings, SECTION_COUNT, heading);
    if (slot >= 0 && scene->slots[slot])
        return add(search, scene->slots[slot]);
    if (section >= 0 && search->steps)
        return find_members(search, (Section)section);
    if (slot >= 0)
        return report_error(scene->report, scene->at, "the scene has no %s", heading);
    if (section >= 0)
        return report_error(scene->report, scene->at, "'%s' must be followed by a member's name",
                            heading);
    Spelling spelling = {heading};
    for (int i = 0; i < SLOT_COUNT; i++)
        spelling_offer(&spelling, slot_headings[i].name);
    for (int i = 0; i < SECTION_COUNT; i++)
        spelling_offer(&spelling, section_headings[i].name);
    return report_error(scene->report, scene->at, "a scene has no '%s'; %s", heading,
                        spelling_advice(&spelling));
}

// The parameter's link or, where it has a list, those that `member` names.
static bool follow(Search *search, const Object *object, const Param *param, const char *member) {
    size_t count, before = search->found.count;
    Object *const *links = object_links(object, param->name, &count);
    if (param->type != PARAM_OBJECTS)
        return count > 0 && add(search, links[0]);
    return member && add_named(search, links, count, member) &&
           (search->found.count > before || add(search, objects_at(links, count, member)));
}

// Instances and shared links would otherwise multiply the list at each step.
static bool drop_repeats(Search *search) {
    ObjectList *found = &search->found;
    if (found->count < 2)
        return true;
    Map seen = {0};
    size_t kept = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < found->count; i++) {
        MapValue *times = map_insert(&seen, &found->items[i], sizeof(Object *));
        if ((ok = times) && times->number++ == 0)
            found->items[kept++] = found->items[i];
    }
    map_free(&seen);
    found->count = kept;
    return ok || report_no_memory(search->scene->report);
}

static bool take_step(Search *search) {
    Scene *scene = search->scene;
    const char *name = strsep(&search->steps, "."), *member = NULL;
    ObjectList owners = search->found;
    search->found = (ObjectList){0};
    bool ok = true;
    for (size_t i = 0; ok && i < owners.count; i++) {
        const Param *param = object_param(owners.items[i], name);
        if (i == 0 && param && param->type == PARAM_OBJECTS)
            member = strsep(&search->steps, ".");
        ok = (param && follow(search, owners.items[i], param, member)) ||
             report_error(scene->report, scene->at, "'%s' in %s is not an object", name,
                          search->path);
    }
    list_free(&owners);
    return ok;
}

static bool find(Scene *scene, const char *path, bool wants_all, ObjectList *found) {
    char *steps = strdup(path);
    Search search = {scene, path, steps, wants_all};
    bool ok = (steps || report_no_memory(scene->report)) && find_start(&search);
    while ((ok = ok && drop_repeats(&search)) && search.steps)
        ok = take_step(&search);
    free(steps);
    *found = search.found;
    return ok;
}

Object *scene_find(Scene *scene, const char *path) {
    ObjectList found;
    Object *object = find(scene, path, false, &found) ? found.items[0] : NULL;
    list_free(&found);
    return object;
}

bool scene_find_all(Scene *scene, const char *path, ObjectList *found) {
    return find(scene, path, true, found);
}
