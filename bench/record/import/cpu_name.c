#include "bench/record/import/cpu_name.h"

#include "bench/record/import/span.h"

#define LONGEST_LINE 200

/* What follows a label that announces a CPU; empty for any other line. */
static struct span announced(const char *line)
{
	static const char *const labels[] = {
		"CPU name",    "CPU type", "CPU model",	   "Model name", "Name",
		"Using CPUID", "CPU",	   "Architecture", "Detected",
	};
	struct span text = span_of(line + strspn(line, "#\" \t"));

	/* VTune's CSV starts with the level. */
	if (is_digit(span_first(text)) && text.at[1] && strchr(",;\t", text.at[1]))
		text = span_of(text.at + 2);
	for (size_t i = 0; i < ARRAY_SIZE(labels) && text.length <= LONGEST_LINE; i++) {
		const char *after = text.at + strlen(labels[i]);

		if (span_starts(text, labels[i]) && *after && strchr(":=,; \t", *after))
			return span_trim(span_of(after), ":=,; \t\"");
	}
	return (struct span){ line, 0 };
}

void cpu_name_read(struct cpu_name *cpu, const char *line)
{
	struct span value = announced(line);
	char text[sizeof(cpu->text)];
	size_t used = 0;

	if (!is_letter(span_first(value)) && !span_has(value, "Intel"))
		return;
	for (size_t i = 0; i < value.length && used + 1 < sizeof(text); i++)
		if (!is_blank(value.at[i]) || !is_blank(value.at[i + 1]))
			text[used++] = is_blank(value.at[i]) ? ' ' : value.at[i];
	text[used] = '\0';
	cpu_name_offer(cpu, text);
}
