// For the expressions that stages build. With no summary, they are not offered to users.
#include "kernels/rows/sql/sketches.h"
#include "pipeline/expr/functions/declaring.h"

namespace millrace::expr {

std::vector<Function> sketchFunctions() {
    const auto hashOf = [](SqlType type, RowFunction function) {
        return Overload({Int, type}, Int, function);
    };
    return {
        anOperator("seeded_hash", Overloads{hashOf(Int, ROW(hashOfInteger)),
                                            hashOf(Real, ROW(hashOfReal)),
                                            hashOf(Time, ROW(hashOfInteger)),
                                            hashOf(Interval, ROW(hashOfInteger)),
                                            hashOf(String, ROW(hashOfText)),
                                            hashOf(Bytes, ROW(hashOfText)),
                                            hashOf(List, ROW(hashOfText)),
                                            hashOf(Tensor, ROW(hashOfText)),
                                            {{Int, Bool}, Int, "seeded_hash($0, cast($1 as bigint))"}}),
        anOperator("share_of_hash", Overloads{ROW(shareOfHash)}),
        anOperator("quantile_bucket", Overloads{ROW(quantileBucket)}),
        anOperator("distinct_register", Overloads{ROW(distinctRegister)}),
        anOperator("distinct_weight", Overloads{ROW(distinctWeight)}),
        anOperator("distinct_estimate", Overloads{ROW(distinctEstimate)}),
    };
}

} // namespace millrace::expr
