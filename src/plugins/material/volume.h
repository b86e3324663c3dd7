// The boundary of a medium. Only rays that look for such boundaries see it.

MATERIAL_TYPE(VOLUME, volume, "No surface: only the boundary of a medium.", BOUNDARY_PARAMS)
WITH_RULE(VOLUME, volume)

#ifdef COMPILE_SECTION

static void volume_rule(Draft *draft) {
    draft->record.flags |= IS_INVISIBLE | HAS_ALPHA;
    draft->traits.alpha = grey(0);
    draft->traits.priority = (int32_t)object_number(draft->object, "priority");
}

#endif
