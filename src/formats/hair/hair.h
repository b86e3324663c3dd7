// Cem Yuksel's HAIR format.
#pragma once

#include "formats/import.h"

Reader hair_read;
