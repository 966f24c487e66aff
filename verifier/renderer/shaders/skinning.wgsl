// Moves a vertex into the world. Colour and shadow passes both call `skinned`.
struct Instance {
    @location(9) x: vec4f,  // The columns of its transform.
    @location(10) y: vec4f,
    @location(11) z: vec4f,
    @location(12) origin: vec4f,
    @location(13) tint: vec4f,      // w is 1 if the colour and second UV buffer is bound.
    @location(14) emission: vec4f,  // w is the palette offset.
    @location(15) effects: vec4f,   // Noise cells a metre, its strength, 1 for world space; w is 1 for a heat map.
}

struct Influences {
    @location(7) joints: vec4u,
    @location(8) weights: vec4f,
}

@group(2) @binding(0) var<storage, read> palettes: array<mat4x4f>;

fn placement(instance: Instance) -> mat4x4f {
    return mat4x4f(instance.x, instance.y, instance.z, instance.origin);
}

fn skinned(instance: Instance, influences: Influences) -> mat4x4f {
    let entries = influences.joints + u32(instance.emission.w);
    let weights = influences.weights;
    let blended = palettes[entries.x] * weights.x + palettes[entries.y] * weights.y
        + palettes[entries.z] * weights.z + palettes[entries.w] * weights.w;
    return placement(instance) * blended;
}

fn world_position(matrix: mat4x4f, position: vec3f) -> vec4f {
    return vec4f((matrix * vec4f(position, 1.0)).xyz, 1.0);
}

struct Frame {
    normal: vec3f,
    tangent: vec4f,
}

// The normal follows the inverse transpose, taken as cofactors so that it stays finite. Where the matrix has
// flattened it to nothing, it is kept as it was.
fn world_frame(matrix: mat4x4f, normal: vec3f, tangent: vec4f) -> Frame {
    let reach = max(abs(matrix[0].xyz), max(abs(matrix[1].xyz), abs(matrix[2].xyz)));
    let scale = 1.0 / max(1e-30, max(reach.x, max(reach.y, reach.z)));
    let x = matrix[0].xyz * scale;
    let y = matrix[1].xyz * scale;
    let z = matrix[2].xyz * scale;
    let cofactors = mat3x3f(cross(y, z), cross(z, x), cross(x, y));
    let orientation = select(1.0, -1.0, dot(x, cofactors[0]) < 0.0);
    let outward = unit_or(cofactors * normal * orientation, normal);
    let along = mat3x3f(x, y, z) * tangent.xyz;
    let upright = unit_or(along - outward * dot(outward, along), vec3f(0.0));
    return Frame(outward, vec4f(upright, tangent.w * orientation));
}
