// Reflection of a point into the domain. A thin domain reflects it many times.

// Mirrors lie just outside entries 0 and count - 1, as walls do for cells.
fn mirror_beyond(point: vec3<i32>, count: vec3<i32>) -> vec3<i32> {
    if all(vec3<u32>(point) < vec3<u32>(count)) { return point; }
    let phase = modulo(point, 2 * count);
    return min(phase, 2 * count - 1 - phase);
}

struct Image {
    point: vec3<i32>,
    // On which axes it was reflected an odd number of times.
    is_reversed: vec3<bool>,
}

// Mirrors lie on entries 0 and `last`, as walls do for nodes.
fn mirror_about(point: vec3<i32>, last: vec3<i32>) -> Image {
    if all(vec3<u32>(point) <= vec3<u32>(last)) { return Image(point, vec3(false)); }
    let phase = modulo(point, max(2 * last, vec3(1)));
    return Image(min(phase, 2 * last - phase), phase > last);
}
