#include "pipeline/playground/generator.h"

#include <array>

namespace millrace::playground {

GeneratorType sensors();
GeneratorType machineInfo();
GeneratorType machines();
GeneratorType webLogs();
GeneratorType clicks();
GeneratorType vibration();
GeneratorType payments();
GeneratorType camera();

std::span<const GeneratorType> generatorTypes() {
    static const std::array types{sensors(), machineInfo(), machines(), webLogs(),
                                  clicks(),  vibration(),   payments(), camera()};
    return types;
}

} // namespace millrace::playground
