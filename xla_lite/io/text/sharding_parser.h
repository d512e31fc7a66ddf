// The value of a `sharding` attribute.
#ifndef XLA_LITE_IO_TEXT_SHARDING_PARSER_H_
#define XLA_LITE_IO_TEXT_SHARDING_PARSER_H_

#include "absl/strings/string_view.h"
#include "xla_lite/ir/sharding.h"

namespace xla_lite {

// As in "{devices=[2,4]<=[8] last_tile_dim_replicate}", "{manual}" or
// "{mesh['x'=2,'y'=4], [{'x'}, {}]}". Of a tuple, the first array that is split
// gives the figures. No plan depends on them, so no spelling is an error.
Sharding ParseSharding(absl::string_view text);

}  // namespace xla_lite

#endif  // XLA_LITE_IO_TEXT_SHARDING_PARSER_H_
