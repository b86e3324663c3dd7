#include "base/bad_download.h"

#include <string.h>
#include <strings.h>

// Moves past `prefix`, in any letter case, if the bytes start with it.
static bool take(Bytes *bytes, const char *prefix) {
    size_t length = strlen(prefix);
    if (bytes->size < length || strncasecmp(bytes->data, prefix, length) != 0)
        return false;
    *bytes = (Bytes){bytes->data + length, bytes->size - length};
    return true;
}

const char *bad_download_kind(Bytes bytes) {
    take(&bytes, "\xef\xbb\xbf");
    while (take(&bytes, " ") || take(&bytes, "\t") || take(&bytes, "\r") || take(&bytes, "\n"))
        continue;
    if (take(&bytes, "version https://git-lfs"))
        return "a Git LFS pointer; run 'git lfs pull' to get the real file";
    if (take(&bytes, "<!doctype html") || take(&bytes, "<html"))
        return "an HTML page; download the raw file, not the page that shows it";
    if (take(&bytes, "404: Not Found") || take(&bytes, "<Error>") ||
        take(&bytes, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Error>"))
        return "a server's error message; download it again";
    return NULL;
}
