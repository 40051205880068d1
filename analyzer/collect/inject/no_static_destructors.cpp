// The collector works until the process is gone: it replays launches in an exit handler, and follows other threads'
// CUDA calls after that. So none of its static objects may be destroyed at exit, also not one that a library's macro or
// header has made. The compiler registers each such destructor through this function, and this definition, which is
// private to our shared library, drops them all. `atexit` would end up here too, so our exit handlers use `on_exit`.

// NOLINTNEXTLINE(*-reserved-identifier,*-naming,cert-*)
extern "C" int __cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/) noexcept { return 0; }
