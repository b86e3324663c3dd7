#include "render/state/fingerprint.h"

#include <unistd.h>

#include "render/state/format_1.h"

_Static_assert(sizeof(Maker) == 64,
               "A chunk's layout never changes. Another layout needs another name.");

static bool equal(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

// Storing.

static void write_entries(ChunkWriter *writer, const char *name, const IdentityEntries *entries) {
    size_t size = 0;
    for (size_t i = 0; i < entries->count; i++) {
        IdentityEntry entry = entries->items[i];
        size += strlen(entry.name) + strlen(entry.value) + strlen(entry.source) + 3;
    }
    chunk_heading(writer, name, size);
    for (size_t i = 0; i < entries->count; i++) {
        IdentityEntry entry = entries->items[i];
        chunk_piece(writer, entry.name, strlen(entry.name) + 1);
        chunk_piece(writer, entry.value, strlen(entry.value) + 1);
        chunk_piece(writer, entry.source, strlen(entry.source) + 1);
    }
}

void fingerprint_write(ChunkWriter *writer, const Fingerprint *print) {
    write_entries(writer, "identity", &print->identity.entries);
    write_entries(writer, "files", &print->identity.files);
    chunk_write(writer, "maker", &print->maker, sizeof print->maker);
}

// Takes it off the front. NULL where there is no whole one.
static const char *take_text(Span *rest) {
    const char *text = rest->data, *end = memchr(text, '\0', rest->size);
    if (!end)
        return NULL;
    *rest = (Span){end + 1, rest->size - (size_t)(end + 1 - text)};
    return text;
}

static bool read_entries(Span rest, IdentityEntries *entries, Report *report) {
    while (rest.size > 0) {
        IdentityEntry entry;
        if (!(entry.name = take_text(&rest)) || !(entry.value = take_text(&rest)) ||
            !(entry.source = take_text(&rest)))
            return false;
        if (!list_push(entries, entry))
            return report_no_memory(report);
    }
    return rest.data;
}

bool fingerprint_read(Span all, Fingerprint *print, Report *report) {
    enum { MOST_MARKS = 4096 }; // Comparing them takes time that grows with the square.
    *print = (Fingerprint){0};
    if (!chunk_find(all, "identity").data)
        return format_1_read(all, print, report);
    Maker *maker = &print->maker;
    return read_entries(chunk_find(all, "identity"), &print->identity.entries, report) &&
           print->identity.entries.count <= MOST_MARKS &&
           read_entries(chunk_find(all, "files"), &print->identity.files, report) &&
           chunk_read(all, "maker", maker, sizeof *maker) &&
           !maker->build[sizeof maker->build - 1] && !maker->isa[sizeof maker->isa - 1];
}

// Comparing.

void differences_add(Differences *differences, const char *name, const char *was, const char *now) {
    char *text = differences->text;
    size_t used = strlen(text), room = sizeof differences->text - used;
    const char *gap = used > 0 ? ", " : "";
    if (was && now && was[0] != '#' && now[0] != '#')
        snprintf(text + used, room, "%s%s (was %s, now %s)", gap, name, was, now);
    else
        snprintf(text + used, room, "%s%s", gap, name);
}

// An entry that one side lacks is of a parameter that its version, or its type of object, lacks.
static bool marks_match(const IdentityEntry *a, const IdentityEntry *b) {
    if (a && b && equal(a->value, b->value))
        return true;
    const char *first = a ? a->source : FROM_DEFAULT, *second = b ? b->source : FROM_DEFAULT;
    if (equal(first, second))
        return first[0] != '\0';
    const char *other = equal(first, FROM_DEFAULT)    ? second
                        : equal(second, FROM_DEFAULT) ? first
                                                      : "";
    return equal(other, FROM_FILE) || equal(other, FROM_UNSET);
}

static void compare_entries(const IdentityEntries *saved, const IdentityEntries *now,
                            Differences *differences) {
    for (size_t i = 0; i < now->count; i++) {
        const IdentityEntry *ours = &now->items[i], *theirs = identity_find(saved, ours->name);
        if (!marks_match(theirs, ours) && !identity_is_retired(ours->name))
            differences_add(differences, ours->name, theirs ? theirs->value : NULL, ours->value);
    }
    for (size_t i = 0; i < saved->count; i++)
        if (!identity_find(now, saved->items[i].name) && !marks_match(&saved->items[i], NULL) &&
            !identity_is_retired(saved->items[i].name))
            differences_add(differences, saved->items[i].name, NULL, NULL);
}

typedef struct {
    Map by_name, by_contents;
} FileIndex;

static bool index_files(const IdentityEntries *files, FileIndex *index) {
    for (size_t i = 0; i < files->count; i++) {
        IdentityEntry *file = &files->items[i];
        MapValue *named = map_insert(&index->by_name, file->name, strlen(file->name));
        if (!named || !map_insert(&index->by_contents, file->value, strlen(file->value)))
            return false;
        named->pointer = file;
    }
    return true;
}

static const IdentityEntry *find_namesake(const FileIndex *index, const IdentityEntry *file) {
    const MapValue *named = map_find(&index->by_name, file->name, strlen(file->name));
    return named ? named->pointer : NULL;
}

// A file may go by another name, as when it lies outside a folder that has moved.
static bool is_among(const FileIndex *index, const IdentityEntry *file) {
    return find_namesake(index, file) ||
           map_find(&index->by_contents, file->value, strlen(file->value));
}

static bool is_still_there(const Identity *now, const IdentityEntry *file) {
    Arena arena = {0};
    const char *path = path_beside(&arena, now->first_file, file->name);
    bool is_there = path && access(path, F_OK) == 0;
    arena_free(&arena);
    return is_there;
}

// Another build may have readers that use more of a model's files, or fewer. Otherwise a file that
// only one side read was missing for the other.
static bool compare_files(const Fingerprint *saved, const Fingerprint *now,
                          Differences *differences) {
    const IdentityEntries *theirs = &saved->identity.files, *ours = &now->identity.files;
    bool is_same_build = equal(saved->maker.build, now->maker.build);
    bool uses_same_files = !differences->text[0];
    FileIndex their_index = {0}, our_index = {0};
    bool ok = index_files(theirs, &their_index) && index_files(ours, &our_index);
    for (size_t i = 0; ok && i < ours->count; i++) {
        const IdentityEntry *file = &ours->items[i], *namesake = find_namesake(&their_index, file);
        if (namesake ? !equal(namesake->value, file->value)
                     : uses_same_files && is_same_build && !is_among(&their_index, file))
            differences_add(differences, file->name, "missing", namesake ? NULL : "there");
    }
    for (size_t i = 0; ok && uses_same_files && i < theirs->count; i++) {
        const IdentityEntry *file = &theirs->items[i];
        if (!is_among(&our_index, file) &&
            (now->identity.first_file ? !is_still_there(&now->identity, file) : is_same_build))
            differences_add(differences, file->name, "there", "missing");
    }
    map_free(&their_index.by_name);
    map_free(&their_index.by_contents);
    map_free(&our_index.by_name);
    map_free(&our_index.by_contents);
    return ok;
}

bool fingerprints_compare(const Fingerprint *saved, const Fingerprint *now,
                          Differences *differences, Report *report) {
    differences->text[0] = '\0';
    if (saved->is_format_1 || now->is_format_1) {
        format_1_compare(saved, now, differences);
        return true;
    }
    compare_entries(&saved->identity.entries, &now->identity.entries, differences);
    return compare_files(saved, now, differences) || report_no_memory(report);
}

const char *fingerprints_other_maker(const Fingerprint *saved, const Fingerprint *now) {
    if (saved->is_format_1 && !now->is_format_1)
        return "by Irradia 0.1.0, whose files tell only their size and settings";
    if (!equal(saved->maker.build, now->maker.build))
        return "by another build of Irradia";
    return equal(saved->maker.isa, now->maker.isa) ? NULL : "with another instruction set";
}
