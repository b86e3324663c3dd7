// What a scene file says, as a digest for the scene's identity (scene/identity.h). Comments and
// layout are no part of it. Checkpoints store it, so how it is worked out never changes.
#pragma once

#include "formats/yaml/reader.h"

// Whether it leaves out a heading. The settings under those count one by one, as options do, so
// that a resume may change the stopping rules and the display in the file.
bool contents_leave_out(const char *heading);

// Notes the digest of the file's headings, in place of that of its bytes. False after a report.
bool contents_note(const YamlReader *reader, const Fields *headings, const char *path);
