// What a picture's file says about how it was made.
#pragma once

#include "api/render.h"

// The names of a section's members, padded to `count`. One without a name goes by its position, as
// it does in a path.
json_t *describe_names(const ObjectList *objects, size_t count);

// Only what was set, since an unset parameter may mean more than its default.
json_t *describe_settings(const Object *object);

// Notes what the snapshot does not keep: the settings as they were given, and the names behind IDs.
bool metadata_remember(ir_render *render, const Scene *scene);

// The same, after the render has taken the scene's image settings anew.
bool metadata_update(ir_render *render, const Scene *scene);

// A digest of all that the user gave and that shapes the samples, as text.
json_t *describe_identity(const ir_render *render);

// As JSON, with the names that those passes need. It holds nothing that threads or timing could
// change. The caller frees it. NULL after a report.
char *metadata_text(const ir_render *render, uint32_t passes);
