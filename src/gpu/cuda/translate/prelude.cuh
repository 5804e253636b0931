// WGSL's types and built-in functions. The latter go by naga's names for them.

using i32 = int;
using u32 = unsigned;
using i64 = long long;
using u64 = unsigned long long;
using f32 = float;
using f64 = double;

#define INLINE __device__ __forceinline__
#define EACH_COMPONENT _Pragma("unroll") for (int i = 0; i < N; i++)
#define RETURN_VECTOR(Component, VALUE) vec<Component, N> r; EACH_COMPONENT r.e[i] = VALUE; return r;

template <class T, int N> struct vec {
    T e[N];
    INLINE T& operator[](int index) { return e[index]; }
    // A chain of selects keeps a vector in registers even if the index varies.
    INLINE T operator[](int index) const {
        T r = e[0];
        EACH_COMPONENT r = i == index ? e[i] : r;
        return r;
    }
};

// WGSL aligns a vec3 as a vec4, so an array's elements carry their alignment.
template <class T, int ALIGNMENT> struct alignas(ALIGNMENT) element { T v; };
template <class T, int ALIGNMENT, int N> struct array { element<T, ALIGNMENT> e[N]; };
template <class T, int ALIGNMENT> struct unsized_array { element<T, ALIGNMENT>* e; };

#define UNARY(OP) \
    template <class T, int N> INLINE vec<T, N> operator OP(vec<T, N> a) { RETURN_VECTOR(T, OP a.e[i]) }
UNARY(-) UNARY(!) UNARY(~)

#define BINARY(OP, R) \
    template <class T, class U, int N> INLINE vec<R, N> operator OP(vec<T, N> a, vec<U, N> b) { \
        RETURN_VECTOR(R, a.e[i] OP b.e[i]) \
    } \
    template <class T, int N> INLINE vec<R, N> operator OP(vec<T, N> a, T b) { RETURN_VECTOR(R, a.e[i] OP b) } \
    template <class T, int N> INLINE vec<R, N> operator OP(T a, vec<T, N> b) { RETURN_VECTOR(R, a OP b.e[i]) }
BINARY(+, T) BINARY(-, T) BINARY(*, T) BINARY(/, T) BINARY(%, T)
BINARY(&, T) BINARY(|, T) BINARY(^, T) BINARY(<<, T) BINARY(>>, T)
BINARY(==, bool) BINARY(!=, bool) BINARY(<, bool) BINARY(<=, bool) BINARY(>, bool) BINARY(>=, bool)

template <int N, class T> INLINE vec<T, N> Splat(T a) { RETURN_VECTOR(T, a) }
template <class R, class T> INLINE R Convert(T a) { return R(a); }
template <class R, class T, int N> INLINE vec<R, N> Convert(vec<T, N> a) { RETURN_VECTOR(R, R(a.e[i])) }
template <class R, class T> INLINE R Bitcast(T a) {
    R r;
    memcpy(&r, &a, sizeof r);
    return r;
}

template <class T> INLINE T Select(T no, T yes, bool c) { return c ? yes : no; }
template <class T, int N> INLINE vec<T, N> Select(vec<T, N> no, vec<T, N> yes, bool c) {
    RETURN_VECTOR(T, Select(no.e[i], yes.e[i], c))
}
template <class T, int N> INLINE vec<T, N> Select(vec<T, N> no, vec<T, N> yes, vec<bool, N> c) {
    RETURN_VECTOR(T, Select(no.e[i], yes.e[i], c.e[i]))
}

template <int N> INLINE bool All(vec<bool, N> a) {
    bool r = true;
    EACH_COMPONENT r &= a.e[i];
    return r;
}
template <int N> INLINE bool Any(vec<bool, N> a) { return !All(!a); }

// A function of scalars, and the same for each component of vectors.
#define COMPONENTWISE(NAME, PARAMETERS, VALUE) \
    template <class T> INLINE T NAME PARAMETERS { return VALUE; } \
    template <class T, int N, class... More> INLINE vec<T, N> NAME(vec<T, N> a, vec<More, N>... more) { \
        RETURN_VECTOR(T, NAME(a.e[i], more.e[i]...)) \
    }
#define SCALAR typename scalar<T>::type
template <class T> struct scalar { using type = T; };
template <class T, int N> struct scalar<vec<T, N>> {};

COMPONENTWISE(Abs, (T a, SCALAR* = 0), abs(a))
COMPONENTWISE(Sign, (T a, SCALAR* = 0), T((a > 0) - (a < 0)))
COMPONENTWISE(Sqrt, (T a, SCALAR* = 0), sqrt(a))
COMPONENTWISE(Round, (T a, SCALAR* = 0), rint(a))
COMPONENTWISE(Floor, (T a, SCALAR* = 0), floor(a))
COMPONENTWISE(Trunc, (T a, SCALAR* = 0), trunc(a))
COMPONENTWISE(Pow, (T a, SCALAR b), pow(a, b))
COMPONENTWISE(Min, (T a, SCALAR b), min(a, b))
COMPONENTWISE(Max, (T a, SCALAR b), max(a, b))
COMPONENTWISE(Clamp, (T a, SCALAR low, T high), min(max(a, low), high))
COMPONENTWISE(Fma, (T a, SCALAR b, T c), fma(a, b, c))

// The same for any mix of scalars and vectors.
template <class T> INLINE T Component(T a, int) { return a; }
template <class T, int N> INLINE T Component(vec<T, N> a, int i) { return a.e[i]; }
template <class T> INLINE T MultiplyAdd(T a, T b, T c, SCALAR* = 0) { return fma(a, b, c); }
template <class A, class B, class C, class Sum = decltype(A() * B() + C()), int N = sizeof(Sum::e) / sizeof(Sum::e[0])>
INLINE Sum MultiplyAdd(A a, B b, C c) {
    Sum r;
    EACH_COMPONENT r.e[i] = fma(Component(a, i), Component(b, i), Component(c, i));
    return r;
}

// Hides how a counter moves. NVRTC would otherwise give each access that it indexes a 64-bit
// pointer of its own, and run out of registers.
INLINE i32 Opaque(i32 a) {
    asm("" : "+r"(a));
    return a;
}

// 1 / a, to a last bit and with no care for subnormals, as WGSL allows. It is one instruction.
INLINE f32 Reciprocal(f32 a) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(a));
    return a;
}

// The same to 20 bits, without the conversions to f32 and back.
INLINE f64 Reciprocal(f64 a) {
    asm("rcp.approx.ftz.f64 %0, %0;" : "+d"(a));
    return a;
}

// One for each of `Loads`. GPUs before Ampere take no hints.
template <class T> INLINE T PlainLoad(const T& place) { return place; }
#if __CUDA_ARCH__ >= 800
#define HINTED_LOAD(NAME, HINT, T, REGISTER) \
    INLINE T NAME(const T& place) { \
        T r; \
        asm("ld.global.nc." HINT "." #T " %0, [%1];" : REGISTER(r) : "l"(&place)); \
        return r; \
    }
#else
#define HINTED_LOAD(NAME, HINT, T, REGISTER) INLINE T NAME(const T& place) { return place; }
#endif
#define HINTED_LOADS(NAME, HINT) HINTED_LOAD(NAME, HINT, f32, "=f") HINTED_LOAD(NAME, HINT, f64, "=d")
HINTED_LOADS(WideLoad, "L2::256B")
HINTED_LOADS(FleetingLoad, "L1::evict_first")

// Always true, which the compiler cannot tell. So it moves no load above the wait, as it otherwise
// may from a buffer that is only read.
INLINE bool AwaitEarlierKernels() {
#if __CUDA_ARCH__ >= 900
    u32 shared_bytes;
    asm volatile("griddepcontrol.wait; mov.u32 %0, %%dynamic_smem_size;" : "=r"(shared_bytes) : : "memory");
    return shared_bytes == 0;
#else
    return true;
#endif
}

template <class T, int N> INLINE T Dot(vec<T, N> a, vec<T, N> b) {
    T r = a.e[0] * b.e[0];
    EACH_COMPONENT if (i > 0) r += a.e[i] * b.e[i];
    return r;
}

template <class T> INLINE vec<T, 3> Cross(vec<T, 3> a, vec<T, 3> b) {
    constexpr int N = 3;
    RETURN_VECTOR(T, a.e[(i + 1) % N] * b.e[(i + 2) % N] - a.e[(i + 2) % N] * b.e[(i + 1) % N])
}

template <class Outcome, class T> INLINE Outcome CompareExchange(T* target, T expected, T value) {
    const T old = atomicCAS(target, expected, value);
    return {old, old == expected};
}
