#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>
#include <utility>

#include "worker/data/limits.h"
#include "worker/data/test_folder.h"

namespace foxtail::worker {
namespace {

using std::string_view_literals::operator""sv;
using testing::AllOf;
using testing::HasSubstr;

std::string Show(std::string_view text, std::string_view name = "t.csv") {
  TestFolder data;
  data.Write(name, text);
  const std::string failure = data.Failure("t");
  return failure.empty() ? data.Show("t") : failure;
}

std::string Warnings(std::string_view text) {
  TestFolder data;
  data.Write("t.csv", text);
  return data.Warnings("t");
}

std::string Repeat(std::string_view text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

std::string Utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    const auto high = static_cast<char>(unit >> 8);
    const auto low = static_cast<char>(unit);
    bytes += {big_endian ? high : low, big_endian ? low : high};
  }
  return bytes;
}

constexpr std::string_view kClean = "id,town,price\n1,Köln,2.5\n2,\"a, b\",\n";
constexpr std::string_view kTable =
    "id BIGINT, town VARCHAR, price DOUBLE / 1|Köln|2.5 / 2|a, b|NULL";

TEST(Csv, ReadsCleanFilesInPlaceWithoutWarnings) {
  for (const std::string& text :
       {std::string(kClean), "\xEF\xBB\xBF" + std::string(kClean), Gzip(kClean),
        Gzip(kClean.substr(0, 20)) + Gzip(kClean.substr(20)),
        std::string("\xEF\xBB\xBF\"id\",\"town\",\"price\"\r\n1,Köln,2.5\r\n2,\"a, b\",\"\"\r\n"),
        std::string("id;town;price\n1;Köln;2,5\n\n2;a, b;\n\n"),
        std::string("id\ttown\tprice\n1\tKöln\t2.5\n2\ta, b\t"),
        std::string("id|town|price||\n1|Köln|2.5||\n2|a, b|||\n")}) {
    SCOPED_TRACE(text);
    TestFolder data;
    data.Write("t.csv", text);
    EXPECT_EQ(data.Show("t"), kTable);
    EXPECT_EQ(data.Warnings("t"), "");
    EXPECT_EQ(data.CountCachedFiles(), 0);
  }
}

TEST(Csv, ReadsUntidyFilesLikeTheCleanOne) {
  for (const std::string_view text : {
           "id,town,price\r1,Köln,2.5\r2,\"a, b\",\r",
           "id,town,price\r\n1,Köln,2.5\n2,\"a, b\",\r",
           "sep=;\nid;town;price\n1;Köln;2.5\n2;a, b;\n",
           "\n\nid,town,price\n,,\n1,Köln,2.5\n  \n2,\"a, b\",\n,,\n,,",
           "Prices\nid,town,price\n1,Köln,2.5\n2,\"a, b\",\n",
           "Prices, by town\nid;town;price\n1;Köln;2,5\n2;a, b;\n",
           "Prices,,\nExported,2024-01-31,\n,,\nid,town,price\n1,Köln,2.5\n2,\"a, b\",\n",
           "# one, two, three, four\n# five\nid,town,price\n1,Köln,2.5\n2,\"a, b\",\n",
           "id , town , price\n 1 , Köln , 2.5\n2, \"a, b\" , \n",
           "id,town,price\n1,Köln,2.5,,\n2,\"a, b\",,\n",
           "id,town,price,,\n1,Köln,2.5\n2,\"a, b\",\n",
           ",id,town,price\n,1,Köln,2.5\n,2,\"a, b\",\n",
           "id,town,price\n1,Köln,2.5\nid,town,price\n2,\"a, b\",\n",
           "id,town,price\n1,K\xF6ln,2.5\n2,\"a, b\",N/A\n",
       }) {
    EXPECT_EQ(Show(text), kTable) << text;
  }
  for (const bool big_endian : {false, true}) {
    EXPECT_EQ(Show(Utf16(u"\uFEFFid\ttown\tprice\r\n1\tKöln\t2.5\r\n2\ta, b\t\r\n", big_endian)),
              kTable);
  }
}

TEST(Csv, SaysWhatItAssumedOrSkipped) {
  EXPECT_THAT(Warnings("a\nx\n\x80 5\n"), HasSubstr("line 3 is not UTF-8, so the file was read as "
                                                    "Windows-1252"));
  EXPECT_THAT(Warnings("Prices\n\na,b\nx,y\n"), AllOf(HasSubstr("line 3"), HasSubstr("Prices")));
  EXPECT_THAT(Warnings("a,b\n1,2\n,\n,\n"), HasSubstr("(2 in all, the first on line 3)"));
  EXPECT_THAT(Warnings("1,2\n3,4\n"), HasSubstr("line 1 holds values, not names"));
  EXPECT_THAT(Warnings("a\n1\n2\n#DIV/0!\n"), HasSubstr("because of \"#DIV/0!\" on line 4"));
  EXPECT_THAT(Warnings("a\n$1.50\n"), HasSubstr("because of \"$1.50\" on line 2"));
}

TEST(Csv, TellsHeadersFromData) {
  EXPECT_EQ(Show("1,x\n2,y\n"), "column0 BIGINT, column1 VARCHAR / 1|x / 2|y");
  EXPECT_EQ(Show("1,n.a.\n2,5\n3,6\n"), "column0 BIGINT, column1 VARCHAR / 1|n.a. / 2|5 / 3|6");
  EXPECT_EQ(Show("town,2023,2024\nx,1,2\n"), "town VARCHAR, 2023 BIGINT, 2024 BIGINT / x|1|2");
  EXPECT_EQ(Show("town,2024-01-01\nx,1\n"), "town VARCHAR, 2024-01-01 BIGINT / x|1");
  EXPECT_EQ(Show(",name\nr1,x\nr2,y\n"), "column0 VARCHAR, name VARCHAR / r1|x / r2|y");
  EXPECT_EQ(Show("#,name\n1,x\n"), "# BIGINT, name VARCHAR / 1|x");
  EXPECT_EQ(Show("a,A,a_1\n1,2,3\n"), "a BIGINT, A_2 BIGINT, a_1 BIGINT / 1|2|3");
  EXPECT_EQ(Show("\"it's \"\"x\"\"\",\"b\nc\"\n1,2\n"), "it's \"x\" BIGINT, b\nc BIGINT / 1|2");
  EXPECT_EQ(Show("a,b\n"), "a VARCHAR, b VARCHAR");
  EXPECT_EQ(Show("\v"), "column0 VARCHAR");
  EXPECT_EQ(Show("\xEF\xBB\xBF\"x,y\",1\n"), "column0 VARCHAR, column1 BIGINT / x,y|1");
}

TEST(Csv, TakesTheNumbersThatPandasWritesForNames) {
  EXPECT_EQ(Show(",0\na,10\nb,20"), "column0 VARCHAR, 0 BIGINT / a|10 / b|20");
  EXPECT_EQ(Show(",0,1\n0,0.5,0.25\n1,0.7,0.2"),
            "column0 BIGINT, 0 DOUBLE, 1 DOUBLE / 0|0.5|0.25 / 1|0.7|0.2");
  EXPECT_EQ(Show(",,0\na,b,c\n"), "column0 VARCHAR, column1 VARCHAR, 0 VARCHAR / a|b|c");
  EXPECT_EQ(Show("0,1\na,10\nb,20\n"), "0 VARCHAR, 1 BIGINT / a|10 / b|20");
  EXPECT_EQ(Show("k,0,1\na,0.5,1.0\nb,0.7,2.0\n"),
            "k VARCHAR, 0 DOUBLE, 1 DOUBLE / a|0.5|1.0 / b|0.7|2.0");
  EXPECT_EQ(Show("0,1\n2,3\n4,5\n"), "column0 BIGINT, column1 BIGINT / 0|1 / 2|3 / 4|5");
  EXPECT_EQ(Show("a,0\nb,1\nc,2\n"), "column0 VARCHAR, column1 BIGINT / a|0 / b|1 / c|2");
  EXPECT_EQ(Show(",1\na,2\n"), "column0 VARCHAR, column1 BIGINT / NULL|1 / a|2");
}

TEST(Csv, SkipsATitleAsWideAsTheTableIfAnEmptyLineFollows) {
  for (const std::string title :
       {"Sales, by region\n\n", "Exported by,Ann\n,\n", "Exported,2024-01-31\n\n"}) {
    EXPECT_EQ(Show(title + "name,n\nann,1\nbob,2\n"), "name VARCHAR, n BIGINT / ann|1 / bob|2");
    EXPECT_EQ(Show(title + "name,city\nann,rome\nbob,oslo\n"),
              "name VARCHAR, city VARCHAR / ann|rome / bob|oslo");
  }
  EXPECT_EQ(Show("Sales,north\n\nname,n\nann,1\n"), "name VARCHAR, n BIGINT / ann|1");
  EXPECT_EQ(Show("Sales\n\nn\n1\n2\n"), "n BIGINT / 1 / 2");
}

TEST(Csv, FailsIfTheTypesShowAHeaderBelowTheFirstRow) {
  for (const std::string title : {"Sales, by region\n", "Exported by,Ann\n", "On,2024-01-31\n"}) {
    EXPECT_THAT(Show(title + "name,n\nann,1\nbob,2\n"),
                AllOf(HasSubstr("line 2 looks like a second header"), HasSubstr("skip = 1,")));
  }
  EXPECT_THAT(Show("Sales\nn\n1\n2\n"), HasSubstr("line 2 looks like a second header"));
  EXPECT_THAT(Show("By,Ann\nOn,2024-01-31\n\nname,n\nann,1\nbob,2\n"),
              HasSubstr("line 4 looks like a second header"));
}

TEST(Csv, KeepsAHeaderThatOnlyResemblesATitle) {
  constexpr std::string_view kText = "name VARCHAR, city VARCHAR / ann|rome / bob|oslo";
  EXPECT_EQ(Show("name, city\nann,rome\nbob,oslo\n"), kText);
  EXPECT_EQ(Show("name, city\n\nann,rome\n\nbob,oslo\n"), kText);
  EXPECT_EQ(Show("name,city\n\nann,rome\nbob,oslo\n"), kText);
  EXPECT_THAT(Warnings("name,city\n\nann,rome\nbob,oslo\n"), HasSubstr("If it is a title"));
  EXPECT_EQ(Show("a,b\n\n1990,1995\n1996,1999\n"), "a BIGINT, b BIGINT / 1990|1995 / 1996|1999");
  EXPECT_EQ(Show("a,b\nx,NA\ny,1\nz,2\n"), "a VARCHAR, b BIGINT / x|NULL / y|1 / z|2");
  EXPECT_EQ(Show("a,b\nx,12a\ny,1\nz,2\n"), "a VARCHAR, b VARCHAR / x|12a / y|1 / z|2");
  EXPECT_EQ(Show("a,b\nx,none\nx,1\nz,2\n"), "a VARCHAR, b VARCHAR / x|none / x|1 / z|2");
}

TEST(Csv, ReadsEmptyLinesInASingleColumnAsNull) {
  for (const std::string_view text :
       {"v\n1\n\n3\n", "v\r\n1\r\n\r\n3", "v\r1\r\r3\r", "v\n1\n\"\"\n3\n", "v\n1\n \n3\n\n"}) {
    EXPECT_EQ(Show(text), "v BIGINT / 1 / NULL / 3") << text;
  }
  EXPECT_EQ(Show("v\n\n\n1\n\"\""), "v BIGINT / NULL / NULL / 1 / NULL");
  EXPECT_EQ(Show("v\r\r\n1\r\r\n3\r\r\n"), "v BIGINT / 1 / 3");
  EXPECT_THAT(Warnings("v\n1\n\n3\n\n"),
              AllOf(HasSubstr("read as NULL (1 in all, the first on line 3)"),
                    HasSubstr("at the end were skipped")));
}

TEST(Csv, NoticesAFolderOfTextWithoutHeaders) {
  TestFolder data;
  data.Write("t/0.csv", "ann,rome,\nbob,oslo,x\n");
  data.Write("t/1.csv", "cy,bern,\ndi,riga,y\n");
  EXPECT_THAT(data.Failure("t"), HasSubstr("1.csv: its first row shares no name with"));
  data.Write("t/1.csv", "cy,rome,\ndi,rome,y\n");
  EXPECT_THAT(data.Failure("t"), HasSubstr("1.csv: its first row differs from"));

  data.Write("t/0.csv", "name,city\nann,rome\n");
  data.Write("t/1.csv", "City,Name\noslo,bob\n");
  EXPECT_EQ(data.Show("t"), "name VARCHAR, city VARCHAR / ann|rome / bob|oslo");
  EXPECT_EQ(data.Warnings("t"), "");
  data.Write("t/1.csv", "name,town\nbob,oslo\n");
  EXPECT_THAT(data.Warnings("t"), HasSubstr("both were read as headers"));
}

TEST(Csv, FindsTheDelimiter) {
  EXPECT_EQ(Show("name;price, EUR\nx;1,5\n"), "name VARCHAR, price, EUR DOUBLE / x|1.5");
  EXPECT_EQ(Show("id,tags\n1,a|b\n2,c|d\n"), "id BIGINT, tags VARCHAR / 1|a|b / 2|c|d");
  EXPECT_EQ(Show("note\nx; y\nz\n\"\"\n\n"), "note VARCHAR / x; y / z / NULL");
  EXPECT_EQ(Show("a,b\tc\n1,2\t3\n", "t.tsv"), "a,b DOUBLE, c BIGINT / 1.2|3");
  EXPECT_THAT(Show("1,a|b\n2,c|d\n"), HasSubstr("separated by commas or by bars"));
}

TEST(Csv, KeepsWhatIsQuoted) {
  EXPECT_EQ(Show("a,b\n\" x \",5\" disk\n"), "a VARCHAR, b VARCHAR /  x |5\" disk");
  EXPECT_EQ(Show("a,b\n\"x\r\ny\",\"C:\\\"\n"), "a VARCHAR, b VARCHAR / x\r\ny|C:\\");
  EXPECT_EQ(Show("a,b\n\"say \\\"x\\\", y\",1\n"), "a VARCHAR, b BIGINT / say \"x\", y|1");
  EXPECT_EQ(Show("a\tb\n\"x\" y\t1\n", "t.tsv"), "a VARCHAR, b BIGINT / \"x\" y|1");
}

TEST(Csv, TypesAColumnWithoutLosingAnything) {
  for (const auto& [values, table] : std::initializer_list<std::pair<const char*, const char*>>{
           {"007\n8", "VARCHAR / 007 / 8"},
           {"+4930123456", "VARCHAR / +4930123456"},
           {"0x1F\n1_000", "VARCHAR / 0x1F / 1_000"},
           {"-9223372036854775808\n+5", "BIGINT / -9223372036854775808 / 5"},
           {"9223372036854775808", "DECIMAL(38,0) / 9223372036854775808"},
           {"9007199254740993\n0.5", "DECIMAL(38,1) / 9007199254740993.0 / 0.5"},
           {"123456789012345678901234567890123456789",
            "VARCHAR / 123456789012345678901234567890123456789"},
           {"0.30000000000000004\n.5\n1e3\n-Infinity\nNaN",
            "DOUBLE / 0.30000000000000004 / 0.5 / 1000.0 / -inf / nan"},
           {"1e999", "VARCHAR / 1e999"},
           {"Nan\nNA", "VARCHAR / Nan / NA"},
           {"\"1,234.5\"\n\u22122\n1'000", "DOUBLE / 1234.5 / -2.0 / 1000.0"},
           {"\" 12 \"\n\\N", "BIGINT / 12 / NULL"},
           {"TRUE\nfalse", "BOOLEAN / true / false"},
           {"2024-02-29\n2024-1-5", "DATE / 2024-02-29 / 2024-01-05"},
           {"2023-02-29", "VARCHAR / 2023-02-29"},
           {"2024-01-02\n2024-01-02T03:04:05.1200000\n2024-01-02 3:04",
            "TIMESTAMP / 2024-01-02 00:00:00 / 2024-01-02 03:04:05.12 / 2024-01-02 03:04:00"},
           {"2024-01-02T03:04:05Z\n2024-01-02 03:04:05+0130",
            "TIMESTAMP WITH TIME ZONE / 2024-01-02 03:04:05+00 / 2024-01-02 01:34:05+00"},
           {"2024-01-02 03:04:05.1234567", "VARCHAR / 2024-01-02 03:04:05.1234567"},
           {"01/02/2024\n13/02/2024", "DATE / 2024-02-01 / 2024-02-13"},
           {"1/2/2024 1:05 PM\n2/13/2024", "TIMESTAMP / 2024-01-02 13:05:00 / 2024-02-13 00:00:00"},
           {"01.02.2024 10:30:00.5", "TIMESTAMP / 2024-02-01 10:30:00.5"},
           {"2024/01/02", "DATE / 2024-01-02"},
           {"2 May 2024\n3 JUNE 2024", "DATE / 2024-05-02 / 2024-06-03"},
           {"\"Jan 2, 2024\"", "DATE / 2024-01-02"},
           {"31/01/24", "VARCHAR / 31/01/24"},
       }) {
    EXPECT_EQ(Show(fmt::format("v\n{}\n", values)), fmt::format("v {}", table));
  }
}

TEST(Csv, TakesTypesFromTheWholeFile) {
  TestFolder data;
  data.Write("t.csv", "a,b\n" + Repeat("1,1\n", 100'000) + "1.5,x\n");
  EXPECT_EQ(data.Query(fmt::format("SELECT sum(a), max(b) FROM ({})", data.Scan("t").sql)),
            (TestFolder::Rows{{"100001.5", "x"}}));
}

TEST(Csv, SettlesAmbiguousValuesOnlyByEvidence) {
  EXPECT_EQ(Show("a,b\n1.234,x\n"), "a DOUBLE, b VARCHAR / 1.234|x");
  EXPECT_EQ(Show("a;b\n1.234;1\u00A0234,5\n"), "a BIGINT, b DOUBLE / 1234|1234.5");
  EXPECT_EQ(Show("a,b\n\"1,234\",2.5\n"), "a BIGINT, b DOUBLE / 1234|2.5");
  EXPECT_EQ(Show("a,b\n\"1,2\",2.5\n"), "a VARCHAR, b DOUBLE / 1,2|2.5");
  EXPECT_EQ(Show("a,b\n01/02/2024,13/02/2024\n"), "a DATE, b DATE / 2024-02-01|2024-02-13");
  EXPECT_EQ(Show("a\n01/01/2024\n"), "a DATE / 2024-01-01");
  EXPECT_THAT(Show("a;b\n5;x\n1.234;y\n"), HasSubstr("line 3 has \"1.234\", where the point may"));
  EXPECT_THAT(Show("a,b\n\"1,234\",x\n"), HasSubstr("line 2 has \"1,234\", where the comma may"));
  EXPECT_THAT(Show("a\n01/01/2024\n01/02/2024\n"),
              AllOf(HasSubstr("line 3 has \"01/02/2024\""), HasSubstr("dateformat = '%d/%m/%Y'")));
}

TEST(Csv, FailsWithTheLineAndTheCause) {
  for (const auto& [text, cause] : std::initializer_list<std::pair<std::string_view, const char*>>{
           {"", "it is empty"},
           {"\xEF\xBB\xBF\r\n,,\n", "it is empty"},
           {"a,b\n\"x\ny\",2\n3\n", "line 4 has 1 value separated by commas, but line 1 has 2"},
           {"a,b\n1,2\n3,4,5\n",
            "line 3 has 3 values separated by commas, but line 1 has 2: \"3,4,5"},
           {"a,b\n1,2,3\n4,5,6\n", "line 2 has 3 values"},
           {"name\nGreen, tea\nBlack, tea\n", "line 2 has 2 values"},
           {"a,b\n1,\"x\n2,y\n", "line 2 has a quote that is not closed"},
           {"\"a,b\n1,2\n", "line 1 has a quote that is not closed"},
           {"a,b\n1,\"x\"y\n", "line 2 has text after a closing quote: \"x\"y"},
           {"a,b\nx,1\ny,2\nTotal,3\n", "line 4 looks like a row of totals"},
           {"a,b\nkg,EUR\n1,2\n3,4\n", "line 2 looks like a second header"},
           {"a\0,\0b\0\n\0"sv, "line 1 holds a NUL byte"},
           {"a\nKöln\nK\xF6ln\n", "line 3 is not UTF-8, though earlier lines are"},
           {"a\nK\xF6ln\nKöln\n", "line 3 is UTF-8, though earlier lines are not"},
           {"a\n\xCF\xF0\xE8\xE2\xE5\xF2\n", "line 2 is neither UTF-8 nor Windows-1252"},
           {"\xFF\xFE"
            "a\0\n\0b"sv,
            "line 2 is not UTF-16LE"},
       }) {
    EXPECT_THAT(Show(text), AllOf(HasSubstr("/t.csv: "), HasSubstr(cause))) << text;
  }
}

TEST(Csv, FailsOnDamagedGzip) {
  std::string packed = Gzip("a\n" + Repeat("1\n", 100'000));
  EXPECT_THAT(Show(packed.substr(0, packed.size() - 4), "t.csv.gz"), HasSubstr("cut short"));
  packed[packed.size() - 6] ^= 1;
  EXPECT_THAT(Show(packed, "t.csv.gz"), HasSubstr("damaged"));
}

TEST(Csv, ReadsCharactersThatStraddleTwoPieces) {
  const std::string table = "a VARCHAR / x" + Repeat("😀é", 50'000);
  EXPECT_TRUE(Show("a\nx" + Repeat("😀é", 50'000)) == table);
  std::u16string text = u"\uFEFFa\nx";
  for (int i = 0; i < 50'000; ++i) text += u"😀é";
  EXPECT_TRUE(Show(Utf16(text, false)) == table);
}

TEST(Csv, ReadsRowsUpToTheLimits) {
  TestFolder data;
  for (const std::string_view title : {"", "Title\n\n"}) {
    data.Write("t.csv", fmt::format("{}a,b\n1,x\n2,{}\n3,y\n", title, std::string(5'000'000, 'x')));
    EXPECT_EQ(data.Query(fmt::format("SELECT sum(length(b)) FROM ({})", data.Scan("t").sql)),
              (TestFolder::Rows{{"5000002"}}));
  }
  EXPECT_THAT(Show("a\n" + std::string(kMaxCsvRowBytes + 1, 'x')), HasSubstr("longer than 32 MiB"));
  EXPECT_THAT(Show(Repeat("a,", kMaxColumns + 1)), HasSubstr("more than 10000 values"));
}

TEST(Csv, UnitesTheFilesOfAFolderByName) {
  TestFolder data;
  data.Write("t/1.csv", "id,day\n1,01/02/2024\n");
  data.Write("t/2.csv", "");
  data.Write("t/3.tsv.gz", Gzip("Day\tid\tnote\n13/02/2024\t2.5\tx\n"));
  EXPECT_EQ(data.Show("t"),
            "id DOUBLE, day DATE, note VARCHAR / 1.0|2024-02-01|NULL / 2.5|2024-02-13|x");
  data.Write("t/4.csv", "3,14/02/2024\n");
  EXPECT_THAT(data.Failure("t"), HasSubstr("4.csv: it has no header"));
}

}  // namespace
}  // namespace foxtail::worker
