// Reflection of an index into the domain, along one axis. A thin domain reflects many times.

// Mirrors lie just outside entries 0 and count - 1, as walls do for cells.
fn mirror_beyond(index: i32, count: i32) -> i32 {
    if index >= 0 && index < count { return index; }
    let phase = modulo(index, 2 * count);
    return min(phase, 2 * count - 1 - phase);
}

struct Image {
    index: i32,
    // What the reflections do to a component along the axis.
    sign: real,
}

// Mirrors lie on entries 0 and `last`, as walls do for nodes.
fn mirror_about(index: i32, last: i32) -> Image {
    if index >= 0 && index <= last { return Image(index, 1); }
    let phase = modulo(index, max(2 * last, 1));
    if phase > last { return Image(2 * last - phase, -1); }
    return Image(phase, 1);
}
