/* A machine's shape, as hwloc reads it. */
#include "msr/base/text.h"
#include "msr/sim/model.h"

struct xml {
	char *text;
	size_t size;
};

static void open_object(const struct xml *xml, const char *type, unsigned first, unsigned cpus)
{
	unsigned set = (BIT(cpus) - 1) << first;

	text_append(xml->text, xml->size,
		    "<object type=\"%s\" cpuset=\"0x%x\" complete_cpuset=\"0x%x\" nodeset=\"0x1\" "
		    "complete_nodeset=\"0x1\"",
		    type, set, set);
}

static void open_cache(const struct xml *xml, unsigned level, struct geometry geometry,
		       unsigned first, unsigned cpus)
{
	static const char *const types[] = { NULL, "L1Cache", "L2Cache", "L3Cache" };

	open_object(xml, types[level], first, cpus);
	text_append(xml->text, xml->size, " depth=\"%u\" cache_size=\"%u\" cache_type=\"%d\">",
		    level, geometry.size * 1024, level == 1);
}

static void add_l2(const struct xml *xml, const struct model *kind, unsigned first)
{
	open_cache(xml, 2, kind->l2, first, kind->cores_per_l2);
	for (unsigned cpu = first; cpu < first + kind->cores_per_l2; cpu++) {
		open_cache(xml, 1, kind->l1, cpu, 1);
		open_object(xml, "Core", cpu, 1);
		text_append(xml->text, xml->size, ">");
		open_object(xml, "PU", cpu, 1);
		text_append(xml->text, xml->size, " os_index=\"%u\"/></object></object>", cpu);
	}
	text_append(xml->text, xml->size, "</object>");
}

/* A synthetic description cannot have two kinds of core. */
static void describe_hybrid(const struct model *model, const struct xml *xml)
{
	unsigned cpus = sim_cores_of(model) + sim_cores_of(model->e_cores), first = 0;

	text_append(xml->text, xml->size, "<topology version=\"2.0\">");
	open_object(xml, "Machine", 0, cpus);
	text_append(xml->text, xml->size, ">");
	open_object(xml, "Package", 0, cpus);
	text_append(xml->text, xml->size, ">");
	open_object(xml, "NUMANode", 0, cpus);
	text_append(xml->text, xml->size, " os_index=\"0\" local_memory=\"%llu\"/>",
		    (unsigned long long)model->node_gib * GIB);
	open_cache(xml, 3, model->l3, 0, cpus);
	for (const struct model *kind = model; kind; kind = kind->e_cores)
		for (unsigned i = 0; i < kind->l2s_per_domain; i++, first += kind->cores_per_l2)
			add_l2(xml, kind, first);
	text_append(xml->text, xml->size, "</object></object></object></topology>");
}

void sim_describe_topology(const struct model *model, char *text, size_t size)
{
	unsigned domains = model->domains_per_package;
	unsigned l2s = model->l2s_per_domain;

	*text = '\0';
	if (model->e_cores) {
		describe_hybrid(model, &(struct xml){ text, size });
		return;
	}
	text_append(text, size, "%s:%u", model->dies ? "pack:1 die" : "pack", model->packages);
	if (model->nps) {
		text_append(text, size, " group:%u", model->nps);
		domains /= model->nps;
	}
	/* Linux shows one L3 for the package, though a cluster has only its own slices. */
	if (model->clusters)
		text_append(text, size, " l3:1(size=%uKiB) group:%u", model->l3.size * domains,
			    domains);
	text_append(text, size, " [numa(memory=%uGiB)]", model->node_gib);
	if (model->mcdram_gib)
		text_append(text, size, " [numa(memory=%uGiB)]", model->mcdram_gib);
	if (model->l3_policy == L3_ABSENT)
		l2s *= domains;
	else if (!model->clusters)
		text_append(text, size, " l3:%u(size=%uKiB)", domains, model->l3.size);
	text_append(text, size, " l2:%u(size=%uKiB) l1d:%u(size=%uKiB) core:1 pu:%u", l2s,
		    model->l2.size, model->cores_per_l2, model->l1.size, model->threads);
}
