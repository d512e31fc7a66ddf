#include "xla_lite/report/render/explain.h"

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "xla_lite/report/model/buffer_table.h"
#include "xla_lite/report/model/grouping.h"
#include "xla_lite/report/model/sites.h"
#include "xla_lite/report/render/liveness.h"
#include "xla_lite/report/render/text.h"
#include "xla_lite/report/render/traces.h"

namespace xla_lite {
namespace {

constexpr size_t kMaxValues = 4;
constexpr size_t kMaxLines = 8;  // Of one topic.

class Explainer {
 public:
  Explainer(const Plan& plan, const BufferTable& table)
      : plan_(plan),
        module_(plan.module()),
        analysis_(plan.analysis()),
        table_(table),
        spaces_(table_.Spaces()),
        grouping_(table_.Fixed()),
        frames_(WithoutRepeats(FramesOf(module_))) {}

  // Says what several values add up to, and moves those at a peak to the front.
  void Introduce(absl::string_view name, std::vector<ValueId>& values,
                 TextBuilder& text) const {
    absl::flat_hash_set<ValueId> peak;
    for (const Space& space : spaces_) {
      for (const Array& array : space.peak) peak.insert(array.value);
    }
    const auto rest = absl::c_stable_partition(
        values, [&](ValueId value) { return peak.contains(value); });
    int64_t bytes = 0;
    for (auto value = values.begin(); value != rest; ++value) {
      bytes += plan_.slice(*value).size;
    }
    const bool has_peak = rest != values.begin();
    text.Paragraph(
        "", absl::StrCat(
                name, " holds ", Count(std::ssize(values), "value"), ", ",
                has_peak ? absl::StrCat(rest - values.begin(), " of them (",
                                        FormatBytes(bytes), ")")
                         : "none of them",
                " at the peak.",
                values.size() <= kMaxValues ? ""
                : has_peak ? " The largest at the peak come first."
                           : " These are the largest."));
    text.Line();
  }

  void Write(ValueId value, TextBuilder& text) const {
    const Array array = table_.Describe(value);
    const Shape& shape = analysis_[value].shape();
    text.Paragraph(
        "", absl::StrCat(array.name, " = ",
                         shape.IsTuple() ? "tuple table" : shape.ToString(),
                         " ", analysis_.DefinerOf(value).opcode_name(), ", ",
                         FormatSize(array)));
    const auto topic = [&](absl::string_view title,
                           const std::vector<std::string>& lines) {
      for (size_t i = 0; i < lines.size(); ++i) {
        const bool is_cut = i == kMaxLines && title != "Born";
        text.Paragraph(absl::StrFormat("  %-10s", i == 0 ? title : ""),
                       is_cut ? absl::StrCat("and ", lines.size() - i, " more")
                              : lines[i]);
        if (is_cut) return;
      }
    };
    topic("Role", {Role(array)});
    topic("Born", Birth(value, array));
    topic("Lives", Life(value, array));
    topic("Lies", Place(value));
    topic("Aliases", Aliases(value));
    topic("Operands", Operands(value));
  }

 private:
  std::string Role(const Array& array) const {
    if (grouping_.IsClosedOver(array)) {
      return "a closed-over array: the function takes it from the code around "
             "it";
    }
    return std::string(RoleLabel(array.role));
  }

  std::vector<std::string> Birth(ValueId value, const Array& array) const {
    const Slot start = analysis_.live_ranges[value].start;
    // Reports list an update of an argument under that argument.
    const Site site = array.kind == ArrayKind::kParameter
                          ? SiteOf(analysis_, value)
                          : array.site;
    std::vector<std::string> lines = {absl::StrCat(
        start == kNoSlot ? "" : absl::StrCat("at slot ", start, " "), "in ",
        module_[analysis_.DefinerOf(value).parent].name,
        analysis_[value].is_phi() ? ", where control flow merges" : "",
        site.op_name.empty() ? "" : ", for ", site.op_name)};
    for (const std::string& frame : StackOf(frames_, site)) {
      lines.push_back("from " + frame);
    }
    return lines;
  }

  // What ends a value's life, or keeps it from ending.
  std::string Keeper(ValueId value) const {
    const LiveRange& range = analysis_.live_ranges[value];
    if (!range.last_user.valid()) return "the caller holds it to the end";
    if (range.last_user == analysis_[value].instruction()) {
      return "nothing reads it later";
    }
    const Instruction& user = module_[range.last_user];
    const InstructionId caller = analysis_.calls[user.parent].caller;
    if (user.opcode == Opcode::kParameter && caller.valid()) {
      return absl::StrCat(Mention(module_, caller), " takes it over at slot ",
                          range.end);
    }
    return absl::StrCat(Mention(module_, range.last_user),
                        " needs it until slot ", range.end);
  }

  std::vector<std::string> Life(ValueId value, const Array& array) const {
    if (array.range.start == kNoSlot) {
      return {"only while its computation is applied"};
    }
    const Space& space = *absl::c_find_if(
        spaces_, [&](const Space& s) { return s.color == array.color; });
    const bool at_peak = array.held.lower <= space.peak_slot &&
                         space.peak_slot < array.held.upper;
    return {absl::StrCat("in slots ", FormatRange(array.range), " of ",
                         analysis_.timeline.end(), ": ", Keeper(value)),
            absl::StrCat(at_peak ? "part of" : "not part of",
                         " the peak, which is at slot ", space.peak_slot)};
  }

  std::vector<std::string> Place(ValueId value) const {
    const Slice& slice = plan_.slice(value);
    const Allocation& allocation = plan_.allocations()[slice.allocation];
    std::vector<std::string> others;
    for (const BufferValue& other : analysis_.dataflow.values) {
      if (other.id() != value && plan_.slice(other.id()).Overlaps(slice)) {
        others.push_back(other.name());
      }
    }
    return {absl::StrCat("at offset ", slice.offset, " of allocation ",
                         slice.allocation.value(), " (",
                         DescribeAllocation(allocation), ", ",
                         FormatBytes(allocation.size), " of ",
                         SpaceName(plan_.backend(), allocation.color), ")"),
            others.empty() ? "nothing else ever lies there"
                           : "at other times it holds " + Enumerate(others)};
  }

  std::string AliasReason(const MustAlias& link) const {
    const std::string by = Mention(module_, link.by);
    switch (link.cause) {
      case AliasCause::kLoopState:
        return "both are the state of the loop " + by;
      case AliasCause::kBranches:
        return "the branches of " + by + " share their result";
      case AliasCause::kInPlace:
        return by + " updates in place";
      case AliasCause::kDonation:
        return "the parameter is donated to the output";
    }
    return "";
  }

  std::vector<std::string> Aliases(ValueId value) const {
    std::vector<std::string> lines;
    std::vector<ValueId> indirect = AliasesOf(analysis_, value);
    if (indirect.empty()) return {"nothing must lie at the same address"};
    for (const MustAlias& link : analysis_.aliasing.links) {
      const ValueId from = analysis_.dataflow.ValueAt(link.from);
      const ValueId to = analysis_.dataflow.ValueAt(link.to);
      if (from != value && to != value) continue;
      const ValueId other = from == value ? to : from;
      if (std::erase(indirect, other) == 0) continue;
      lines.push_back(
          absl::StrCat(analysis_[other].name(), ": ", AliasReason(link)));
    }
    std::vector<std::string> names;
    names.reserve(indirect.size());
    for (ValueId other : indirect) names.push_back(analysis_[other].name());
    if (!names.empty()) lines.push_back("through those, " + Enumerate(names));
    return lines;
  }

  std::string Refusal(ValueId value, const SharingDecision& decision) const {
    switch (decision.sharing) {
      case Sharing::kReadOnly:
        return analysis_.DefinerOf(decision.operand).opcode == Opcode::kConstant
                   ? "it is a constant"
                   : "it is a parameter that is not donated";
      case Sharing::kStillLive:
        return Keeper(decision.operand);
      case Sharing::kCopy:
        return "a copy exists to lie elsewhere";
      case Sharing::kColorDiffers:
        return "it is in another memory space";
      case Sharing::kShapeDiffers:
        return absl::StrCat("its shape, ",
                            analysis_[decision.operand].shape().ToString(),
                            ", does not line up with the result's");
      case Sharing::kNotElementwise:
        return absl::StrCat("this ", analysis_.DefinerOf(value).opcode_name(),
                            " may read an element after writing over it");
      case Sharing::kEmitterDependent:
        return "the fusion also computes other results from it, which makes "
               "overwriting it safe only under some GPU emitters";
      case Sharing::kCallerRefused:
        return "the caller's sharing rule forbids it";
      default:
        return "it could be, but the plan puts them apart";
    }
  }

  std::vector<std::string> Operands(ValueId value) const {
    std::vector<std::string> lines;
    if (analysis_[value].is_phi()) return lines;
    for (const SharingDecision& decision : plan_.SharingOf(value)) {
      const std::string operand = analysis_[decision.operand].name();
      if (decision.sharing == Sharing::kMustAlias) {
        lines.push_back(operand + " is updated in place");
      } else if (decision.sharing == Sharing::kShared) {
        lines.push_back(operand + " dies here and is overwritten");
      } else {
        lines.push_back(operand +
                        " is not overwritten: " + Refusal(value, decision));
      }
    }
    return lines;
  }

  const Plan& plan_;
  const Module& module_;
  const Analysis& analysis_;
  const BufferTable& table_;
  const std::vector<Space> spaces_;
  const Grouping grouping_;
  const std::vector<Frame> frames_;
};

}  // namespace

absl::StatusOr<std::string> Explain(const Plan& plan, absl::string_view name) {
  const BufferTable table(plan);
  XLA_LITE_ASSIGN_OR_RETURN(std::vector<ValueId> values,
                            FindValues(plan, table, name));
  const Explainer explainer(plan, table);
  TextBuilder text;
  if (values.size() > 1 ||
      plan.analysis()[values[0]].name() != absl::StripPrefix(name, "%")) {
    explainer.Introduce(name, values, text);
  }
  for (size_t i = 0; i < std::min(values.size(), kMaxValues); ++i) {
    if (i > 0) text.Line();
    explainer.Write(values[i], text);
  }
  text.Section(
      "A slot is a place in the order in which operations run, counted from "
      "0.");
  return text.Finish();
}

}  // namespace xla_lite
