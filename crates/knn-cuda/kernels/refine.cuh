// Estimates each pair that passed the prefilter again, from both bytes of the point's code, and
// keeps the points that could still be among the query's k nearest. A block takes one query.

constexpr u32 THREADS = 256;
// The threads that share one point, and the axes that each reads at once.
constexpr u32 TEAM = 8;
constexpr u32 CHUNK = 16;

// One of a word's four signed bytes. Making it a float's last byte is quicker than converting it.
__device__ float signed_byte(u32 word, u32 byte) {
    return __uint_as_float(__byte_perm(word ^ 0x80808080, 0x4B000000, 0x7440 + byte)) - 8388736.0f;
}

// The distance from the query's values to the point that a record's two codes stand for.
__device__ float estimate(const float* query, const u8* record, u32 width) {
    const Header point = *(const Header*)record;
    float sum = 0;
    #pragma unroll 2
    for (u32 at = threadIdx.x % TEAM * CHUNK; at < width; at += TEAM * CHUNK) {
        const uint4 coarse = *(const uint4*)(record + HEADER_BYTES + at);
        const uint4 fine = *(const uint4*)(record + HEADER_BYTES + width + at);
        #pragma unroll
        for (u32 word = 0; word < 4; word++) {
            const float4 values = *(const float4*)(query + at + 4 * word);
            #pragma unroll
            for (u32 byte = 0; byte < 4; byte++) {
                float gap = (&values.x)[byte];
                gap = fmaf(signed_byte((&coarse.x)[word], byte), -point.step, gap);
                gap = fmaf(signed_byte((&fine.x)[word], byte), -point.fine_step, gap);
                sum = fmaf(gap, gap, sum);
            }
        }
    }
    const u32 team = ((1 << TEAM) - 1) << (threadIdx.x % 32 / TEAM * TEAM);
    for (u32 apart = 1; apart < TEAM; apart *= 2) sum += __shfl_xor_sync(team, sum, apart);
    return sqrtf(sum);
}

// The k-th least of the estimates plus their errors, found a bit at a time.
__device__ float kth_upper_bound(const Candidate* candidates, u32 count, u32 k) {
    u32 bits = 0;
    for (u32 bit = 1 << 30; bit > 0; bit >>= 1) {
        u32 below = 0;
        for (u32 first = 0; first < count; first += THREADS) {
            const Candidate& each = candidates[min(first + threadIdx.x, count - 1)];
            const bool is_below = __float_as_uint(each.estimate + each.error) < (bits | bit);
            below += __syncthreads_count(first + threadIdx.x < count && is_below);
        }
        if (below < k) bits |= bit;
    }
    return __uint_as_float(bits);
}

// Drops the candidates that are beyond `reach`, and leaves the number of the others in `kept`.
__device__ void retain(Candidate* candidates, u32 count, float reach, float inflation, u32& kept) {
    if (threadIdx.x == 0) kept = 0;
    for (u32 first = 0; first < count; first += THREADS) {
        const bool is_mine = first + threadIdx.x < count;
        const Candidate each = is_mine ? candidates[first + threadIdx.x] : Candidate{};
        __syncthreads();
        if (is_mine && each.estimate <= (reach + each.error) * inflation) {
            candidates[atomicAdd(&kept, 1)] = each;
        }
    }
    __syncthreads();
}

extern "C" __global__ void __launch_bounds__(THREADS, 4) refine(const Round round) {
    __shared__ u32 length;
    const u8* query = round.query_records + blockIdx.x * round.query_bytes();
    const float* values = (const float*)(query + HEADER_BYTES + round.width);
    const float query_error = ((const Header*)query)->fine_error, inflation = round.tolerance.inflation;
    const u32 words = round.points / 32;
    const u32* passed = round.passed + (u64)blockIdx.x * words;
    Candidate* candidates = round.candidates + (u64)blockIdx.x * CAPACITY;
    Progress progress = round.progress[blockIdx.x];
    if (progress.count == OVERFLOWED) return;

    u32 word = threadIdx.x, bits = word < words ? passed[word] & round.allowed[word] : 0;
    if (threadIdx.x == 0) length = progress.count;
    __syncthreads();
    for (bool is_full = true; is_full;) {
        // A thread that finds the list full keeps its place, and goes on once there is room.
        while (word < words) {
            if (bits == 0) {
                word += THREADS;
                bits = word < words ? passed[word] & round.allowed[word] : 0;
                continue;
            }
            const u32 at = atomicAdd(&length, 1);
            if (at >= CAPACITY) break;
            candidates[at].position = round.first_position + 32 * word + __ffs(bits) - 1;
            bits &= bits - 1;
        }
        is_full = __syncthreads_or(word < words);
        const u32 count = min(length, CAPACITY);
        if (count == progress.count && !is_full) break;

        for (u32 at = progress.count + threadIdx.x / TEAM; at < count; at += THREADS / TEAM) {
            const u32 point = candidates[at].position - round.first_position;
            const u8* record = round.point_records + point * round.point_bytes();
            const float distance = estimate(values, record, round.width);
            if (threadIdx.x % TEAM == 0) {
                candidates[at].estimate = distance;
                candidates[at].error = ((const Header*)record)->fine_error;
            }
        }
        __syncthreads();
        if (count >= round.k) {
            const float kth = (kth_upper_bound(candidates, count, round.k) + query_error) * inflation;
            progress.ceiling = fminf(progress.ceiling, kth);
        }
        retain(candidates, count, round.reach(progress.ceiling, query_error), inflation, length);
        progress.count = length;
        __syncthreads();
        if (is_full && progress.count > CAPACITY - CAPACITY / 8) {
            progress.count = OVERFLOWED;
            break;
        }
    }
    if (threadIdx.x == 0) round.progress[blockIdx.x] = progress;
}

// Packs the first `longest` candidates of each query together, to be copied to the host.
extern "C" __global__ void gather(const Candidate* candidates, u32 longest, u32* positions) {
    for (u32 at = threadIdx.x; at < longest; at += blockDim.x) {
        positions[(u64)blockIdx.x * longest + at] = candidates[(u64)blockIdx.x * CAPACITY + at].position;
    }
}
