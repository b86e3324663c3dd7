#include "render/state/format_1.h"

#include <zlib.h>

#include "base/number.h"
#include "base/vec.h"

#define ISA_MARK "the instruction set"
#define BUILD_MARK "the build of Irradia"

enum { FIELD_SIZE = 32, MARK_SIZE = 2 * FIELD_SIZE, MOST_MARKS = 128 };

bool format_1_read(Span all, Fingerprint *print, Report *report) {
    Span chunk = chunk_find(all, "marks");
    if (!chunk.data || chunk.size % MARK_SIZE != 0 || chunk.size / MARK_SIZE > MOST_MARKS)
        return false;
    print->is_format_1 = true;
    for (const char *name = chunk.data; name < chunk.data + chunk.size; name += MARK_SIZE) {
        const char *value = name + FIELD_SIZE;
        if (name[FIELD_SIZE - 1] || value[FIELD_SIZE - 1])
            return false;
        if (strcmp(name, ISA_MARK) == 0)
            memcpy(print->maker.isa, value, FIELD_SIZE);
        else if (strcmp(name, BUILD_MARK) != 0 &&
                 !list_push(&print->identity.entries, (IdentityEntry){name, value, ""}))
            return report_no_memory(report);
    }
    return true;
}

// How a setting's value was written.
typedef enum { AS_TEXT, AS_POSITION, AS_FLOAT, AS_DIRECTION, AS_FILTER } Encoding;

typedef struct {
    const char *name, *initial; // Format 1's default.
    Encoding encoding;
    const char *when_unbiased; // NULL for a setting that stays as it is.
    const char *words[6];
} Setting;

static const Setting settings[] = {
    {"image.size", "1024x1024"},
    {"image.filter", "blackman-harris", AS_FILTER,
     .words = {"blackman-harris", "none", "box", "tent", "gaussian"}},
    {"image.background", "env"},
    {"render.integrator", "path", AS_POSITION, .words = {"path", "simple", "reference"}},
    {"render.light_sampling", "mis", AS_POSITION, .words = {"mis", "light", "bsdf"}},
    {"render.spectral", "false"},
    {"render.seed", "0"},
    {"render.bounces", "64"},
    {"render.clamp", "20", AS_FLOAT, "0"},
    {"render.smooth_terminator", "true", AS_TEXT, "false"},
    {"render.hide_backs", "true"},
    {"render.ambient", "0.3", AS_FLOAT},
    {"render.light", "0 1 0.5", AS_DIRECTION},
};

// The checksums of each filter's table, at its usual radius.
static const uLong filter_sums[] = {0x6d7afe35, 0xae635abb, 0xa4d25850, 0xe570fabc, 0xcc6cf0d9, 0};

static const char *value_or(const IdentityEntries *entries, const char *name, const char *initial) {
    const IdentityEntry *entry = identity_find(entries, name);
    bool is_set =
        entry && strcmp(entry->source, FROM_DEFAULT) != 0 && strcmp(entry->source, FROM_UNSET) != 0;
    return is_set ? entry->value : initial;
}

static uLong position_of(const Setting *setting, const char *word) {
    uLong position = 0;
    while (setting->words[position] && strcmp(setting->words[position], word) != 0)
        position++;
    return position;
}

static uLong sum_floats(const char *text, size_t count) {
    Vec3 numbers = {0};
    for (size_t i = 0; text && i < count; i++)
        text = parse_double(text + (*text == ' '), &numbers.axis[i]);
    float floats[3];
    vec3_store(floats, count == 3 ? vec3_normalize(numbers) : numbers);
    return crc32_z(0, (const Bytef *)floats, count * sizeof *floats);
}

// What format 1 would have written for these entries. False where that cannot be told.
static bool encode(const Setting *setting, const IdentityEntries *entries, char text[FIELD_SIZE]) {
    const char *value = value_or(entries, setting->name, setting->initial);
    bool is_unbiased = strcmp(value_or(entries, "render.unbiased", "false"), "true") == 0 ||
                       strcmp(value_or(entries, "render.integrator", "path"), "path") != 0;
    if (is_unbiased && setting->when_unbiased)
        value = setting->when_unbiased;
    uLong position = position_of(setting, value);
    if (setting->encoding == AS_TEXT)
        snprintf(text, FIELD_SIZE, "%s", value);
    else
        snprintf(text, FIELD_SIZE, "#%08lx",
                 setting->encoding == AS_POSITION ? position
                 : setting->encoding == AS_FILTER
                     ? filter_sums[position]
                     : sum_floats(value, setting->encoding == AS_FLOAT ? 1 : 3));
    return setting->encoding != AS_FILTER || !value_or(entries, "image.filter_radius", NULL);
}

static const char *setting_of(const Fingerprint *print, const Setting *setting,
                              char text[FIELD_SIZE]) {
    const IdentityEntries *entries = &print->identity.entries;
    if (print->is_format_1)
        return value_or(entries, setting->name, NULL);
    return encode(setting, entries, text) ? text : NULL;
}

void format_1_compare(const Fingerprint *saved, const Fingerprint *now, Differences *differences) {
    // One instruction set compiled a scene to the same data, so all the checksums count.
    if (saved->is_format_1 && now->is_format_1 && strcmp(saved->maker.isa, now->maker.isa) == 0) {
        for (size_t i = 0; i < now->identity.entries.count; i++) {
            IdentityEntry ours = now->identity.entries.items[i];
            const char *theirs = value_or(&saved->identity.entries, ours.name, ours.value);
            if (strcmp(theirs, ours.value) != 0)
                differences_add(differences, ours.name, theirs, ours.value);
        }
        return;
    }
    for (const Setting *setting = settings; setting < settings + COUNT_OF(settings); setting++) {
        char texts[2][FIELD_SIZE];
        const char *theirs = setting_of(saved, setting, texts[0]);
        const char *ours = setting_of(now, setting, texts[1]);
        if (theirs && ours && strcmp(theirs, ours) != 0)
            differences_add(differences, setting->name, theirs, ours);
    }
}
