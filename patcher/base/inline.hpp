#pragma once

// For the few accessors in every hot loop. GCC stops inlining once a large unit has grown enough,
// however small the function. Unoptimised, forcing it would only make stack frames larger.
#ifdef __OPTIMIZE__
#define SHADERMEND_INLINE [[gnu::always_inline]] inline
#else
#define SHADERMEND_INLINE inline
#endif
