/* jansson's memory. Through malloc() and free(), it costs nearly as much as parsing does. */
#pragma once

/*
 * Until arena_close(), all JSON that this thread makes lies in one arena, and any that it releases
 * is left alone.
 */
void arena_open(void);

/* Drops all of that JSON at once, and keeps the memory for more. */
void arena_clear(void);

void arena_close(void);
