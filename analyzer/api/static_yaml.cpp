// Distributions compile yaml-cpp's static library for executables and not as position-independent code, so it expects
// this glibc flag to be defined in the same binary. The value 0 means that there may be several threads, which is
// always safe.
extern "C" {
__attribute__((visibility("hidden"))) char __libc_single_threaded = 0;  // NOLINT(*-reserved-identifier,*-naming,cert-*)
}
