/* The places that can serve a cache line. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A set of sources is a uint32_t of these bits. */
enum source {
	SOURCE_L1_HIT = 1 << 0,
	SOURCE_FB_HIT = 1 << 1, /* the line was already on its way */
	SOURCE_L2_HIT = 1 << 2,
	SOURCE_LLC_HIT_PLAIN = 1 << 3, /* no other core had to be asked */
	SOURCE_LLC_HIT_CLEAN = 1 << 4, /* a core that shares the L3 held it clean */
	SOURCE_LLC_HIT_HITM = 1 << 5,  /* a core that shares the L3 held it dirty */
	SOURCE_LOCAL_DRAM = 1 << 6,
	SOURCE_REMOTE_DRAM = 1 << 7,
	SOURCE_REMOTE_FWD = 1 << 8,
	SOURCE_REMOTE_HITM = 1 << 9,
	SOURCE_SNC_DRAM = 1 << 10, /* another cluster of this package */
	SOURCE_MCDRAM = 1 << 11,
	SOURCE_NEAR_CACHE = 1 << 12, /* another cluster, CCX or tile of this package */
	SOURCE_OTHER = 1 << 13,	     /* I/O, persistent or CXL memory, or undocumented */

	SOURCE_LLC_HIT = SOURCE_LLC_HIT_PLAIN | SOURCE_LLC_HIT_CLEAN | SOURCE_LLC_HIT_HITM,
	SOURCE_REMOTE_CACHE = SOURCE_REMOTE_FWD | SOURCE_REMOTE_HITM,
	SOURCE_ANY_MISS = (SOURCE_OTHER << 1) - SOURCE_LOCAL_DRAM,
	SOURCE_L2_MISS = SOURCE_LLC_HIT | SOURCE_ANY_MISS,
	SOURCE_L1_MISS = SOURCE_L2_HIT | SOURCE_L2_MISS,
	SOURCE_ANY = SOURCE_L1_HIT | SOURCE_FB_HIT | SOURCE_L1_MISS,
};

/* "local_dram+remote_fwd" as a set; 0 if any part is unknown. */
uint32_t sources_parse(const char *names);

/* The reverse, with a group's name wherever the whole group is there. Returns `text`. */
const char *sources_name(uint32_t sources, char *text, size_t size);

/* For a sentence: "local DRAM or a remote cache's clean copy". Returns `text`. */
const char *sources_words(uint32_t sources, char *text, size_t size);

/* Either, in a buffer that lasts until the end of the enclosing block. */
#define SOURCES_NAME(sources)  sources_name(sources, (char[256]){ 0 }, 256)
#define SOURCES_WORDS(sources) sources_words(sources, (char[256]){ 0 }, 256)
