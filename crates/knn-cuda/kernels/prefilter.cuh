// Multiplies the coarse codes on the tensor cores, and marks the pairs that it cannot rule out.
//
// The products never leave the registers. The test is the processor's, from knn-search's coding.rs.

// The axes that are copied to shared memory at once, and how many such copies are under way.
constexpr u32 DEPTH = 64;
constexpr u32 STAGES = 3;
constexpr u32 TILE_BYTES = TILE * DEPTH;

// Where a row's 16-byte chunk lies. The swizzle spreads any 8 rows over all the banks.
__device__ u32 chunk_offset(u32 row, u32 chunk) {
    return row * DEPTH + (chunk ^ (row >> 1 & 3)) * 16;
}

// The tensor cores give a thread 2 of every 8 columns. In this order, those are 16 points in a row.
__device__ u32 column_of(u32 point) {
    return (point & 65) | (point & 14) << 2 | (point & 48) >> 3;
}

__device__ void start_copy(u32 to, const u8* from) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory");
}

__device__ void load_fragments(u32 (&to)[4], u32 from) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(from)
                 : "memory");
}

// Adds the products of 16 queries and 8 points over 32 axes.
__device__ void multiply(int (&sums)[4], const u32 (&queries)[4], u32 low, u32 high) {
    asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32"
        " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])
        : "r"(queries[0]), "r"(queries[1]), "r"(queries[2]), "r"(queries[3]), "r"(low), "r"(high));
}

// Each of the four warps sums the products of 64 queries and 64 points.
__device__ void sum_products(
    const Round& round, const u8* queries, const u8* points, u32 shared, int (&sums)[4][8][4]
) {
    const u32 thread = threadIdx.x, lane = thread % 32, steps = round.width / DEPTH;
    const u32 first_query = thread / 64 * 64, first_column = thread / 32 % 2 * 64;
    auto start_stage = [&](u32 step) {
        const u32 stage = shared + step % STAGES * 2 * TILE_BYTES, chunk = thread % 4;
        const u32 at = HEADER_BYTES + step * DEPTH + chunk * 16;
        if (step < steps) {
            #pragma unroll
            for (u32 rows = 0; rows < TILE; rows += 32) {
                const u32 row = rows + thread / 4;
                start_copy(stage + chunk_offset(row, chunk), queries + row * round.query_bytes() + at);
                start_copy(
                    stage + TILE_BYTES + chunk_offset(column_of(row), chunk),
                    points + row * round.point_bytes() + at
                );
            }
        }
        asm volatile("cp.async.commit_group;" ::: "memory");
    };
    for (u32 step = 0; step < STAGES - 1; step++) start_stage(step);
    for (u32 step = 0; step < steps; step++) {
        asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
        __syncthreads();
        start_stage(step + STAGES - 1);
        const u32 stage = shared + step % STAGES * 2 * TILE_BYTES;
        #pragma unroll
        for (u32 chunk = 0; chunk < DEPTH / 16; chunk += 2) {
            u32 a[4][4], b[4][4];
            #pragma unroll
            for (u32 i = 0; i < 4; i++) {
                const u32 row = first_query + 16 * i + lane % 16;
                const u32 column = first_column + 16 * i + lane / 16 * 8 + lane % 8;
                load_fragments(a[i], stage + chunk_offset(row, chunk + lane / 16));
                load_fragments(b[i], stage + TILE_BYTES + chunk_offset(column, chunk + lane / 8 % 2));
            }
            #pragma unroll
            for (u32 i = 0; i < 4; i++) {
                #pragma unroll
                for (u32 j = 0; j < 8; j++) {
                    multiply(sums[i][j], a[i], b[j / 2][j % 2 * 2], b[j / 2][j % 2 * 2 + 1]);
                }
            }
        }
    }
}

// The tiles of queries vary fastest over the grid, so that they share each tile of points in the cache.
extern "C" __global__ void __launch_bounds__(TILE, 2) prefilter(const Round round) {
    __shared__ __align__(128) u8 shared[STAGES * 2 * TILE_BYTES];
    const u32 thread = threadIdx.x, first_query = blockIdx.x * TILE, first_point = blockIdx.y * TILE;
    const u8* queries = round.query_records + first_query * round.query_bytes();
    const u8* points = round.point_records + first_point * round.point_bytes();
    const Header query = *(const Header*)(queries + thread * round.query_bytes());
    const Header point = *(const Header*)(points + thread * round.point_bytes());
    const float reach = round.reach(round.progress[first_query + thread].ceiling, query.error);

    int sums[4][8][4] = {};
    sum_products(round, queries, points, (u32)__cvta_generic_to_shared(shared), sums);

    // estimate² ≤ (reach + error)², with the terms that concern only the query on the right.
    float4* query_terms = (float4*)shared;
    float4* point_terms = query_terms + TILE;
    __syncthreads();
    query_terms[thread] = {-2 * reach, -2 * query.step, reach * reach - query.square};
    point_terms[column_of(thread)] = {point.error, point.step, fmaf(point.error, -point.error, point.square)};
    __syncthreads();

    const u32 first_row = thread / 64 * 64 + thread % 32 / 4, half = thread / 32 % 2, quarter = thread % 4;
    float4 rows[8];
    u32 passed[8] = {};
    #pragma unroll
    for (u32 i = 0; i < 8; i++) rows[i] = query_terms[first_row + 8 * i];
    #pragma unroll
    for (u32 j = 0; j < 16; j++) {
        const float4 own = point_terms[64 * half + j / 2 * 8 + 2 * quarter + j % 2];
        #pragma unroll
        for (u32 i = 0; i < 8; i++) {
            const float product = (float)sums[i / 2][j / 2][i % 2 * 2 + j % 2] * own.y;
            if (fmaf(product, rows[i].y, fmaf(own.x, rows[i].x, own.z)) <= rows[i].z) passed[i] |= 1 << j;
        }
    }
    #pragma unroll
    for (u32 i = 0; i < 8; i++) {
        u16* bits = (u16*)round.passed + (u64)(first_query + first_row + 8 * i) * (round.points / 16);
        bits[first_point / 16 + 4 * half + quarter] = passed[i];
    }
}
