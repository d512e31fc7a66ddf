// Holds the scheduler and its floor against every order of small modules.
#include <algorithm>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "tests/plan/planned.h"

namespace xla_lite {
namespace {

// Modules with loops, branches, calls, updates in place and donation.
class Generator {
 public:
  explicit Generator(uint32_t seed) : random_(seed) {}

  std::string Generate() {
    const int size = Size();
    const bool donates = Below(2) == 0;
    Computation(size, size, 3 + Below(3), 1);
    return absl::StrCat("HloModule m",
                        donates ? ", input_output_alias={ {}: (0, {}) }" : "",
                        "\n", text_);
  }

 private:
  struct Array {
    std::string name;
    int size;
  };

  int Below(size_t bound) { return static_cast<int>(random_() % bound); }
  int Size() { return 4 << Below(3); }

  std::string Computation(int in, int out, int steps, int depth) {
    std::vector<Array> arrays = {{"p", in}};
    std::string body = absl::StrCat("p = f32[", in, "] parameter(0)\n");
    for (int i = 0; i < steps; ++i) {
      const Array a = arrays[Below(arrays.size())];
      const Array b = arrays[Below(arrays.size())];
      Array result = {absl::StrCat("v", i), a.size};
      const std::string operation = Operation(a, b, depth, result.size);
      absl::StrAppend(&body, result.name, " = f32[", result.size, "] ",
                      operation, "\n");
      arrays.push_back(result);
    }
    const Array& last = arrays.back();
    const std::string& other = arrays[Below(arrays.size())].name;
    if (last.size != out || Below(2) == 0) {
      absl::StrAppend(&body, "r = f32[", out, "] custom-call(", last.name, ", ",
                      other, ")\n");
    }
    return Define(body);
  }

  std::string Operation(const Array& a, const Array& b, int depth, int& size) {
    const auto nested = [&](int in) {
      return Computation(in, size, 1 + Below(3), depth - 1);
    };
    switch (Below(depth > 0 ? 9 : 6)) {
      case 0:
        return absl::StrCat("add(", a.name, ", ",
                            a.size == b.size ? b.name : a.name, ")");
      case 1:
        return absl::StrCat("bitcast(", a.name, ")");
      case 2:
        return absl::StrCat("custom-call(", a.name, ", ", b.name,
                            "), output_to_operand_aliasing={{}: (0, {})}");
      case 6: {
        const std::string condition = Define(absl::StrCat(
            "p = f32[", size, "] parameter(0)\n go = pred[] custom-call(p)\n"));
        return absl::StrCat("while(", a.name, "), condition=", condition,
                            ", body=", nested(size));
      }
      case 7: {
        const std::string first = nested(a.size);
        return absl::StrCat("conditional(p, ", a.name, ", ", b.name,
                            "), branch_computations={", first, ", ",
                            nested(b.size), "}");
      }
      case 8:
        size = Size();
        return absl::StrCat("call(", a.name, "), to_apply=", nested(a.size));
      default:
        size = Size();
        return absl::StrCat("custom-call(", a.name, ", ", b.name, ")");
    }
  }

  std::string Define(const std::string& body) {
    std::string name = absl::StrCat("c", count_++);
    absl::StrAppend(&text_, name, " {\n", body, "}\n");
    return name;
  }

  std::mt19937 random_;
  std::string text_;
  int count_ = 0;
};

using Sequence = std::vector<InstructionId>;

// Stops once there are more than `limit`.
void AllOrders(const Module& module, ComputationId computation, size_t limit,
               Sequence& prefix, std::vector<Sequence>& orders) {
  const auto members = module[computation].instructions;
  if (prefix.size() == members.size()) orders.push_back(prefix);
  const auto has_run = [&](InstructionId id) {
    return std::find(prefix.begin(), prefix.end(), id) != prefix.end();
  };
  for (InstructionId id : members) {
    const auto operands = module[id].operands;
    if (orders.size() > limit || has_run(id) ||
        !std::all_of(operands.begin(), operands.end(), has_run)) {
      continue;
    }
    prefix.push_back(id);
    AllOrders(module, computation, limit, prefix, orders);
    prefix.pop_back();
  }
}

// Empty if there are more than `limit`.
std::vector<Schedule> AllSchedules(const Module& module, size_t limit) {
  std::vector<Schedule> schedules = {Schedule(module.computations().size())};
  for (ComputationId id : module.computations().ids()) {
    Sequence prefix;
    std::vector<Sequence> orders;
    AllOrders(module, id, limit, prefix, orders);
    if (schedules.size() * orders.size() > limit) return {};
    std::vector<Schedule> longer;
    for (const Schedule& schedule : schedules) {
      for (const Sequence& order : orders) {
        longer.emplace_back(schedule)[id] = order;
      }
    }
    schedules = std::move(longer);
  }
  return schedules;
}

TEST(FloorProperty, NoOrderBeatsTheFloor) {
  constexpr uint32_t kSeeds = 120;
  constexpr size_t kMostOrders = 60;
  int tried = 0;
  int tight = 0;
  int optimal = 0;
  int order_matters = 0;
  for (uint32_t seed = 0; seed < kSeeds; ++seed) {
    const std::string text = Generator(seed).Generate();
    SCOPED_TRACE(text);
    Options options = On(Backend::kCpu);
    options.target.alignment = [](Color) { return 1; };
    const Planned plan(MakePlan(*ParseHloText(text), options));
    // The module with its copies, which `plan` keeps alive.
    Program program;
    program.module = {std::shared_ptr<void>(), &plan->module()};
    int64_t best = plan->bytes().temp;
    int64_t worst = 0;
    const auto schedules = AllSchedules(plan->module(), kMostOrders);
    for (const Schedule& schedule : schedules) {
      options.schedule = schedule;
      const Planned other(MakePlan(program, options));
      if (other->repairs().copies > 0) continue;  // The order is unsafe.
      ASSERT_LE(plan->floor().any_order.value(), other->floor().this_order);
      ASSERT_LE(other->floor().this_order, other->bytes().temp);
      best = std::min(best, other->bytes().temp);
      worst = std::max(worst, other->bytes().temp);
    }
    if (schedules.empty()) continue;
    ++tried;
    tight += plan->floor().any_order == best;
    optimal += plan->bytes().temp == best;
    order_matters += worst > best;
  }
  EXPECT_GT(tried, kSeeds / 2);
  EXPECT_GT(order_matters, tried / 8);
  EXPECT_GT(tight, tried / 2);
  EXPECT_GT(optimal, tried * 9 / 10);
}

TEST(FloorProperty, ThePlanIsTheSameAtAnyThreadCount) {
  // Large and tangled enough for the search to use its threads.
  std::mt19937 random(1);
  std::string text = "main { v0 = f32[1] parameter(0)\n";
  for (int i = 1; i < 150; ++i) {
    absl::StrAppend(&text, "v", i, " = f32[", 16 + random() % 999, "]");
    absl::StrAppend(&text, " custom-call(v", random() % i);
    absl::StrAppend(&text, ", v", random() % i, ")\n");
  }
  Options options = On(Backend::kCpu, Scheduling::kMinimize);
  options.effort = 2;
  options.threads = 1;
  const Planned alone(text + "}", options);
  options.threads = 4;
  const Planned together(text + "}", options);
  EXPECT_TRUE(alone->schedule() == together->schedule());
  EXPECT_EQ(alone->floor().any_order, together->floor().any_order);
  EXPECT_LT(alone->bytes().temp, Planned(text + "}")->bytes().temp);
}

}  // namespace
}  // namespace xla_lite
