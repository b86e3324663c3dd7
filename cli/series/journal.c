#include "series/journal.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char heading[] = "Irradia's list of a series' display options and saved pictures\n";

enum { LINE_SIZE = 128 };

static bool has_any_checkpoint(const Arguments *arguments, const Series *series,
                               const SceneVariant *scene) {
    bool is_found = false;
    for (long i = 0; i < series_length(series) && !is_found; i++) {
        Outputs outputs = outputs_of(arguments, series, scene, series_shot(series, i).number);
        is_found = access(outputs.checkpoint, F_OK) == 0;
        outputs_free(&outputs);
    }
    return is_found;
}

// NULL for any other file. The stream is left after the heading.
static FILE *open_journal(const char *path) {
    struct stat status;
    char line[LINE_SIZE];
    FILE *stream = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "r") : NULL;
    if (!stream || status.st_size == 0 ||
        (fgets(line, sizeof line, stream) && strcmp(line, heading) == 0))
        return stream;
    fclose(stream);
    return NULL;
}

// What changes a picture but not its checkpoint is what a merge can change.
static bool changes_display(Given given) {
    if (given.value && strcmp(given.option->name, "--set") == 0)
        return strncmp(given.value, "image.", 6) == 0 &&
               strncmp(given.value, "image.passes", 12) != 0;
    return given.option->commands & MERGE && given.option->phase == PHASE_ADJUST &&
           strcmp(given.option->name, "--passes") != 0;
}

static char *display_options(const Arguments *arguments) {
    char *line;
    size_t size;
    FILE *stream = required(open_memstream(&line, &size));
    for (size_t i = 0; i < arguments->given_count; i++) {
        Given given = arguments->given[i];
        if (!changes_display(given))
            continue;
        fprintf(stream, "%s%s%s", ftell(stream) ? " " : "", given.option->name,
                given.value ? " " : "");
        print_plain(stream, given.value ? given.value : "");
    }
    fputs(ftell(stream) ? "\n" : "none\n", stream);
    return required(fclose(stream) == 0 ? line : NULL);
}

// From each option's name in such a line to a list of its uses.
static json_t *uses_by_name(const char *line) {
    json_t *uses = required(json_object());
    for (size_t length; *line && *line != '\n'; line += length + (line[length] == ' ')) {
        const char *next = strstr(line, " --");
        length = next ? (size_t)(next - line) : strcspn(line, "\n");
        char *name = formatted("%.*s", (int)strcspn(line, " \n"), line);
        if (!json_object_get(uses, name))
            json_object_set_new_nocheck(uses, name, json_array());
        json_array_append_new(json_object_get(uses, name), json_stringn_nocheck(line, length));
        free(name);
    }
    return uses;
}

// The order of different options does not matter.
static bool have_same_options(const char *line, const char *other_line) {
    json_t *uses = uses_by_name(line), *other_uses = uses_by_name(other_line);
    bool are_same = json_equal(uses, other_uses);
    json_decref(uses);
    json_decref(other_uses);
    return are_same;
}

Journal journal_open(const Arguments *arguments, const Series *series, const SceneVariant *scene) {
    Journal journal = {journal_path(arguments, series, scene)};
    journal.options = display_options(arguments);
    FILE *stream = journal.path ? open_journal(journal.path) : NULL;
    if (!stream)
        return journal;
    size_t size = 0;
    if (has_any_checkpoint(arguments, series, scene) &&
        getline(&journal.earlier_options, &size, stream) > 0) {
        journal.saved = required(json_object());
        for (char line[LINE_SIZE]; fgets(line, sizeof line, stream);)
            json_object_set_new_nocheck(journal.saved, line, json_true());
    }
    fclose(stream);
    return journal;
}

void journal_free(Journal *journal) {
    if (journal->holder)
        ir_checkpoint_unlock(journal->holder, journal->path);
    free(journal->path);
    free(journal->options);
    free(journal->earlier_options);
    free(journal->finished_checkpoint);
    json_decref(journal->saved);
}

static char *line_of(Shot shot) {
    return formatted("%ld\n", shot.number);
}

bool journal_has(const Journal *journal, Shot shot, const char *checkpoint) {
    char *line = line_of(shot);
    bool is_listed = json_object_get(journal->saved, line);
    free(line);
    return is_listed && access(checkpoint, F_OK) != 0;
}

static Outcome write_text(const char *path, const char *mode, const char *text) {
    FILE *stream = fopen(path, mode);
    bool ok = stream && fputs(text, stream) != EOF;
    return stream && fclose(stream) == 0 && ok
               ? DONE
               : stop(FAILED, "%s: cannot write the file: %s", path, strerror(errno));
}

Outcome journal_begin(Journal *journal, ir_context *context) {
    if (!journal->path)
        return DONE;
    if (outcome_of(context, ir_checkpoint_lock(context, journal->path)) != DONE)
        return FAILED;
    journal->holder = context;
    bool resumes = json_object_size(journal->saved) > 0;
    if (resumes && !have_same_options(journal->options, journal->earlier_options))
        return stop(FAILED,
                    "%s: its pictures were saved with other display options (%.*s); repeat those, "
                    "or delete this file to make them all again",
                    journal->path, (int)strcspn(journal->earlier_options, "\n"),
                    journal->earlier_options);
    if (resumes)
        return DONE;
    FILE *stream = open_journal(journal->path);
    if (stream)
        fclose(stream);
    else if (access(journal->path, F_OK) == 0)
        return stop(FAILED, "%s: this is not the checkpoint of a series; name another file",
                    journal->path);
    char *text = formatted("%s%s", heading, journal->options);
    Outcome outcome = write_text(journal->path, "w", text);
    free(text);
    return outcome;
}

void journal_remove_finished_checkpoint(Journal *journal) {
    if (journal->finished_checkpoint)
        unlink(journal->finished_checkpoint);
    free(journal->finished_checkpoint);
    journal->finished_checkpoint = NULL;
}

Outcome journal_add(Journal *journal, Shot shot, const char *checkpoint) {
    if (!journal->path)
        return DONE;
    journal->finished_checkpoint = formatted("%s", checkpoint);
    char *line = line_of(shot);
    Outcome outcome = write_text(journal->path, "a", line);
    free(line);
    return outcome;
}
