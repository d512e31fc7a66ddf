#include "xla_lite/ir/backend_config.h"

#include <string>

#include "absl/strings/numbers.h"
#include "nlohmann/json.hpp"

namespace xla_lite {

std::optional<double> NumberInConfig(absl::string_view config,
                                     absl::string_view key) {
  using nlohmann::json;
  std::optional<double> number;
  bool is_wanted = false;
  const auto visit = [&](int, json::parse_event_t event, const json& item) {
    if (event == json::parse_event_t::key) {
      is_wanted = !number && item.get_ref<const std::string&>() == key;
    } else if (is_wanted && item.is_number()) {
      number = item.get<double>();
    } else if (double quoted = 0;
               is_wanted && item.is_string() &&
               absl::SimpleAtod(item.get_ref<const std::string&>(), &quoted)) {
      number = quoted;
    }
    return true;
  };
  const json parsed = json::parse(config.begin(), config.end(), visit,
                                  /*allow_exceptions=*/false);
  return parsed.is_discarded() ? std::nullopt : number;
}

}  // namespace xla_lite
