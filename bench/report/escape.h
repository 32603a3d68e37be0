/* Names come from users' files, so every format writes its strings through one of these. */
#pragma once

#include <stdio.h>

/* What to write in place of the character at `at`, or NULL to keep it. */
typedef const char *escaper(const char *text, const char *at);

/* Writes each control character, C1 and bidirectional ones too, and invalid UTF-8 as '?'. */
void write_printable(const char *text, size_t length, escaper *escape, FILE *out);

/* Likewise, for a whole string. `escape` may be NULL in both. */
void write_escaped(const char *text, escaper *escape, FILE *out);

/* For the content and the quoted attributes of XML and HTML. */
escaper escape_markup;
void write_markup(const char *text, FILE *out);

/* <TAG>text</TAG>. */
void write_element(const char *tag, const char *text, FILE *out);
