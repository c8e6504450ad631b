// Linked into every program of a build with sanitizers.
//
// Clang 14's runtimes take the 16 bytes before a loaded library's thread-local block for its
// address and size, whenever the block happens to lie 16 bytes into a page. The process then dies
// at random. Of the other blocks they learn nothing, so no check is lost.
constexpr const char* kSanitizerOptions = "intercept_tls_get_addr=0";

extern "C" const char* __asan_default_options() { return kSanitizerOptions; }
extern "C" const char* __tsan_default_options() { return kSanitizerOptions; }
