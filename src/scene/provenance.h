// What a scene notes, while it is made, of where its parts came from. identity.h reads it.
#pragma once

#include "base/digest.h"
#include "base/map.h"
#include "scene/object.h"

// A zeroed Provenance is that of a new scene.
typedef struct {
    bool is_reading; // What is made or set now is a reader's doing, and not the user's.
    bool has_edits;  // The user has made, changed or linked a shape, material, light or the like.
    Map digests;     // Of each file's bytes when it was last read, by its path.
    Map named;       // A set: the paths that the user gave, which no file did.
    const char *first_file; // Of those that were loaded whole. NULL before that.
    Digest loaded, choices; // Their contents, and the import settings that they were read with.
    Digest earlier_choices, fixed_choices; // Before the last file; and its own, but the variant.
    Digest removed;                        // The members that files gave and the user took out.
    Digest before_views, view;             // See identity_name_view. 0 until then.
} Provenance;

// These are false after a report.

// Notes what a file holds, in place of what was noted for it before.
bool provenance_note_file(Scene *scene, const char *path, Digest contents);

// Notes a path that the user gave.
bool provenance_note_named(Scene *scene, const char *path);

// Notes that a file, which has been noted, was loaded whole.
bool provenance_note_load(Scene *scene, const char *path);

// Before a member is taken out of the scene's section of that number.
bool provenance_note_removal(Scene *scene, int section, const Object *member);

// Notes the variant that the last of those files now shows, as if it had been loaded with it.
void provenance_note_variant(Scene *scene);

// After the links to an object have been cut, some of which may be inside placed files.
bool provenance_note_unlinking(Scene *scene, const Object *object);

// 0 for one that has not been read.
Digest provenance_of_file(const Scene *scene, const char *path);

void provenance_free(Provenance *provenance);
