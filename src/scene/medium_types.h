// The types of medium, in the order of their table.
#pragma once

typedef enum { MEDIUM_HOMOGENEOUS, MEDIUM_GRID } MediumType;

typedef enum { BLACKBODY_PLANCK, BLACKBODY_POWER, BLACKBODY_PEAK } BlackbodyLaw;
