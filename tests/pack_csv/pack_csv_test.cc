#include "xla_lite/pack_csv/pack_csv.h"

#include <string>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace xla_lite::pack {
namespace {

using ::testing::ElementsAre;

// The text as it is written back, or the error.
std::string Rewritten(absl::string_view text) {
  const absl::StatusOr<Table> table = ReadCsv(text);
  if (!table.ok()) return std::string(table.status().message());
  return WriteCsv(table->problem, table->names);
}

TEST(CsvTest, ReadsEverySpellingAlike) {
  const std::string clean = "id,lower,upper,size\na,0,3,1024\nb,-2,9,8\n";
  for (const char* text : {
           "size,upper,id,lower\n1024,3,a,0\n8,9,b,-2",
           "buffer,start,end,size\na,0,2,1024\nb,-2,8,8\n",
           "buffer_id,begin,upper,size\na,0,3,1024\nb,-2,9,8\n",
           "\ufeffID, Lower "
           ",Upper,SIZE\r\na,0,3,1024\r\n\r\nb,-2,9,8\r\n,,,\r\n",
           "id,lower,upper,size\ra,0,3,1024\rb,-2,9,8\r",
           "sep=;\nid;lower;upper;size\na;0;3,00;1.024\nb;-2;9;8\n",
           "\"id\"\t\"lower\"\t\"upper\"\t\"size\"\na\t0\t3\t1 "
           "024\nb\t-2\t9\t8\n",
           "Size,,,\n\nid,lower,upper,size,\na,0,3.0,\"1,024\",\nb,-2.00,9,8,"
           "\n",
           "id,lower,upper,size,alignment,hint,gaps,offset\n"
           "a,0,3,1024,,-1,,\nb,-2,9,8\n",
       }) {
    EXPECT_EQ(Rewritten(text), clean) << text;
  }
}

TEST(CsvTest, ReadsOptionalColumns) {
  const Table table = *ReadCsv(
      "id,start,end,size,alignment,hint,gaps,offset,note\n"
      "a,0,9,16,4,8,6-7@2:5 2-3,12,x\n");
  const Item& item = table.problem.items[0];
  EXPECT_EQ(item.alignment, 4);
  EXPECT_EQ(item.hint, 8);
  EXPECT_EQ(item.fixed_offset, 12);
  ASSERT_EQ(item.lifetime.size(), 3);
  EXPECT_EQ(item.lifetime[1].lower, 4);
  EXPECT_EQ(item.lifetime[1].upper, 6);
  EXPECT_THAT(table.ignored_columns, ElementsAre("note"));
  EXPECT_EQ(WriteCsv(table.problem, table.names),
            "id,lower,upper,size,alignment,hint,gaps,offset\n"
            "a,0,10,16,4,8,2-4 6-8@2:5,12\n");
}

TEST(CsvTest, WritesOffsets) {
  const Table table = *ReadCsv("id,lower,upper,size\na,0,1,4\n");
  EXPECT_EQ(WriteCsv(table.problem, table.names, {{Location::kHeap, 64}}),
            "id,lower,upper,size,offset\na,0,1,4,64\n");
}

TEST(CsvTest, NamesStayText) {
  const std::vector<std::string> names = {"=1+1", "'=x", "a,\"b\"\nc", "'q"};
  Problem problem;
  problem.items.resize(names.size(), {{{-4, -3}, {-1, 1}}, 1});
  const std::string text = WriteCsv(problem, names);
  EXPECT_THAT(text, testing::HasSubstr("\n'=1+1,-4,1,1,'-3--1\n"));
  EXPECT_EQ(ReadCsv(text)->names, names);
  EXPECT_EQ(Rewritten(text), text);
}

TEST(CsvTest, NamesTheLineAndCauseOfABadRow) {
  const std::pair<const char*, const char*> cases[] = {
      {"b,0,1", "size is missing"},
      {",0,1,1", "id is missing"},
      {"b,0,1,1,,,,9", "the row has 8 cells and the header 7"},
      {"b,x\x1b,1,1", "lower \"x\\x1b\" is not a whole number in plain digits"},
      {"b,0,1,1.5", "size \"1.5\" is not a whole number in plain digits"},
      {"b,0,1,1.000", "size \"1.000\" is not a whole number in plain digits"},
      {"b,0,1,1.05E+06",
       "size \"1.05E+06\" may have been rounded by a spreadsheet; save it with "
       "all "
       "digits"},
      {"b,0,99999999999999999999,1",
       "upper \"99999999999999999999\" is too large"},
      {"b,0,1,-1", "size \"-1\" is negative"},
      {"b,5,4,1", "upper \"4\" is before lower 5"},
      {"b,0,1,1,0", "alignment \"0\" is not positive"},
      {"b,0,1,1,4,6", "offset \"6\" is not a multiple of the alignment 4"},
      {"b,0,9,1,,,5-Mar", "the gap \"5-Mar\" is neither lo-hi nor lo-hi@a:b"},
      {"b,0,9,1,,,5-3", "the gap \"5-3\" ends before it starts"},
      {"b,0,9,1,,,5-10",
       "the gap \"5-10\" is not within the buffer's lifetime"},
      {"b,0,9,4,,,1-2@0:5",
       "the gap \"1-2@0:5\" keeps bytes that are not within the buffer's 4"},
      {"b,0,9,1,,,1-4 3-5", "two gaps overlap at 3"},
      {"a,0,1,1", "the id \"a\" is also on line 2"},
      {"\"b,0,1,1", "a quote is never closed"},
  };
  for (const auto& [row, cause] : cases) {
    EXPECT_EQ(Rewritten(std::string("id,lower,upper,size,alignment,offset,gaps"
                                    "\r\na,0,1,1\r\n\r\n") +
                        row),
              std::string("line 4: ") + cause);
  }
}

TEST(CsvTest, NamesTheCauseOfABadFile) {
  EXPECT_THAT(Rewritten("id,lower,upper,size\na,0,1,2\nb,0,1,3\nTotal,0,2,5"),
              testing::HasSubstr("line 4: the row is a total"));
  EXPECT_THAT(Rewritten(""), testing::HasSubstr("no header row"));
  EXPECT_EQ(Rewritten("id,lower,size\n"),
            "line 1: the header has no column \"upper\"");
  EXPECT_EQ(Rewritten("id,lower,upper,end,size\n"),
            "line 1: the columns \"upper\" and \"end\" mean the same");
  EXPECT_THAT(Rewritten(absl::string_view("\377\376i\0d\0", 6)),
              testing::HasSubstr("not UTF-8"));
}

}  // namespace
}  // namespace xla_lite::pack
