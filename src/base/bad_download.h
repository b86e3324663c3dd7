// What a failed download leaves in place of a model or a picture.
#pragma once

#include "base/file.h"

// Words that follow "the file is " in a message and end with what to do, or NULL for a file that
// may be what its name says.
const char *bad_download_kind(Bytes bytes);
