// Overlay lines. Each segment is a strip of two triangles, since line primitives are one pixel wide.
struct Segment {
    @location(0) start: vec4f,  // w is the width in pixels.
    @location(1) end: vec4f,
    @location(2) color: vec3f,
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) color: vec3f,
}

// Slides an end that lies behind the near plane up to it.
fn in_front(point: vec4f, other: vec4f) -> vec4f {
    let behind = point.z - point.w;
    return select(point, mix(point, other, behind / (behind - (other.z - other.w))), behind > 0.0);
}

@vertex
fn line_vertex(@builtin(vertex_index) corner: u32, segment: Segment) -> Varyings {
    let a = view.clip_from_world * vec4f(segment.start.xyz, 1.0);
    let b = view.clip_from_world * vec4f(segment.end.xyz, 1.0);
    let start = in_front(a, b);
    let end = in_front(b, a);
    let pixels = vec2f(view.right.w, view.up.w);
    let run = (end.xy / end.w - start.xy / start.w) * pixels;
    let along = select(vec2f(1.0, 0.0), normalize(run), length(run) > 0.1);
    let at_end = corner >= 2u;
    let point = select(start, end, at_end);
    let side = vec2f(-along.y, along.x) * (f32(corner & 1u) * 2.0 - 1.0);
    // Square caps, so that a segment of no length is a dot.
    let offset = (side + select(-along, along, at_end)) * select(segment.start.w, segment.end.w, at_end) / pixels;
    let hidden = a.z > a.w && b.z > b.w;
    let clip = select(vec4f(point.xy / point.w + offset, 0.5, 1.0), vec4f(0.0, 0.0, -1.0, 1.0), hidden);
    return Varyings(clip, encode_srgb(segment.color));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return vec4f(in.color, 1.0);
}
