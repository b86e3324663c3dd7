// Ctrl-C and SIGTERM. While a render is watched they cancel it, so that the picture so far can be
// saved. At other times there is nothing to lose, and they can end the program at once.
#pragma once

#include <stdbool.h>

#include "irradia.h"

// Unless `may_exit`, a signal that comes while nothing is watched is only noted.
void interrupt_install(bool may_exit);

// NULL ends the watch, after which the render may be destroyed.
void interrupt_watch(ir_render *render);

bool interrupt_came(void);

// Notes a signal that came to another process of the same job.
void interrupt_note(void);
