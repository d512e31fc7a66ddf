#include "xla_lite/report/model/op_names.h"

#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

namespace xla_lite {
namespace {

// The slashes that part scopes, which those inside brackets do not.
std::vector<size_t> ScopeEnds(absl::string_view op_name) {
  std::vector<size_t> ends;
  int depth = 0;
  for (size_t i = 0; i < op_name.size(); ++i) {
    if (op_name[i] == '(' || op_name[i] == '[') ++depth;
    if (op_name[i] == ')' || op_name[i] == ']') --depth;
    if (op_name[i] == '/' && depth == 0) ends.push_back(i);
  }
  return ends;
}

}  // namespace

std::string ArgumentOf(absl::string_view op_name) {
  // Under f(*args) the position tells the arguments apart.
  const size_t from = absl::StartsWith(op_name, "args[") ? 5 : 0;
  return std::string(op_name.substr(0, op_name.find_first_of("[.", from)));
}

std::string OperationOf(absl::string_view op_name) {
  const std::vector<size_t> ends = ScopeEnds(op_name);
  if (!ends.empty()) op_name.remove_prefix(ends.back() + 1);
  return std::string(op_name.substr(0, op_name.find('[')));
}

std::string ScopeOf(absl::string_view op_name) {
  const std::vector<size_t> ends = ScopeEnds(op_name);
  if (ends.empty()) return "";
  absl::string_view scope = op_name.substr(0, ends.back() + 1);
  if (absl::StartsWith(scope, "jit(") || absl::StartsWith(scope, "pjit(")) {
    scope.remove_prefix(ends[0] + 1);
  }
  absl::ConsumePrefix(&scope, "jit(main)/");
  return std::string(absl::StripSuffix(scope, "/"));
}

std::string WithoutNumbers(absl::string_view scope) {
  std::string general;
  for (size_t i = 0; i < scope.size(); ++i) {
    general += scope[i];
    if (scope[i] != '_') continue;
    size_t end = i + 1;
    while (end < scope.size() && absl::ascii_isdigit(scope[end])) ++end;
    if (end == i + 1) continue;
    if (end < scope.size() && absl::ascii_isalpha(scope[end])) continue;
    general += '*';
    i = end - 1;
  }
  return general;
}

}  // namespace xla_lite
