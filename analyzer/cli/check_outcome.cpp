#include "cli/check_outcome.hpp"

#include "base/debug_log.hpp"
#include "base/secrets.hpp"

namespace warpgauge {
namespace {

void write_without_verdict(const Catalog& catalog, const OutputOptions& output, const Problem& why, ExitCode code) {
  const Capture nothing{.problems = {why}};
  const Report report(catalog, nothing, {});
  MergeGate gate(report, {}, {.repository = std::filesystem::current_path(), .anchor = "warpgauge.yaml"});
  gate.exit_code = code;
  show(check_formats, gate, output);
}

}  // namespace

void OutcomeReport::write_unfinished(const Catalog& catalog, const OutputOptions& output) const {
  if (output.log_file.empty() || is_stream(output.log_file)) return;
  write_without_verdict(catalog, output, {ProblemCode::interrupted, "The check has not finished.", ""},
                        ExitCode::unmeasured);
}

void OutcomeReport::write_failure(const std::exception& error) const {
  log_failure([&] {
    // The parser may have failed before it reached --format and --log-file, so scan the arguments for them here.
    OutputOptions output;
    std::string format;
    std::vector<Path> inputs = inputs_;
    bool is_ours = true;
    for (auto word = arguments_.begin(); word != arguments_.end(); ++word) {
      is_ours = is_ours && *word != "--";
      const std::size_t sign = word->starts_with("--") ? word->find('=') : std::string::npos;
      const std::string name = word->substr(0, sign);
      std::string value = word->substr(sign + 1);
      const bool is_output = is_ours && (name == "--format" || name == "--log-file");
      if (is_output && sign == std::string::npos && word + 1 != arguments_.end()) value = *++word;
      if (!is_output) inputs.emplace_back(value);
      if (is_output && value != name) (name == "--format" ? format : output.log_file) = value;
    }
    const auto named = format.empty()
                           ? format_for_name(output.log_file)
                           : static_cast<Format>(std::find(format_names.begin(), format_names.end(), lower(format)) -
                                                 format_names.begin());
    if (contains(check_formats.all(), named)) output.format = named;
    output.check(command_parser("", ""), inputs);
    // Never overwrite a YAML file: no report has that format, and the file may be an input named by a configuration
    // that could not be read.
    const std::string extension = lower(Path(output.log_file).extension().string());
    if (extension == ".yaml" || extension == ".yml") return;
    const bool stderr_says_it =
        output.format == Format::text && (output.log_file.empty() || is_stream(output.log_file));
    if (stderr_says_it) return;
    const auto* known = dynamic_cast<const Error*>(&error);
    const Error failure(known != nullptr ? known->code() : ExitCode::bad_input,
                        mask_secrets({concat("The check could not run: ", error.what())}).front());
    write_without_verdict(load_catalog({}), output, Problem::of(failure), failure.code());
  });
}

}  // namespace warpgauge
