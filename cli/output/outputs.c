#include "output/outputs.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "options/setting_options.h"

#define STEM_MARK "{stem}"
#define PATH_MARK "{path}"

static const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *folder_of(const char *path) {
    return formatted("%.*s.", (int)(file_name(path) - path), path);
}

// "bunny.ply" and "bunny.ply.gz" both have the stem "bunny".
static size_t stem_length(const char *name) {
    const char *dot = strrchr(name, '.');
    if (dot && strcasecmp(dot, ".gz") == 0)
        dot = memrchr(name, '.', (size_t)(dot - name));
    return dot && dot != name ? (size_t)(dot - name) : strlen(name);
}

// A scene's file name must not be able to steer the output to another place.

// Defuses a "{pass}" in the name, which the library would fill in.
static void put_name(const char *name, size_t length, FILE *stream) {
    for (size_t i = 0; i < length; i++)
        fputc(strncmp(name + i, PASS_MARK, strlen(PASS_MARK)) == 0 ? '_' : name[i], stream);
}

// A stem of only dots, as in "...yaml", would climb, so the whole name is used.
static void put_stem(const char *name, FILE *stream) {
    size_t length = stem_length(name);
    put_name(name, strspn(name, ".") >= length ? strlen(name) : length, stream);
}

// Leaves out a leading "/", and each "." or "..".
static void put_path(const char *path, FILE *stream) {
    for (const char *slash; (slash = strchr(path, '/')); path = slash + 1)
        if (path + strspn(path, ".") < slash)
            put_name(path, (size_t)(slash + 1 - path), stream);
    put_stem(path, stream);
}

// NULL gives NULL.
static char *fill_in(const char *pattern, const SceneVariant *scene, long number) {
    if (!pattern)
        return NULL;
    char *path;
    size_t size;
    FILE *stream = required(open_memstream(&path, &size));
    for (size_t used; *pattern; pattern += used) {
        if ((used = strspn(pattern, "#")) > 1) {
            fprintf(stream, "%0*ld", (int)used, number);
        } else if (strncmp(pattern, STEM_MARK, used = strlen(STEM_MARK)) == 0) {
            put_stem(file_name(scene->path), stream);
        } else if (strncmp(pattern, PATH_MARK, used = strlen(PATH_MARK)) == 0) {
            put_path(scene->path, stream);
        } else if (scene->label &&
                   strncmp(pattern, VARIANT_MARK, used = strlen(VARIANT_MARK)) == 0) {
            fputs(scene->label, stream);
        } else {
            fputc(*pattern, stream);
            used = 1;
        }
    }
    return required(fclose(stream) == 0 ? path : NULL);
}

// "a.state" and "b" give "a-b.state". Frees `path`.
static char *with_suffix(char *path, const char *suffix) {
    const char *name = file_name(path), *extension = name + stem_length(name);
    char *longer = formatted("%.*s-%s%s", (int)(extension - path), path, suffix, extension);
    free(path);
    return longer;
}

// What --checkpoint names, or NULL. Each variant has its own.
static char *named_checkpoint(const Arguments *arguments, const SceneVariant *scene, long number) {
    const char *pattern = arguments_value(arguments, "--checkpoint");
    char *path = fill_in(pattern, scene, number);
    return path && scene->is_one_of_all && !strstr(pattern, VARIANT_MARK)
               ? with_suffix(path, scene->label)
               : path;
}

char *journal_path(const Arguments *arguments, const Series *series, const SceneVariant *scene) {
    const char *pattern = arguments_value(arguments, "--checkpoint");
    return pattern && series_length(series) > 1 && !strstr(pattern, "##")
               ? named_checkpoint(arguments, scene, 0)
               : NULL;
}

static char *checkpoint_path(const Arguments *arguments, const Series *series,
                             const SceneVariant *scene, long number) {
    char *journal = journal_path(arguments, series, scene), digits[24];
    snprintf(digits, sizeof digits, "%04ld", number);
    return journal ? with_suffix(journal, digits) : named_checkpoint(arguments, scene, number);
}

static const char *default_picture(const Series *series, const SceneVariant *scene) {
    if (scene->is_one_of_all)
        return series_is_numbered(series) ? "{stem}-{variant}-####.png" : "{stem}-{variant}.png";
    return series_is_numbered(series) ? "{stem}-####.png" : "{stem}-render.png";
}

Outputs outputs_of(const Arguments *arguments, const Series *series, const SceneVariant *scene,
                   long number) {
    Outputs outputs = {required(calloc(arguments->given_count + 1, sizeof(char *)))};
    for (size_t i = 0; i < arguments->given_count; i++) {
        Given given = arguments->given[i];
        if (strcmp(given.option->name, "-o") == 0)
            outputs.pictures[outputs.picture_count++] = fill_in(given.value, scene, number);
    }
    if (outputs.picture_count == 0)
        outputs.pictures[outputs.picture_count++] =
            fill_in(default_picture(series, scene), scene, number);
    outputs.checkpoint = checkpoint_path(arguments, series, scene, number);
    long first = series_length(series) > 1 ? series_shot(series, 0).number : number;
    outputs.stats = fill_in(arguments_value(arguments, "--stats"), scene, first);
    outputs.cameras = fill_in(arguments_value(arguments, "--save-cameras"), scene, first);
    return outputs;
}

void outputs_free(Outputs *outputs) {
    for (size_t i = 0; i < outputs->picture_count; i++)
        free(outputs->pictures[i]);
    free(outputs->pictures);
    free(outputs->stats);
    free(outputs->checkpoint);
    free(outputs->cameras);
}

// A series makes its folders later, so the steps that do not exist yet are resolved by their names.
static char *real_folder(const char *path, size_t length) {
    while (length > 1 && path[length - 1] == '/')
        length--;
    char *given = length > 0 ? formatted("%.*s", (int)length, path) : formatted(".");
    char *real = realpath(given, NULL);
    if (real || length == 0) {
        free(given);
        return real ? real : formatted(".");
    }
    const char *step = file_name(given);
    real = real_folder(given, (size_t)(step - given));
    char *slash = strrchr(real, '/');
    if (strcmp(step, "..") == 0 && slash) {
        slash[slash == real] = '\0';
    } else if (strcmp(step, ".") != 0) {
        char *longer = formatted("%s/%s", strcmp(real, "/") == 0 ? "" : real, step);
        free(real);
        real = longer;
    }
    free(given);
    return real;
}

char *real_path(const char *path) {
    char *folder = real_folder(path, (size_t)(file_name(path) - path));
    char *whole = formatted("%s/%s", strcmp(folder, "/") == 0 ? "" : folder, file_name(path));
    free(folder);
    return whole;
}

bool is_flow_file(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ".flo") == 0;
}

bool holds_passes(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && (strcasecmp(dot, ".exr") == 0 || is_flow_file(path) || strstr(path, PASS_MARK));
}

Outcome outputs_check_passes(const Arguments *arguments) {
    if (!arguments_have(arguments, "--passes"))
        return DONE;
    for (size_t i = 0; i < arguments->given_count; i++) {
        Given given = arguments->given[i];
        if (strcmp(given.option->name, "-o") == 0 && holds_passes(given.value))
            return DONE;
    }
    return stop(WRONG_USAGE, "no output can hold the passes; add -o NAME.exr for layers, or "
                             "-o 'NAME-{pass}.pfm' for a file each");
}

char *possible_passes(const Arguments *arguments) {
    const char *asked = arguments_setting(arguments, "--passes", "image.passes");
    const json_t *words = setting_words("image", "passes");
    char *list = formatted("color");
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *pass = json_string_value(json_array_get(words, i));
        if (strcmp(pass, "color") == 0 || (asked && !lists_pass(asked, pass, strlen(pass))))
            continue;
        char *longer = formatted("%s,%s", list, pass);
        free(list);
        list = longer;
    }
    return list;
}

bool lists_pass(const char *list, const char *pass, size_t length) {
    for (size_t other; (other = next_pass(&list)) > 0; list += other)
        if (other == length && strncmp(list, pass, length) == 0)
            return true;
    return false;
}

size_t next_pass(const char **list) {
    static const char between[] = ", []\"'"; // With --set, it is YAML.
    *list += strspn(*list, between);
    return strcspn(*list, between);
}

char *pass_path(const char *path, const char *pass, size_t length) {
    const char *mark = strstr(path, PASS_MARK);
    if (!mark)
        return formatted("%s", path);
    if (is_flow_file(path) && !lists_pass("backward_flow", pass, length))
        length = strlen(pass = "flow");
    char *rest = pass_path(mark + strlen(PASS_MARK), pass, length);
    char *whole = formatted("%.*s%.*s%s", (int)(mark - path), path, (int)length, pass, rest);
    free(rest);
    return whole;
}

char *color_path(const char *path) {
    return pass_path(path, "color", strlen("color"));
}

bool outputs_get_folders(const Arguments *arguments, const Series *series) {
    static const char *const marks[] = {STEM_MARK, PATH_MARK, VARIANT_MARK, PASS_MARK, "##"};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (arguments_mention(arguments, marks[i]))
            return true;
    return series_is_numbered(series);
}

// `path` may be NULL.
static void make_folders(const char *path, const char *passes) {
    for (size_t length; path && (length = next_pass(&passes)) > 0; passes += length) {
        char *file = pass_path(path, passes, length);
        for (char *slash = file; (slash = strchr(slash, '/')); *slash++ = '/') {
            *slash = '\0';
            mkdir(file, 0777);
        }
        free(file);
    }
}

void outputs_make_folders(const Outputs *outputs, const char *other_passes) {
    char *passes = formatted("color,%s", other_passes);
    for (size_t i = 0; i < outputs->picture_count; i++)
        make_folders(outputs->pictures[i], passes);
    make_folders(outputs->stats, "color");
    make_folders(outputs->cameras, "color");
    make_folders(outputs->checkpoint, "color");
    free(passes);
}

bool picture_exists(const char *path) {
    char *color = color_path(path);
    struct stat status;
    bool exists = stat(color, &status) == 0 && status.st_size > 0 && !S_ISDIR(status.st_mode);
    free(color);
    return exists;
}

char *partial_path(const char *path) {
    const char *name = file_name(path), *extension = name + stem_length(name);
    return formatted("%.*s.partial%s", (int)(extension - path), path, extension);
}

bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}
