// The GPU's kernels: KERNEL(name, the most registers that a thread may have). Each is the function
// name_kernel in kernels/, and is compiled to a module of its own, in RGB and spectrally. So the
// driver assembles only those that a scene needs, and several at a time.
//
// Each type of material also has one, shade_name, with SHADING_REGISTERS. build.cmake reads this
// file. Whoever includes it defines KERNEL.

#define SHADING_REGISTERS 168

KERNEL(turn, 32)
KERNEL(start, 64)
KERNEL(closest_plain, 72)
KERNEL(closest_shapes, 80)
KERNEL(closest_curves, 96)
KERNEL(closest_filtered, 128)
KERNEL(any_plain, 72)
KERNEL(any_shapes, 80)
KERNEL(any_curves, 96)
KERNEL(any_filtered, 128)
KERNEL(splats, 128)
KERNEL(see_past, 128)
KERNEL(locate, 168)
KERNEL(sort, 80)
KERNEL(fly, 168)
KERNEL(walk, 168)
KERNEL(resume, 64)
KERNEL(escape, 96)
KERNEL(ground, 168)
KERNEL(medium, 168)
KERNEL(attenuate, 168)
KERNEL(advance, 64)
KERNEL(add_samples, 40)
KERNEL(preview, 128)
KERNEL(note, 168)
KERNEL(follow_mirrors, 32)
KERNEL(add_guides, 32)
KERNEL(survey, 128)

#undef KERNEL
