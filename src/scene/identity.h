// What a render is of, in terms of what the user gave: the contents of files, the objects that were
// made or changed, and the settings that shape its samples.
//
// Checkpoints store it, and later versions must find it the same. So it rests on nothing that they
// may do differently: compiled data, what a reader makes of a file, or default values.
#pragma once

#include "scene/scene.h"

// The source of a value that the user did not give. A series' view is one too, as a digest.
#define FROM_DEFAULT "default"
#define FROM_FILE "file"
#define FROM_UNSET "unset" // The user took the file's value away.

// Entries match where their values do, or their sources. fingerprint.h has the rules.
typedef struct {
    const char *name;   // As a message gives it: "render.seed", "the materials", or a file's.
    const char *value;  // A digest starts with '#'.
    const char *source; // Empty where the user gave the value.
} IdentityEntry;

typedef LIST(IdentityEntry) IdentityEntries;

// A zeroed Identity is an empty one.
typedef struct {
    Arena arena;
    IdentityEntries entries;
    IdentityEntries
        files;           // Those that other files named, as seen from `first_file` if they can be.
    Digest before_views; // What the user gave the camera and the stage, before views were named.
    const char *first_file; // NULL where none was loaded, and in a stored identity.
} Identity;

// After the scene's files have all been read. identity_free is due even after a failure.
bool identity_take(const Scene *scene, Identity *identity);
void identity_free(Identity *identity);

// Gives what `old` becomes when its render takes the scene's camera and image settings anew.
bool identity_update(const Identity *old, const Scene *scene, Identity *identity);

// From now on, what is set on the camera and the stage is worked out from the scene, and `name`
// says how. Another version may then work it out a little differently.
void identity_name_view(Scene *scene, const char *name);

// One number for all that the user gave, which holds no names of files. It leaves out what was set
// for a named view.
Digest identity_digest(const Identity *identity);

// Whether a stored entry is of a setting that has no effect, and so is in no new identity.
bool identity_is_retired(const char *name);

// NULL where there is none.
const IdentityEntry *identity_find(const IdentityEntries *entries, const char *name);
