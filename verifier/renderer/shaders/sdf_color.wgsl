// The colour pass for shapes. Writing the hit's depth lets shapes and meshes hide each other.
struct Shaded {
    @location(0) color: vec4f,
    @builtin(frag_depth) depth: f32,
}

@fragment
fn fragment(in: Screen) -> Shaded {
    let hit = trace(in);
    let remoteness = distance(hit.position, shape.fade.xyz) * shape.fade.w;
    if !hit.found || remoteness >= 1.0 {
        discard;
    }
    var color = vec3f(0.0);
    // A software adapter runs on after a discard, and shading is most of the work.
    if hit.found && remoteness < 1.0 {
        let surface = Surface(hit.position, hit.normal, hit.normal, shape.color.rgb, shape.emission.w, shape.color.w, 1.0);
        color = encode_srgb(tone_map(shade(surface) + shape.emission.rgb));
    }
    return Shaded(vec4f(mix(color, lighting.background.rgb, smoothstep(0.3, 1.0, remoteness)), 1.0), hit.depth);
}
