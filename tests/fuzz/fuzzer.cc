#include <cstdint>
#include <string>

#include "tests/fuzz/exercise.h"
#include "tests/fuzz/swap_word.h"
#include "xla_lite/base/status.h"

#ifdef FUZZ_PROTO
constexpr auto kForm = xla_lite::Form::kProto;
#else
constexpr auto kForm = xla_lite::Form::kText;
#endif

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const absl::Status status =
      xla_lite::Exercise({data, data + size}, kForm).status();
  XLA_LITE_CHECK(status.ok(), status.ToString().c_str());
  return 0;
}

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size,
                                          size_t room, unsigned seed) {
  if (kForm != xla_lite::Form::kText || seed % 2 == 0) {
    return LLVMFuzzerMutate(data, size, room);
  }
  char* text = reinterpret_cast<char*>(data);
  return xla_lite::SwapWord({text, size}, seed).copy(text, room);
}
