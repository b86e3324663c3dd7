#include "formats/importer/importer.h"

#include <ctype.h>
#include <stdatomic.h>

#include "base/limits.h"
#include "formats/importer/stream.h"

// A file that may be asked for other times or variants.
typedef struct {
    Scene *scene;
    const char *path;
    double size;
    bool is_whole_scene;
    const char *variant, *scene_choice, *animation; // They are interned.
    bool needs_pass;                                // Whatever the time is.
    Map replacements;
    Object *root; // Of a placed file: the group of all that it shows.
    Stream stream;
    Child child; // It waits with the file open, from the second pass on.
} Document;

static atomic_int waiting_children;

static void release_child(Document *document) {
    waiting_children -= document->child.id > 0;
    child_stop(&document->child);
}

static bool start_child(Document *document, Child *child) {
    char format[16] = "";
    Word extension = import_extension(document->path);
    for (size_t i = 0; i < extension.length && i + 1 < sizeof format; i++)
        format[i] = (char)tolower((unsigned char)extension.text[i]);
    if (!child_start(child, document->scene, format))
        return false;
    child_allow(child, document->size);
    return true;
}

// The texts are the fields of _irradia_importers.interface.Request, and then the confinement.
static void send_request(const Document *document, Child *child, double time) {
    double size[2];
    object_numbers(document->scene->slots[SLOT_IMAGE], "size", size);
    uint64_t bits; // Printing a fraction would depend on the locale.
    memcpy(&bits, &time, sizeof bits);
    const Confinement *confinement = document->scene->confinement;
    char seconds[24], pixels[24];
    snprintf(seconds, sizeof seconds, "%llu", (unsigned long long)bits);
    snprintf(pixels, sizeof pixels, "%d", (int)fmax(size[0], size[1]));
    const char *texts[] = {document->path,
                           seconds,
                           document->variant,
                           document->scene_choice,
                           document->animation,
                           document->is_whole_scene ? "whole" : NULL,
                           pixels,
                           confinement_is_set(confinement) ? confinement->spellings[0] : NULL};
    child_request(child, texts, COUNT_OF(texts));
}

static bool run_pass(Document *document, Import *import, double time) {
    Child child = document->child;
    waiting_children -= child.id > 0;
    document->child = (Child){0};
    if (!child_is_running(&child))
        child_stop(&child);
    if (child.id == 0 && !start_child(document, &child))
        return false;
    send_request(document, &child, time);
    bool ok = stream_read(&document->stream, &child, import);
    if (ok && document->stream.pass > 1 && waiting_children < MOST_WAITING_IMPORTERS) {
        document->child = child;
        waiting_children++;
    } else {
        child_stop(&child);
    }
    return ok;
}

// Later passes.

static bool set_members(Object *group, const char *name, const ObjectList *members) {
    size_t count;
    Object *const *old = object_links(group, name, &count);
    bool is_same = count == members->count &&
                   (count == 0 || memcmp(old, members->items, count * sizeof(Object *)) == 0);
    return is_same || object_set_objects(group, name, members->items, members->count);
}

static bool fill_root(Object *root, const Import *import) {
    return set_members(root, "objects", &import->shapes) &&
           set_members(root, "lights", &import->lights);
}

static bool pose(void *context, double time) {
    Document *document = context;
    if (document->stream.seconds == 0 && !document->needs_pass)
        return true;
    Map folders = {0};
    Import import = {document->scene, .path = document->path,
                     .is_whole_scene = document->is_whole_scene, .folders = &folders,
                     .replacements = document->replacements};
    document->scene->at = (Location){document->path};
    bool ok = run_pass(document, &import, time);
    // What a failed pass has brought in counts as listed from now on.
    ok = (document->root ? ok && fill_root(document->root, &import) : import_list_found(&import)) &&
         ok;
    document->needs_pass = !ok;
    import.replacements = (Map){0};
    import_free(&import);
    map_free(&folders);
    return ok;
}

static void choose_variant(void *context, const char *variant) {
    Document *document = context;
    document->needs_pass |= variant != document->variant;
    document->variant = variant;
}

static double seconds(const void *context) {
    return ((const Document *)context)->stream.seconds;
}

static void free_document(void *context) {
    Document *document = context;
    release_child(document);
    stream_free(&document->stream);
    map_free(&document->replacements);
    free(document);
}

// The first pass.

static const char *choice_of(const Import *import, const char *name) {
    const char *choice = object_text(import->options, name);
    return choice ? scene_intern(import->scene, choice, strlen(choice)) : NULL;
}

// Shapes may come and go, and the file's contents must show them with no help from the caller.
static bool gather_under_root(Document *document, Import *import) {
    ObjectList *kept = &document->stream.objects;
    size_t count;
    Object *const *replacements = object_links(import->options, "materials", &count);
    if (!list_reserve(kept, count + 1))
        return report_no_memory(import->scene->report);
    Object *root = object_create(import->scene, KIND_SHAPE, "group");
    if (!root || !fill_root(root, import))
        return false;
    kept->items[kept->count++] = document->root = root;
    for (size_t i = 0; i < count; i++)
        kept->items[kept->count++] = replacements[i];
    document->replacements = import->replacements;
    import->replacements = (Map){0};
    import->shapes.count = import->lights.count = 0;
    return import_shape(import, root, NULL);
}

static bool refuse_gzip(const Import *import) {
    return !path_has_extension(import->path, ".gz") ||
           report_error(import->scene->report, import->scene->at,
                        "the library that reads this format cannot open it gzipped; unpack it");
}

bool importer_read(Import *import) {
    Document *document = malloc(sizeof *document);
    if (!document)
        return report_no_memory(import->scene->report);
    *document = (Document){import->scene,
                           import->path,
                           (double)import->bytes.size,
                           import->is_whole_scene,
                           choice_of(import, "variant"),
                           choice_of(import, "scene"),
                           choice_of(import, "animation")};
    bool ok = refuse_gzip(import) && report_ok(import->scene->report) &&
              run_pass(document, import, import->time);
    bool has_variants = import->variant_names.count > 0;
    bool may_change = has_variants || document->stream.seconds > 0;
    ok = ok && (!may_change || import->is_whole_scene || gather_under_root(document, import));
    if (ok && may_change)
        import->animated = (Animated){document,
                                      pose,
                                      seconds,
                                      free_document,
                                      has_variants ? choose_variant : NULL,
                                      &document->stream.objects};
    else
        free_document(document);
    return ok;
}

bool importer_read_variant_names(Import *import) {
    Document document = {import->scene, import->path, (double)import->bytes.size,
                         .stream.wants_only_description = true};
    Map folders = {0};
    import->folders = &folders;
    bool ok = refuse_gzip(import) && run_pass(&document, import, NAN);
    import->folders = NULL;
    stream_free(&document.stream);
    map_free(&folders);
    return ok;
}

Object *importer_read_material(Scene *scene, const char *path, const char *name) {
    Location named_at = scene->at;
    Bytes file;
    if (!(path = scene_intern(scene, path, strlen(path))) || !scene_read_file(scene, path, &file))
        return NULL;
    free(file.data);
    Document document = {scene, path, (double)file.size, .scene_choice = name};
    Map folders = {0};
    Import import = {scene, .path = path, .folders = &folders};
    scene->at = (Location){path};
    bool ok = run_pass(&document, &import, NAN);
    Object *material = NULL;
    if (ok && import.shapes.count == 1)
        material = object_link(import.shapes.items[0], "material");
    else if (ok)
        report_set_error(scene->report, named_at,
                         "%s has %zu materials; choose one, as in FILE.mtlx#NAME", path,
                         import.shapes.count);
    scene->at = named_at;
    import_free(&import);
    stream_free(&document.stream);
    map_free(&folders);
    return material && scene_unlist(scene, material) ? material : NULL;
}
