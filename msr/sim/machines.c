/* The machines. Latencies are plausible for each part, not measured. */
#include "msr/base/text.h"
#include "msr/sim/model.h"
#include "msr/sim/sim.h"

/* clang-format off */
static const struct model models[] = {
	{
		.name = "nehalem", .brand = "Intel(R) Core(TM) i7 CPU 920 @ 2.67GHz",
		.family = 6, .number = 0x1a, .stepping = 5, .ghz = 2.67, .vector_bytes = 16,
		.packages = 1, .domains_per_package = 1, .l2s_per_domain = 4, .cores_per_l2 = 1,
		.threads = 2,
		.l1 = { 32, 8 }, .l2 = { 256, 8 }, .l3 = { 8192, 16 }, .l3_policy = L3_INCLUSIVE,
		.tlb_4k = { 512, 4 }, .tlb_2m = { 32, 4 },
		.node_gib = 12, .node_channels = 3,
		.ns = { .l1 = 1.5f, .l2 = 3.8f, .l3 = 15, .peer = 25, .own_node = 62 },
		.pmu = &sim_nehalem_pmu, .boxes = { &sim_nehalem_uncore },
	},
	{
		.name = "westmere-ep", .brand = "Intel(R) Xeon(R) CPU X5650 @ 2.67GHz",
		.family = 6, .number = 0x2c, .stepping = 2, .ghz = 2.67, .vector_bytes = 16,
		.packages = 2, .domains_per_package = 1, .l2s_per_domain = 6, .cores_per_l2 = 1,
		.threads = 2,
		.l1 = { 32, 8 }, .l2 = { 256, 8 }, .l3 = { 12288, 16 }, .l3_policy = L3_INCLUSIVE,
		.tlb_4k = { 512, 4 }, .tlb_2m = { 32, 4 },
		.node_gib = 12, .node_channels = 3,
		.ns = { .l1 = 1.5f, .l2 = 3.8f, .l3 = 17, .peer = 28, .far_cache = 92,
			.own_node = 68, .other_package = 112 },
		.pmu = &sim_westmere_pmu, .boxes = { &sim_nehalem_uncore },
	},
	{
		.name = "haswell-ep", .brand = "Intel(R) Xeon(R) CPU E5-2667 v3 @ 3.20GHz",
		.family = 6, .number = 0x3f, .stepping = 2, .ghz = 3.2, .vector_bytes = 32,
		.packages = 2, .domains_per_package = 1, .l2s_per_domain = 8, .cores_per_l2 = 1,
		.threads = 2,
		.l1 = { 32, 8 }, .l2 = { 256, 8 }, .l3 = { 20480, 16 }, .l3_policy = L3_INCLUSIVE,
		.tlb_4k = { 1024, 8 }, .tlb_2m = { 1024, 8 },
		.node_gib = 32, .node_channels = 4,
		.ns = { .l1 = 1.25f, .l2 = 3.8f, .l3 = 17, .peer = 40, .far_cache = 104,
			.own_node = 84, .other_package = 132 },
		.pmu = &sim_haswell_pmu,
		.boxes = { &sim_haswell_imc, &sim_haswell_ha, &sim_haswell_cbo },
	},
	{
		.name = "broadwell-ep", .brand = "Intel(R) Xeon(R) CPU E5-2620 v4 @ 2.10GHz",
		.family = 6, .number = 0x4f, .stepping = 1, .ghz = 2.1, .vector_bytes = 32,
		.packages = 2, .domains_per_package = 1, .l2s_per_domain = 8, .cores_per_l2 = 1,
		.threads = 1,
		.l1 = { 32, 8 }, .l2 = { 256, 8 }, .l3 = { 20480, 16 }, .l3_policy = L3_INCLUSIVE,
		.tlb_4k = { 1536, 6 }, .tlb_2m = { 1536, 6 },
		.node_gib = 32, .node_channels = 4,
		.ns = { .l1 = 1.9f, .l2 = 5.7f, .l3 = 20, .peer = 44, .far_cache = 108,
			.own_node = 86, .other_package = 136 },
		.pmu = &sim_broadwell_pmu,
		.boxes = { &sim_haswell_imc, &sim_haswell_ha, &sim_haswell_cbo },
	},
	{
		.name = "skylake-sp", .brand = "Intel(R) Xeon(R) Gold 6134 CPU @ 3.20GHz",
		.family = 6, .number = 0x55, .stepping = 4, .ghz = 3.2, .vector_bytes = 64,
		.packages = 2, .domains_per_package = 1, .l2s_per_domain = 8, .cores_per_l2 = 1,
		.threads = 2,
		.l1 = { 32, 8 }, .l2 = { 1024, 16 }, .l3 = { 25344, 11 }, .l3_policy = L3_VICTIM,
		.tlb_4k = { 1536, 12 }, .tlb_2m = { 1536, 12 }, .directory = true,
		.node_gib = 48, .node_channels = 6,
		.ns = { .l1 = 1.25f, .l2 = 4.4f, .l3 = 22, .peer = 48, .far_cache = 116,
			.own_node = 82, .other_package = 138 },
		.pmu = &sim_skylake_pmu, .boxes = { &sim_skylake_imc, &sim_skylake_cha },
	},
	{
		.name = "cascade-lake-ap", .brand = "Intel(R) Xeon(R) Platinum 9242 CPU @ 2.30GHz",
		.family = 6, .number = 0x55, .stepping = 7, .ghz = 2.3, .vector_bytes = 64,
		.packages = 2, .domains_per_package = 1, .l2s_per_domain = 4, .cores_per_l2 = 1,
		.threads = 1, .dies = true,
		.l1 = { 32, 8 }, .l2 = { 1024, 16 }, .l3 = { 11264, 11 }, .l3_policy = L3_VICTIM,
		.tlb_4k = { 1536, 12 }, .tlb_2m = { 1536, 12 }, .directory = true,
		.node_gib = 48, .node_channels = 6,
		.ns = { .l1 = 1.75f, .l2 = 6.1f, .l3 = 24, .peer = 50, .far_cache = 112,
			.own_node = 84, .other_package = 132 },
		.pmu = &sim_cascade_pmu, .boxes = { &sim_skylake_imc, &sim_skylake_cha },
	},
	{
		.name = "sapphire-rapids", .brand = "Intel(R) Xeon(R) Gold 6434",
		.family = 6, .number = 0x8f, .stepping = 8, .ghz = 3.7, .vector_bytes = 64,
		.packages = 2, .domains_per_package = 2, .l2s_per_domain = 4, .cores_per_l2 = 1,
		.threads = 2, .clusters = true,
		.l1 = { 48, 12 }, .l2 = { 2048, 16 }, .l3 = { 11520, 15 }, .l3_policy = L3_VICTIM,
		.tlb_4k = { 2048, 16 }, .tlb_2m = { 2048, 16 }, .directory = true,
		.node_gib = 64, .node_channels = 4,
		.ns = { .l1 = 1.35f, .l2 = 4.3f, .l3 = 28, .peer = 55, .near_cache = 68,
			.far_cache = 145, .own_node = 102, .other_node = 116, .other_package = 185 },
		.pmu = &sim_sapphire_pmu,
		.boxes = { &sim_sapphire_imc, &sim_sapphire_free_running, &sim_sapphire_cha },
	},
	{
		.name = "granite-rapids", .brand = "Intel(R) Xeon(R) 6960P",
		.family = 6, .number = 0xad, .stepping = 1, .ghz = 2.7, .vector_bytes = 64,
		.packages = 2, .domains_per_package = 3, .l2s_per_domain = 2, .cores_per_l2 = 1,
		.threads = 2, .clusters = true,
		.l1 = { 48, 12 }, .l2 = { 2048, 16 }, .l3 = { 12288, 16 }, .l3_policy = L3_VICTIM,
		.tlb_4k = { 2048, 16 }, .tlb_2m = { 2048, 16 }, .directory = true,
		.node_gib = 128, .node_channels = 4,
		.ns = { .l1 = 1.85f, .l2 = 5.9f, .l3 = 34, .peer = 62, .near_cache = 88,
			.far_cache = 190, .own_node = 128, .other_node = 156, .other_package = 250 },
		.pmu = &sim_granite_pmu, .boxes = { &sim_granite_imc, &sim_granite_cha },
	},
	{
		.name = "knights-landing", .brand = "Intel(R) Xeon Phi(TM) CPU 7210 @ 1.30GHz",
		.family = 6, .number = 0x57, .stepping = 1, .ghz = 1.3, .vector_bytes = 64,
		.packages = 1, .domains_per_package = 8, .l2s_per_domain = 1, .cores_per_l2 = 2,
		.threads = 4, .quadrants = true,
		.l1 = { 32, 8 }, .l2 = { 1024, 16 }, .l3_policy = L3_ABSENT,
		.tlb_4k = { 256, 8 }, .tlb_2m = { 128, 8 },
		.node_gib = 96, .node_channels = 6, .mcdram_gib = 16, .mcdram_channels = 8,
		.ns = { .l1 = 3.1f, .l2 = 13, .near_cache = 105, .far_cache = 120,
			.own_node = 135, .other_node = 160 },
		.pmu = &sim_knights_pmu,
		.boxes = { &sim_knights_imc, &sim_knights_imc_uclk, &sim_knights_edc,
			   &sim_knights_edc_uclk },
	},
	{
		.name = "zen2", .brand = "AMD EPYC 7302 16-Core Processor",
		.family = 0x17, .number = 0x31, .stepping = 0, .ghz = 3.0, .vector_bytes = 32,
		.packages = 2, .domains_per_package = 4, .l2s_per_domain = 2, .cores_per_l2 = 1,
		.threads = 2, .nps = 4,
		.l1 = { 32, 8 }, .l2 = { 512, 8 }, .l3 = { 16384, 16 }, .l3_policy = L3_VICTIM,
		.tlb_4k = { 2048, 16 }, .tlb_2m = { 2048, 16 }, .owned_state = true,
		.node_gib = 16, .node_channels = 2,
		.ns = { .l1 = 1.35f, .l2 = 4, .l3 = 13, .peer = 25, .near_cache = 120,
			.far_cache = 240, .own_node = 104, .other_node = 118, .other_package = 220 },
		.pmu = &sim_zen2_pmu, .boxes = { &sim_zen2_l3, &sim_zen3_fabric },
	},
	{
		.name = "zen3", .brand = "AMD EPYC 7203 8-Core Processor",
		.family = 0x19, .number = 0x01, .stepping = 1, .ghz = 2.8, .vector_bytes = 32,
		.packages = 2, .domains_per_package = 2, .l2s_per_domain = 4, .cores_per_l2 = 1,
		.threads = 2,
		.l1 = { 32, 8 }, .l2 = { 512, 8 }, .l3 = { 32768, 16 }, .l3_policy = L3_VICTIM,
		.tlb_4k = { 2048, 16 }, .tlb_2m = { 2048, 16 }, .owned_state = true,
		.node_gib = 64, .node_channels = 8,
		.ns = { .l1 = 1.4f, .l2 = 4.3f, .l3 = 16, .peer = 26, .near_cache = 112,
			.far_cache = 215, .own_node = 98, .other_package = 195 },
		.pmu = &sim_zen3_pmu, .boxes = { &sim_zen3_l3, &sim_zen3_fabric },
	},
	{
		.name = "zen5", .brand = "AMD EPYC 9255 24-Core Processor",
		.family = 0x1a, .number = 0x02, .stepping = 1, .ghz = 3.25, .vector_bytes = 64,
		.packages = 2, .domains_per_package = 4, .l2s_per_domain = 2, .cores_per_l2 = 1,
		.threads = 2, .nps = 2,
		.l1 = { 48, 12 }, .l2 = { 1024, 16 }, .l3 = { 32768, 16 }, .l3_policy = L3_VICTIM,
		.tlb_4k = { 4096, 16 }, .tlb_2m = { 4096, 16 }, .owned_state = true,
		.node_gib = 96, .node_channels = 6,
		.ns = { .l1 = 1.25f, .l2 = 4.3f, .l3 = 18, .peer = 30, .near_cache = 150,
			.far_cache = 270, .own_node = 130, .other_node = 142, .other_package = 245 },
		.pmu = &sim_zen5_pmu, .boxes = { &sim_zen3_l3, &sim_zen5_fabric, &sim_zen5_umc },
	},
};
/* clang-format on */

const struct model *sim_model_at(size_t index)
{
	return index < ARRAY_SIZE(models) ? &models[index] : NULL;
}

const char *sim_machine_name(size_t index)
{
	return index < ARRAY_SIZE(models) ? models[index].name : NULL;
}

void sim_describe_topology(const struct model *model, char *text, size_t size)
{
	unsigned domains = model->domains_per_package;
	unsigned l2s = model->l2s_per_domain;

	*text = '\0';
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
