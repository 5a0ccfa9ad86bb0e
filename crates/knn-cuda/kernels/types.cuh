// What both kernels read. Each struct and constant has a twin in Rust, under the same name.

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;

// The queries, and the points, that one block of the prefilter takes.
constexpr u32 TILE = 128;
// A record is a header of this size, then the coarse code, and then the fine code or the values.
constexpr u32 HEADER_BYTES = 64;
// The candidates that one query may hold.
constexpr u32 CAPACITY = 8192;
// The count of a query that had too many.
constexpr u32 OVERFLOWED = ~0u;

struct Header {
    float error, step, square, fine_step, fine_error;
};

struct Tolerance {
    float factor, floor, inflation;
};

struct Progress {
    // No neighbour is farther than this, in scaled units.
    float ceiling;
    u32 count;
};

struct Candidate {
    float estimate, error;
    u32 position;
};

// Some queries, and the points that they are to meet next.
struct Round {
    const u8* query_records;
    const u8* point_records;
    // A bit for each point of the round that a query may find.
    const u32* allowed;
    // For each query, a bit for each point of the round that passes the prefilter.
    u32* passed;
    Progress* progress;
    Candidate* candidates;
    u32 queries, points, first_position, width, k;
    Tolerance tolerance;

    __device__ u64 query_bytes() const { return HEADER_BYTES + 5 * width; }
    __device__ u64 point_bytes() const { return HEADER_BYTES + 2 * width; }

    // A point matters only if its estimate, less its own error, is within this.
    __device__ float reach(float ceiling, float query_error) const {
        return (ceiling + query_error) * tolerance.factor + tolerance.floor;
    }
};
