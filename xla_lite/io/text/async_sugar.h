// "X-start", "X-update" and "X-done" are short for async-start, async-update
// and async-done around a computation that holds one X.
#ifndef XLA_LITE_IO_TEXT_ASYNC_SUGAR_H_
#define XLA_LITE_IO_TEXT_ASYNC_SUGAR_H_

#include "xla_lite/io/text/attributes.h"

namespace xla_lite::text {

struct SpelledOpcode {
  Opcode opcode = Opcode::kUnknown;
  bool starts_async = false;  // Whether `opcode` is the X of an "X-start".
};

SpelledOpcode ReadOpcode(absl::string_view spelling);

// Newer releases print the shorthand for collectives too, under the names of
// the native starts and dones. Tells them apart once the operands are known.
SpelledOpcode Reconsider(const Source& in, SpelledOpcode spelled,
                         const Draft& draft);

// Adds the computation that an "X-start" implies, and turns `draft` from the X
// into the async-start that calls it.
void WrapInAsyncStart(Source& in, const char* mark, Draft& draft);

// If `step`, an async-update or async-done, binds operands or the result of an
// "X-start", gives that start a computation that has them.
void BindLate(Source& in, const char* mark, InstructionId step);

}  // namespace xla_lite::text

#endif  // XLA_LITE_IO_TEXT_ASYNC_SUGAR_H_
