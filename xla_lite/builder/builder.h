// Builds a module from calls that return their results.
//
// The first error sticks: later calls do nothing, and Build() returns it. So a
// graph is written as plain expressions and checked once.
#ifndef XLA_LITE_BUILDER_BUILDER_H_
#define XLA_LITE_BUILDER_BUILDER_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "xla_lite/base/status.h"
#include "xla_lite/builder/shape_inference.h"
#include "xla_lite/ir/module.h"

namespace xla_lite {

inline Shape F32(Dimensions dimensions = {}) {
  return Shape::Array(ElementType::kF32, std::move(dimensions));
}

// The result of a call to a Builder, for use in that builder and function.
class Value {
 public:
  Value() = default;

  // The instruction, by which a plan knows it. For a splat, the one element.
  InstructionId id() const { return id_; }
  operator InstructionId() const { return id_; }  // NOLINT: meant to be.

 private:
  friend class Builder;

  InstructionId id_;
  ShapeId shape_;  // The instruction's, unless this is a splat.
  const void* scope_ = nullptr;
};

using Values = absl::Span<const Value>;

struct GemmOptions {
  bool transpose_a = false;
  bool transpose_b = false;
  std::optional<Value> accumulator;  // Added to the product.
};

struct CustomCallOptions {
  std::vector<Alias> aliases;  // Results that update an operand in place.
  bool has_side_effect = false;
};

// What Builder::Op() takes beside operands.
struct OpOptions {
  std::optional<Shape> shape;  // Inferred if left out.
  Attributes attributes;
  std::vector<ComputationId> callees;  // From Builder::Function().
};

class Builder {
 public:
  // Builds the result of a nested computation from its parameter.
  using Body = absl::FunctionRef<Value(Value)>;

  explicit Builder(std::string name = "module");
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  // The module, scheduled in the order of the calls.
  absl::StatusOr<Module> Build(Value root) &&;

  const absl::Status& status() const { return status_; }
  // The empty tuple after an error.
  Shape ShapeOf(Value value) const;

  // The module's parameters are numbered in the order of these calls.
  Value Parameter(const Shape& shape, absl::string_view name = "");
  // Lets the output at `output_index` take the place of a parameter.
  void Donate(Value parameter, ShapeIndex output_index = {},
              ShapeIndex parameter_index = {});

  // Copies `size` bytes, which must be those of the whole array.
  Value Constant(const Shape& shape, const void* data, size_t size);
  template <typename T>
  Value Constant(T scalar) {
    return Constant(Shape::Array(TypeOf<T>(), {}), &scalar, sizeof(T));
  }
  template <typename T>
  Value Constant(const std::vector<T>& elements, Dimensions dimensions) {
    return Constant(Shape::Array(TypeOf<T>(), std::move(dimensions)),
                    elements.data(), elements.size() * sizeof(T));
  }

  // One element that stands for a whole array. Elementwise operations read it
  // as it is; any other use gets a broadcast of it, which takes memory.
  Value Splat(Value element, const Shape& shape);
  template <typename T>
  Value Splat(T element, const Shape& shape) {
    return Splat(Constant(element), shape);
  }

  // An operand of one element stands for any shape.
  Value Add(Value a, Value b) { return Op(Opcode::kAdd, {a, b}); }
  Value Subtract(Value a, Value b) { return Op(Opcode::kSubtract, {a, b}); }
  Value Multiply(Value a, Value b) { return Op(Opcode::kMultiply, {a, b}); }
  Value Divide(Value a, Value b) { return Op(Opcode::kDivide, {a, b}); }
  Value Maximum(Value a, Value b) { return Op(Opcode::kMaximum, {a, b}); }
  Value Minimum(Value a, Value b) { return Op(Opcode::kMinimum, {a, b}); }
  // No plan depends on the direction, so a module holds none.
  Value Compare(Value a, Value b) { return Op(Opcode::kCompare, {a, b}); }
  Value Negate(Value a) { return Op(Opcode::kNegate, {a}); }
  Value Exp(Value a) { return Op(Opcode::kExponential, {a}); }
  Value Log(Value a) { return Op(Opcode::kLog, {a}); }
  Value Sqrt(Value a) { return Op(Opcode::kSqrt, {a}); }
  Value Tanh(Value a) { return Op(Opcode::kTanh, {a}); }
  Value Select(Value predicate, Value on_true, Value on_false) {
    return Op(Opcode::kSelect, {predicate, on_true, on_false});
  }
  Value Convert(Value a, ElementType type);

  // The product of two matrices, or of two stacks of them.
  Value Gemm(Value a, Value b, const GemmOptions& options = {});
  // Folds `dimensions` away with a binary opcode, such as kAdd.
  Value Reduce(Value a, Value initial, Dimensions dimensions, Opcode reducer);

  // Keeps the operand's buffer if the layout is row-major, or there is one
  // element: f32[], f32[1] and f32[1,1] are the same bytes.
  Value Reshape(Value a, Dimensions dimensions);
  // Repeats `a` along new leading dimensions of these sizes.
  Value Broadcast(Value a, Dimensions leading);
  Value Transpose(Value a, Dimensions permutation);
  Value Slice(Value a, std::vector<Range> ranges);
  Value Pad(Value a, Value filler, std::vector<Padding> padding);
  Value Concatenate(Values parts, int64_t dimension);
  Value DynamicSlice(Value a, Values starts, Dimensions sizes);
  Value DynamicUpdateSlice(Value a, Value update, Values starts);
  Value Copy(Value a) { return Op(Opcode::kCopy, {a}); }

  Value Tuple(Values elements) { return Op(Opcode::kTuple, elements); }
  Value GetTupleElement(Value tuple, int64_t index);

  // A nested computation sees only its parameter: pass the rest in a tuple.
  Value While(Value initial, Body condition, Body body);
  Value Conditional(Value predicate, Value true_operand, Body on_true,
                    Value false_operand, Body on_false);
  // Runs one of `branches` on its operand, chosen by an s32.
  Value Switch(Value index, Values operands, absl::Span<const Body> branches);
  Value Call(ComputationId function, Values arguments);
  ComputationId Function(absl::Span<const Shape> parameters,
                         absl::FunctionRef<Value(Values)> body);

  Value CustomCall(absl::string_view target, Values operands,
                   const Shape& shape, CustomCallOptions options = {});

  // Any opcode but parameter and constant.
  Value Op(Opcode opcode, Values operands);
  Value Op(Opcode opcode, Values operands, const OpOptions& options);

 private:
  // A computation under construction.
  struct Scope {
    const void* token = nullptr;  // Never the same for two scopes.
    std::vector<InstructionId> instructions;
    int32_t parameters = 0;
  };

  template <typename T>
  static constexpr ElementType TypeOf() {
    static_assert(kElementTypeOf<T>.has_value(), "no such element type");
    return *kElementTypeOf<T>;
  }

  template <typename... Parts>
  Value Fail(const Parts&... parts) {
    status_.Update(Invalid(parts...));
    return {};
  }
  // Whether there is no error so far, and each may be used here.
  bool Usable(Values values);
  const Shape& shape(Value value) const { return module_[value.shape_]; }
  bool IsSplat(Value value) const {
    return value.shape_ != module_[value.id_].shape;
  }
  ShapeId Intern(const Shape& shape);
  // The instruction that holds all of the value's elements.
  InstructionId Materialize(Value value);

  // Adds an instruction whose fields are all set, but for perhaps its name.
  Value Emit(Instruction instruction);
  Value Apply(Instruction instruction, Values operands);
  const InstructionDetails* DetailsOf(Opcode opcode, ShapeId shape,
                                      const OpOptions& options);
  ShapeId Infer(Opcode opcode, Values operands, const OpOptions& options);
  Value Elementwise(Opcode opcode, Values operands, ShapeId shape);
  Value NewParameter(ShapeId shape, absl::string_view name);
  // Checks what a callee takes or yields, layouts aside.
  bool Match(absl::string_view what, const Shape& got, const Shape& wanted);
  bool CheckCall(const Instruction& caller);
  absl::Status CheckDonations() const;

  void OpenScope();
  ComputationId CloseScope(absl::string_view name, Value root);
  ComputationId Nested(Value operand, Body body);
  absl::string_view NewName(absl::string_view stem, size_t number);

  Module module_;
  absl::flat_hash_map<Opcode, const InstructionDetails*> last_details_;
  absl::Status status_;
  std::vector<Scope> scopes_;
  absl::flat_hash_map<std::pair<InstructionId, ShapeId>, InstructionId>
      broadcasts_;
};

}  // namespace xla_lite

#endif  // XLA_LITE_BUILDER_BUILDER_H_
