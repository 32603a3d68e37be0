#include "msr/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool text_is(const char *text, const char *other)
{
	return strcmp(or_empty(text), or_empty(other)) == 0;
}

void text_append(char *buffer, size_t size, const char *format, ...)
{
	size_t used = strlen(buffer);
	va_list args;

	va_start(args, format);
	vsnprintf(buffer + used, size - used, format, args);
	va_end(args);
}

void text_join(char *buffer, size_t size, const char *separator, const char *item)
{
	text_append(buffer, size, "%s%s", *buffer ? separator : "", item);
}

bool text_to_u64(const char *text, uint64_t *value)
{
	char *end;

	if (!isdigit((unsigned char)*text))
		return false;
	errno = 0;
	/* Not base 0: a leading zero must not mean octal. */
	*value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
	return errno == 0 && *end == '\0';
}

bool text_to_double(const char *text, double *value)
{
	char *end;

	*value = strtod(text, &end);
	return end != text && *end == '\0' && isfinite(*value);
}

int text_read_file(const char *path, char *buffer, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	buffer[0] = '\0';
	if (fd < 0)
		return -errno;

	ssize_t length = read(fd, buffer, size - 1);
	int status = length < 0 ? -errno : 0;

	close(fd);
	while (length > 0 && isspace((unsigned char)buffer[length - 1]))
		length--;
	buffer[MAX(length, 0)] = '\0';
	return status;
}

int text_read_long(const char *path, long *value)
{
	char text[32];
	char *end;
	int status = text_read_file(path, text, sizeof(text));

	if (status < 0)
		return status;
	*value = strtol(text, &end, 10);
	return end != text && *end == '\0' ? 0 : -EINVAL;
}

const char *group_digits(double value, char text[GROUPED_SIZE])
{
	char digits[24];
	char *out = text;

	if (!(fabs(value) < 0x1p64)) {
		snprintf(text, GROUPED_SIZE, "%.3g", value);
		return text;
	}

	int length =
		snprintf(digits, sizeof(digits), "%llu", (unsigned long long)rint(fabs(value)));

	if (value < -0.5)
		*out++ = '-';
	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*out++ = ',';
		*out++ = digits[i];
	}
	*out = '\0';
	return text;
}

const char *amount_text(double value, char text[GROUPED_SIZE])
{
	if (value == floor(value) || fabs(value) >= 1e4)
		return group_digits(value, text);
	snprintf(text, GROUPED_SIZE, "%.6g", value);
	return text;
}

const char *percent_text(double share, char text[GROUPED_SIZE])
{
	bool small = fabs(share) < 0.01 && fabs(share) >= 1e-6;

	snprintf(text, GROUPED_SIZE, small ? "%.2g%%" : "%.1f%%", 100 * share);
	return text;
}
