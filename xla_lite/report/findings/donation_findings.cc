// Which parameters could give their memory to an output, and which cannot.
#include <deque>
#include <map>
#include <set>
#include <tuple>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "xla_lite/report/findings/findings.h"
#include "xla_lite/report/model/grouping.h"
#include "xla_lite/report/model/plans.h"
#include "xla_lite/report/model/sites.h"
#include "xla_lite/report/render/format.h"

namespace xla_lite {
namespace {

struct Donor {
  ValueId value;
  int32_t output_node = -1;  // In the entry's result; -1 until it has one.
};

// What a donor and its output have in common. The shape is optional.
using Fit = std::tuple<Color, int64_t, ShapeId>;

class Donations {
 public:
  explicit Donations(const BufferTable& table)
      : table_(table),
        plan_(table.plan()),
        analysis_(plan_.analysis()),
        entry_(plan_.module()[plan_.module().entry]),
        large_(LargeSize(plan_)) {}

  std::vector<Finding> Find(
      absl::FunctionRef<int64_t(std::vector<Alias>)> saving_of) {
    ListDonorsAndOutputs();
    Pair(/*by_shape=*/true);
    Pair(/*by_shape=*/false);

    std::vector<Donor> paired;
    std::vector<Donor> outbid;
    std::vector<Donor> unfit;
    for (const Donor& donor : donors_) {
      if (donor.output_node >= 0) {
        paired.push_back(donor);
      } else if (plan_.slice(donor.value).size >= large_) {
        const bool fits = output_sizes_.count(FitOf(donor.value, false)) > 0;
        (fits ? outbid : unfit).push_back(donor);
      }
    }
    if (SizeOf(paired) >= large_)
      Recommend(paired, saving_of(AliasesOf(paired)));
    Refuse(unfit, "no output has its size", "no output has their size",
           "Donation helps only where the function returns an array of the "
           "same size.");
    Refuse(outbid, "each output of its size is taken by another parameter",
           "each output of their size is taken by another parameter",
           "An output can take the memory of one parameter only.");
    return std::move(findings_);
  }

 private:
  const Allocation& AllocationOf(ValueId value) const {
    return plan_.allocations()[plan_.slice(value).allocation];
  }

  Fit FitOf(ValueId value, bool by_shape) const {
    return {AllocationOf(value).color, plan_.slice(value).size,
            by_shape ? analysis_[value].shape_id() : ShapeId()};
  }

  int64_t SizeOf(const std::vector<Donor>& donors) const {
    int64_t size = 0;
    for (const Donor& donor : donors) size += plan_.slice(donor.value).size;
    return size;
  }

  void ListDonorsAndOutputs() {
    // The caller has donated these already, and XLA found no use for them.
    std::set<Position> offered;
    for (const auto& [number, index] : plan_.module().donors) {
      const InstructionId id = entry_.parameters[number];
      offered.insert({id, plan_.module().shape(id).NodeAt(index).value_or(0)});
    }
    // No argument of jax.jit can donate a closed-over array.
    const bool has_unnamed =
        absl::c_any_of(entry_.parameters, [&](InstructionId id) {
          return absl::StartsWith(plan_.module()[id].name, "Arg_");
        });
    const std::vector<Array> fixed =
        has_unnamed ? table_.Fixed() : std::vector<Array>();
    const Grouping grouping(fixed);
    for (const Array& array : fixed) {
      if (grouping.IsClosedOver(array))
        offered.insert(analysis_[array.value].position());
    }
    for (InstructionId parameter : entry_.parameters) {
      for (ValueId value : analysis_.dataflow.ValuesOf(parameter)) {
        if (offered.contains(analysis_[value].position())) continue;
        if (analysis_[value].IsArray() && plan_.slice(value).size > 0 &&
            !AllocationOf(value).is_output &&
            plan_.IsDevice(AllocationOf(value).color)) {
          donors_.push_back({value});
        }
      }
    }
    const auto results = analysis_.dataflow.ValuesOf(entry_.root);
    for (int32_t node = 0; node < std::ssize(results); ++node) {
      if (!analysis_[results[node]].IsArray()) continue;
      output_sizes_.insert(FitOf(results[node], false));
      if (!AllocationOf(results[node]).is_parameter()) open_.push_back(node);
    }
  }

  // As JAX does it: each output in turn takes the first donor that fits.
  void Pair(bool by_shape) {
    std::map<Fit, std::deque<Donor*>> waiting;
    for (Donor& donor : donors_) {
      if (donor.output_node >= 0) continue;
      waiting[FitOf(donor.value, by_shape)].push_back(&donor);
    }
    std::vector<int32_t> still_open;
    for (int32_t node : open_) {
      const ValueId output = analysis_.dataflow.ValueAt({entry_.root, node});
      const auto queue = waiting.find(FitOf(output, by_shape));
      if (queue == waiting.end() || queue->second.empty()) {
        still_open.push_back(node);
      } else {
        queue->second.front()->output_node = node;
        queue->second.pop_front();
      }
    }
    open_ = std::move(still_open);
  }

  std::string NameOf(const Donor& donor) const {
    const BufferValue& value = analysis_[donor.value];
    const auto op_name = plan_.module().origin(value.instruction()).op_name;
    return op_name.empty() ? value.name() : std::string(op_name);
  }

  // "the 4 MiB parameter a", or "27 parameters (20.9 MiB) in p, m and v".
  std::string Describe(const std::vector<Donor>& donors) const {
    const std::string size = FormatBytes(SizeOf(donors));
    if (donors.size() == 1) {
      return absl::StrCat("the ", size, " parameter ", NameOf(donors[0]));
    }
    std::vector<std::string> arguments;
    absl::flat_hash_set<std::string> seen;
    for (const Donor& donor : donors) {
      std::string argument = ArgumentOf(NameOf(donor));
      if (seen.insert(argument).second) arguments.push_back(argument);
    }
    return absl::StrCat(Count(std::ssize(donors), "parameter"), " (", size,
                        ") in ", Enumerate(arguments));
  }

  Finding& Add(const std::vector<Donor>& donors) {
    Finding& finding = findings_.emplace_back();
    finding.kind = FindingKind::kDonation;
    finding.bytes = SizeOf(donors);
    Donor largest = donors[0];
    for (const Donor& donor : donors) {
      finding.arrays.push_back(analysis_[donor.value].name());
      if (plan_.slice(donor.value).size > plan_.slice(largest.value).size) {
        largest = donor;
      }
    }
    finding.instruction = std::string(analysis_.DefinerOf(largest.value).name);
    // A parameter has no line, so point at the output that matters to it.
    finding.site = SiteOf(
        analysis_,
        largest.output_node < 0
            ? LargestOutput()
            : analysis_.dataflow.ValueAt({entry_.root, largest.output_node}));
    return finding;
  }

  ValueId LargestOutput() const {
    const auto results = analysis_.dataflow.ValuesOf(entry_.root);
    return *std::max_element(results.begin(), results.end(),
                             [&](ValueId a, ValueId b) {
                               return plan_.slice(a).size < plan_.slice(b).size;
                             });
  }

  std::vector<Alias> AliasesOf(const std::vector<Donor>& donors) const {
    std::vector<Alias> aliases;
    aliases.reserve(donors.size());
    for (const Donor& donor : donors) {
      aliases.push_back(
          {plan_.module().shape(entry_.root).IndexOf(donor.output_node),
           analysis_.DefinerOf(donor.value).number,
           analysis_[donor.value].index()});
    }
    return aliases;
  }

  void Recommend(const std::vector<Donor>& donors, int64_t saving) {
    Finding& finding = Add(donors);
    finding.message = absl::StrCat("Donating ", Describe(donors));
    if (saving < large_) {
      absl::StrAppend(&finding.message, " is possible, but saves ",
                      saving > 0 ? "only " + FormatBytes(saving) : "nothing",
                      " in this order.");
      finding.advice =
          "XLA orders a function anew when it has donations, so it may still "
          "be worth a try.";
      return;
    }
    finding.bytes = saving;
    finding.is_saving = true;
    absl::StrAppend(&finding.message, " saves ", FormatBytes(saving), ": ",
                    FormatBytes(plan_.device_bytes()), " falls to about ",
                    FormatBytes(plan_.device_bytes() - saving), ".");
    finding.advice =
        "Pass donate_argnums or donate_argnames to jax.jit, if the caller is "
        "done with them.";
  }

  void Refuse(const std::vector<Donor>& donors, absl::string_view one_reason,
              absl::string_view many_reason, absl::string_view advice) {
    if (donors.empty() || SizeOf(donors) < plan_.device_bytes() / 100) return;
    Finding& finding = Add(donors);
    finding.message =
        absl::StrCat(Describe(donors), " cannot be donated: ",
                     donors.size() == 1 ? one_reason : many_reason, ".");
    finding.message[0] = absl::ascii_toupper(finding.message[0]);
    finding.advice = std::string(advice);
  }

  const BufferTable& table_;
  const Plan& plan_;
  const Analysis& analysis_;
  const Computation& entry_;
  const int64_t large_;
  std::vector<Donor> donors_;  // Parameters not donated yet.
  std::vector<int32_t> open_;  // Outputs that have no donor.
  std::set<Fit> output_sizes_;
  std::vector<Finding> findings_;
};

}  // namespace

std::vector<Finding> FindDonations(
    const BufferTable& table,
    absl::FunctionRef<int64_t(std::vector<Alias>)> saving_of) {
  const Plan& plan = table.plan();
  // XLA pairs sharded donors with outputs only as it partitions, so what looks
  // free to donate before that may be donated already.
  if (plan.is_estimate() && plan.module().has_shardings) return {};
  return Donations(table).Find(saving_of);
}

}  // namespace xla_lite
