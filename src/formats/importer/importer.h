// Formats that their makers' Python libraries read, in a child process. The importers themselves
// are in python/_irradia_importers.
#pragma once

#include "formats/import.h"

bool importer_read(Import *import);

// Reads only as far as the names of the variants, and lists those in the import.
bool importer_read_variant_names(Import *import);

// The material of that name in a MaterialX file, or for NULL its only one. It is in no section.
// NULL after a report.
Object *importer_read_material(Scene *scene, const char *path, const char *name);
