#ifndef XLA_LITE_IO_TEXT_SOURCE_H_
#define XLA_LITE_IO_TEXT_SOURCE_H_

#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "xla_lite/io/text/scanner.h"
#include "xla_lite/ir/module.h"

namespace xla_lite::text {

// What the parts of the parser share: the cursor, and the module so far.
struct Source : Scanner {
  using Scanner::Scanner;

  // A quoted string without its escapes, which lives as long as the module.
  absl::string_view String();
  // Fails once the module has had too many operands, callees and aliases.
  void CountReferences(int64_t count = 1);
  // These three blame `mark` if they fail, and then return an invalid id.
  ShapeId Intern(const char* mark, const Shape& shape);
  InstructionId Add(const char* mark, const Instruction& instruction,
                    const Origin& origin = {});
  ComputationId Add(const char* mark, absl::string_view name,
                    absl::Span<const InstructionId> instructions,
                    InstructionId root);

  Module module;
  bool prefers_shorthand = false;  // See TextOptions.
  absl::flat_hash_map<absl::string_view, ComputationId> computations;
  absl::flat_hash_set<ComputationId> wrappers;  // Implied by an "X-start".
  // A dump spells a few hundred shapes over and over.
  absl::flat_hash_map<absl::string_view, ShapeId> shapes_by_spelling;
  int64_t references = 0;
  int nesting = 0;  // Of instructions written inside others.
  int unnamed = 0;  // How many of those, and of inline computations, so far.
};

// Appends "{ {0}: (1, {2}), ... }", each with an optional kind after the index.
void ParseAliases(Source& in, std::vector<Alias>& aliases);

}  // namespace xla_lite::text

#endif  // XLA_LITE_IO_TEXT_SOURCE_H_
