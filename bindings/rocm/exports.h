#pragma once

/* The prototypes of what a stand-in exports are in AMD's own headers. */
#define EXPORT __attribute__((visibility("default")))

/* A second name for a call. Throughout, a definition leaves out trailing parameters that it has no use for; both
 * calling conventions allow that. */
#define SAME_AS(original, name) EXPORT extern __typeof__(original) name __attribute__((alias(#original)))
