// The colour pass for meshes: three ways to place a vertex, and one way to shade it.
struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) tangent: vec4f,
    @location(6) bind_position: vec3f,  // Holds nothing useful unless the instance has noise.
}

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) tangent: vec4f,
    @location(3) uvs: vec4f,
    @location(4) color: vec4f,
    @location(5) noise: vec4f,  // Where to sample it, and its strength.
    @location(6) @interpolate(flat) emission: vec4f,  // w is 1 for a heat map.
}

fn varyings(position: vec4f, frame: Frame, vertex: Vertex, extras: Extras, instance: Instance) -> Varyings {
    let effects = instance.effects;
    let anchor = select(vertex.bind_position, position.xyz, effects.z > 0.0);
    return Varyings(
        view.clip_from_world * position,
        position.xyz,
        frame.normal,
        frame.tangent,
        uv_sets(vertex.uv, extras, instance.tint.w),
        vertex_color(extras, instance.tint.w) * vec4f(instance.tint.rgb, 1.0),
        vec4f(anchor * effects.x, effects.y),
        vec4f(instance.emission.rgb, effects.w),
    );
}

fn moved(matrix: mat4x4f, vertex: Vertex, extras: Extras, instance: Instance) -> Varyings {
    let frame = world_frame(matrix, vertex.normal, vertex.tangent);
    return varyings(world_position(matrix, vertex.position), frame, vertex, extras, instance);
}

@vertex
fn rigid_vertex(vertex: Vertex, extras: Extras, instance: Instance) -> Varyings {
    return moved(placement(instance), vertex, extras, instance);
}

@vertex
fn skinned_vertex(vertex: Vertex, extras: Extras, influences: Influences, instance: Instance) -> Varyings {
    return moved(skinned(instance, influences), vertex, extras, instance);
}

// The CPU has already put this vertex in the world.
@vertex
fn cpu_vertex(vertex: Vertex, extras: Extras, instance: Instance) -> Varyings {
    return varyings(vec4f(vertex.position, 1.0), Frame(vertex.normal, vertex.tangent), vertex, extras, instance);
}

// Integer arithmetic, so that every adapter gives the same pattern.
fn lattice(cells: vec4u) -> vec4f {
    var bits = (cells ^ (cells >> vec4u(15u))) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> vec4u(12u))) * 0x297a2d39u;
    return vec4f(bits >> vec4u(8u)) / 16777216.0;
}

fn value_noise(point: vec3f) -> f32 {
    let corner = floor(point);
    let blend = smoothstep(vec3f(0.0), vec3f(1.0), point - corner);
    let strides = vec3u(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du);
    let first = dot(bitcast<vec3u>(vec3i(corner)), strides);
    let cells = first + vec4u(0u, strides.x, strides.y, strides.x + strides.y);
    let square = mix(lattice(cells), lattice(cells + strides.z), blend.z);
    let edge = mix(square.xy, square.zw, blend.y);
    return mix(edge.x, edge.y, blend.x);
}

// Blue through green to red, as weight painting tools show it.
fn heat(weight: f32) -> vec3f {
    let ramp = saturate(vec3f(4.0 * weight - 2.0, 2.0 - abs(4.0 * weight - 2.0), 2.0 - 4.0 * weight));
    return 0.02 + 0.85 * ramp * ramp * mix(0.35, 1.0, saturate(4.0 * weight));
}

fn mapped_normal(in: Varyings, normal: vec3f) -> vec3f {
    let uv = slot_uv(material.normal_slot, in.uvs);
    let texel = textureSample(normal_map, normal_sampler, uv).xyz * 2.0 - 1.0;
    // Without a tangent, take the directions in which u rises and v falls from one pixel to the next.
    let slopes = mat2x3f(dpdx(in.position), dpdy(in.position));
    let turn = sign(dpdx(uv.x) * dpdy(uv.y) - dpdy(uv.x) * dpdx(uv.y));
    let along_u = slopes * vec2f(dpdy(uv.y), -dpdx(uv.y)) * turn;
    let against_v = slopes * vec2f(dpdy(uv.x), -dpdx(uv.x)) * turn;
    let given = dot(in.tangent.xyz, in.tangent.xyz) > 0.0;
    let along = select(along_u, in.tangent.xyz, given);
    let tangent = unit_or(along - normal * dot(normal, along), vec3f(0.0));
    let across = cross(normal, tangent);
    let bitangent = across * sign(select(dot(across, against_v), in.tangent.w, given));
    return unit_or((tangent * texel.x + bitangent * texel.y) * material.factors.z + normal * texel.z, normal);
}

@fragment
fn fragment(in: Varyings, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    begin_fragment(in.clip);
    var color = material.color * in.color;
    if is_filled(material.color_slot) {
        let texel = textureSample(color_map, color_sampler, slot_uv(material.color_slot, in.uvs));
        color *= vec4f(decode_srgb(texel.rgb), texel.a);
    }
    let face = unit_or(in.normal, vec3f(0.0, 1.0, 0.0));
    var surface = Surface(in.position, face, face, color.rgb, material.factors.x, material.factors.y, 1.0);
    if is_filled(material.metal_slot) {
        let texel = textureSample(metal_map, metal_sampler, slot_uv(material.metal_slot, in.uvs));
        surface.metallic *= texel.b;
        surface.roughness *= texel.g;
    }
    if is_filled(material.normal_slot) {
        surface.normal = mapped_normal(in, face);
    }
    if is_filled(material.occlusion_slot) {
        let texel = textureSample(occlusion_map, occlusion_sampler, slot_uv(material.occlusion_slot, in.uvs));
        surface.occlusion = mix(1.0, texel.r, material.factors.w);
    }
    var emission = material.emission.rgb;
    if is_filled(material.emission_slot) {
        let texel = textureSample(emission_map, emission_sampler, slot_uv(material.emission_slot, in.uvs));
        emission *= decode_srgb(texel.rgb);
    }
    if color.a < material.alpha.x {
        discard;
    }
    if !front {
        surface.face = -surface.face;
        surface.normal = -surface.normal;
    }
    if in.emission.w > 0.0 {
        surface.color = heat(in.color.r);
        surface.metallic = 0.0;
    }
    if in.noise.w > 0.0 {
        surface.color *= 1.0 - in.noise.w * smoothstep(0.35, 0.65, value_noise(in.noise.xyz));
    }
    let lit = tone_map(shade(surface) + emission + in.emission.rgb);
    let shown = select(lit, saturate(surface.color + in.emission.rgb), material.emission.w > 0.0);
    return vec4f(encode_srgb(shown), select(1.0, saturate(color.a), material.alpha.z > 0.0));
}
