// Branches on `at_run_time` values are uniform, though they cannot be proved so.
diagnostic(off, derivative_uniformity);

// A camera, or one face of a light. Depth is reversed: 1 is near and 0 is far.
struct View {
    clip_from_world: mat4x4f,
    eye: vec4f,      // w is 1 for an orthographic view.
    right: vec4f,    // Scaled to reach the frame's edge; w is the width in pixels.
    up: vec4f,       // Likewise; w is the height.
    forward: vec4f,
}

@group(0) @binding(0) var<uniform> view: View;

// Zero, by a sum that no compiler can see through. Each fragment shader sets it first.
var<private> hidden_zero: f32;

fn begin_fragment(pixel: vec4f) {
    hidden_zero = min(pixel.x, 0.0);
}

// Lavapipe compiles a shader again at each draw if a branch depends on uniforms alone. That costs more than the draw,
// and far more where Mesa has no disk cache. So every such branch takes its value through this.
fn at_run_time(value: f32) -> f32 {
    return value + hidden_zero;
}

fn towards_eye(position: vec3f) -> vec3f {
    return normalize(select(view.eye.xyz - position, -view.forward.xyz, view.eye.w > 0.0));
}

// Scales first, so that neither a huge nor a tiny vector is lost when it is squared.
fn unit_or(vector: vec3f, fallback: vec3f) -> vec3f {
    let longest = max(abs(vector.x), max(abs(vector.y), abs(vector.z)));
    return select(fallback, normalize(vector / longest), longest > 1e-30);
}
