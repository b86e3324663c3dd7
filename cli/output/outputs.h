// The names of the files that a command writes.
#pragma once

#include "series/series.h"
#include "series/variants.h"

#define PASS_MARK "{pass}" // The library fills it in.

// The files of one shot.
typedef struct {
    char **pictures;
    size_t picture_count;
    char *checkpoint;      // It and the rest may be NULL.
    char *stats, *cameras; // For the whole series.
} Outputs;

// `number` takes the place of each run of two or more '#'.
Outputs outputs_of(const Arguments *arguments, const Series *series, const SceneVariant *scene,
                   long number);
void outputs_free(Outputs *outputs);

// Only for a series or a name with a mark in it. Elsewhere a missing folder is more likely a typo.
bool outputs_get_folders(const Arguments *arguments, const Series *series);

// Where one cannot be made, the check of the file's path will say so.
void outputs_make_folders(const Outputs *outputs, const char *other_passes);

// NULL unless the series keeps one: see journal.h. The caller frees it.
char *journal_path(const Arguments *arguments, const Series *series, const SceneVariant *scene);

// Whether the output takes more than the colour, as layers or as a file each.
bool holds_passes(const char *path);

// Whether it is a .flo, which holds optical flow in place of the colour.
bool is_flow_file(const char *path);

// Refuses --passes where every output would drop them.
Outcome outputs_check_passes(const Arguments *arguments);

// Moves to the next name in a list of passes, and gives its length, which is 0 at the end.
size_t next_pass(const char **list);
bool lists_pass(const char *list, const char *pass, size_t length);

// The colour and the options' passes, or else all, since a scene may ask for any. The caller frees
// the list.
char *possible_passes(const Arguments *arguments);

// With that name, or else "color", for {pass}. In a .flo, "flow" stands for all that are no flow.
// The caller frees it.
char *pass_path(const char *path, const char *pass, size_t length);
char *color_path(const char *path);

// Where each pass has a file, the colour's stands for all, since it is written last.
bool picture_exists(const char *path);

// "a.png" gives "a.partial.png". The caller frees it.
char *partial_path(const char *path);

// Whether both exist and are one file, by whatever names.
bool is_same_file(const char *a, const char *b);

// Spelled the same way for all names of the file, which need not exist. The caller frees it.
char *real_path(const char *path);

// The folder that the file is in. The caller frees it.
char *folder_of(const char *path);
