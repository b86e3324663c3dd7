// The fingerprint in the states that Irradia 0.1.0 saved: a chunk "marks", of names and values in
// 32 bytes each. It has the settings as they took effect, and checksums of compiled data, which no
// other version can work out.
#pragma once

#include "render/state/fingerprint.h"

// As fingerprint_read.
bool format_1_read(Span all, Fingerprint *print, Report *report);

// Either or both may be of format 1.
void format_1_compare(const Fingerprint *saved, const Fingerprint *now, Differences *differences);
