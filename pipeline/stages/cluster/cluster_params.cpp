#include "pipeline/stages/cluster/cluster_params.h"

namespace millrace {

ParamType clusterParam() {
    return {.name = "cluster",
            .label = "Cluster",
            .help = "A cluster by name: playground is the embedded one. In the window it is the toolbar's if "
                    "none is named.",
            .example = "the toolbar's",
            .choices = {"playground"},
            .advanced = true};
}

ParamType brokersParam() {
    return {.name = "brokers",
            .label = "Brokers",
            .help = "Broker addresses, separated by commas.",
            .example = "localhost:9092",
            .advanced = true};
}

} // namespace millrace
