/* Core PMU registers, under the names of Intel's SDM vol. 3B and of Linux's msr-index.h for AMD. */
#pragma once

#include "msr/base/util.h"

#define MSR_SMI_COUNT		  0x34
#define IA32_PMC0		  0xc1
#define IA32_PERFEVTSEL0	  0x186
#define IA32_MISC_ENABLE	  0x1a0
#define MSR_MISC_FEATURE_CONTROL  0x1a4
#define MSR_OFFCORE_RSP_0	  0x1a6
#define IA32_FIXED_CTR0		  0x309
#define IA32_FIXED_CTR_CTRL	  0x38d
#define IA32_PERF_GLOBAL_STATUS	  0x38e
#define IA32_PERF_GLOBAL_CTRL	  0x38f
#define IA32_PERF_GLOBAL_OVF_CTRL 0x390
#define IA32_PEBS_ENABLE	  0x3f1

#define AMD_PREFETCH_CONTROL 0xc0000108
#define AMD_PERF_GLOBAL_CTL  0xc0000301
#define AMD_PERF_CTL0	     0xc0010200 /* selects and counters are interleaved */
#define AMD_PERF_CTR0	     0xc0010201

/* IA32_PERFEVTSELx. AMD's PERF_CTLx is the same, less ANY, plus EVENT_HIGH. */
#define EVTSEL_EVENT	  MSR_BITS(7, 0)
#define EVTSEL_UMASK	  MSR_BITS(15, 8)
#define EVTSEL_USR	  BIT(16)
#define EVTSEL_OS	  BIT(17)
#define EVTSEL_EDGE	  BIT(18)
#define EVTSEL_PC	  BIT(19)
#define EVTSEL_INT	  BIT(20)
#define EVTSEL_ANY	  BIT(21)
#define EVTSEL_EN	  BIT(22)
#define EVTSEL_INV	  BIT(23)
#define EVTSEL_CMASK	  MSR_BITS(31, 24)
#define EVTSEL_ADAPTIVE	  BIT(34) /* Intel only: the form of a PEBS record */
#define EVTSEL_EVENT_HIGH MSR_BITS(35, 32)

/* AMD's event 0xFFF, which lends its counter to the even one below. */
#define EVTSEL_MERGE (EVTSEL_EVENT_HIGH | EVTSEL_EVENT | EVTSEL_EN)

/* IA32_FIXED_CTR_CTRL has four bits for each fixed counter. */
#define FIXED_CTRL_RINGS(j) (UINT64_C(0x3) << 4 * (j))
#define FIXED_CTRL_USR(j)   (UINT64_C(0x2) << 4 * (j))
#define FIXED_CTRL_PMI(j)   (UINT64_C(0x8) << 4 * (j))
#define FIXED_CTRL_ADAPTIVE UINT64_C(0x1111111100000000) /* of every counter */

/* IA32_PERF_GLOBAL_CTRL, _STATUS and _OVF_CTRL. */
#define GLOBAL_FIXED(j)	  BIT(32 + (j))
#define GLOBAL_METRICS	  BIT(48) /* top-down metrics, which run with fixed counter 3 */
#define GLOBAL_CTR_FROZEN BIT(59)

/* MSR_OFFCORE_RSP_x from Sandy Bridge on: any response, or a supplier AND a snoop bit. */
#define OFFCORE_REQUESTS     MSR_BITS(15, 0)
#define OFFCORE_ANY_RESPONSE BIT(16)
#define OFFCORE_SUPPLIERS    MSR_BITS(30, 17)
#define OFFCORE_SNOOPS	     MSR_BITS(37, 31)
