// The glTF material that rigid and skinned draws share. materials.py packs it.
struct Slot {
    u: vec4f,  // The top row of the texture transform; w is the UV set.
    v: vec4f,  // The second row; w is 1 if there is a texture.
}

struct Material {
    color: vec4f,
    emission: vec4f,  // w is 1 if unlit.
    factors: vec4f,   // Metallic, roughness, normal scale, occlusion strength.
    alpha: vec4f,     // The cutoff, the cutoff for shadows, and 1 if blended.
    color_slot: Slot,
    metal_slot: Slot,
    normal_slot: Slot,
    occlusion_slot: Slot,
    emission_slot: Slot,
}

@group(1) @binding(0) var<uniform> material: Material;
@group(1) @binding(1) var color_map: texture_2d<f32>;
@group(1) @binding(2) var color_sampler: sampler;
@group(1) @binding(3) var metal_map: texture_2d<f32>;
@group(1) @binding(4) var metal_sampler: sampler;
@group(1) @binding(5) var normal_map: texture_2d<f32>;
@group(1) @binding(6) var normal_sampler: sampler;
@group(1) @binding(7) var occlusion_map: texture_2d<f32>;
@group(1) @binding(8) var occlusion_sampler: sampler;
@group(1) @binding(9) var emission_map: texture_2d<f32>;
@group(1) @binding(10) var emission_sampler: sampler;

// The fifth vertex buffer. A mesh without one has another bound in its place, which `present` then ignores.
struct Extras {
    @location(4) color: vec4f,
    @location(5) uv1: vec2f,
}

fn vertex_color(extras: Extras, present: f32) -> vec4f {
    return select(vec4f(1.0), extras.color, present > 0.0);
}

fn uv_sets(uv0: vec2f, extras: Extras, present: f32) -> vec4f {
    return vec4f(uv0, select(vec2f(0.0), extras.uv1, present > 0.0));
}

fn is_filled(slot: Slot) -> bool {
    return at_run_time(slot.v.w) > 0.0;
}

fn slot_uv(slot: Slot, uvs: vec4f) -> vec2f {
    let uv = vec3f(select(uvs.xy, uvs.zw, slot.u.w > 0.0), 1.0);
    return vec2f(dot(slot.u.xyz, uv), dot(slot.v.xyz, uv));
}

// Decoded here and not by the texture's format, since one image may serve as both colour and data.
fn decode_srgb(color: vec3f) -> vec3f {
    return select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color < vec3f(0.04045));
}
