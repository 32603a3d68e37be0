/* How far the loops are unrolled, which the assembly and its declarations must agree on. */
#pragma once

#define BLOCK_LINES 8  /* of a vector stream */
#define BLOCK_STEPS 64 /* of arithmetic, which then has next to no branches */
