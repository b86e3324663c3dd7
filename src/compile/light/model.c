#include "compile/light/model.h"

#define COMPILE_SECTION
#include "plugins/lights.h"

LightModel light_model(const Object *light) {
    static LightModel (*const models[])(const Object *) = {
#define LIGHT_TYPE(name, ...) name##_model,
#include "plugins/lights.h"
    };
    return models[object_type_number(light)](light);
}
