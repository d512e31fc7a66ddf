#include "xla_lite/io/load.h"

#include <zlib.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "xla_lite/io/dump/dump_folder.h"
#include "xla_lite/io/file.h"
#include "xla_lite/ir/limits.h"

namespace xla_lite {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

constexpr char kText[] = "main { p = f32[4] parameter(0) }";
constexpr char kPlan[] = R"(BufferAssignment:
allocation 0: size 16, parameter 0, shape |f32[4]| at ShapeIndex {}:
 value: <0 p @0> (size=16,offset=0): f32[4]{0})";

class LoadTest : public testing::Test {
 protected:
  LoadTest() {
    fs::remove_all(folder_);
    fs::create_directories(folder_);
  }

  std::string Write(const std::string& name, const std::string& bytes = kText) {
    std::ofstream(folder_ / name, std::ios::binary) << bytes;
    return folder_ / name;
  }

  std::string AppendGzip(const std::string& name, const std::string& bytes) {
    gzFile file = gzopen((folder_ / name).c_str(), "ab");
    gzwrite(file, bytes.data(), bytes.size());
    gzclose(file);
    return folder_ / name;
  }

  static std::string Error(const std::string& path) {
    return std::string(LoadProgram(path).status().message());
  }

  std::vector<std::string> Listed() {
    std::vector<std::string> files;
    for (const auto modules = ListModules(folder_);
         const auto& module : modules.value()) {
      files.push_back(
          module.name + " " +
          fs::path(module.path).filename().string().substr(module.name.size()));
    }
    return files;
  }

  const fs::path folder_ =
      fs::path(testing::TempDir()) /
      testing::UnitTest::GetInstance()->current_test_info()->name();
};

TEST_F(LoadTest, ReadsGzipOfSeveralMembersAndRefusesACutOne) {
  const std::string text = kText + std::string(100'000, ' ');
  AppendGzip("a.gz", text.substr(0, 10));
  AppendGzip("a.gz", text.substr(10));
  const std::string packed = ReadFile(AppendGzip("a.gz", "\n")).value();
  EXPECT_EQ(Decompress(packed).value(), text + "\n");
  EXPECT_THAT(Error(Write("cut.gz", packed.substr(0, packed.size() - 30))),
              HasSubstr("cut.gz: the gzip data is truncated"));
}

TEST_F(LoadTest, NamesTheFileAndTheCause) {
  EXPECT_THAT(Error(folder_ / "none"), HasSubstr("none: No such file"));
  EXPECT_THAT(Error(folder_), HasSubstr("Is a directory"));
  EXPECT_THAT(Error(Write("a", "")), HasSubstr("a: the file is empty"));
  EXPECT_THAT(Error(Write("a", "\nmain {")), HasSubstr("a: line 2, column 7"));
  EXPECT_THAT(Error(Write("a", "\x89PNG\x1A")), HasSubstr("not HLO"));
  EXPECT_THAT(Error(Write("a", {"\xFF\xFEm\0", 4})), HasSubstr("UTF-16"));
  EXPECT_THAT(Error(Write("a", "module @jit_f { func.func public @main")),
              HasSubstr("StableHLO"));
  fs::resize_file(folder_ / "a", kMaxFileBytes + 1);
  EXPECT_THAT(Error(folder_ / "a"), HasSubstr("limit of 1 GiB"));
  fs::remove(folder_ / "a");
}

TEST_F(LoadTest, ReadsThePlanBesideATextDump) {
  const std::string path = Write("m.cpu_after_optimizations.txt");
  EXPECT_FALSE(LoadProgram(path)->assignment);
  AppendGzip("m.cpu_after_optimizations-buffer-assignment.txt.gz", kPlan);
  EXPECT_EQ(
      LoadProgram(path)->assignment.value_or(Assignment()).placements.size(),
      1);
  Write("m.cpu_after_optimizations-buffer-assignment.txt", "allocation x");
  EXPECT_THAT(Error(path), HasSubstr("-buffer-assignment.txt: line 1"));
}

std::string Value(const std::string& position,
                  const char* shape = "(s8[4], s8[4])") {
  return absl::StrCat(" value: <0 ", position,
                      " @0> (size=4,offset=0): ", shape);
}

TEST_F(LoadTest, ThePlanDecidesWhetherACollectiveIsShorthand) {
  const std::string path = Write(
      "m.txt",
      "s = ((s8[1], s8[1]), (s8[4], s8[4])) all-gather-start(s8[1] a, a)");
  const auto opcode_with = [&](const std::string& results) {
    Write("m-buffer-assignment.txt",
          absl::StrCat("allocation 0: size 16:", Value("a", "s8[1]"),
                       Value("s{}"), Value("s{0}"), results));
    return LoadProgram(path).value().module->instructions().back().opcode;
  };
  EXPECT_EQ(opcode_with(Value("s{1}") + Value("s{1,0}", "s8[4]") +
                        Value("s{1,1}", "s8[4]")),
            Opcode::kAllGatherStart);
  EXPECT_EQ(
      opcode_with(Value("all-gather.7{}") + Value("all-gather.7{0}", "s8[4]") +
                  Value("all-gather.7{1}", "s8[4]")),
      Opcode::kAsyncStart);
}

TEST_F(LoadTest, NamesTheFileToUseInstead) {
  const std::string stem = "module_0001.jit_f.cpu_after_optimizations";
  EXPECT_THAT(Error(Write(stem + "-buffer-assignment.txt", kPlan)),
              HasSubstr("ends in after_optimizations.txt"));
  const std::string right = Write(stem + ".txt");
  for (const std::string& name :
       {stem + "-buffer-assignment.txt", stem + "-memory-usage-report.pb",
        std::string("module_0001.jit_f.debug_options")}) {
    EXPECT_THAT(Error(Write(name, "other")), HasSubstr("use " + right));
  }
}

TEST_F(LoadTest, ListsEachModulesLastStage) {
  for (const char* name : {
           "module_0001.f.before_optimizations.hlo.pb",
           "module_0001.f.after_spmd_partitioner.hlo.pb",
           "module_0001.f.sm_9.0a_gpu_after_optimizations.txt",
           "module_0001.f.sm_9.0a_gpu_after_optimizations.hlo.pb.gz",
           "module_0001.f.gpu_after_optimizations-memory-usage-report.pb",
           "module_0001.f.thunk_sequence.txt",
           "module_0002.f.before_optimizations.txt",
           "module_0002.f.0009.layout.after_cse.before_dce.txt",
           "module_0002.f.0010.fusion.after_dce.before_end.txt",
           "module_0003.before_optimizations.txt",
           "mine.hlo",
           "notes.txt",
       }) {
    Write(name);
  }
  fs::create_directory(folder_ / "module_0001.f");
  EXPECT_THAT(Listed(),
              testing::ElementsAre(
                  "mine .hlo",
                  "module_0001.f .sm_9.0a_gpu_after_optimizations.hlo.pb.gz",
                  "module_0002.f .0010.fusion.after_dce.before_end.txt",
                  "module_0003 .before_optimizations.txt"));
}

TEST_F(LoadTest, FindsOneModuleUnderEveryNameThatXlaGivesIt) {
  for (const char* name : {
           "module_0001.jit_a.cl_123456.before_optimizations.txt",
           "module_0001.jit_a.cl_123456.after_codegen.txt",
           ("module_0001.jit_a.cl_123456.after_optimizations_before_buffer_"
            "assignment.txt"),
           "module_0002.jit_b.after_codegen.txt",
           "module_0002.jit_b.after_codegen-buffer-assignment.txt",
           "module_0002.jit_b.after_optimizations.txt",
           "module_0003.jit_c.cpu_after_optimizations.hlo.pb.xz",
           "module_0003.jit_c.snapshot.41.pb",
           "module_0003.jit_c.unoptimized_snapshot.41.pb",
           "module_0003.jit_c.execution_0000.hlo_unoptimized_snapshot.pb",
           "module_0003.jit_c.unheard_of_stage.hlo.pb",
           "1700000009.module_0003.jit_c.execution_0001.hlo_snapshot.pb",
           "module_jit_c.execution_0002.hlo_snapshot.pb",
           "module_0004.d.1234.0003.copy-insertion.after_adding_copies.txt",
           "module_0004.d.1234.9999.after_layout.after_cse.before_dce.txt",
           "module_0004.d.1234.10000.sm_9.0.after_cse.v2.before_dce.txt",
           "module_0004.d.1234.after_spmd_partitioner.txt",
           "module_0005.jit_e.before_optimizations.txt",
           "module_0005.0001.pipeline.after_a.before_b.txt",
           "module_0005.sm_9.0a_gpu_after_optimizations.txt",
           "1700000001.module_0006.jit_f.before_optimizations.txt",
           "1700000001.module_0006.jit_f.gfx942_gpu_after_optimizations.txt",
           "module_0007.jit_g.snapshot.7.pb",
           "module_0007.jit_g.snapshot.8.pb",
           "module_0007.metadata.textproto",
       }) {
    Write(name);
  }
  const std::vector<DumpedModule> modules = ListModules(folder_).value();
  const auto file_of = [&](const char* function) {
    return fs::path(SelectModule(modules, function).value().path).filename();
  };
  EXPECT_EQ(modules.size(), 7);
  EXPECT_EQ(file_of("a"), "module_0001.jit_a.cl_123456.after_codegen.txt");
  EXPECT_EQ(file_of("b"), "module_0002.jit_b.after_codegen.txt");
  EXPECT_EQ(file_of("c"),
            "module_0003.jit_c.cpu_after_optimizations.hlo.pb.xz");
  EXPECT_EQ(file_of("d.1234"),
            "module_0004.d.1234.10000.sm_9.0.after_cse.v2.before_dce.txt");
  EXPECT_EQ(file_of("e"), "module_0005.sm_9.0a_gpu_after_optimizations.txt");
  EXPECT_EQ(file_of("module_0006.jit_f"),
            "1700000001.module_0006.jit_f.gfx942_gpu_after_optimizations.txt");
  EXPECT_EQ(file_of("g"), "module_0007.jit_g.snapshot.8.pb");
  EXPECT_FALSE(LoadProgram(folder_ / file_of("a"))->is_unoptimized);
}

TEST_F(LoadTest, ListsPlainFilesOutsideADump) {
  EXPECT_THAT(ListModules(folder_).status().message(), HasSubstr("holds no"));
  for (const char* name :
       {"a.txt", "a-buffer-assignment.txt", "b.txt", "b.pb", "c.py"}) {
    Write(name);
  }
  EXPECT_THAT(Listed(), testing::ElementsAre("a .txt", "b .pb"));
}

TEST(SelectModuleTest, TakesANameOrANumber) {
  const std::vector<DumpedModule> modules = {
      {"module_0001.f", "a"}, {"module_0002.f", "b"}, {"module_0003.g", "c"}};
  for (const char* wanted : {"module_0003.g", "module_0003", "g", "3"}) {
    EXPECT_EQ(SelectModule(modules, wanted)->path, "c");
  }
  EXPECT_EQ(SelectModule({{"module_1.jit_f", "a"}}, "f")->path, "a");
  EXPECT_EQ(
      SelectModule({{"module_1.jit_f", "a"}, {"module_2.f", "b"}}, "f")->path,
      "b");
  EXPECT_THAT(SelectModule(modules, "f").status().message(),
              HasSubstr("among module_0001.f, module_0002.f"));
  EXPECT_THAT(SelectModule(modules, "h").status().message(),
              HasSubstr("no module is named h"));
}

TEST(ParseProgramTest, TellsTheBackend) {
  const auto backend = [](absl::string_view rest,
                          const std::string& name = "") {
    return ParseProgram(absl::StrCat("a = f32[8]", rest), name)->backend;
  };
  const std::string cublas =
      R"( custom-call(), custom_call_target="__cublas$gemm")";
  const std::string cpu_config =
      R"(, backend_config={"a":1,"outer_dimension_partitions":[]})";
  EXPECT_EQ(backend(" iota()"), Backend::kUnknown);
  EXPECT_EQ(backend(" iota()", "gpu_after_optimizations/f.txt"),
            Backend::kUnknown);
  EXPECT_EQ(backend(" iota()", "m.gfx90a_gpu_after_optimizations.txt"),
            Backend::kGpu);
  EXPECT_EQ(backend(cublas), Backend::kGpu);
  EXPECT_EQ(backend(" iota()" + cpu_config), Backend::kCpu);
  EXPECT_EQ(backend("{0:T(128)} iota()"), Backend::kTpu);
  EXPECT_EQ(backend(cublas + cpu_config), Backend::kUnknown);
}

TEST(ParseProgramTest, TellsWhetherXlaHasYetToOptimize) {
  const auto is_unoptimized = [](const std::string& text, const char* name) {
    return ParseProgram(text, name)->is_unoptimized;
  };
  const std::string fused = "f = f32[] fusion(), calls={ c = f32[] iota() }";
  EXPECT_TRUE(is_unoptimized(kText, "a.hlo"));
  EXPECT_FALSE(is_unoptimized(kText, "m.cpu_after_optimizations.txt"));
  EXPECT_FALSE(is_unoptimized(
      absl::StrCat("HloModule m, is_scheduled=true ", kText), "a.hlo"));
  EXPECT_FALSE(is_unoptimized(fused, "a.hlo"));
  EXPECT_TRUE(is_unoptimized(fused, "m.before_optimizations.txt"));
  EXPECT_TRUE(
      is_unoptimized(fused, "module_0001.f.0003.p.after_a.before_b.txt"));
}

}  // namespace
}  // namespace xla_lite
