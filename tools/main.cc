#include <climits>

#include "tools/command_line.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

int main(int argc, char** argv) {
#ifdef __GLIBC__
  // Each stage frees large arrays just before the next needs as much. Handing
  // them back to the system and faulting them in again costs a tenth of a run.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, INT_MAX);
#endif
  return xla_lite::Main(argc, argv);
}
