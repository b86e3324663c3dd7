#include "image/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

bool library_load(const Decoding *file, const char *name, const char *version,
                  const char *const *functions, void *pointers) {
    char soname[32];
    snprintf(soname, sizeof soname, "lib%s.so.%s", name, version);
    void *library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    void *found = library;
    for (size_t i = 0; found && functions[i]; i++) {
        found = dlsym(library, functions[i]);
        memcpy((char *)pointers + i * sizeof found, &found, sizeof found);
    }
    bool is_out_of_memory = errno == ENOMEM;
    if (library)
        dlclose(library);
    if (found)
        return true;
    if (is_out_of_memory)
        return report_no_memory(file->report);
    return report_error(file->report, (Location){file->name, 0},
                        "this %s file needs %s, which cannot be loaded; install the package "
                        "lib%s%s, or convert the file to another format",
                        file->format, soname, name, version);
}
