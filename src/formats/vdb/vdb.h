// OpenVDB and NanoVDB files as models: a box that holds their smoke, and their fire.
#pragma once

#include "formats/import.h"

bool vdb_read(Import *import);
