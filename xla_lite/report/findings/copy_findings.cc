// Why each large copy is there, in words.
#include <map>
#include <tuple>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "xla_lite/report/findings/copies.h"
#include "xla_lite/report/findings/findings.h"
#include "xla_lite/report/model/sites.h"
#include "xla_lite/report/render/format.h"

namespace xla_lite {
namespace {

// Under region analysis, XLA may order the read first and drop the copy.
absl::string_view RaceAdvice(Backend backend) {
  switch (backend) {
    case Backend::kCpu:
      return "Try XLA_FLAGS=--xla_cpu_copy_insertion_use_region_analysis=true, "
             "or read the new contents if they will do.";
    case Backend::kGpu:
      return "Try XLA_FLAGS=--xla_gpu_copy_insertion_use_region_analysis=true, "
             "or read the new contents if they will do.";
    default:
      return "Read the new contents instead, if they will do.";
  }
}

// The sizes of the outputs that a parameter could still be donated to.
absl::flat_hash_set<int64_t> OpenOutputSizes(const Plan& plan) {
  absl::flat_hash_set<int64_t> sizes;
  for (const Allocation& allocation : plan.allocations()) {
    if (allocation.is_output && !allocation.is_parameter()) {
      sizes.insert(allocation.size);
    }
  }
  return sizes;
}

constexpr absl::string_view kUnforced =
    "Look for an explicit copy or a sharding constraint there.";

struct Cause {
  std::string reason;
  absl::string_view advice;
  InstructionId culprit;  // Lends the finding its source line.
};

class CopyExplainer {
 public:
  CopyExplainer(const Plan& plan, const CopyChain& chain, bool fits_an_output)
      : plan_(plan),
        module_(plan.module()),
        analysis_(plan.analysis()),
        chain_(chain),
        parent_(analysis_.DefinerOf(chain.result).parent),
        can_donate_(fits_an_output && SourceIsArgument()) {}

  Cause FindCause() const {
    if (chain_.changes_layout) return Relayout();
    if (chain_.updated_by.valid()) return Update();
    if (IsPassedThroughBranch()) return IdleBranch();
    if (chain_.carried_by.valid()) return LoopState();
    if (chain_.source_successor.valid() && chain_.reader.valid() &&
        !IsReturned()) {
      return Race(analysis_[chain_.source_successor].instruction(),
                  " overwrites it");
    }
    if (IsReturned()) return Output();
    return IsReadByItsOverwriter() ? SelfOverwrite() : Unforced();
  }

  std::string Message(const Cause& cause) const {
    std::string message = absl::StrCat(Subject(), " is copied");
    if (chain_.copies == 2) message += " twice";
    if (chain_.copies > 2) {
      absl::StrAppend(&message, " ", chain_.copies, " times");
    }
    if (chain_.repeated_by.valid()) {
      absl::StrAppend(&message,
                      analysis_.calls[parent_].caller == chain_.repeated_by
                          ? " on every iteration of "
                          : " inside the loop ",
                      Mention(module_, chain_.repeated_by));
    }
    return absl::StrCat(message, ": ", cause.reason, ".");
  }

 private:
  const Allocation& AllocationOf(ValueId value) const {
    return plan_.allocations()[plan_.slice(value).allocation];
  }

  bool SourceIsArgument() const {
    const Instruction& definer = analysis_.DefinerOf(chain_.source);
    return definer.opcode == Opcode::kParameter &&
           definer.parent == module_.entry;
  }

  bool SourceIsReadOnly() const {
    return AllocationOf(chain_.source).is_constant ||
           (SourceIsArgument() && !AllocationOf(chain_.source).is_output);
  }

  bool IsResultOf(ComputationId computation) const {
    return analysis_.live_ranges[chain_.result].end + 1 >=
               analysis_.timeline.spans[computation].end &&
           absl::c_linear_search(
               analysis_.dataflow.ValuesOf(module_[computation].root),
               chain_.result);
  }

  bool IsReturned() const { return IsResultOf(module_.entry); }

  bool IsReadByItsOverwriter() const {
    return chain_.source_successor.valid() &&
           analysis_[chain_.source_successor].instruction() == LastUser();
  }

  bool IsPassedThroughBranch() const {
    const InstructionId caller = analysis_.calls[parent_].caller;
    return caller.valid() && module_[caller].opcode == Opcode::kConditional &&
           analysis_.DefinerOf(chain_.source).parent != parent_ &&
           IsResultOf(parent_);
  }

  InstructionId LastUser() const {
    const InstructionId user = analysis_.live_ranges[chain_.result].last_user;
    if (!user.valid()) return analysis_[chain_.result].instruction();
    // A loop takes over its initial state as a parameter of its condition.
    const InstructionId caller = analysis_.calls[module_[user].parent].caller;
    return module_[user].opcode == Opcode::kParameter && caller.valid() ? caller
                                                                        : user;
  }

  std::string Subject() const {
    const std::string size = FormatBytes(plan_.slice(chain_.result).size);
    const BufferValue& source = analysis_[chain_.source];
    if (chain_.source_is_carried) {
      return absl::StrCat("The ", size, " carry ",
                          source.shape().ToString(false));
    }
    const auto op_name = module_.origin(source.instruction()).op_name;
    const bool is_argument = SourceIsArgument();
    return absl::StrCat(
        is_argument && !SourceIsReadOnly() ? "The donated " : "The ", size,
        " array ",
        is_argument && !op_name.empty() ? std::string(op_name) : source.name());
  }

  absl::string_view ReadOnlyAdvice() const {
    return can_donate_ ? "Donate the argument, or build the array inside the "
                         "jitted function."
                       : "It cannot be donated; if you can, compute the array "
                         "inside the jitted function.";
  }

  Cause Unforced() const {
    return {absl::StrCat("no update, loop or branch forces it; it is made for ",
                         Mention(module_, LastUser())),
            kUnforced, LastUser()};
  }

  Cause SelfOverwrite() const {
    return {absl::StrCat(Mention(module_, LastUser()),
                         " writes its result there, and cannot do so while it "
                         "reads the old contents"),
            "Only an operation that reads each element where it writes it can "
            "work in place.",
            LastUser()};
  }

  Cause Relayout() const {
    return {
        absl::StrCat(IsReturned() ? "the caller" : Mention(module_, LastUser()),
                     " needs it laid out as ",
                     analysis_[chain_.result].shape().ToString()),
        "Order the array's axes as its user wants them.", LastUser()};
  }

  Cause Race(InstructionId writer, absl::string_view writes) const {
    const std::string line = ShortSource(SiteOf(module_, chain_.read));
    return {absl::StrCat("the read by ", module_[chain_.reader].name,
                         line.empty() ? "" : " at ", line,
                         " needs the old contents, but ",
                         Mention(module_, writer), writes),
            RaceAdvice(plan_.backend()), chain_.read};
  }

  Cause Update() const {
    const InstructionId update = chain_.updated_by;
    if (SourceIsReadOnly()) {
      return {absl::StrCat("it is read-only, but ", Mention(module_, update),
                           " updates it in place"),
              ReadOnlyAdvice(), update};
    }
    if (chain_.reader.valid()) return Race(update, " updates it in place");
    return {absl::StrCat(Mention(module_, update),
                         " updates it in place, but another branch or result "
                         "needs the old contents"),
            "Update the array on every path, and select only the new slice.",
            update};
  }

  Cause IdleBranch() const {
    const InstructionId conditional = analysis_.calls[parent_].caller;
    const auto branches = module_[conditional].callees;
    return {absl::StrCat("branch ",
                         absl::c_find(branches, parent_) - branches.begin(),
                         " of ", Mention(module_, conditional),
                         " changes nothing, but still copies it into the "
                         "result that all branches share"),
            "Keep the large array out of the conditional: return only what "
            "changes, and apply it outside.",
            conditional};
  }

  Cause LoopState() const {
    const InstructionId loop = chain_.carried_by;
    if (loop == chain_.repeated_by) {
      return {"the next carry is not computed where the old one lies",
              "Keep each array in its own place in the carry, and finish "
              "reading it before its next value is made.",
              loop};
    }
    const std::string overwrites =
        absl::StrCat("the loop ", Mention(module_, loop), " overwrites it");
    if (SourceIsReadOnly()) {
      return {absl::StrCat("it is read-only, but ", overwrites),
              ReadOnlyAdvice(), loop};
    }
    if (chain_.source_is_fill) {
      return {absl::StrCat("it is the blank start of an array that the loop ",
                           Mention(module_, loop), " carries or stacks"),
              "If a scan stacks these for its gradient, jax.checkpoint on its "
              "body keeps fewer.",
              loop};
    }
    if (chain_.reader.valid()) return Race(loop, " overwrites it as a carry");
    return {absl::StrCat(overwrites,
                         ", and its starting value is needed elsewhere too"),
            "Each carry needs memory of its own; carry fewer or smaller ones.",
            loop};
  }

  Cause Output() const {
    const InstructionId maker = analysis_[chain_.source].instruction();
    if (SourceIsReadOnly()) {
      return {
          "it is returned unchanged, and an output needs memory of its own",
          can_donate_ ? "Donate it, or do not return it." : "Do not return it.",
          maker};
    }
    if (AllocationOf(chain_.result).is_parameter()) {
      return {"it is made outside the donated parameter that must return it",
              "Finish reading the donated array before its successor is made.",
              maker};
    }
    if (analysis_.live_ranges[chain_.source].last_user.valid())
      return Unforced();
    return {"it is returned, but its memory serves another result as well",
            "Return each array once.", maker};
  }

  const Plan& plan_;
  const Module& module_;
  const Analysis& analysis_;
  const CopyChain& chain_;
  const ComputationId parent_;
  const bool can_donate_;
};

}  // namespace

std::vector<Finding> FindCopies(const Plan& plan) {
  const Analysis& analysis = plan.analysis();
  std::vector<CopyChain> chains = FindCopyChains(plan, LargeSize(plan));
  absl::c_stable_sort(chains, [&](const CopyChain& a, const CopyChain& b) {
    return plan.slice(a.result).size > plan.slice(b.result).size;
  });

  // The layers of a model repeat a copy, which is one thing to change.
  using Kind = std::tuple<absl::string_view, std::string, InstructionId>;
  std::map<Kind, size_t> index;
  std::vector<Finding> findings;
  const absl::flat_hash_set<int64_t> open_sizes = OpenOutputSizes(plan);
  for (const CopyChain& chain : chains) {
    // Copying zeros for a scatter costs what making them again would.
    if (chain.source_is_fill && chain.updated_by.valid()) continue;
    const CopyExplainer explainer(
        plan, chain, open_sizes.contains(plan.slice(chain.source).size));
    const Cause cause = explainer.FindCause();
    // XLA has yet to remove those.
    if (plan.is_estimate() && cause.advice == kUnforced) continue;
    Site site = SiteOf(plan.module(), cause.culprit);
    const auto [entry, is_new] = index.emplace(
        Kind(cause.advice, site.source, chain.repeated_by), findings.size());
    if (is_new) {
      Finding& finding = findings.emplace_back();
      finding.message = explainer.Message(cause);
      finding.advice = std::string(cause.advice);
      finding.instruction = std::string(analysis.DefinerOf(chain.result).name);
      finding.site = std::move(site);
    }
    findings[entry->second].bytes += plan.slice(chain.result).size;
    findings[entry->second].arrays.push_back(analysis[chain.result].name());
  }
  for (Finding& finding : findings) {
    if (finding.arrays.size() == 1) continue;
    absl::StrAppend(&finding.message, " The same goes for ",
                    Count(std::ssize(finding.arrays) - 1, "more array"), ".");
  }
  return findings;
}

}  // namespace xla_lite
