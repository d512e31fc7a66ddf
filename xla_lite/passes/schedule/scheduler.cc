#include "xla_lite/passes/schedule/scheduler.h"

#include <algorithm>

#include "xla_lite/passes/schedule/graph_builder.h"
#include "xla_lite/passes/schedule/search.h"
#include "xla_lite/target/memory_space.h"

namespace xla_lite {
namespace {

// A step is a look at one node. Large modules get fewer for each.
int64_t StepsPerNode(const SchedulerOptions& options, int64_t nodes) {
  if (options.effort == 0) return std::min<int64_t>(200, 300'000 / nodes);
  const int64_t usual = std::min<int64_t>(2000, 200'000'000 / nodes);
  return usual * options.effort / (options.is_first ? 1 : 3);
}

class Scheduler {
 public:
  Scheduler(const Analysis& analysis, const Target& target,
            const Buffers& buffers, const Schedule& schedule,
            const SchedulerOptions& options)
      : analysis_(analysis),
        target_(target),
        buffers_(buffers),
        given_(schedule),
        options_(options) {}

  Rescheduled Run() {
    const Module& module = *analysis_.module;
    const EffectConstraints effects = FindEffectConstraints(
        module, analysis_.calls, given_, options_.keeps_launches);
    const std::vector<Precedence> overwrites =
        FindOverwriteConstraints(analysis_);
    constraints_ = {given_.size(), [&](const auto& add) {
                      for (const auto* edges : {&effects.edges, &overwrites}) {
                        for (const Precedence& edge : *edges) {
                          add(module[edge.after].parent, edge);
                        }
                      }
                    }};
    Rescheduled result{.schedule = given_,
                       .keeps_effect_order = effects.orders_effects,
                       .keeps_async_windows = effects.has_async_windows};
    const Need device = Minimize(MemoryKind::kDevice, result.schedule);
    result.device_peak = device.peak;
    result.device_floor = device.floor;
    return result;
  }

 private:
  MemoryKind KindOf(const Buffer& buffer) const {
    return MemoryKindOf(target_.backend, buffer.color);
  }

  Weights Weigh(MemoryKind kind) const {
    const auto counts = [&](const Buffer& buffer) {
      return buffer.is_reusable() && KindOf(buffer) == kind;
    };
    int64_t ignored_size = 0;
    for (const Buffer& buffer : buffers_) {
      if (options_.weighing == Weighing::kLargeOnly && buffer.is_output &&
          counts(buffer)) {
        ignored_size = std::max(ignored_size, buffer.size);
      }
    }
    Weights weights(buffers_.size());
    for (BufferId id : buffers_.ids()) {
      const Buffer& buffer = buffers_[id];
      if (!counts(buffer) || buffer.size <= ignored_size) continue;
      const bool is_cheap =
          buffer.is_output && options_.weighing == Weighing::kOutputsCheap;
      weights[id] = is_cheap ? buffer.size / 16 + 1 : buffer.size;
    }
    return weights;
  }

  // Callees come first, since their peaks are part of their callers' graphs.
  // Returns the need for temp.
  Need Minimize(MemoryKind kind, Schedule& schedule) {
    const ComputationId entry = analysis_.module->entry;
    const Weights weights = Weigh(kind);
    int64_t output_bytes = 0;
    for (BufferId id : buffers_.ids()) {
      if (buffers_[id].is_output) output_bytes += weights[id];
    }
    GraphBuilder builder(analysis_, target_, buffers_, weights);
    const int64_t all_nodes = analysis_.timeline.end();
    const int64_t steps_per_node = StepsPerNode(options_, all_nodes);
    IdVector<ComputationId, Need> needs(given_.size());
    int64_t nodes_done = 0;
    for (ComputationId id : needs.ids()) {
      if (options_.stop.stop_requested()) break;
      if (analysis_.calls[id].context != Context::kSequential) continue;
      const MemoryGraph graph =
          builder.Build(given_[id], constraints_[id], needs);
      const auto report = [&](double fraction) {
        if (!options_.progress || kind != MemoryKind::kDevice) return;
        options_.progress(
            (static_cast<double>(nodes_done) + fraction * graph.size()) /
            static_cast<double>(all_nodes));
      };
      const SearchResult found =
          SearchOrder(graph,
                      {.effort = std::max(options_.effort, 1),
                       .threads = options_.threads,
                       .starts_nested = options_.starts_nested,
                       .free_bytes = id == entry ? output_bytes : 0,
                       .steps = steps_per_node * graph.size(),
                       .stop = options_.stop},
                      report);
      report(1);
      nodes_done += graph.size();
      needs[id] = {found.peak, found.floor};
      for (size_t i = 0; i < found.order.size(); ++i) {
        schedule[id][i] = given_[id][found.order[i].value()];
      }
    }
    return {std::max<int64_t>(needs[entry].peak - output_bytes, 0),
            std::max<int64_t>(needs[entry].floor - output_bytes, 0)};
  }

  const Analysis& analysis_;
  const Target& target_;
  const Buffers& buffers_;
  const Schedule& given_;
  const SchedulerOptions& options_;
  Groups<ComputationId, Precedence> constraints_;
};

}  // namespace

Rescheduled MinimizeMemory(const Analysis& analysis, const Target& target,
                           const Buffers& buffers, const Schedule& schedule,
                           const SchedulerOptions& options) {
  return Scheduler(analysis, target, buffers, schedule, options).Run();
}

}  // namespace xla_lite
