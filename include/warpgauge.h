/* Measures kernels from inside a C or C++ program. See docs/library.md.
 *
 * A function that fails returns -1 or NULL, and warpgauge_last_problem() says why. Any thread may call any function.
 * `options` are words of the command line, ended by NULL; it may be NULL itself. */

#ifndef WARPGAUGE_H
#define WARPGAUGE_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming) */
#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct warpgauge_report warpgauge_report;

typedef struct warpgauge_problem {
  const char* code; /* as in docs/messages.md */
  const char* detail;
  const char* remedy; /* may be empty */
} warpgauge_problem;

typedef struct warpgauge_verdict {
  int exit_code;       /* that `warpgauge check` would have */
  const char* report;  /* in the format that was asked for */
  const char* notices; /* what became of the baseline, a line each; may be empty */
} warpgauge_verdict;

const char* warpgauge_version(void);

/* Why this thread's last call failed, or NULL if it did not. Valid until its next call. */
const warpgauge_problem* warpgauge_last_problem(void);

/* The warnings of this thread's last call, a line each, such as of an option that had no effect. Valid until its next
 * call. */
const char* warpgauge_last_warnings(void);

/* Names folders in which to look for CUPTI (in lib/) and nvdisasm (in bin/). Call it before the first block. */
void warpgauge_search_in(const char* const* folders);

/* Starts to follow the program's CUDA calls and NVTX ranges. A block does that too, but sees no graph from before the
 * first block. */
int warpgauge_attach(void);

/* Measures the kernels that any thread launches from now until warpgauge_end(), one block at a time. The first option
 * may be "triage" or "check", to measure as that command does. */
int warpgauge_begin(const char* const* options);

/* What could not be measured is among the report's problems. */
warpgauge_report* warpgauge_end(void);

warpgauge_report* warpgauge_load(const char* path, const char* const* options);

/* `format` is "json", "text", "digest" or another of --format. The text is valid until this thread's next call of
 * either function. */
const char* warpgauge_render(const warpgauge_report* report, const char* format, const char* const* options);
const char* warpgauge_diff(const warpgauge_report* before, const warpgauge_report* after, const char* format,
                           const char* const* options);

/* 1 if the launches of `report` together take longer than those of `other` by more than noise, and otherwise 0. */
int warpgauge_takes_longer(const warpgauge_report* report, const warpgauge_report* other);

/* Judges saved captures, as `warpgauge check OPTIONS CAPTURE...` does. The result is valid until this thread's next
 * call. */
const warpgauge_verdict* warpgauge_check(const char* format, const char* const* options);

/* Writes the capture, and replaces a file of that name. */
int warpgauge_save(const warpgauge_report* report, const char* path);

void warpgauge_free(warpgauge_report* report);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
