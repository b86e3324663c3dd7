// irradia view SCENE: hands over to the viewer, which is a program of its own.
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "commands/commands.h"
#include "output/outputs.h"

Outcome run_view(const Arguments *arguments, char **words) {
    if (arguments->file_count != 1)
        return stop(WRONG_USAGE, "name one scene or model to view; see irradia --help");
    char *self = realpath("/proc/self/exe", NULL), *folder = folder_of(self ? self : words[0]);
    char *viewer = formatted("%.*sirradia-view", (int)strlen(folder) - 1, folder);
    execv(viewer, words);
    say("cannot start %s: %s; install the irradia-view package, or install SDL2 "
        "(libsdl2-dev, or scripts/setup --view) and build again",
        viewer, strerror(errno));
    free(viewer);
    free(folder);
    free(self);
    return FAILED;
}
