#include "formats/obj/tags.h"

#include "scene/shape_types.h"

typedef struct {
    IndexList integers;
    FloatList numbers;
    Word word; // The first.
} Tag;

#define no_memory(scanner) report_no_memory((scanner)->scene->report)

static bool read_arguments(Scanner *scanner, Tag *tag) {
    Word given = scan_word(scanner);
    int64_t counts[3] = {0};
    const char *at = given.text;
    for (int i = 0; at && i < 3; i++)
        at = i == 0 || *at++ == '/' ? parse_integer(at, &counts[i]) : NULL;
    if (at != given.text + given.length || counts[0] < 0 || counts[1] < 0)
        return scan_error(scanner, "a tag needs its counts, as in 't crease 2/1/0 4 5 2.5'");
    for (int kind = 0; kind < 2; kind++) {
        for (int64_t i = 0; i < counts[kind]; i++) {
            double value;
            if (!scan_number(scanner, &value))
                return false;
            if (kind == 0 ? !(value >= 0 && value <= INT32_MAX && value == floor(value))
                          : isnan(value))
                return scan_error(scanner, "the tag has %g where it needs %s", value,
                                  kind == 0 ? "a whole number from 0 up" : "a sharpness");
            if (!(kind == 0 ? list_push(&tag->integers, (uint32_t)value)
                            : list_push(&tag->numbers, (float)clamp(value, 0, INFINITE_SHARPNESS))))
                return no_memory(scanner);
        }
    }
    tag->word = scan_word(scanner);
    return true;
}

// `ends` is 2 for edges, and 1 for vertices.
static bool add_creases(Scanner *scanner, const Tag *tag, size_t ends, CageTags *tags) {
    size_t count = tag->integers.count / ends;
    if (tag->integers.count % ends != 0 || (tag->numbers.count != 1 && tag->numbers.count != count))
        return scan_error(scanner, "the tag needs %s, and then one sharpness or one for each",
                          ends == 2 ? "pairs of vertices" : "vertices");
    for (size_t i = 0; i < count; i++) {
        const uint32_t *vertices = &tag->integers.items[ends * i];
        Crease crease = {{vertices[0], vertices[ends - 1]},
                         tag->numbers.items[tag->numbers.count > 1 ? i : 0],
                         scanner->scene->at.line};
        if (!list_push(&tags->creases, crease))
            return no_memory(scanner);
    }
    return true;
}

static bool add_holes(Scanner *scanner, const Tag *tag, CageTags *tags) {
    for (size_t i = 0; i < tag->integers.count; i++)
        if (!list_push(&tags->holes, tag->integers.items[i]))
            return no_memory(scanner);
    return true;
}

static bool choose(Scanner *scanner, const Tag *tag, const char *const *words, size_t count,
                   const char **chosen) {
    if (tag->integers.count != 1 || tag->integers.items[0] >= count)
        return scan_error(scanner, "the tag needs one number, from 0 to %zu", count - 1);
    *chosen = words[tag->integers.items[0]];
    return true;
}

static bool apply(Scanner *scanner, Word name, const Tag *tag, CageTags *tags) {
    static const char *const boundaries[] = {"edges", "corners", "edges"};
    static const char *const linear_uvs[] = {"none",          "corners-only", "corners-plus1",
                                             "corners-plus2", "boundaries",   "all"};
    if (word_is(name, "crease") || word_is(name, "corner"))
        return add_creases(scanner, tag, word_is(name, "crease") ? 2 : 1, tags);
    if (word_is(name, "hole"))
        return add_holes(scanner, tag, tags);
    if (word_is(name, "facevaryinginterpolateboundary"))
        return choose(scanner, tag, linear_uvs, COUNT_OF(linear_uvs), &tags->linear_uvs);
    if (word_is(name, "interpolateboundary")) {
        if (tag->integers.count == 1 && tag->integers.items[0] == 0)
            scan_warning(scanner, "faces on the boundary are drawn, though the tag hides them");
        return choose(scanner, tag, boundaries, COUNT_OF(boundaries), &tags->boundary);
    }
    if (!word_is_among(tag->word, "normal catmark")) // Those ask for the usual rules.
        scan_warning(scanner, "the tag '%.*s' is ignored", WORD_ARGUMENTS(name));
    return true;
}

bool tags_read(Scanner *scanner, CageTags *tags) {
    Word name = scan_word(scanner);
    Tag tag = {0};
    tags->boundary = tags->boundary ? tags->boundary : "edges"; // As OpenSubdiv reads such files.
    bool ok = read_arguments(scanner, &tag) && apply(scanner, name, &tag, tags);
    list_free(&tag.integers);
    list_free(&tag.numbers);
    return ok;
}

bool tags_check(Scene *scene, const CageTags *tags, size_t vertex_count, size_t face_count) {
    for (size_t i = 0; i < 2 * tags->creases.count; i++) {
        const Crease *crease = &tags->creases.items[i / 2];
        if (crease->ends[i % 2] >= vertex_count)
            return report_error(scene->report, (Location){scene->at.file, crease->line},
                                "the tag uses vertex %u, but the file has %zu, and tags count them "
                                "from 0",
                                crease->ends[i % 2], vertex_count);
    }
    for (size_t i = 0; i < tags->holes.count; i++)
        if (tags->holes.items[i] >= face_count)
            return report_error(scene->report, scene->at,
                                "a 'hole' tag uses face %u, but the file has %zu, and tags count "
                                "them from 0",
                                tags->holes.items[i], face_count);
    return true;
}
