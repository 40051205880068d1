#include "base/error.hpp"
#include "base/files.hpp"
#include "base/pattern.hpp"
#include "base/process.hpp"
#include "base/secrets.hpp"
#include "base/text.hpp"
#include "unit/catch.hpp"

using namespace warpgauge;

TEST_CASE("Numbers read back as they were written") {
  CHECK(concat(1e6, ' ', 0.1, ' ', -3, " x") == "1000000 0.1 -3 x");
  for (const double value : {0.0, 1.0 / 3, -2.5e-300, 1e18, 9007199254740993.0})
    CHECK(parse_number(number_text(value)) == value);
  for (const char* text : {"", "1,5", "1 ", "nan", "inf", "1e999", "0x10"}) CHECK_FALSE(parse_number(text));
}

TEST_CASE("Text is split and joined") {
  CHECK(split(",a,", ',') == Strings{"", "a", ""});
  CHECK(join({"", "a", ""}, ",") == ",a,");
  CHECK(lines_of("a\r\n\nb\n") == Strings{"a", "", "b"});
  CHECK(lines_of("").empty());
  CHECK(std::string(trim(" \ta b\r\n")) == "a b");
  CHECK(lower("AÉz") == "aÉz");
  CHECK(replace_all("aaa", "a", "ab") == "ababab");
  CHECK(join({counted(1, "launch"), counted(2, "launch"), counted(0, "pass"), counted(2, "rule")}, ", ") ==
        "1 launch, 2 launches, 0 passes, 2 rules");
}

TEST_CASE("Only a near name is suggested") {
  const Strings names{"Occupancy", "SpeedOfLight"};
  CHECK(did_you_mean("ocupancy", names) == "; did you mean 'Occupancy'?");
  CHECK(did_you_mean("speed", names) == "; did you mean 'SpeedOfLight'?");
  CHECK(did_you_mean("memory", names).empty());
}

TEST_CASE("Foreign text cannot steer a terminal") {
  CHECK(printable("größe 行 😀") == "größe 行 😀");
  CHECK(printable("\x1B[2J") == "\uFFFD[2J");
  CHECK(printable("a\n\tb") == "a  b");
  CHECK(printable("a\nb", true) == "a\nb");
  // A C1 control, a line separator, an overlong form, a surrogate and a cut sequence.
  for (const char* bytes : {"\xC2\x9B", "\xE2\x80\xA8", "\xE0\x80\x9B", "\xED\xA0\x80", "\xF0\x9F"}) {
    CHECK(replace_all(printable(bytes), "\uFFFD", "").empty());
  }
}

TEST_CASE("The hash is FNV-1a, because its values are saved") { CHECK(hash_bytes("foobar") == 0x85944171F73967E8); }

TEST_CASE("A pattern") {
  SECTION("is searched for") {
    CHECK(Pattern("regex:gemm_\\d+").found_in("sm90_gemm_128"));
    CHECK_FALSE(Pattern("^gemm").found_in("sm90_gemm"));
  }
  SECTION("can be made to match one text") {
    const std::string name = "k<(anonymous)::{lambda}[2]*, a.b|c>";
    CHECK(Pattern(Pattern::literal(name)).found_in(name));
    CHECK_FALSE(Pattern(Pattern::literal(name)).found_in(name + "2"));
  }
  SECTION("copes with a name that overflows the stack of std::regex") {
    CHECK(Pattern("^.*gemm$").found_in(std::string(200000, 'x') + "gemm"));
  }
  SECTION("is refused if it is malformed or huge") {
    CHECK_THAT(complaint<InputError>([] { return Pattern("gemm("); }), says("bad regex 'gemm('"));
    CHECK_THROWS_AS(Pattern(std::string(2000, '(') + std::string(2000, ')')), InputError);
    CHECK_THROWS_AS(Pattern(std::string(5000, 'a')), InputError);
  }
  SECTION("is given up if it backtracks without end") {
    CHECK_THAT(complaint<InputError>([] { return Pattern("(a*)*b").found_in(std::string(60, 'a')); }),
               says("backtracks"));
  }
}

TEST_CASE("Files") {
  const TemporaryFolder folder;
  const Path file = folder.path() / "a b";
  write_file(file, "old");
  SECTION("are replaced through a link, with nothing left beside them") {
    create_symlink(file, folder.path() / "link");
    write_file(folder.path() / "link", "new");
    CHECK(read_file(file, 3) == "new");
    CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 2);
  }
  SECTION("that fail are named, with the cause") {
    CHECK_THAT(complaint<InputError>([&] { read_file(file, 2); }), says("a b' is larger than"));
    CHECK_THAT(complaint<InputError>([&] { write_file(folder.path() / "no/x", ""); }), says("no/x': No such file"));
    CHECK_THAT(complaint<InputError>([&] { require_writable(folder.path()); }), says("is a folder"));
  }
}

TEST_CASE("A shell splits a command line into the words that it was made from") {
  const std::string line = shell_line({"printf", "%s|", "a b", "it's", "", "$HOME", "*"});
  CHECK(run_tool({"sh", "-c", line}) == "a b|it's||$HOME|*|");
}

TEST_CASE("Secrets in a command are masked") {
  const auto masked = [](const char* words) { return join(mask_secrets(split(words, '|')), "|"); };
  CHECK(masked("app|--token|abc|--apiKey=a b|-password|-x1|--key|1234|in.txt") ==
        "app|--token|***|--apiKey=***|-password|***|--key|***|in.txt");
  CHECK(masked("env|HF_TOKEN=abc|AWS_SECRET_ACCESS_KEY=a/b|PGPASSWORD=p|SECRET_KEY_BASE=x|app") ==
        "env|HF_TOKEN=***|AWS_SECRET_ACCESS_KEY=***|PGPASSWORD=***|SECRET_KEY_BASE=***|app");
  CHECK(masked("sh|-ec|HF_TOKEN=abc python x.py --secret 'a b' --n 3") ==
        "sh|-ec|HF_TOKEN=*** python x.py --secret '***' --n 3");
  CHECK(masked("--db=postgres://me:p/w@host/db|https://abc@host/a@b|https://host:80/a@b?api_key=abc&n=1") ==
        "--db=postgres://***@host/db|https://***@host/a@b|https://host:80/a@b?api_key=***&n=1");
  CHECK(masked(R"({"client_secret": "a b", "n": 1}|-H|Authorization: Bearer abc|--env=WANDB_API_KEY=abc)") ==
        R"({"client_secret": "***", "n": 1}|-H|Authorization: ***|--env=WANDB_API_KEY=***)");
  const char* harmless =
      "app|--max-tokens|128|--num-key-value-heads=8|--tokenizer|gpt2|--monkey|a|--use-token|--fast|key||=";
  CHECK(masked(harmless) == harmless);
}
